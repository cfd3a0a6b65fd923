"""A model's ability for a use, at its quant, cache types and effort, and the turn that it takes at that effort."""

import datetime
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from llamadial.fit.ability.efforts import EFFORTS, Basis, Effort
from llamadial.fit.ability.scale import SCALE, Placement, Score, place
from llamadial.fit.quality import quality_of
from llamadial.fit.speed.turn import USES, Turn, Use
from llamadial.models.catalogue import Catalogue, KnownModel
from llamadial.models.layout import Layout
from llamadial.models.names import model_key

MEANING = (
    "Ability is fitted to published scores, on one scale for all models: Llama-3.1-8B has about 10, and the largest "
    "open models about 90. The range is meant to hold four models in five."
)
WORDS = {"basic": 35, "fair": 55, "good": 72, "very good": 83, "excellent": math.inf}  # each word's upper limit

_DEVIATIONS = 1.28  # standard deviations to each side, which cover four in five
_FINE_TUNE_SPREAD = 5.0  # a guess: no independent scores of fine-tunes were found
_SAME_SIZE = 0.1  # a derived model whose parameter count differs by more was pruned or grown, and borrows no scores
_MOST_BASES = 8
_SQUEEZE_BELOW = 10.0
_UNTUNED = {"base", "pt"}


@dataclass(frozen=True, slots=True)
class Ability:
    low: float
    mid: float
    high: float
    borrowed_from: str = ""  # for a fine-tune, the model whose scores these are
    independent: bool = False  # whether any of the scores is from someone other than a maker
    toll: float = 0  # the points that quantising the weights and cache has taken from `mid`

    @property
    def word(self) -> str:
        return next(word for word, below in WORDS.items() if self.mid < below)

    @property
    def text(self) -> str:
        """The figure with its range, such as `78 (74 to 81)`."""
        return f"{self.mid:.0f} ({self.low:.0f} to {self.high:.0f}{', borrowed' if self.borrowed_from else ''})"

    @property
    def short_text(self) -> str:
        """The figure alone, such as `78 points`, or `≈ 78 points` for a borrowed score."""
        return f"{'≈ ' if self.borrowed_from else ''}{self.mid:.0f} points"

    @property
    def basis(self) -> str:
        """A sentence on where the figure is from."""
        if self.borrowed_from:
            return f"Borrowed from {self.borrowed_from}, which this model was made from; it has no scores of its own."
        return f"Fitted to published scores, {'some' if self.independent else 'none'} of them independent of makers."

    def as_json(self) -> dict[str, object]:
        figures = {name: round(getattr(self, name), 1) for name in ("low", "mid", "high")}
        return {**figures, "borrowed_from": self.borrowed_from or None, "independent": self.independent}


class EffortTurn(NamedTuple):
    turn: Turn
    basis: Basis  # where the number of written tokens comes from


class Written(NamedTuple):
    """The key under which the length of a model's replies is stored, for one effort and use."""

    model: str  # its `model_key`
    effort: str
    use: Use


class _ScoreSource(NamedTuple):
    key: str
    borrowed: bool


class Abilities:
    """Rates models from one catalogue's scores and the mean lengths of this PC's replies. It reads no files."""

    def __init__(self, catalogue: Catalogue, written: Mapping[Written, int] | None = None) -> None:
        self._catalogue, self._written = catalogue, written or {}
        self._placements: dict[str, Placement] = {}
        self._scores: dict[str, list[Score]] = defaultdict(list)
        self._names: dict[str, str] = {}
        for report in catalogue.reports:
            for benchmark, scores in report.scores.items():
                for name, value in scores.items() if benchmark in SCALE.benchmarks else ():
                    self._scores[key := model_key(name)].append(Score(benchmark, value, report.by == "independent"))
                    self._names.setdefault(key, name)

    @cached_property
    def as_of(self) -> datetime.date:
        """The date of the latest scores."""
        return max(report.date for report in self._catalogue.reports)

    @property
    def age_text(self) -> str:
        return f"Scores as reported up to {self.as_of.day} {self.as_of:%B %Y}."

    def of(
        self, model: Layout, use: Use, effort: Effort | None = None, cache_types: tuple[str, str] = ("f16", "f16")
    ) -> Ability | None:
        """Return the ability of this file, or None if it is not rated. No `effort` means its template's default."""
        if (rated := self._find_scores(model.name, model)) is None:
            return None
        effort = effort or next(one for one in self.efforts(model) if one.default)
        toll = SCALE.toll.points[use] * math.pow(quality_of(model, cache_types).loss, SCALE.toll.power)
        return self._ability(rated, use, effort, toll)

    def named(self, name: str, use: Use) -> Ability | None:
        """Return the ability of the model with this name or repository, unquantised and at its highest effort."""
        rated = self._find_scores(name, None)
        return rated and self._ability(rated, use, EFFORTS["none"][0], 0)

    def efforts(self, model: Layout) -> tuple[Effort, ...]:
        """Return the model's efforts, from the least to the most. One that does not think has one, named `none`."""
        template = model.metadata.get("tokenizer.chat_template")
        for name in model.name, *_bases(model):
            entry, key = self._entry(name, model), model_key(name)
            # A relative with scores of its own, such as an Instruct-2507, need not think as the catalogue's row does.
            if entry and (key == model_key(entry.name) or key not in self._scores):
                return EFFORTS.get(entry.thinking or "none", EFFORTS["always"])
        if not isinstance(template, str):
            return EFFORTS["none"]
        return EFFORTS["switch" if "enable_thinking" in template else "always" if "<think>" in template else "none"]

    def turn(self, model: Layout, use: Use, effort: Effort) -> EffortTurn:
        """Return the use's turn, with as many written tokens as the model writes at this effort.

        Where this PC has measured only another effort, this one is scaled alike, so that the two stay comparable.
        """
        key, usual = model_key(model.name), effort.writes[use]
        if own := self._written.get(Written(key, effort.name, use)):
            return EffortTurn(replace(USES[use], written=own), "measured here")
        for other in self.efforts(model) if self._written else ():
            if measured := self._written.get(Written(key, other.name, use)):
                return EffortTurn(replace(USES[use], written=math.ceil(usual * measured / other.writes[use])), "guess")
        return EffortTurn(replace(USES[use], written=usual), "reported" if use in effort.reported else "guess")

    def _ability(self, rated: _ScoreSource, use: Use, effort: Effort, toll: float) -> Ability:
        scores = self._scores[rated.key]
        if rated.key not in self._placements:
            self._placements[rated.key] = place(scores)
        whole = self._placements[rated.key].ability(SCALE.uses[use], SCALE)
        whole = whole.widened(effort.spread).widened(_FINE_TUNE_SPREAD if rated.borrowed else 0)
        mid, reach = whole.mean - effort.loss - toll, _DEVIATIONS * math.sqrt(whole.variance)
        low = mid - math.hypot(reach, toll * (SCALE.toll.spread - 1))
        high = mid + math.hypot(reach, toll * (1 - 1 / SCALE.toll.spread))
        base, independent = self._names[rated.key] if rated.borrowed else "", any(one.independent for one in scores)
        return Ability(
            _keep_positive(low),
            _keep_positive(mid),
            _keep_positive(high),
            base,
            independent and not rated.borrowed,
            toll,
        )

    def _find_scores(self, name: str, model: Layout | None) -> _ScoreSource | None:
        """Return whose scores apply: the model's own, or those of a base that its header or its name mentions."""
        # Some publishers and caches put the maker before the name, as in `google_gemma-4-31B-it`.
        parts = name.split("_", 4)
        for key in (model_key("_".join(parts[start:])) for start in range(len(parts))):
            if key in self._scores:
                return _ScoreSource(key, False)
        if _UNTUNED.intersection(model_key(name).split()):
            return None
        for base in (*(_bases(model) if model else ()), name):
            entry, key = self._entry(base, model), model_key(base)
            if key in self._scores and (entry or not self._catalogue.match(base)):
                return _ScoreSource(key, True)
            if entry and not _UNTUNED.intersection(key.split()):
                for key in model_key(entry.name), model_key(entry.base or ""):
                    if key in self._scores:
                        return _ScoreSource(key, True)
        return None

    def _entry(self, name: str, model: Layout | None) -> KnownModel | None:
        """Return the catalogue's row for the name, unless the file is of another size."""
        entry = self._catalogue.match(name)
        alike = entry and (model is None or abs(model.n_params / entry.n_params - 1) <= _SAME_SIZE)
        return entry if alike else None


def _keep_positive(points: float) -> float:
    """Squeeze the lowest figures towards zero, so that none is negative and their order stays."""
    return points if points >= _SQUEEZE_BELOW else _SQUEEZE_BELOW * math.exp(points / _SQUEEZE_BELOW - 1)


def _bases(model: Layout) -> Iterator[str]:
    """Yield the names that the header gives for the model's base models, and then for the model itself."""
    keys = [f"general.base_model.{index}.{part}" for index in range(_MOST_BASES) for part in ("repo_url", "name")]
    for key in *keys, "general.name":
        if isinstance(value := model.metadata.get(key), str):
            yield value.rstrip("/")[-200:]
