"""The bundled models, whose layouts are built from their dimensions, so that they can be priced before a download."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache

import msgspec

from llamadial.base.stored import resource
from llamadial.models.gguf import Header
from llamadial.models.layout import Layout, layout_of
from llamadial.models.requantize import requantize
from llamadial.models.tensors import TYPES, Tensor

Size = int | tuple[bool | int, ...]
_SUFFIXES = (".bias", ".scale", ".weight.1", "ssm_a")
_APPROXIMATE = ("This model is from the catalogue, not from a file; a download may differ by a few percent.",)


class KnownModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    default_quant: str
    summary: str
    family: str
    sizes: dict[str, Size]
    repo: str | None = None
    stem: str | None = None
    vision: str | None = None
    tied: bool = False

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def chats(self) -> bool:
        return "pooling" not in self.sizes

    def file_name(self, quant: str | None = None) -> str:
        """What its file is likely to be called; a large one is published in shards."""
        return f"{self.stem or self.name}-{quant or self.default_quant}.gguf"

    def layout(self, quant: str | None = None) -> Layout:
        """Raises `UserError` for a quant whose size cannot be worked out."""
        return _quantized(self, (quant or self.default_quant).upper())

    def projector(self) -> Layout | None:
        return _projector(self)


class _Family(msgspec.Struct, forbid_unknown_fields=True):
    architecture: str
    sizes: dict[str, Size]
    every: list[str]
    ends: list[str] = msgspec.field(default_factory=lambda: ["embeddings"])
    cycle: list[list[str]] = msgspec.field(default_factory=lambda: [[]])
    lead: list[str] = []
    nextn: list[str] = []
    mix: str = "usual"
    prefix: str = "blk"
    metadata: dict[str, bool | str] = {}


class _Catalogue(msgspec.Struct, forbid_unknown_fields=True):
    keys: dict[str, str]
    parts: dict[str, dict[str, str]]
    mixes: dict[str, dict[str, dict[str, str]]]
    families: dict[str, _Family]
    models: tuple[KnownModel, ...]


def entries() -> tuple[KnownModel, ...]:
    return _catalogue().models


def match(text: str) -> KnownModel | None:
    """The entry that a file, repository or model name stands for. A fine-tune gives the model that it came from."""
    words = _words(text)
    found = [entry for entry in entries() if _is_named(entry, words)]
    return max(found, key=lambda entry: len(entry.name), default=None)


def _is_named(entry: KnownModel, words: str) -> bool:
    """Its name is there whole. `MTP` may stand anywhere, and a further size, as in `27B-A3B`, makes another model."""
    name = _words(entry.name.removesuffix("-MTP")).strip()
    whole = re.search(rf" {name} (?!a \d+ b |reap )", words)
    return bool(whole) and (" mtp " in words or not entry.name.endswith("-MTP"))


def _words(text: str) -> str:
    return f" {' '.join(re.findall(r'[a-z]+|[0-9]+', text.lower()))} "


@cache
def _catalogue() -> _Catalogue:
    return resource("catalogue.yaml", _Catalogue)


@lru_cache(maxsize=256)
def _quantized(entry: KnownModel, quant: str) -> Layout:
    whole = _unquantized(entry)
    mix = _catalogue().mixes[_catalogue().families[entry.family].mix].get(quant, {".": quant})
    sources = [(re.compile(pattern), requantize(whole, plain).tensors) for pattern, plain in mix.items()]
    tensors = tuple(
        next(source[index] for pattern, source in sources if pattern.search(tensor.name))
        for index, tensor in enumerate(whole.tensors)
    )
    return replace(whole, name=f"{entry.name}-{quant}", quant=quant, tensors=tensors)


@cache
def _unquantized(entry: KnownModel) -> Layout:
    family = _catalogue().families[entry.family]
    header = _header(family, entry.sizes, [*family.ends, *([] if entry.tied else ["output"])])
    return layout_of([header], f"{entry.name}-F16", _APPROXIMATE)


@cache
def _projector(entry: KnownModel) -> Layout | None:
    if entry.vision is None:
        return None
    family = _catalogue().families[entry.vision]
    header = _header(family, {"projection": entry.sizes["embd"]}, family.ends)
    return layout_of([header], f"mmproj-{entry.name}-F16", _APPROXIMATE)


def _header(family: _Family, own_sizes: Mapping[str, Size], ends: list[str]) -> Header:
    sizes = {**family.sizes, **own_sizes}
    first = _sizes_in_block(sizes, 0)
    trunk = first.get("blocks") or first["vision_blocks"]
    count = trunk + first.get("mtp", 0)
    tensors = list(_tensors(ends, first))
    alike: dict[object, list[Tensor]] = {}
    for index in range(count):
        cycled = family.lead if index < first.get("leading", 0) else family.cycle[index % len(family.cycle)]
        parts, here = (*family.every, *(cycled if index < trunk else family.nextn)), _sizes_in_block(sizes, index)
        if (key := (parts, *here.values())) not in alike:
            alike[key] = list(_tensors(parts, here))
        tensors += [Tensor(f"{family.prefix}.{index}.{one.name}", one.shape, one.type) for one in alike[key]]
    if "blocks" in sizes:
        sizes["blocks"] = count
    stated = {
        f"{family.architecture}.{key}": size if isinstance(size, int) else (size * count)[:count]
        for name, key in _catalogue().keys.items()
        if (size := sizes.get(name)) is not None
    }
    return Header({"general.architecture": family.architecture, **family.metadata, **stated}, tuple(tensors))


def _sizes_in_block(sizes: Mapping[str, Size], index: int) -> dict[str, int]:
    return {name: size if isinstance(size, int) else size[index % len(size)] for name, size in sizes.items()}


def _tensors(parts: Iterable[str], sizes: Mapping[str, int]) -> Iterator[Tensor]:
    for part in parts:
        for name, text in _catalogue().parts[part].items():
            words = text.split()
            kind = words.pop() if words[-1] in TYPES else "f16" if words[1:] else "f32"
            shape = tuple(_value(word, sizes) for word in words)
            yield Tensor(name if name.endswith(_SUFFIXES) else f"{name}.weight", shape, kind)


def _value(formula: str, sizes: Mapping[str, int]) -> int:
    """Of a sum of products, such as `2*groups*state+inner`."""
    terms = [term.split("*") for term in formula.split("+")]
    return sum(math.prod(int(factor) if factor.isdigit() else sizes[factor] for factor in term) for term in terms)
