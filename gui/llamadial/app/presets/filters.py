"""Narrowing a list of rated presets."""

from collections.abc import Iterable
from dataclasses import dataclass

from llamadial.app.presets.rating import Rating

_VRAM_SLACK = 1.02  # a card that is sold as 16 GB may report a little more than 16,384 MiB


@dataclass(frozen=True)
class Filter:
    """An empty field lets everything through. Letter case does not count."""

    text: str = ""  # words that must all occur, in the name, model, hardware, flags or notes
    model: str = ""
    card: str = ""
    max_vram_mib: float | None = None  # of the author's cards together
    backend: str = ""
    origin: str = ""
    exact: bool = False  # `model` and `card` were chosen from a list, so an RTX 4060 is no RTX 4060 Ti

    def apply(self, ratings: Iterable[Rating]) -> list[Rating]:
        words = self.text.casefold().split()
        return [rating for rating in ratings if all(word in rating.words for word in words) and self._admits(rating)]

    def _admits(self, rating: Rating) -> bool:
        used = rating.preset.hardware
        return (
            self.origin.casefold() in ("", rating.entry.origin.casefold())
            and self.backend in ("", used.backend)
            and self._names(self.model, [rating.model])
            and self._names(self.card, rating.cards)
            and (self.max_vram_mib is None or 0 < (used.vram_mib or 0) <= self.max_vram_mib * _VRAM_SLACK)
        )

    def _names(self, wanted: str, names: Iterable[str]) -> bool:
        return not wanted or any(
            wanted == name if self.exact else wanted.casefold() in name.casefold() for name in names
        )
