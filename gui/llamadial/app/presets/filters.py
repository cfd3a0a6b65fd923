"""Narrowing and ordering a list of rated presets."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from llamadial.app.presets.rating import Purpose, Rating
from llamadial.fit.speed.turn import Use

Order = Literal["match", "turn", "quality", "name"]
_VRAM_SLACK = 1.02  # a card that is sold as 16 GB may report a little more than 16,384 MiB


@dataclass(frozen=True)
class Filter:
    """The conditions and the order for a list of presets.

    An empty field matches everything, and letter case is ignored.
    """

    text: str = ""  # words that must all occur, in the name, model, hardware, flags or notes
    model: str = ""
    card: str = ""
    max_vram_mib: float | None = None  # the most VRAM that the author's cards may have together
    backend: str = ""
    origin: str = ""
    exact: bool = False  # match `model` and `card` exactly, so that RTX 4060 does not match RTX 4060 Ti
    purpose: Purpose | None = None
    fitting: bool = False  # only presets that fit the machine, even if tightly
    order: Order = "match"

    @property
    def use(self) -> Use:
        """Return the use whose turn is timed when sorting by speed."""
        return "agent" if self.purpose == "coding" else "chat"

    def apply(self, ratings: Iterable[Rating]) -> list[Rating]:
        """Return the matching ratings in the chosen order, given `ratings` with the best first.

        A title that equals the search text comes first. When ordering by best match, titles that contain it come next.
        """
        words = self.text.casefold().split()
        found = list(ratings)
        for test in self._tests(words):
            found = list(filter(test, found))
        if self.order != "match":
            found.sort(key=self._place)
        if phrase := " ".join(words):
            found.sort(key=lambda rating: self._closeness(phrase, rating.preset.name.casefold()))
        return found

    def _place(self, rating: Rating) -> tuple[bool, float] | str:
        if self.order == "name":
            return rating.preset.name.casefold()
        loss = rating.quality.loss if rating.quality else math.inf
        return not rating.fits, rating.seconds.get(self.use, math.inf) if self.order == "turn" else loss

    def _closeness(self, phrase: str, title: str) -> int:
        return 0 if title == phrase else 1 if self.order == "match" and phrase in title else 2

    def _tests(self, words: list[str]) -> list[Callable[[Rating], bool]]:
        """Return a predicate for each field that is set.

        The others are left out, since each runs on thousands of presets at every keystroke.
        """
        origin, most = self.origin.casefold(), (self.max_vram_mib or 0) * _VRAM_SLACK
        tests: tuple[tuple[object, Callable[[Rating], bool]], ...] = (
            (self.fitting, lambda one: one.fits),
            (self.purpose, lambda one: self.purpose in one.purposes),
            (origin, lambda one: one.entry.origin.casefold() == origin),
            (self.backend, lambda one: one.preset.hardware.backend == self.backend),
            (self.model, lambda one: self._names(self.model, [one.model])),
            (self.card, lambda one: self._names(self.card, one.cards)),
            (self.max_vram_mib is not None, lambda one: 0 < (one.preset.hardware.vram_mib or 0) <= most),
            (words, lambda one: all(map(one.words.__contains__, words))),
        )
        return [test for asked, test in tests if asked]

    def _names(self, wanted: str, names: Iterable[str]) -> bool:
        return any(wanted == name if self.exact else wanted.casefold() in name.casefold() for name in names)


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
