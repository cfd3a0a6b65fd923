"""Writes a slice of a model as a GGUF file that llama.cpp can load."""

import os
import struct
from collections.abc import Callable
from typing import IO, Any

from llamadial.fit.speed.slices import LEAST_VOCABULARY, ROUTER
from llamadial.models.layout import Layout
from llamadial.models.tensors import TYPES, Tensor

_ALIGNMENT, _CHUNK = 32, 2**22
_UINT32, _INT32, _FLOAT32, _BOOL, _STRING, _ARRAY, _UINT64 = 4, 5, 6, 7, 8, 9, 10  # gguf_type in ggml/include/gguf.h
_CODES = {_UINT32: "I", _INT32: "i", _FLOAT32: "f", _BOOL: "?", _UINT64: "Q"}
_NORMAL, _UNKNOWN, _CONTROL, _BYTE = 1, 2, 3, 6  # llama_token_type in include/llama.h
_MXFP4_ZEROS = bytes([127]) + bytes(16)  # an exponent of 0 would be a denormal number, on which some CPUs are very slow


def write_slice(piece: Layout, file: IO[bytes], report: Callable[[int], None]) -> None:
    """Write a slice as a GGUF file, calling `report` with the bytes so far.

    Most weights are zeros and are skipped, so on Linux the file is sparse and takes little room.
    """
    keys = {**piece.metadata, **_vocabulary(piece.n_vocab)}
    header = [b"GGUF", struct.pack("<IQQ", 3, len(piece.tensors), len(keys))]
    header += [_string(key) + struct.pack("<I", _kind(value)) + _packed(value) for key, value in keys.items()]
    offsets = [0]
    for tensor in piece.tensors:
        rank = len(tensor.shape)
        header += (
            _string(tensor.name),
            struct.pack(f"<I{rank}QIQ", rank, *tensor.shape, TYPES[tensor.type].id, offsets[-1]),
        )
        offsets.append(_aligned(offsets[-1] + tensor.size))
    start = _aligned(file.write(b"".join(header)))
    for tensor, offset in zip(piece.tensors, offsets, strict=False):
        if pattern := _pattern(piece, tensor):
            file.seek(start + offset)
            for done in range(0, tensor.size, len(pattern)):
                file.write(pattern[: tensor.size - done])
                report(offset + done)
    file.seek(start + offsets[-1])
    file.write(b"\0")
    file.flush()
    os.fsync(file.fileno())  # otherwise the system would write it out during the timing


def _pattern(piece: Layout, tensor: Tensor) -> bytes:
    """Return the bytes that repeat through a tensor, or none for zeros.

    With all matrices zero, a token's embedding reaches every router unchanged. So random embeddings and routers, and
    norms of one, are enough for each token to choose its own experts.
    """
    import numpy as np  # slow to import

    if tensor.type == "mxfp4":
        return _MXFP4_ZEROS * (_CHUNK // len(_MXFP4_ZEROS))
    if tensor.type not in ("f32", "f16") or tensor.name.endswith(".bias"):
        return b""
    kind = np.float32 if tensor.type == "f32" else np.float16
    if piece.is_moe and tensor.name.endswith((ROUTER, "token_embd.weight")):
        random, width = np.random.default_rng(list(tensor.name.encode())), tensor.shape[0]
        values = random.standard_normal(min(tensor.values, LEAST_VOCABULARY * width), np.float32) / width**0.5
        return bytes(values.astype(kind).data)
    if any(word in tensor.name for word in ("norm", "scale", "rope_f")):
        return np.ones(tensor.values, kind).tobytes()
    return b""


def _vocabulary(size: int) -> dict[str, Any]:
    """Return the keys of a SentencePiece vocabulary in which any sequence of tokens is valid text."""
    tokens = {"<unk>": _UNKNOWN, "<s>": _CONTROL, "</s>": _CONTROL} | {f"<0x{n:02X}>": _BYTE for n in range(128)}
    tokens |= {"▁": _NORMAL} | {f"▁w{n}": _NORMAL for n in range(size - len(tokens) - 1)}
    keys = {"model": "llama", "tokens": tuple(tokens), "token_type": tuple(tokens.values())}
    return {f"tokenizer.ggml.{key}": value for key, value in keys.items()}


def _kind(value: Any) -> int:
    if isinstance(value, int) and not isinstance(value, bool):
        return _INT32 if value < 0 else _UINT32 if value < 2**32 else _UINT64
    return {bool: _BOOL, float: _FLOAT32, str: _STRING}.get(type(value), _ARRAY)


def _packed(value: Any) -> bytes:
    if (kind := _kind(value)) != _ARRAY:
        return _string(value) if kind == _STRING else struct.pack(f"<{_CODES[kind]}", value)
    kind = _kind(max(value, default=0))
    kind = _INT32 if kind == _UINT32 and max(value, default=0) < 2**31 else kind
    items = b"".join(map(_string, value)) if kind == _STRING else struct.pack(f"<{len(value)}{_CODES[kind]}", *value)
    return struct.pack("<IQ", kind, len(value)) + items


def _string(text: str) -> bytes:
    return struct.pack("<Q", len(data := text.encode())) + data


def _aligned(offset: int) -> int:
    return offset + -offset % _ALIGNMENT
