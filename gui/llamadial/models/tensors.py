"""Tensors, and the sizes of ggml's types."""

import math
import re
from functools import lru_cache

import msgspec
from msgspec.structs import force_setattr

from llamadial.base.stored import resource


class TensorType(msgspec.Struct, frozen=True, array_like=True):
    id: int
    block: int  # values in a block
    size: int  # bytes in a block


TYPES = resource("tensor-types.yaml", dict[str, TensorType])
TYPE_NAMES = {kind.id: name for name, kind in TYPES.items()}
_IN_BLOCK = re.compile(r"blk\.([0-9]{1,9})\.(.*)", re.DOTALL)
_EXPERT = re.compile(r"\.ffn_(up|down|gate|gate_up)_(ch|)exps")


class Tensor(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A tensor's entry in a header. It holds no cycles, so the garbage collector need not track it."""

    name: str
    shape: tuple[int, ...]  # innermost dimension first
    type: str
    stored_size: int | None = None  # for a type that is not in `TYPES`: the room that it takes in its file
    # The rest is always worked out from the fields above, and only once, since every estimate reads it many times.
    values: int = 0
    size: int = 0  # bytes
    block: int | None = None  # the N of a name that starts with `blk.N.`
    short_name: str = ""  # the name without that start
    is_expert: bool = False

    def __post_init__(self) -> None:
        values, size = math.prod(self.shape), self.stored_size
        if size is None and (kind := TYPES.get(self.type)):
            size = values * kind.size // kind.block
        block, short_name, is_expert = _meaning_of(self.name)
        force_setattr(self, "values", values)
        force_setattr(self, "size", size or 0)
        force_setattr(self, "block", block)
        force_setattr(self, "short_name", short_name)
        force_setattr(self, "is_expert", is_expert)

    def changed(self, name: str = "", shape: tuple[int, ...] = (), type: str = "") -> "Tensor":
        """Return the tensor with another name, shape or type."""
        return Tensor(name or self.name, shape or self.shape, type or self.type, self.stored_size)


@lru_cache(maxsize=2**14)
def _meaning_of(name: str) -> tuple[int | None, str, bool]:
    """Return the block that a tensor's name puts it in, the rest of the name, and whether it names routed experts."""
    match, is_expert = _IN_BLOCK.match(name), bool(_EXPERT.search(name))
    return (int(match[1]), match[2], is_expert) if match else (None, name, is_expert)
