"""Builds a model's GGUF header from its dimensions. `resources/families.yaml` says which tensors each family has."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Annotated

import msgspec

from llamadial.base.stored import resource
from llamadial.errors import UserError
from llamadial.models.blocks import MAX_BLOCKS
from llamadial.models.gguf import Header
from llamadial.models.tensors import TYPES, Tensor

# The limits are for rows that come from a subscribed source.
MAX_TENSORS = 8192
Name = Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]{0,95}\Z")]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]
Size = Count | Annotated[tuple[bool | Count, ...], msgspec.Meta(min_length=1, max_length=MAX_BLOCKS)]
Shape = Annotated[str, msgspec.Meta(pattern=r"^[\w*+]{1,60}( [\w*+]{1,60}){0,4}\Z")]
Parts = Annotated[tuple[Name, ...], msgspec.Meta(max_length=32)]
Part = Annotated[dict[Name, Shape], msgspec.Meta(max_length=64)]

_SUFFIXES = (".bias", ".scale", ".weight.1", "ssm_a", "ssm_d")


class Family(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    architecture: Name
    every: Parts
    sizes: dict[Name, Size] = {}
    ends: Parts = ("embeddings",)
    cycle: Annotated[tuple[Parts, ...], msgspec.Meta(min_length=1)] = ((),)
    lead: Parts = ()
    nextn: Parts = ()
    marks: dict[str, dict[Name, Count]] = {}
    parts: dict[Name, Part] = {}
    mix: Name = "usual"
    prefix: Name = "blk"
    metadata: dict[Name, bool | Count | Name | tuple[Count, ...]] = {}


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    keys: dict[str, str]
    parts: dict[str, Part]
    mixes: dict[str, dict[str, dict[str, str]]]
    families: dict[str, Family]


@cache
def _table() -> _Table:
    return resource("families.yaml", _Table)


def family_named(name: str) -> Family:
    if name not in _table().families:
        raise UserError(f"There is no family named “{name}”.")
    return _table().families[name]


def mix_of(family: Family, quant: str) -> Mapping[str, str]:
    """Return the quant or tensor type for each pattern of tensor names, as publishers mix them in this quant."""
    return _table().mixes.get(family.mix, {}).get(quant, {".": quant})


def header_of(family: Family, own_sizes: Mapping[str, Size], ends: Iterable[str], pattern: str = "") -> Header:
    """Return the header of the unquantised model. Raises `UserError` if the sizes do not suit the family."""
    try:
        return _header(family, {**family.sizes, **own_sizes, **_sizes_from_pattern(family, pattern)}, ends)
    except KeyError as error:
        raise UserError(f"It lacks the size, part or mark “{error.args[0]}”.") from error


def _sizes_from_pattern(family: Family, pattern: str) -> dict[str, Size]:
    """Return the per-block sizes that a pattern gives. The pattern has one character, or mark, for each block."""
    marks = [family.marks[mark] for mark in pattern]
    return {name: tuple(mark[name] for mark in marks) for name in (marks[0] if marks else ())}


def _header(family: Family, sizes: dict[str, Size], ends: Iterable[str]) -> Header:
    first = _sizes_in_block(sizes, 0)
    trunk = first.get("vision_blocks") or first["blocks"]
    if (count := trunk + first.get("mtp", 0)) > MAX_BLOCKS:
        raise UserError(f"It has more than the limit of {MAX_BLOCKS:,} blocks.")
    tensors = list(_tensors(family, ends, first))
    varying = {name: size for name, size in sizes.items() if not isinstance(size, int)}
    alike: dict[object, list[Tensor]] = {}
    for index in range(count):
        here = _sizes_in_block(varying, index)
        cycled = family.cycle[here.get("kind", index) % len(family.cycle)]
        own = family.nextn if index >= trunk else family.lead if index < first.get("leading", 0) else cycled
        if (key := (own, *here.values())) not in alike:
            alike[key] = list(_tensors(family, (*family.every, *own), first | here))
        tensors += [Tensor(f"{family.prefix}.{index}.{one.name}", one.shape, one.type) for one in alike[key]]
        if len(tensors) > MAX_TENSORS:
            raise UserError(f"It has more than the limit of {MAX_TENSORS:,} tensors.")
    if "blocks" in sizes:
        sizes["blocks"] = count
    stated = {
        f"{family.architecture}.{key}": size if isinstance(size, int) else (size * count)[:count]
        for name, key in _table().keys.items()
        if (size := sizes.get(name)) is not None
    }
    return Header({**family.metadata, "general.architecture": family.architecture, **stated}, tuple(tensors))


def _sizes_in_block(sizes: Mapping[str, Size], index: int) -> dict[str, int]:
    return {name: size if isinstance(size, int) else size[index % len(size)] for name, size in sizes.items()}


def _tensors(family: Family, parts: Iterable[str], sizes: Mapping[str, int]) -> Iterator[Tensor]:
    for part in parts:
        for name, text in (family.parts.get(part) or _table().parts[part]).items():
            words = text.split()
            kind = words.pop() if words[-1] in TYPES else "f16" if words[1:] else "f32"
            shape = tuple(_value(word, sizes) for word in words)
            if not shape or not all(shape):
                raise UserError(f"Its tensor {name} would be empty.")
            yield Tensor(name if name.endswith(_SUFFIXES) else f"{name}.weight", shape, kind)


def _value(formula: str, sizes: Mapping[str, int]) -> int:
    """Evaluate a sum of products, such as `2*groups*state+inner`."""
    terms = [term.split("*") for term in formula.split("+")]
    return sum(math.prod(int(factor) if factor.isdecimal() else sizes[factor] for factor in term) for term in terms)
