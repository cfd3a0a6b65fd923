"""Tensors, and the sizes of ggml's types."""

import math
from typing import NamedTuple

import msgspec

from llamadial.base.stored import resource


class TensorType(msgspec.Struct, frozen=True, array_like=True):
    id: int
    block: int  # values in a block
    size: int  # bytes in a block


TYPES = resource("tensor-types.yaml", dict[str, TensorType])
TYPE_NAMES = {kind.id: name for name, kind in TYPES.items()}


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]  # innermost dimension first
    type: str
    stored_size: int | None = None  # for a type that is not in `TYPES`: the room that it takes in its file

    @property
    def values(self) -> int:
        return math.prod(self.shape)

    @property
    def size(self) -> int:
        """The tensor's size in bytes."""
        if self.stored_size is not None:
            return self.stored_size
        kind = TYPES[self.type]
        return self.values * kind.size // kind.block
