"""The models on this PC, found by name and size alone, with shards grouped and projectors paired."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from llamadial.base.host import on_host
from llamadial.base.jobs import Job
from llamadial.base.units import MIB, size_text
from llamadial.errors import UserError
from llamadial.models import caches
from llamadial.models.gguf import shard_paths
from llamadial.models.header_cache import kept_header
from llamadial.models.layout import Layout, layout_of
from llamadial.models.names import has_weights, is_gguf, is_projector, nearest_projector, shard_of
from llamadial.models.quants import family_of, quant_of

MAX_DEPTH = 12
_UNFINISHED = re.compile(r"(?:downloading_)?(.*\.gguf)\.(?:incomplete|part|crdownload|downloadInProgress)", re.I)
_SKIPPED = {"blobs", "node_modules", "__pycache__", "$RECYCLE.BIN", "System Volume Information"}


@dataclass(frozen=True)
class LocalModel:
    path: Path  # the first shard, which is absent from an unfinished model
    family: str
    quant: str | None
    size: int  # bytes on disk, all shards together
    shards: int
    source: str  # the program whose cache holds it, or the folder that was scanned
    repo: str | None = None
    projector: Path | None = None
    problem: str | None = None  # why it cannot be loaded


class _File(NamedTuple):
    path: Path  # under its final name
    size: int
    finished: bool


@on_host
def scan(folders: Iterable[Path] = (), job: Job | None = None, opened: Collection[Path] = ()) -> list[LocalModel]:
    """Search the folders and the known caches, and add `opened` files. What cannot be read is passed over."""
    job, found = job or Job(), []
    visited: set[str] = set()
    roots = {**caches.known_caches(), **{folder: str(folder) for folder in folders}}
    for root, source in roots.items():
        found += _models(_walk(root, MAX_DEPTH, visited, job.report), source)
    firsts = {shard_paths(path)[0] for path in opened}
    for folder in {path.parent for path in firsts}:
        found += [model for model in _models(_walk(folder, 0, visited), str(folder)) if model.path in firsts]
    return sorted(found, key=lambda model: (model.family.casefold(), model.size, model.path))


def siblings(path: Path) -> dict[str, Path]:
    """Return the complete files of the same model in or near its folder, by quant, including itself."""
    family = family_of(path.name).casefold()
    near = [model for model in _models_near(path) if model.family.casefold() == family and not model.problem]
    near.sort(key=lambda model: (model.path == path, model.path.parent == path.parent))  # the last one wins
    return {model.quant: model.path for model in near if model.quant}


@on_host
def projector_for(path: Path) -> Path | None:
    return next((model.projector for model in _models_near(path) if model.path == path), None)


@on_host
def inspect(model: LocalModel, job: Job | None = None) -> Layout:
    """Return a model's layout, or raise `UserError` if its files are incomplete or damaged."""
    if model.problem:
        raise UserError(model.problem)
    headers = [kept_header(path, job) for path in shard_paths(model.path)]
    if (missing := sum(header.file_size for header in headers) - model.size) > 0:
        raise UserError(f"It is cut short: its last {size_text(max(missing / MIB, 1))} is missing.")
    return layout_of(headers, model.path.name)


def _models_near(path: Path) -> list[LocalModel]:
    """Return the models of the same cached repository, or else of the folder and of neighbouring quant folders."""
    if cached := caches.repo_folder_of(path):
        return _models(_walk(cached, MAX_DEPTH, set()), "")
    quant = quant_of(path.name)
    if quant and quant.casefold() in path.parent.name.casefold():
        return _models(_walk(path.parent.parent, 1, set()), "")
    return _models(_walk(path.parent, 1, set(), enter=lambda name: bool(quant_of(name))), "")


def _walk(
    folder: Path,
    depth: int,
    visited: set[str],
    report: Callable[[str], None] = lambda stage: None,
    enter: Callable[[str], bool] = lambda name: name not in _SKIPPED,
) -> Iterator[_File]:
    """Yield the GGUF files under a folder. Links are followed, but no folder is entered twice."""
    real = os.path.realpath(folder)
    if real in visited:
        return
    visited.add(real)
    report(f"Searching {folder}")
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry for entry in listing if entry.name[0] != "."), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        unfinished = _UNFINISHED.fullmatch(entry.name)
        try:
            if entry.is_dir():
                if depth and enter(entry.name):
                    yield from _walk(folder / entry.name, depth - 1, visited, report, enter)
            elif (unfinished or is_gguf(entry.name)) and entry.is_file():
                yield _File(
                    folder / (unfinished[1] if unfinished else entry.name), entry.stat().st_size, not unfinished
                )
        except OSError:
            continue


def _models(files: Iterable[_File], source: str) -> list[LocalModel]:
    groups: dict[tuple[Path, str, int], list[_File]] = defaultdict(list)
    projectors: dict[Path, list[Path]] = defaultdict(list)
    for file in files:
        if is_projector(file.path.name):
            projectors[_home(file.path)] += [file.path] if file.finished else []
        elif has_weights(file.path.name):
            stem, _, count = shard_of(file.path.name)
            groups[file.path.parent, stem, count].append(file)
    return _pair_projectors(_drop_duplicates(_model(group, source) for group in groups.values()), projectors)


def _model(files: list[_File], source: str) -> LocalModel:
    path = shard_paths(files[0].path)[0]
    count = shard_of(path.name)[2]
    finished = {file.path for file in files if file.finished}
    size = sum(file.size for file in files if file.finished or file.path not in finished)
    problem = None
    if any(file.path not in finished for file in files):
        problem = "Its download has not finished."
    elif len(finished) < count:
        problem = f"Only {len(finished)} of its {count} parts are here."
    family, quant = family_of(path.name), quant_of(path.name)
    return LocalModel(path, family, quant, size, count, source, caches.repo_of(path), problem=problem)


def _drop_duplicates(models: Iterable[LocalModel]) -> list[LocalModel]:
    """Keep the best copy of each model. The hub's cache has one for each revision, and one while it downloads."""
    best: dict[tuple[Path, str], LocalModel] = {}
    for model in sorted(models, key=lambda model: (model.problem is None, model.size, caches.is_main(model.path))):
        best[_home(model.path), model.path.name] = model
    return list(best.values())


def _pair_projectors(models: list[LocalModel], projectors: Mapping[Path, list[Path]]) -> list[LocalModel]:
    """Give each model its projector: one that names its family, or an unnamed one if no other family is beside it."""
    families: dict[Path, set[str]] = defaultdict(set)
    for model in models:
        for folder in _home(model.path), _home(model.path).parent:
            families[folder].add(_key(model.family))
    paired = []
    for model in models:
        home, family = _home(model.path), _key(model.family)
        fitting = {
            path.name: path
            for folder in (home.parent, home)
            for path in projectors.get(folder, ())
            if (named := _projector_family(path)) == family
            or (folder == home and model.repo)
            or (families[folder] == {family} and (not named or family.startswith(named)))
        }
        paired.append(replace(model, projector=fitting.get(nearest_projector(model.path.name, fitting) or "")))
    return paired


def _home(path: Path) -> Path:
    return caches.repo_folder_of(path) or path.parent


def _projector_family(projector: Path) -> str:
    return _key(family_of(projector.name)).replace("mmproj", "").removeprefix("model")


def _key(family: str) -> str:
    return re.sub(r"[\W_]", "", family.casefold())
