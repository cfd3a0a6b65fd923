"""The bundled table of graphics cards, and finding a card by any name that a driver or a person gives it."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

import msgspec

from llamadial.base.stored import resource
from llamadial.hardware.machine import Backend, Gpu

_SIZE = re.compile(r"\b(\d{1,3}) ?gi?b\b")
_WORD = re.compile(r"rtx|gtx|rx|[a-z]*\d+(?:[a-z](?![a-z]))?|[a-z]+")
_OPTIONAL = frozenset({"rtx", "gtx", "rx", "radeon", "tesla", "instinct", "arc", "ai", "blackwell"})
# A name with one of these words is never a card without it: a 4070 Ti Laptop is no 4070 Ti.
_TELLING = frozenset({"rtx", "gtx", "rx", "ti", "super", "laptop", "xt", "xtx", "gre", "ada"})


@dataclass(frozen=True)
class Card:
    name: str
    memory_mib: int
    bandwidth: float  # GB/s
    backend: Backend
    integrated: bool = False
    aliases: tuple[str, ...] = ()


class _Row(msgspec.Struct, array_like=True):
    name: str
    memory_mib: int
    bandwidth: float
    integrated: bool = False
    aliases: tuple[str, ...] = ()


CARDS = tuple(
    Card(row.name, row.memory_mib, row.bandwidth, backend, row.integrated, row.aliases)
    for backend, rows in resource("cards.yaml", dict[Backend, list[_Row]]).items()
    for row in rows
)


@lru_cache(maxsize=256)
def find_card(name: str, total_mib: float | None = None) -> Card | None:
    """The card that the name describes most fully. Memory, given or in the name, decides between its versions."""
    words = _words(name)
    if size := _SIZE.search(name.lower()):
        total_mib = total_mib or int(size[1]) * 1024
    matches = [
        (len(needed), -abs(card.memory_mib - total_mib) if total_mib else 0, -order, card)
        for order, (needed, named, card) in enumerate(_names())
        if needed <= words and words & _TELLING <= named
    ]
    return max(matches)[-1] if matches else None


def gpu_named(name: str, total_mib: float, busy_mib: float = 0) -> Gpu:
    """A GPU of this name and size, with what the table knows about it."""
    card = find_card(name, total_mib)
    return Gpu(name, total_mib, busy_mib, card.bandwidth if card else None, bool(card and card.integrated))


@cache
def _names() -> list[tuple[frozenset[str], frozenset[str], Card]]:
    """For each name of each card: the words that a match needs, and all its words."""
    named = [(_words(name), card) for card in CARDS for name in (card.name, *card.aliases)]
    return [(words - _OPTIONAL, words, card) for words, card in named]


def _words(name: str) -> frozenset[str]:
    return frozenset(_WORD.findall(_SIZE.sub(" ", name.lower()).replace("mobile", "laptop")))
