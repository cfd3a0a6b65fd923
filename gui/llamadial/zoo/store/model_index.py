"""Which file on this PC a model's identity stands for."""

import logging
from pathlib import Path

import msgspec

from llamadial.base.files import legible
from llamadial.base.host import on_host
from llamadial.base.stored import StoredFile
from llamadial.errors import UserError
from llamadial.models.caches import repo_of
from llamadial.models.gguf import shard_paths
from llamadial.zoo.format.preset import ModelFile

log = logging.getLogger(__name__)
_MAX_FILES = 5000


class Index(msgspec.Struct):
    files: dict[str, str | None] = {}  # each path that was opened or imported, newest last, and its repo
    located: dict[str, str] = {}  # the path that the user chose for an identity


INDEX = StoredFile("model-index.json", Index)


@on_host
def remember(path: Path, repo: str | None = None) -> None:
    """Add a file to the index. A failure is only logged, since it must not stop the model from being opened."""
    name, known = str(path.absolute()), INDEX.load().files
    if name in known and repo in (None, known[name]):
        return
    try:
        with INDEX.edit() as index:
            index.files = dict([*index.files.items(), (name, repo or repo_of(path))][-_MAX_FILES:])
    except UserError as error:
        log.warning("%s", error)


@on_host
def opened() -> list[Path]:
    return list(map(Path, INDEX.load().files))


def assign(key: str, path: Path) -> None:
    with INDEX.edit() as index:
        index.located[key] = str(path.absolute())
        index.files.setdefault(str(path.absolute()), repo_of(path))


@on_host
def identity_of(path: Path) -> ModelFile:
    repo = INDEX.load().files.get(str(path.absolute())) or repo_of(path)
    return ModelFile(repo=repo, file=legible(path.name), size=size_of(path))


def size_of(path: Path) -> int | None:
    """Return the size of all of a model's shards, or None if one is missing."""
    try:
        return sum(shard.stat().st_size for shard in shard_paths(path))
    except (OSError, UserError):
        return None
