"""The folder in which a worker keeps the large tensors that it was sent, each named by the FNV-1a hash of its content.

`rpc_server` in ggml-rpc.cpp checks neither that it wrote a whole file nor that it read one, and never deletes any.
"""

import asyncio
import contextlib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from llamadial import paths
from llamadial.base.files import reason, write_atomic
from llamadial.base.units import MIB
from llamadial.errors import UserError

DEFAULT_LIMIT_MIB = 65536
_DISK_RESERVE = 4096 * MIB  # left free, which is also room for the tensors that arrive between two checks
_HASH = re.compile(r"[0-9a-f]{16}")
Stamp = tuple[int, int]  # a file's size, and when it was last changed


def folder() -> Path:
    return paths.cache() / "rpc"


def size_mib() -> float:
    return sum(stat.st_size for stat in _files().values()) / MIB


def clear() -> None:
    """Delete the files but not the folder, since a running worker goes on writing to it."""
    for name in _files():
        with contextlib.suppress(OSError):
            (folder() / name).unlink()


class TensorCache:
    """Keeps the folder within its limit and free of damaged files. Each file is read again only if it has changed."""

    def __init__(self, limit_mib: float) -> None:
        self._limit = limit_mib * MIB
        self._record = folder().with_name("rpc-verified-1.json")
        self._verified: dict[str, Stamp] = {}
        with contextlib.suppress(OSError, msgspec.DecodeError):
            self._verified = msgspec.json.decode(self._record.read_bytes(), type=dict[str, Stamp])

    async def check(self, is_written: Callable[[str], bool] = lambda _: True) -> bool:
        """Trim the folder and verify its new or changed files. Return False if a damaged one had to be deleted.

        `is_written` tells by a file's name that the worker is not still writing it. Raises `UserError` for a damaged
        file that cannot be deleted.
        """
        files = await asyncio.to_thread(self._trim)
        due = [name for name in files if self._verified.get(name) != _stamp(files[name])]
        due = [name for name in due if name in self._verified or is_written(name)]
        intact = [await asyncio.to_thread(self._verify, name) for name in due]
        if due:
            with contextlib.suppress(UserError):  # on a full disk, the files are read again at the next start
                await asyncio.to_thread(write_atomic, self._record, msgspec.json.encode(self._verified))
        return all(intact)

    def has_room(self) -> bool:
        return self._room(size_mib() * MIB) > 0

    def _room(self, held: float) -> float:
        """Return the bytes that the folder may hold: the limit, or less if the disk is nearly full."""
        try:
            return max(0, min(self._limit, held + shutil.disk_usage(folder().parent).free - _DISK_RESERVE))
        except OSError:
            return 0

    def _trim(self) -> dict[str, os.stat_result]:
        """Delete the files that have gone unused longest until the rest fit, and return the rest."""
        files = _files()
        held = sum(stat.st_size for stat in files.values())
        room = self._room(held)
        for name in sorted(files, key=lambda name: max(files[name].st_atime, files[name].st_mtime)):
            if held <= room:
                break
            with contextlib.suppress(OSError):  # on Windows, while the worker has it open
                (folder() / name).unlink()
                held -= files.pop(name).st_size
        for name in self._verified.keys() - files.keys():  # it may be sent and written again
            del self._verified[name]
        return files

    def _verify(self, name: str) -> bool:
        """Record the file as whole, or else delete it and return False."""
        from fnv_c import fnv1a_64

        path = folder() / name
        try:
            with path.open("r+b") as file:
                stamp = _stamp(os.fstat(file.fileno()))
                if f"{fnv1a_64(file.read()):016x}" == name:
                    os.fsync(file.fileno())  # so that a power cut cannot leave the record without the content
                    self._verified[name] = stamp
                    return True
            if _stamp(path.stat()) != stamp:  # its last bytes have only now arrived
                return self._verify(name)
        except FileNotFoundError:
            return True
        except OSError:
            pass  # a file that cannot be read counts as damaged
        self._verified.pop(name, None)
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise UserError(f"The cached tensor {path} is damaged and cannot be deleted: {reason(error)}.") from error
        return False


@contextlib.contextmanager
def claimed(limit_mib: float) -> Iterator[TensorCache | None]:
    """Yield the cache, or None while another worker has it: each would read the files that the other is writing."""
    from filelock import FileLock  # slow to import

    lock = FileLock(folder().with_suffix(".lock"), blocking=False)
    with contextlib.suppress(OSError):  # which filelock's Timeout is too
        folder().mkdir(parents=True, exist_ok=True)
        lock.acquire()
    try:
        yield TensorCache(limit_mib) if lock.is_locked else None
    finally:
        lock.release()


def _files() -> dict[str, os.stat_result]:
    files = {}
    for path in folder().glob("*"):
        if _HASH.fullmatch(path.name):
            with contextlib.suppress(OSError):  # it has just been deleted
                files[path.name] = path.stat()
    return files


def _stamp(stat: os.stat_result) -> Stamp:
    return stat.st_size, stat.st_mtime_ns
