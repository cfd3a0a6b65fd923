"""The bundled table of graphics cards, and finding a card by any name that a driver or a person gives it."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import msgspec

from llamadial.base.stored import resource
from llamadial.hardware.machine import Backend, Gpu
from llamadial.hardware.pcie import link_bandwidth

_SIZE = re.compile(r"\b(\d{1,3}) ?gi?b\b")
_WORD = re.compile(r"rtx|gtx|rx|[a-z]*\d+(?:[a-z](?![a-z]))?|[a-z]+")
_OPTIONAL = frozenset({"rtx", "gtx", "rx", "radeon", "tesla", "instinct", "arc", "ai", "blackwell"})
# If the searched name has one of these words, the card's name must have it too: a 4070 Ti Laptop is not a 4070 Ti.
_DISTINGUISHING = frozenset(
    {"rtx", "gtx", "rx", "ti", "super", "laptop", "xt", "xtx", "gre", "ada", "hd", "uhd", "iris"}
)
_LAPTOP = re.compile(r"\b(mobile|embedded|notebook)\b")  # NVIDIA's embedded parts are its laptop chips
# Names of integrated GPUs, for one that is not in the table and has no driver to ask, as on a hypothetical machine.
_INTEGRATED = re.compile(r"\b(u?hd graphics|iris|ryzen|adreno|mali)\b", re.IGNORECASE)
_MAX_Q = frozenset({"max", "q"})
_VENDORS = {"nvidia": "nvidia|geforce|tesla|quadro", "amd": "amd|radeon|instinct|radv", "intel": "intel|arc"}
_USUAL_SLOT = 4  # the PCIe generation of a PC whose own link is not known


class _Row(msgspec.Struct, array_like=True):
    name: str
    memory_mib: int
    bandwidth: float
    tflops: float
    lanes: int
    aliases: tuple[str, ...] = ()
    backend: Backend | None = None


class Generation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    vendor: str
    backend: Backend
    pcie: int
    int8: float
    cards: tuple[_Row, ...]


@dataclass(frozen=True)
class Card:
    gpu: Gpu  # as it would be when idle in a typical PC
    backend: Backend
    aliases: tuple[str, ...] = ()

    @property
    def vendor(self) -> str:
        return GENERATIONS[self.gpu.generation or ""].vendor

    @property
    def name(self) -> str:
        return self.gpu.name

    @property
    def memory_mib(self) -> float:
        return self.gpu.total_mib


def _card(row: _Row, name: str, generation: Generation) -> Card:
    pcie = link_bandwidth(min(generation.pcie, _USUAL_SLOT), row.lanes) or None
    gpu = Gpu(row.name, row.memory_mib, 0, row.bandwidth, not row.lanes, None, row.tflops, name, pcie)
    return Card(gpu, row.backend or generation.backend, row.aliases)


GENERATIONS = resource("cards.yaml", dict[str, Generation])
CARDS = tuple(_card(row, name, generation) for name, generation in GENERATIONS.items() for row in generation.cards)


def vendor_of(name: str) -> str | None:
    return next((vendor for vendor, words in _VENDORS.items() if re.search(rf"\b({words})\b", name.lower())), None)


@lru_cache(maxsize=256)
def find_card(name: str, total_mib: float | None = None) -> Card | None:
    """Return the card that the name describes most fully. Memory, given or in the name, decides between versions."""
    words, vendor = _words(name), vendor_of(name)
    if size := _SIZE.search(name.lower()):
        total_mib = total_mib or int(size[1]) * 1024
    matches = [
        (len(needed), -abs(card.memory_mib - total_mib) if total_mib else 0, -order, card)
        for order, (needed, named, card) in enumerate(_names())
        if needed <= words
        and words & _DISTINGUISHING <= named
        and vendor in (None, card.vendor)
        and (card.gpu.integrated or "ryzen" not in words)  # Mesa names an APU after its processor: a Ryzen 7700
    ]
    card = max(matches)[-1] if matches else None
    if card and words >= _MAX_Q and not _words(card.name) >= _MAX_Q and "laptop" not in words:
        return find_card(f"{name} Laptop", total_mib)
    return card


def gpu_named(name: str, total_mib: float, busy_mib: float = 0) -> Gpu:
    """Return a GPU of this name and size, with what the table knows about it."""
    card = find_card(name, total_mib)
    gpu = card.gpu if card else Gpu(name, total_mib, integrated=bool(_INTEGRATED.search(name)))
    return replace(gpu, name=name, total_mib=total_mib, busy_mib=busy_mib)


@cache
def _names() -> list[tuple[frozenset[str], frozenset[str], Card]]:
    """Return, for each name of each card, the words that a match needs, all its words, and the card."""
    named = [(_words(name), card) for card in CARDS for name in (card.name, *card.aliases)]
    return [(words - _OPTIONAL, words, card) for words, card in named]


def _words(name: str) -> frozenset[str]:
    return frozenset(_WORD.findall(_LAPTOP.sub("laptop", _SIZE.sub(" ", name.lower()))))
