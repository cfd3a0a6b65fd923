"""The Hugging Face hub: search, a repository's quants, and their layouts before any download. Everything blocks."""

import contextlib
import functools
import hashlib
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Annotated
from urllib.parse import parse_qs, quote, unquote, urlencode, urlsplit

import msgspec

from llamadial.base import web
from llamadial.base.files import is_file, read_text
from llamadial.base.host import on_host
from llamadial.errors import UserError
from llamadial.models import caches
from llamadial.models.hub_settings import HUB_SETTINGS
from llamadial.models.layout import Layout, layout_of
from llamadial.models.names import (
    SIDECARS,
    bits_of,
    is_gguf,
    is_model,
    nearest_projector,
    nearest_sidecar,
    needs_file_flag,
    shard_of,
    sidecar_method,
)
from llamadial.models.quants import quant_of, stem_of
from llamadial.models.remote_header import remote_header

_Hash = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]
_Size = Annotated[int, msgspec.Meta(ge=0, le=2**50)]
_MAX_ASKED = 200  # the most files whose sizes are requested one by one, from a mirror that does not list them
_UNSAFE_NAME = re.compile(r'[\\:*?"<>|\x00-\x1f]|(^|/)[. ]*(/|$)')
_LOGIN = "put an access token in the settings or in HF_TOKEN, or sign in with `hf auth login`"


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
        return f"{endpoint()}/{self.repo}/resolve/{self.commit}/{quote(self.name)}"


@dataclass(frozen=True)
class RemoteQuant:
    quant: str  # unique in its repository: the quant or, if two files share it, the file's name
    files: tuple[HubFile, ...]  # its shards in order
    projector: HubFile | None
    spec: str  # `repo:tag`, unique in its repository; `flags` has what llama.cpp needs
    sidecars: tuple[HubFile, ...] = ()  # a draft head for each method that has one, the preferred first
    draft: HubFile | None = None  # the one of `sidecars` that is to be downloaded with it

    @property
    def flags(self) -> dict[str, str]:
        """Return the `-hf` flags that make llama.cpp load this quant."""
        return {"hf-repo": self.repo, "hf-file": self.name} if needs_file_flag(self.name) else {"hf-repo": self.spec}

    def with_draft(self, methods: Collection[str]) -> "RemoteQuant":
        return replace(self, draft=next((one for one in self.sidecars if sidecar_method(one.name) in methods), None))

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
    sha256: _Hash | None = None
    oid: _Hash | None = None  # the SHA-256, as a tree listing names it
    size: _Size | None = None


class _Entry(msgspec.Struct, rename="camel"):
    """A file, as the hub lists it among a model's siblings or in its tree. A mirror may give only the name."""

    rfilename: str = ""
    path: str = ""
    size: _Size | None = None
    blob_id: _Hash | None = None
    oid: _Hash | None = None
    lfs: _Lfs | None = None

    def file(self, repo: str, commit: str) -> HubFile | None:
        lfs = self.lfs or _Lfs()
        size, blob = lfs.size or self.size, lfs.sha256 or lfs.oid or self.blob_id or self.oid
        return HubFile(repo, commit, self.rfilename or self.path, size, blob) if size is not None and blob else None


class _Listing(msgspec.Struct):
    sha: _Hash
    siblings: list[_Entry]


def endpoint() -> str:
    return (os.environ.get("MODEL_ENDPOINT") or os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def parse(text: str) -> tuple[str, str | None] | None:
    """Return the repository and the quant or file in `owner/name`, `-hf owner/name:quant` or a hub address."""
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


@on_host
def search(words: str, limit: int = 40) -> list[Repo]:
    """Return the repositories with GGUF files that match, the most downloaded first."""
    query = urlencode({"search": words, "filter": "gguf", "sort": "downloads", "direction": -1, "limit": limit})
    with access("that search") as headers:
        return web.fetch_json(f"{endpoint()}/api/models?{query}", list[Repo], headers)[:limit]


@on_host
def quants(repo: str) -> list[RemoteQuant]:
    """Return each complete model in the repository, smallest first, or its draft heads if it has nothing else."""
    return _quants(repo, _files(repo))


def _quants(repo: str, files: Mapping[str, HubFile]) -> list[RemoteQuant]:
    shards = defaultdict(list)
    for name in sorted(filter(is_model, files)) or sorted(filter(sidecar_method, files)):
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
        heads = (nearest_sidecar(name, files, [method]) for method in SIDECARS if is_model(name))
        projector = files.get(nearest_projector(name, files) or "")
        sidecars = tuple(files[head] for head in heads if head)
        found.append(RemoteQuant(unique, tuple(group), projector, f"{repo}:{tag}", sidecars))
    return sorted(found, key=lambda remote: remote.size)


@on_host
def pick(spec: str, file: str | None = None) -> RemoteQuant:
    """Return the quant that `-hf SPEC [-hff FILE]` loads."""
    repo, _, tag = spec.partition(":")
    return choose(quants(repo), file or tag or None)


def pick_draft(spec: str, file: str | None, methods: Collection[str]) -> RemoteQuant:
    """Return the draft that `-hfd SPEC [-md FILE]` loads for one of these speculation methods."""
    repo, _, tag = spec.partition(":")
    files = _files(repo)
    name = file or caches.pick_draft(files, tag, methods) or ""
    if name in files and sidecar_method(name):
        return RemoteQuant(stem_of(name), (files[name],), None, f"{repo}:{stem_of(name)}")
    return choose(_quants(repo, files), file or tag or None)


def choose(offered: Sequence[RemoteQuant], wanted: str | None) -> RemoteQuant:
    """Return the quant with this file name, or else the one that `-hf repo:WANTED` would load."""
    by_name = {file.name: remote for remote in offered for file in remote.files}
    by_name = {posixpath.basename(name): remote for name, remote in by_name.items()} | by_name
    by_name = {stem_of(remote.name): remote for remote in offered} | by_name
    files = [remote.name for remote in offered]
    name = wanted if wanted in by_name else caches.pick(files, wanted)
    name = name or (None if any(map(is_model, files)) else caches.pick_draft(files, wanted, SIDECARS))
    if name is None:
        names = ", ".join(remote.quant for remote in offered[:40])
        raise UserError(f"{offered[0].repo} has no {wanted}. It has {names}.")
    return by_name[name]


def most_alike(offered: Sequence[RemoteQuant], wanted: str) -> RemoteQuant:
    """Return the wanted quant if it is offered, and otherwise the nearest in bits and then in name."""
    quant = quant_of(wanted) or "Q4_K_M"

    def distance(remote: RemoteQuant) -> tuple[int, float]:
        return abs(bits_of(remote.name) - bits_of(quant)), -SequenceMatcher(None, remote.quant, quant).ratio()

    return min(offered, key=distance)


@on_host
def layout(remote: RemoteQuant) -> Layout:
    return _layout(remote.files)


@on_host
def projector_layout(remote: RemoteQuant) -> Layout | None:
    return _layout((remote.projector,)) if remote.projector else None


@functools.lru_cache(maxsize=128)
def _layout(files: tuple[HubFile, ...]) -> Layout:
    with access(files[0].repo) as headers:
        read = [web.with_retries(functools.partial(remote_header, f.url, f.size, f.name, headers)) for f in files]
    return layout_of(read, posixpath.basename(files[0].name))


@contextlib.contextmanager
def access(repo: str) -> Iterator[dict[str, str]]:
    """Yield the request headers with the user's token, and turn the hub's refusals into clear messages."""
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


def _token() -> str:
    """Return the token in the settings or in HF_TOKEN, or else the one that `hf auth login` saved, or nothing."""
    file = caches.token_file()
    given = HUB_SETTINGS.load().hf_token or os.environ.get("HF_TOKEN") or os.environ.get("HUGGING_FACE_HUB_TOKEN")
    return (given or (read_text(file) if is_file(file) else "")).strip()


def _files(repo: str) -> dict[str, HubFile]:
    if not caches.REPO.fullmatch(repo):
        raise UserError(f"“{repo[:200]}” is not a Hugging Face repository. Write it like owner/name.")
    api = f"{endpoint()}/api/models/{repo}"
    with access(repo) as headers:
        listing = web.with_retries(lambda: web.fetch_json(f"{api}?blobs=true", _Listing, headers))
        named = (one for one in listing.siblings if is_gguf(one.rfilename) and not _UNSAFE_NAME.search(one.rfilename))
        files = {one.rfilename: one.file(repo, listing.sha) for one in named}
        if not all(files.values()):
            with contextlib.suppress(UserError):
                tree = web.fetch_json(f"{api}/tree/{listing.sha}?recursive=true", list[_Entry], headers)
                files |= {one.path: files[one.path] or one.file(repo, listing.sha) for one in tree if one.path in files}
        unknown = [HubFile(repo, listing.sha, name, 0, "") for name, file in files.items() if file is None]
        with ThreadPoolExecutor(8) as pool:
            files |= {one.name: one for one in pool.map(lambda one: _described(one, headers), unknown[:_MAX_ASKED])}
    return {name: file for name, file in files.items() if file}


def _described(file: HubFile, headers: Mapping[str, str]) -> HubFile:
    """Return the file with the size and hash that its own reply gives. Without a hash it cannot be verified."""
    size, said = web.with_retries(lambda: web.describe(file.url, headers))
    if size is None:
        raise UserError(f"{urlsplit(endpoint()).hostname} does not tell the size of {file.name}.")
    published = re.search("[0-9a-f]{64}", said.get("x-linked-etag", ""))
    name = hashlib.sha1(f"{file.commit}/{file.name}".encode(), usedforsecurity=False).hexdigest()
    return replace(file, size=size, blob=published[0] if published else name)
