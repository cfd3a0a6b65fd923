"""Reads the header of a GGUF file, and none of its weights."""

import os
import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

from llamadial.base.files import reason
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.models.tensors import TYPE_NAMES, TYPES, Tensor

SHARD = re.compile(r"-([0-9]{5})-of-([0-9]{5})(?=(\.gguf)?$)", re.IGNORECASE)
MAX_HEADER_BYTES = 256 * 2**20
MAX_KEYS = 2**14
MAX_TENSORS = 2**16
MAX_STRINGS = 2**22  # in all arrays together
MAX_TENSOR_BYTES = 2**44
_KEPT_ITEMS = 1024  # longer arrays, such as a vocabulary, are only counted
_MAX_KEPT_ITEMS = 2**18  # in all arrays together
_FIRST_CHUNK, _LARGEST_CHUNK = 2**16, 2**23
_SAMPLE_BYTES = 2**12  # of each end of a vocabulary, by which it is recognised
_KEPT_VOCABULARIES = 256
_BATCH, _REPORT_EVERY = 64, 2**14  # strings
_SHORT_STRING = b"|".join(rb"\x%02x\0\0\0\0\0\0\0.{%d}" % (length, length) for length in range(64))
_SHORT_STRINGS = re.compile(b"(?>%b){%d}" % (_SHORT_STRING, _BATCH), re.DOTALL)
_STRING, _ARRAY = 8, 9
_SCALARS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
# Vocabularies seen before: maps an array's count and first bytes to its size and last bytes.
_vocabularies: dict[tuple[int, bytes], tuple[int, bytes]] = {}


@dataclass(frozen=True)
class Header:
    metadata: Mapping[str, Any]  # an array is a tuple, or `range(its length)` if it is too long to keep
    tensors: tuple[Tensor, ...]
    file_size: int = 0  # of the complete file


def read_header(file: BinaryIO, name: str, job: Job | None = None) -> Header:
    """Read the header of a seekable `file`, in a few large chunks. `name` is for messages."""
    reader = _Reader(file, name, job or Job())
    n_tensors, n_keys = reader.preamble()
    metadata = {reader.string(): reader.value() for _ in range(n_keys)}
    entries = [reader.tensor_entry() for _ in range(n_tensors)]
    alignment = metadata.get("general.alignment", 32)
    if type(alignment) is not int or alignment < 1 or alignment & (alignment - 1):
        raise reader.damaged("its alignment is not a power of two")
    if len({tensor.name for tensor, _ in entries}) < len(entries):
        raise reader.damaged("two tensors have the same name")
    start = reader.position + -reader.position % alignment
    tensors = _with_sizes(entries, file, start)
    ends = [start + offset + tensor.size for tensor, (_, offset) in zip(tensors, entries, strict=True)]
    if max(ends, default=0) > MAX_TENSOR_BYTES:
        raise reader.damaged(f"its tensors would take more than {MAX_TENSOR_BYTES // 2**40} TiB")
    return Header(metadata, tensors, max(ends, default=reader.position))


def load_header(path: Path, job: Job | None = None) -> Header:
    try:
        if path.exists() and not path.is_file():  # opening a pipe would wait for ever
            raise UserError(f"{path} is not a GGUF file.")
        with path.open("rb") as file:
            return read_header(file, path.name, job)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {reason(error)}.") from error


def shard_paths(path: Path) -> list[Path]:
    """Return all the files of the model that `path` belongs to, first shard first, whether they exist or not."""
    match = SHARD.search(path.name)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        return [path]
    before, after = path.name[: match.start(1)], path.name[match.end(1) :]
    return [path.with_name(f"{before}{number:05}{after}") for number in range(1, int(match[2]) + 1)]


def _with_sizes(entries: list[tuple[Tensor, int]], file: BinaryIO, start: int) -> tuple[Tensor, ...]:
    """Return the tensors, sizing any of an unknown type, such as a fork's, by the distance to the next tensor."""
    if all(tensor.type in TYPES for tensor, _ in entries):
        return tuple(tensor for tensor, _ in entries)
    offsets = sorted({offset for _, offset in entries})
    following = dict(pairwise([*offsets, max(file.seek(0, os.SEEK_END) - start, offsets[-1])]))
    return tuple(
        tensor if tensor.type in TYPES else Tensor(tensor.name, tensor.shape, tensor.type, following[offset] - offset)
        for tensor, offset in entries
    )


class _Reader:
    def __init__(self, file: BinaryIO, name: str, job: Job) -> None:
        self._file, self._name, self._job = file, name, job
        self._data, self._start = b"", 0  # the part of the file that was last read, and its offset
        self._chunk = _FIRST_CHUNK
        self._strings = self._kept = 0
        self.position = 0

    def damaged(self, why: str) -> UserError:
        return UserError(f"{self._name} is damaged: {why}.")

    def preamble(self) -> tuple[int, int]:
        """Return the numbers of tensors and of keys."""
        if self._peek(0, 4) != b"GGUF":
            raise UserError(f"{self._name} is not a GGUF file.")
        _, version, n_tensors, n_keys = self._unpack("<4sIQQ")
        if version not in (2, 3):
            raise UserError(f"{self._name} is not a little-endian GGUF file of version 2 or 3.")
        if n_tensors > MAX_TENSORS:
            raise self.damaged(f"it claims {n_tensors:,} tensors, and the limit is {MAX_TENSORS:,}")
        if n_keys > MAX_KEYS:
            raise self.damaged(f"it claims {n_keys:,} keys, and the limit is {MAX_KEYS:,}")
        return n_tensors, n_keys

    def string(self) -> str:
        return self._take(self._unpack("<Q")[0]).decode(errors="replace")

    def value(self) -> Any:
        (kind,) = self._unpack("<I")
        if kind == _STRING:
            return self.string()
        if kind != _ARRAY:
            return self._unpack(f"<{self._code(kind)}")[0]
        kind, count = self._unpack("<IQ")
        if count <= _KEPT_ITEMS and self._kept < _MAX_KEPT_ITEMS:
            self._kept += count
            if kind == _STRING:
                return tuple(self.string() for _ in range(count))
            return self._unpack(f"<{count}{self._code(kind)}")
        if kind == _STRING:
            self._skip_strings(count)
        else:
            self._skip(count * struct.calcsize(f"<{self._code(kind)}"))
        return range(count)

    def tensor_entry(self) -> tuple[Tensor, int]:
        """Return the next tensor and its offset."""
        (length,) = self._unpack("<Q")
        data = self._take(length + 4)  # the name, and then the number of dimensions
        name, rank = data[:length].decode(errors="replace"), int.from_bytes(data[length:], "little")
        if rank > 4 or len(name) > 256:
            raise self.damaged("a tensor has more than four dimensions, or a name longer than 256 characters")
        fields = self._unpack(f"<{rank}QIQ")
        kind, offset = fields[rank:]
        return Tensor(name, fields[:rank] or (1,), TYPE_NAMES.get(kind) or f"type {kind}"), offset

    def _skip_strings(self, count: int) -> None:
        """Step over a vocabulary, which is nearly all of a header.

        A model's quants and fine-tunes share theirs. So one that was seen before, with the same number of strings and
        the same bytes at both ends, is not read again.
        """
        self._strings += count
        if self._strings > MAX_STRINGS:
            raise self.damaged(f"it claims more than {MAX_STRINGS:,} strings")
        start = self.position
        key = count, self._peek(start, _SAMPLE_BYTES)
        size, ending = _vocabularies.get(key, (0, b""))
        if size and self._peek(start + size - len(ending), len(ending)) == ending:
            self.position += size
            return
        self._walk_strings(count)
        if len(_vocabularies) >= _KEPT_VOCABULARIES:
            _vocabularies.clear()
        if (size := self.position - start) > _FIRST_CHUNK:
            _vocabularies[key] = size, self._peek(self.position - _SAMPLE_BYTES, _SAMPLE_BYTES)

    def _walk_strings(self, count: int) -> None:
        while count:
            batch = min(count, _BATCH)
            offset = self.position - self._start
            if batch == _BATCH and offset >= 0 and (found := _SHORT_STRINGS.match(self._data, offset)):
                self.position = self._start + found.end()
            else:  # a long string is among them, or the chunk ends
                for _ in range(batch):
                    self._skip(self._unpack("<Q")[0])
            count -= batch
            if count % _REPORT_EVERY < _BATCH:
                self._job.report(f"Reading {self._name}")

    def _code(self, kind: int) -> str:
        if kind not in _SCALARS:
            raise self.damaged(f"a value has the unknown type {kind}")
        return _SCALARS[kind]

    def _unpack(self, layout: str) -> tuple[Any, ...]:
        size, offset = struct.calcsize(layout), self.position - self._start
        if not 0 <= offset <= len(self._data) - size:
            return struct.unpack(layout, self._take(size))
        self.position += size
        return struct.unpack_from(layout, self._data, offset)

    def _skip(self, size: int) -> None:
        """Step over `size` bytes, reading only the last, which shows that the file has them."""
        if size:
            self.position += size - 1
            self._take(1)

    def _take(self, size: int) -> bytes:
        if len(data := self._peek(self.position, size)) < size:
            raise self.damaged("it ends in the middle of its header")
        self.position += size
        return data

    def _peek(self, position: int, size: int) -> bytes:
        """Return `size` bytes from `position`, or fewer at the end of the file."""
        if position < self._start or position + size > self._start + len(self._data):
            self._load(position, size)
        return self._data[position - self._start : position - self._start + size]

    def _load(self, position: int, size: int) -> None:
        """Read a chunk that begins at `position`. Chunks grow for as long as each follows on from the last."""
        if position + size > MAX_HEADER_BYTES:
            raise self.damaged(f"its header would be longer than the limit of {MAX_HEADER_BYTES // 2**20} MiB")
        follows = 0 < position - self._start <= len(self._data) + _SAMPLE_BYTES
        self._chunk = min(4 * self._chunk, _LARGEST_CHUNK) if follows else _FIRST_CHUNK
        self._file.seek(position)
        self._data, self._start = b"", position
        while len(self._data) < size and (chunk := self._file.read(max(size - len(self._data), self._chunk))):
            self._data += chunk
