"""Downloading into the Hugging Face cache, laid out and locked as huggingface_hub does, so that every tool shares it.

The transfer is our own because the library cannot resume one: it deletes the partial file when a call ends.
"""

import contextlib
import functools
import hashlib
import os
import posixpath
from collections.abc import Callable
from pathlib import Path

from llamadial.base import web
from llamadial.base.files import reason, write_atomic
from llamadial.base.host import lasting, on_host
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.models import caches, hub
from llamadial.models.gguf import load_header
from llamadial.models.hub import HubFile, RemoteQuant
from llamadial.models.quants import stem_of


def local_path(*files: HubFile) -> Path | None:
    """Return the path of the first file, if all of them are downloaded into one folder."""
    return _local_path(files)


@on_host
def _local_path(files: tuple[HubFile, ...]) -> Path | None:
    for present in caches.downloaded(files[0].repo):
        if all(file.name in present and _is_copy(present[file.name], file) for file in files):
            return present[files[0].name]
    return None


@on_host
def missing_bytes(remote: RemoteQuant, projector: bool = True) -> int:
    return sum(file.size - _arrived_bytes(file) for file in _missing_files(remote, projector))


@on_host
@lasting
def download(remote: RemoteQuant, job: Job, projector: bool = True) -> Path:
    """Download all shards, any projector and the `draft`, and return the model's path. Calling again resumes."""
    files = _missing_files(remote, projector)
    web.check_space(caches.hub_cache(), missing_bytes(remote, projector))
    before, total = 0, sum(file.size for file in files)
    for file in files:
        _fetch(file, job, _reporter(job, file, before, total))
        before += file.size
    if files:
        write_atomic(caches.repo_folder(remote.repo) / "refs" / "main", files[0].commit)
    return local_path(*remote.files) or _pointer(remote.files[0])


@on_host
def drafts(model: Path) -> list[Path]:
    """Return the partial files of this model's unfinished downloads, given its path in the library."""
    folder, stem = caches.repo_folder_of(model), stem_of(model.name)
    found = folder.glob(f"downloads/*/*{web.PARTIAL}") if folder else ()
    return [path for path in found if stem_of(path.name.removesuffix(web.PARTIAL)) == stem]


@on_host
def discard(model: Path) -> None:
    """Delete a model's partial files. Whole files stay, since other programs share them."""
    for draft in drafts(model):
        try:
            draft.unlink(missing_ok=True)
        except OSError as error:
            raise UserError(f"Cannot delete {draft}: {reason(error)}.") from error
        with contextlib.suppress(OSError):
            os.removedirs(draft.parent)


def _missing_files(remote: RemoteQuant, projector: bool) -> list[HubFile]:
    groups = [remote.files, *((file,) for file in (remote.projector if projector else None, remote.draft) if file)]
    return [file for group in groups if not local_path(*group) for file in group]


def _reporter(job: Job, file: HubFile, before: int, total: int) -> Callable[[int], None]:
    name, kept = posixpath.basename(file.name), _arrived_bytes(file)
    return lambda done: job.report(
        f"Checking what has arrived of {name}" if 0 < done <= kept else f"Downloading {name}", before + done, total
    )


def _fetch(file: HubFile, job: Job, progress: Callable[[int], None]) -> None:
    blob, pointer, draft = _blob(file), _pointer(file), _partial_path(file)
    lock = caches.hub_cache() / ".locks" / caches.repo_folder(file.repo).name / f"{file.blob}.lock"
    try:
        with job.turn(lock, f"Waiting for another download of {posixpath.basename(file.name)}"):
            if _is_copy(pointer, file):
                return
            if not _is_copy(blob, file):
                if not _is_copy(draft, file):
                    progress(0)
                    sha256 = file.blob if len(file.blob) == 64 else None
                    with hub.access(file.repo) as headers:
                        web.download(file.url, draft, file.size, sha256, progress, headers, job.pause)
                blob.parent.mkdir(exist_ok=True)
                draft.replace(blob)
                with contextlib.suppress(OSError):
                    os.removedirs(draft.parent)
            _link(blob, pointer)
    except OSError as error:
        raise UserError(f"Cannot save to {caches.hub_cache()}: {reason(error)}.") from error


def _link(blob: Path, pointer: Path) -> None:
    pointer.parent.mkdir(parents=True, exist_ok=True)
    pointer.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        pointer.symlink_to(os.path.relpath(blob, pointer.parent))
    if not pointer.exists():  # Windows allows links only in developer mode, and Wine only pretends to make them
        blob.replace(pointer)


def _is_copy(path: Path, file: HubFile) -> bool:
    """Return whether `path` is this hub file, going by its size, the hash in its link, and its header."""
    try:
        blob = path.readlink() if path.is_symlink() else None
        same_hash = blob is None or blob.parent.name != "blobs" or len(file.blob) != 64 or blob.name == file.blob
        stat = path.stat()
        return same_hash and stat.st_size == file.size and not _is_broken(path, file, stat.st_mtime_ns)
    except OSError:
        return False


@functools.lru_cache(maxsize=256)
def _is_broken(path: Path, file: HubFile, modified: int) -> bool:
    """Return whether a file cannot be loaded and differs from the published one. Only such a file is hashed.

    `modified` is there to be part of the cache's key.
    """
    with contextlib.suppress(UserError):
        if load_header(path).file_size <= file.size:
            return False
    with path.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest() != file.blob


def _arrived_bytes(file: HubFile) -> int:
    whole = any(_is_copy(path, file) for path in (_pointer(file), _blob(file), _partial_path(file)))
    return file.size if whole else min(web.arrived(_partial_path(file)), file.size)


def _blob(file: HubFile) -> Path:
    return caches.repo_folder(file.repo) / "blobs" / file.blob


def _pointer(file: HubFile) -> Path:
    return caches.repo_folder(file.repo) / "snapshots" / file.commit / file.name


def _partial_path(file: HubFile) -> Path:
    """Return the path of a file while it downloads.

    It holds the hash, so that a download can resume after a new revision, and the name, for the library to show.
    """
    return caches.repo_folder(file.repo) / "downloads" / file.blob[:12] / posixpath.basename(file.name)
