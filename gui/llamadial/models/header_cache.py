"""Headers kept on disk. Reading one from its model takes tens of milliseconds, nearly all spent on the vocabulary."""

import contextlib
import hashlib
import os
from pathlib import Path
from typing import Any

import msgspec

from llamadial import paths
from llamadial.base.files import write_atomic
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.models.gguf import Header, load_header
from llamadial.models.tensors import TYPES, Tensor

Stamp = tuple[int, int]


class _Packed(msgspec.Struct, array_like=True):
    metadata: dict[str, Any]
    lengths: dict[str, int]  # of the arrays that were only counted
    tensors: list[tuple[str, tuple[int, ...], str, int | None]]  # the arguments of `Tensor`
    file_size: int


class _Kept(msgspec.Struct, array_like=True):
    stamp: Stamp
    n_types: int  # the tensor types known when it was cached; more may be known now
    header: bytes


def packed(header: Header) -> bytes:
    """Return the header as bytes, which can be stored or sent to another process."""
    lengths = {key: len(value) for key, value in header.metadata.items() if isinstance(value, range)}
    metadata = {key: value for key, value in header.metadata.items() if key not in lengths}
    tensors = [(tensor.name, tensor.shape, tensor.type, tensor.stored_size) for tensor in header.tensors]
    return msgspec.msgpack.encode(_Packed(metadata, lengths, tensors, header.file_size))


def unpacked(data: bytes) -> Header:
    parts = msgspec.msgpack.decode(data, type=_Packed)
    metadata = {key: tuple(value) if isinstance(value, list) else value for key, value in parts.metadata.items()}
    tensors = tuple(Tensor(*fields) for fields in parts.tensors)
    return Header(metadata | {key: range(n) for key, n in parts.lengths.items()}, tensors, parts.file_size)


def stamp_of(path: Path) -> Stamp | None:
    """Return a file's size and modification time, or None if it cannot be read."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def kept_header(path: Path, job: Job | None = None) -> Header:
    """Return a file's header, from the cache if the file is unchanged. Errors of the cache itself are ignored."""
    if (stamp := stamp_of(path)) is None:
        return load_header(path, job)
    file = paths.cache() / "headers-2" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
    with contextlib.suppress(OSError, msgspec.DecodeError, UnicodeError):
        kept = msgspec.msgpack.decode(file.read_bytes(), type=_Kept)
        if (kept.stamp, kept.n_types) == (stamp, len(TYPES)):
            return unpacked(kept.header)
    header = load_header(path, job)
    if any(isinstance(value, range) for value in header.metadata.values()):  # otherwise it is as quick to read again
        with contextlib.suppress(UserError):
            write_atomic(file, msgspec.msgpack.encode(_Kept(stamp, len(TYPES), packed(header))))
    return header
