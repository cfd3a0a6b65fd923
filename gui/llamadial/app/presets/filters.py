"""Narrowing and ordering a list of rated presets."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from llamadial.app.presets.rating import Purpose, Rating
from llamadial.fit.speed.turn import Use

Order = Literal["match", "turn", "quality", "name"]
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
    purpose: Purpose | None = None
    fitting: bool = False  # only what fits the machine, if tightly
    order: Order = "match"

    @property
    def use(self) -> Use:
        """Whose turn is timed."""
        return "agent" if self.purpose == "coding" else "chat"

    def apply(self, ratings: Iterable[Rating]) -> list[Rating]:
        """`ratings` come best first. The very title that was typed leads, and then titles that hold the text."""
        words = self.text.casefold().split()
        found = list(ratings)
        for word in words:
            found = [rating for rating in found if word in rating.words]
        found = list(filter(self._admits, found))
        if self.order != "match":
            found.sort(key=self._place)
        if phrase := " ".join(words):
            found.sort(key=lambda rating: self._closeness(phrase, rating.preset.name.casefold()))
        return found

    def _place(self, rating: Rating) -> tuple[bool, float] | str:
        if self.order == "name":
            return rating.preset.name.casefold()
        loss = rating.quality.mid if rating.quality else math.inf
        return not rating.fits, rating.seconds.get(self.use, math.inf) if self.order == "turn" else loss

    def _closeness(self, phrase: str, title: str) -> int:
        return 0 if title == phrase else 1 if self.order == "match" and phrase in title else 2

    def _admits(self, rating: Rating) -> bool:
        used = rating.preset.hardware
        return (
            self.origin.casefold() in ("", rating.entry.origin.casefold())
            and (self.purpose is None or self.purpose in rating.purposes)
            and (rating.fits or not self.fitting)
            and self.backend in ("", used.backend)
            and self._names(self.model, [rating.model])
            and self._names(self.card, rating.cards)
            and (self.max_vram_mib is None or 0 < (used.vram_mib or 0) <= self.max_vram_mib * _VRAM_SLACK)
        )

    def _names(self, wanted: str, names: Iterable[str]) -> bool:
        return not wanted or any(
            wanted == name if self.exact else wanted.casefold() in name.casefold() for name in names
        )


@dataclass(frozen=True)
class Choices:
    """The values that occur, for the filters to offer."""

    origins: Sequence[str] = ()
    models: Sequence[str] = ()
    cards: Sequence[str] = ()


def choices_in(ratings: Sequence[Rating]) -> Choices:
    origins, models = {one.entry.origin for one in ratings}, {one.model for one in ratings}
    cards = {card for one in ratings for card in one.cards}
    return Choices(*(sorted(names - {""}, key=str.casefold) for names in (origins, models, cards)))
