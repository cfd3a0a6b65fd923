"""Compares the tokens of two models, which `Header` only counts."""

import mmap
import struct
from pathlib import Path

from llamadial.models.gguf import shard_paths

_KEY = b"tokenizer.ggml.tokens"
_ARRAY, _STRING = 9, 8  # gguf_type in ggml/include/gguf.h
_ENTRY = struct.pack(f"<Q{len(_KEY)}sII", len(_KEY), _KEY, _ARRAY, _STRING)
_LENGTH = struct.Struct("<Q")
_HEADER_BYTES = 2**26
_RENAMED = 0.01  # the share of tokens that may differ: quantisers sometimes rename unused or special ones


def same_vocabulary(one: Path, other: Path) -> bool:
    """Return whether a token's number means the same text in both files, whose headers are known to be sound."""
    ours, theirs = _tokens(one), _tokens(other)
    return len(ours) == len(theirs) and sum(a != b for a, b in zip(ours, theirs, strict=True)) <= _RENAMED * len(ours)


def _tokens(path: Path) -> list[bytes]:
    with shard_paths(path)[0].open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if (position := data.find(_ENTRY, 0, _HEADER_BYTES)) < 0:
            return []
        (count,) = _LENGTH.unpack_from(data, position + len(_ENTRY))
        position, tokens = position + len(_ENTRY) + _LENGTH.size, []
        for _ in range(count):
            start = position + _LENGTH.size
            position = start + _LENGTH.unpack_from(data, position)[0]
            tokens.append(data[start:position])
        return tokens
