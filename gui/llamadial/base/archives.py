"""Unpacking zip and tar archives from strangers: bounded, and never outside the chosen folder."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Literal, cast

from llamadial.base.files import reason
from llamadial.base.units import MIB, size_text
from llamadial.errors import UserError

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)
_MAX_HEADER_BYTES = MIB
_MAX_NAME = 1024


@dataclass(frozen=True)
class _Member:
    name: str
    kind: Literal["file", "symlink", "hardlink", "other"]
    size: int
    mode: int
    open: Callable[[], IO[bytes] | None]
    target: str = ""  # of a link


def unpack(archive: Path, folder: Path, *, max_bytes: int, max_files: int, programs: bool = False) -> None:
    """Unpack a zip or a tar (plain, gzip, bzip2 or xz), told apart by content, into `folder`.

    Only plain files are written. With `programs`, executable bits and links within the folder are kept too.
    After a `UserError` the folder may hold some of the files, so unpack into one that can be thrown away.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            _write(_members(archive, stack), Path(os.path.realpath(folder)), max_bytes, max_files, programs)
    except (*_DAMAGE, RuntimeError) as error:  # zipfile raises the last for passwords and unknown methods
        raise UserError("The archive is damaged, or is not an ordinary zip or tar file.") from error
    except OSError as error:
        raise UserError(f"Cannot unpack the archive into {folder}: {reason(error)}.") from error


def _write(members: Iterator[_Member], root: Path, max_bytes: int, max_files: int, programs: bool) -> None:
    links, total = [], 0
    for count, member in enumerate(members, 1):
        total += member.size
        if count > max_files:
            raise UserError(f"The archive holds more than the limit of {max_files:,} files.")
        if total > max_bytes:
            raise UserError(f"The archive unpacks to more than the limit of {size_text(max_bytes / MIB)}.")
        path = _inside(root, member.name)
        if member.kind == "file" and (source := member.open()):
            with source, _cleared(path).open("xb") as file:
                shutil.copyfileobj(source, file)
            if programs and member.mode & stat.S_IXUSR:
                path.chmod(0o755)
        elif programs and member.kind != "other":
            links.append(member)
    for link in links:  # last, so that no file is written through one
        _link(root, link)


def _link(root: Path, link: _Member) -> None:
    path = _inside(root, link.name)
    if link.kind == "hardlink":
        _cleared(path).hardlink_to(_inside(root, link.target).resolve(strict=True))
        return
    target = os.path.normpath(link.target)  # any `..` now leads, so no other link can change what it means
    if ":" in target or not Path(os.path.normpath(path.parent / target)).is_relative_to(root):
        raise _outside_error(link.name)
    _cleared(path).symlink_to(target)


def _inside(root: Path, name: str) -> Path:
    """Return a member's path. Refuse it if any system would put it outside `root`, or if a link is on the way."""
    parts = name.replace("\\", "/").split("/")
    if len(name) > _MAX_NAME or not parts[0] or ":" in parts[0] or any(part.rstrip(" ") == ".." for part in parts):
        raise _outside_error(name)
    path = root.joinpath(*parts)
    if path != root and not (path.is_relative_to(root) and Path(os.path.realpath(path.parent)) == path.parent):
        raise _outside_error(name)
    return path


def _outside_error(name: str) -> UserError:
    return UserError(f"The archive was refused, because “{name[:80]}” leads outside its folder.")


def _cleared(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    return path


def _members(archive: Path, stack: ExitStack) -> Iterator[_Member]:
    file = stack.enter_context(archive.open("rb"))
    magic = file.read(6)
    file.seek(0)
    if magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_members(stack.enter_context(zipfile.ZipFile(file)))
    for start, opener in (b"\x1f\x8b", gzip.open), (b"BZh", bz2.open), (b"\xfd7zXZ", lzma.open):
        if magic.startswith(start):
            return _tar_members(_LimitedStream(stack.enter_context(opener(file))))
    return _tar_members(_LimitedStream(file))


def _zip_members(archive: zipfile.ZipFile) -> Iterator[_Member]:
    for info in archive.infolist():
        mode, source = info.external_attr >> 16, partial(archive.open, info)
        if stat.S_ISLNK(mode):
            with source() as file:
                yield _Member(info.filename, "symlink", 0, mode, source, file.read(_MAX_NAME).decode())
        else:
            is_folder = info.filename.endswith(("/", "\\"))
            yield _Member(info.filename, "other" if is_folder else "file", info.file_size, mode, source)


def _tar_members(stream: "_LimitedStream") -> Iterator[_Member]:
    with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r|") as archive:
        for info in archive:
            if info.size < 0:
                raise tarfile.ReadError("negative size")
            stream.bytes_left = info.size + _MAX_HEADER_BYTES
            source = partial(archive.extractfile, info)
            if info.issym() or info.islnk():
                yield _Member(info.name, "symlink" if info.issym() else "hardlink", 0, info.mode, source, info.linkname)
            else:
                yield _Member(info.name, "file" if info.isfile() else "other", info.size, info.mode, source)


class _LimitedStream:
    """A stream that limits how much is read, because tarfile reads a header of any claimed size into memory."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream
        self.bytes_left = _MAX_HEADER_BYTES

    def read(self, size: int) -> bytes:
        self.bytes_left -= size
        if self.bytes_left < 0:
            raise tarfile.ReadError("oversized header")
        return self._stream.read(size)
