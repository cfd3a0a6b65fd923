"""The Hugging Face hub: search, a repository's quants, and their layouts before any download. Everything blocks."""

import contextlib
import functools
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Annotated
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

import msgspec

from llamadial.base import web
from llamadial.errors import UserError
from llamadial.models import caches
from llamadial.models.layout import Layout, layout_of
from llamadial.models.names import bits_of, is_gguf, is_model, nearest_projector, shard_of
from llamadial.models.quants import quant_of, stem_of
from llamadial.models.remote_header import remote_header

_Hash = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]
_UNSAFE_NAME = re.compile(r'[\\:*?"<>|\x00-\x1f]|(^|/)[. ]*(/|$)')
_LOGIN = "put an access token in HF_TOKEN or sign in with `hf auth login`"


class Unavailable(UserError):
    """The hub cannot be reached or refuses, so asking for the next file would fail too."""


@dataclass(frozen=True)
class HubFile:
    repo: str
    commit: str
    name: str  # its path in the repository
    size: int
    blob: str  # its SHA-256, or git's shorter hash for a small file

    @property
    def url(self) -> str:
        from huggingface_hub import hf_hub_url

        return hf_hub_url(self.repo, self.name, revision=self.commit, endpoint=endpoint())


@dataclass(frozen=True)
class RemoteQuant:
    quant: str  # unique in its repository: the file's name where the quant alone would not be
    files: tuple[HubFile, ...]  # its shards in order
    projector: HubFile | None
    spec: str  # with which `-hf` finds it

    @property
    def repo(self) -> str:
        return self.files[0].repo

    @property
    def name(self) -> str:
        return self.files[0].name

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


class Repo(msgspec.Struct, frozen=True):
    id: str
    downloads: int | None = None
    likes: int | None = None


class _Lfs(msgspec.Struct):
    sha256: _Hash


class _Sibling(msgspec.Struct, rename="camel"):
    rfilename: str
    size: Annotated[int, msgspec.Meta(ge=0, le=2**50)]
    blob_id: _Hash
    lfs: _Lfs | None = None


class _Listing(msgspec.Struct):
    sha: _Hash
    siblings: list[_Sibling]


def endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def parse(text: str) -> tuple[str, str | None] | None:
    """The repository and the quant or file in `owner/name`, `-hf owner/name:quant` or an address on the hub."""
    words = re.sub(r"^.*?(?<!\S)(-hfr?|--hf-repo)[ =]+", "", text.strip()[:2000]).split()
    if not words or (len(words) > 1 and not words[1].startswith("-")):
        return None
    path, _, query = words[0].strip("\"'").partition("?")
    hosts = "|".join(map(re.escape, ("huggingface.co", "hf.co", urlsplit(endpoint()).netloc)))
    path = re.sub(rf"^(hf://|(https?://)?(www\.)?({hosts})/)", "", path)
    match = re.fullmatch(r"([^/:]+/[^/:]+)(?::(.*)|/(?:blob|resolve)/[^/]+/(.+)|/tree/.*|/)?", unquote(path))
    if not match or not caches.REPO.fullmatch(match[1]):
        return None
    return match[1], match[2] or match[3] or parse_qs(query).get("show_file_info", [""])[0] or None


def search(words: str, limit: int = 40) -> list[Repo]:
    """Repositories with GGUF files, the most downloaded first."""
    query = urlencode({"search": words, "filter": "gguf", "sort": "downloads", "direction": -1, "limit": limit})
    with access("that search") as headers:
        return web.fetch_json(f"{endpoint()}/api/models?{query}", list[Repo], headers)[:limit]


def quants(repo: str) -> list[RemoteQuant]:
    """Each whole model in the repository, small to large."""
    files = _files(repo)
    shards = defaultdict(list)
    for name in sorted(filter(is_model, files)):
        stem, _, count = shard_of(name)
        shards[stem, count].append(files[name])
    whole = [group for (_, count), group in shards.items() if len(group) == count]
    if not whole:
        raise UserError(f"{repo} holds no GGUF model. Look for a copy whose name ends in -GGUF.")
    labels = [quant_of(posixpath.basename(group[0].name)) for group in whole]
    found = []
    for group, label in zip(whole, labels, strict=True):
        name = group[0].name
        tag = label if label and caches.pick(files, label) == name else stem_of(name)
        unique = label if label and labels.count(label) == 1 else stem_of(name)
        found.append(
            RemoteQuant(unique, tuple(group), files.get(nearest_projector(name, files) or ""), f"{repo}:{tag}")
        )
    return sorted(found, key=lambda remote: remote.size)


def pick(spec: str, file: str | None = None) -> RemoteQuant:
    """What `-hf SPEC [-hff FILE]` stands for."""
    repo, _, tag = spec.partition(":")
    return choose(quants(repo), file or tag or None)


def choose(offered: Sequence[RemoteQuant], wanted: str | None) -> RemoteQuant:
    """By file name, or else as `-hf repo:WANTED` would."""
    by_name = {file.name: remote for remote in offered for file in remote.files}
    by_name = {posixpath.basename(name): remote for name, remote in by_name.items()} | by_name
    name = wanted if wanted in by_name else caches.pick((remote.name for remote in offered), wanted)
    if name is None:
        names = ", ".join(remote.quant for remote in offered[:40])
        raise UserError(f"{offered[0].repo} has no {wanted}. It has {names}.")
    return by_name[name]


def most_alike(offered: Sequence[RemoteQuant], wanted: str) -> RemoteQuant:
    """That quant if it is there; otherwise the nearest in bits, and then in name."""
    quant = quant_of(wanted) or "Q4_K_M"

    def distance(remote: RemoteQuant) -> tuple[int, float]:
        return abs(bits_of(remote.name) - bits_of(quant)), -SequenceMatcher(None, remote.quant, quant).ratio()

    return min(offered, key=distance)


def layout(remote: RemoteQuant) -> Layout:
    return _layout(remote.files)


def projector_layout(remote: RemoteQuant) -> Layout | None:
    return _layout((remote.projector,)) if remote.projector else None


@functools.lru_cache(maxsize=128)
def _layout(files: tuple[HubFile, ...]) -> Layout:
    with access(files[0].repo) as headers:
        read = [remote_header(file.url, file.size, file.name, headers) for file in files]
    return layout_of(read, posixpath.basename(files[0].name))


@contextlib.contextmanager
def access(repo: str) -> Iterator[dict[str, str]]:
    """Give the request headers, with the user's token, and put the hub's refusals into words."""
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true"):
        raise Unavailable("Hugging Face is not asked, because HF_HUB_OFFLINE is set.")
    token = _token()
    try:
        yield {"Authorization": f"Bearer {token}"} if token else {}
    except web.Refused as error:
        code = error.headers.get("x-error-code")
        if code == "GatedRepo":
            then = "with the account that your token belongs to" if token else f"and then {_LOGIN}"
            raise Unavailable(f"{repo} is gated. Accept its terms at {endpoint()}/{repo} {then}.") from error
        if code in ("EntryNotFound", "RevisionNotFound"):
            raise Unavailable(f"That file is no longer in {repo}.") from error
        if error.status == 401 and token and code != "RepoNotFound":
            raise Unavailable(f"Hugging Face does not accept your token. Remove it, or {_LOGIN}.") from error
        if error.status in (401, 404):
            raise Unavailable(f"Hugging Face has no repository {repo}. If it is private, {_LOGIN}.") from error
        raise Unavailable(str(error)) from error
    except web.Unreachable as error:
        raise Unavailable(str(error)) from error


def _token() -> str | None:
    from huggingface_hub import get_token

    try:
        return get_token()
    except (OSError, ValueError) as error:
        raise UserError(f"Your Hugging Face token cannot be read ({error}).") from error


def _files(repo: str) -> dict[str, HubFile]:
    if not caches.REPO.fullmatch(repo):
        raise UserError(f"“{repo[:200]}” is not a Hugging Face repository. Write it like owner/name.")
    with access(repo) as headers:
        listing = web.fetch_json(f"{endpoint()}/api/models/{repo}?blobs=true", _Listing, headers)
    return {
        file.rfilename: HubFile(
            repo, listing.sha, file.rfilename, file.size, file.lfs.sha256 if file.lfs else file.blob_id
        )
        for file in listing.siblings
        if is_gguf(file.rfilename) and not _UNSAFE_NAME.search(file.rfilename)
    }
