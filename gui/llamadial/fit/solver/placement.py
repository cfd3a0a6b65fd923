"""Finds the placement that keeps the most on the given cards, with the margin spare on each."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.errors import UserError
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.devices import cards_in_use, named_cards
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.split import Budget, Offload, moving_flag
from llamadial.models.layout import Layout

EXPERT_FLAGS = frozenset({"n-cpu-moe", "cpu-moe"})
OFFLOAD_FLAGS = groups.PLACEMENT - {"tensor-split"}  # what is on the cards, but not how they share it
_LEAST_ROOM_MIB = 1024  # beyond the margin; a card with less is left out, since its driver and buffers would fill it
_PREDICTIONS = 4  # after this many estimates, a search stops following `Budget`'s predictions and bisects
_NEAR_MISS_MIB = 512  # a split that lacks less than this may still fit with a layer moved


class Candidate(NamedTuple):
    config: Config
    estimate: Estimate

    @property
    def least_spare_mib(self) -> float:
        """The spare memory of the fullest card in use. RAM is left out, since offloading less cannot help it."""
        if self.estimate.verdict == "invalid":
            return -float("inf")
        cards = zip(self.estimate.gpus, self.estimate.gpu_spare_mib, strict=True)
        return min((spare for use, spare in cards if use.need_mib), default=float("inf"))


@dataclass(frozen=True)
class Strategy:
    """How a placement makes room and divides the layers."""

    ffn: bool = False  # a dense model's feed-forward weights leave the cards before whole layers do
    balanced: bool = False  # the cards get equal times, instead of the fastest getting all that it holds
    # By card, the seconds of a turn with the whole model on it. Without them, the cards are left equal room.
    seconds: Mapping[int, float] = field(default_factory=dict, compare=False)


def tried(scenario: Scenario, config: Config) -> Candidate:
    """Return a configuration together with its estimate."""
    return Candidate(config, estimate(scenario, config))


def last_true(count: int, holds: Callable[[int], bool]) -> int:
    """Return the greatest number from 1 to `count` for which a condition still holds, or else 0."""
    return bisect_left(range(1, count + 1), True, key=lambda number: not holds(number))


def uses_ram(estimate: Estimate) -> bool:
    """Return whether any layer, or part of one, is in RAM."""
    return any(layer.device == HOST or layer.experts == HOST or layer.divided for layer in estimate.layers)


def best_placement(
    scenario: Scenario,
    config: Config,
    locked: Collection[str],
    strategy: Strategy | None = None,
    like: Config | None = None,
    quick: bool = False,
) -> Candidate:
    """Return the placement that keeps the most on the cards. Experts move to RAM first, then whole layers.

    When none fits, return the one with the least on the cards. The search starts from the placement in `like`. A
    `quick` search does not check `Budget`'s prediction that nothing more would fit, and so may be a block off.
    """
    locked = {*locked, *(() if EXPERT_FLAGS.isdisjoint(locked) else EXPERT_FLAGS)}
    config = config.with_flags({**dict.fromkeys(groups.PLACEMENT - locked), "fit": "off"})
    if locked.isdisjoint({"device", "tensor-split", "override-tensor"}):
        config = _on_usable_cards(scenario, config)
    if not (cards := cards_of(scenario, config)):
        return tried(scenario, config)
    strategy = strategy or Strategy()
    return _Placer(scenario, config, locked, cards, strategy, quick).best(like)


def cards_of(scenario: Scenario, config: Config) -> tuple[int, ...]:
    """Return the cards in use, in the order of -ts; none if the flags name one that is not there."""
    try:
        return cards_in_use(scenario.machine, config)
    except UserError:
        return ()


def splitting_cards(scenario: Scenario, config: Config) -> tuple[int, ...]:
    """Return the cards between which -ts divides whole layers; none when there is nothing to divide."""
    cards = cards_of(scenario, config) if len(scenario.machine.gpus) > 1 else ()
    by_layers = config.get("split-mode", "layer") == "layer" and not config.enabled("fit")
    return cards if len(cards) > 1 and by_layers else ()


def device_list(scenario: Scenario, config: Config, cards: Iterable[int]) -> str:
    """Return the value of -dev that names these cards, in this order."""
    names = {card: name for name, card in named_cards(scenario.machine, config).items()}
    return ",".join(names[card] for card in cards) or "none"


def room_of(scenario: Scenario, card: int) -> float:
    """Return the MiB that a server may take on a card."""
    gpu = scenario.machine.gpus[card]
    return gpu.total_mib - gpu.busy_mib - scenario.margin_mib


def is_usable(scenario: Scenario, card: int) -> bool:
    """Return whether other programs have left enough of a card for any layers."""
    return room_of(scenario, card) >= min(_LEAST_ROOM_MIB, scenario.machine.gpus[card].total_mib / 8)


def resplit(scenario: Scenario, candidate: Candidate) -> Candidate:
    """Return the same placement, with the most even -ts if a card lacks the margin. Takes two estimates at most."""
    cards = splitting_cards(scenario, candidate.config)
    for _ in range(2 if cards and candidate.estimate.layers else 0):
        if candidate.least_spare_mib >= scenario.margin_mib:
            break
        budget = Budget(scenario, *candidate, cards)
        other = _with_counts(scenario, candidate, cards, budget.roomiest(budget.offload).counts)
        if other.least_spare_mib <= candidate.least_spare_mib:
            break
        candidate = other
    return candidate


def layer_counts_of(estimate: Estimate, cards: Iterable[int]) -> tuple[int, ...]:
    homes = [layer.device for layer in estimate.layers]
    return tuple(homes.count(card) for card in cards)


def split_flag(counts: Iterable[int]) -> dict[str, Value]:
    """Return -ts for these numbers of layers on each card, which llama.cpp reads as proportions."""
    counts = tuple(counts)
    return {"tensor-split": ",".join(map(str, counts)) if any(counts) else None}


def is_layer_counts(model: Layout, config: Config) -> bool:
    """Return whether -ts is written as `split_flag` writes it, and not as the proportions that people type."""
    counts = config.get("tensor-split").split(",")
    return all(count.isdecimal() and len(count) < 5 for count in counts) and (
        sum(map(int, counts)) == Offload.of(model, config).layers
    )


def _with_counts(scenario: Scenario, candidate: Candidate, cards: Iterable[int], counts: tuple[int, ...]) -> Candidate:
    config = candidate.config.with_flags(split_flag(counts))
    same = counts == layer_counts_of(candidate.estimate, cards)
    return Candidate(config, candidate.estimate) if same else tried(scenario, config)


def _on_usable_cards(scenario: Scenario, config: Config) -> Config:
    """Return the flags without a -dev that is for another machine, and without cards that other programs have
    filled."""
    try:
        cards = cards_in_use(scenario.machine, config)
    except UserError:
        config = config.with_flags({"device": None, "main-gpu": None})
        cards = cards_in_use(scenario.machine, config)
    usable = [card for card in cards if is_usable(scenario, card)]
    if not usable or len(usable) == len(cards):
        return config
    return config.with_flags({"device": device_list(scenario, config, usable)})


@lru_cache(maxsize=256)
def _offloads_from(first: Offload, movable: int, fewer_layers: bool) -> tuple[Offload, ...]:
    """Return `first`, then up to `movable` blocks' weights in RAM, then, with `fewer_layers`, ever fewer layers."""
    moving = [Offload(first.layers, count) for count in range(1, movable + 1)]
    leaving = [Offload(count, movable or first.moved) for count in reversed(range(first.layers if fewer_layers else 0))]
    return first, *moving, *leaving


class _Placer:
    """One search for a placement. Its steps are the allowed offloads, from the most on the cards to the least."""

    def __init__(
        self,
        scenario: Scenario,
        config: Config,
        locked: Collection[str],
        cards: tuple[int, ...],
        strategy: Strategy,
        quick: bool,
    ) -> None:
        self._scenario, self._config, self._locked = scenario, config, locked
        self._cards, self._strategy, self._quick = cards, strategy, quick
        self._splits = "tensor-split" not in locked and bool(splitting_cards(scenario, config))
        self._predictable = len(cards) == 1 or self._splits
        self._steps = self._offloads()
        self._budget: Budget | None = None  # from the latest estimate
        self._estimates: dict[int, tuple[Candidate, Budget | None]] = {}

    def best(self, like: Config | None) -> Candidate:
        last = len(self._steps) - 1
        wanted = Offload.of(self._scenario.model, like) if like else self._steps[0]
        step = self._steps.index(wanted) if wanted in self._steps else 0
        if like and self._splits and self._steps[step] == wanted and cards_of(self._scenario, like) == self._cards:
            self._config = self._config.with_flags(like.only({"tensor-split"}).flags)
        if self._at(step).estimate.verdict == "invalid":
            return self._at(step)
        low, high = -1, last + 1  # the last step known to lack room, and the first known to have it
        while True:
            low, high = (low, step) if self._has_room(self._at(step)) else (step, high)
            predicted = self._predict_step(step)
            if high - low <= 1 or (self._quick and step == high and predicted is not None and predicted >= high):
                break
            trusted = predicted is not None and len(self._estimates) <= _PREDICTIONS
            step = min(max(predicted or 0, low + 1), high - 1) if trusted else (low + high) // 2
        step = min(high, last)
        # With nothing in RAM, the first card needs no buffer for copies of weights, so the whole model may fit where
        # most of it did not.
        if step and 0 not in self._estimates and self._may_be_whole(step) and self._has_room(self._at(0)):
            step = 0
        return self._with_final_split(step)

    def _offloads(self) -> tuple[Offload, ...]:
        model = self._scenario.model
        may_move = (model.is_moe or self._strategy.ffn) and moving_flag(model) not in self._locked
        first = Offload.of(model, self._config)
        return _offloads_from(first, model.n_blocks if may_move else 0, "n-gpu-layers" not in self._locked)

    def _at(self, step: int) -> Candidate:
        """Return the estimate of a step, at a split that has room if one can be found."""
        if step not in self._estimates:
            scenario, offload = self._scenario, self._steps[step]
            changes: dict[str, Value] = {
                "n-gpu-layers": offload.layers,
                moving_flag(scenario.model): offload.moved or None,
            }
            changes = {flag: value for flag, value in changes.items() if flag not in self._locked}
            if self._splits and self._budget:
                changes |= split_flag(self._counts(self._budget, offload))
            candidate = self._learn(tried(scenario, self._config.with_flags(changes)))
            if self._splits and self._budget and not self._has_room(candidate):
                candidate = self._with_more_room(candidate, self._budget, offload)
            self._estimates[step] = candidate, self._budget
        return self._estimates[step][0]

    def _learn(self, candidate: Candidate) -> Candidate:
        if self._predictable and candidate.estimate.verdict != "invalid":
            self._budget = Budget(self._scenario, *candidate, self._cards)
        return candidate

    def _with_more_room(self, candidate: Candidate, budget: Budget, offload: Offload) -> Candidate:
        scenario, lightest = self._scenario, offload == self._steps[-1]
        lacking = scenario.margin_mib - budget.roomiest(offload).spare_mib
        if lacking > (0 if self._quick else _NEAR_MISS_MIB) and not lightest:
            return candidate
        candidate = resplit(scenario, candidate)
        while not (self._quick or self._has_room(candidate)):
            other = max(self._one_layer_moves(candidate), key=lambda one: one.least_spare_mib, default=candidate)
            if other.least_spare_mib <= candidate.least_spare_mib:
                break
            candidate = other
        return self._learn(candidate)

    def _one_layer_moves(self, candidate: Candidate) -> Iterator[Candidate]:
        """Yield the splits in which the fullest card has given one layer to another."""
        counts = layer_counts_of(candidate.estimate, self._cards)
        spares = [candidate.estimate.gpu_spare_mib[card] for card in self._cards]
        giver = spares.index(min(spares))
        for taker in range(len(counts) if counts[giver] else 0):
            if spares[taker] > self._scenario.margin_mib:
                moved = tuple(count + (at == taker) - (at == giver) for at, count in enumerate(counts))
                yield _with_counts(self._scenario, candidate, self._cards, moved)

    def _predict_step(self, step: int) -> int | None:
        """Return the first step that has room, as the estimate of `step` suggests."""
        budget = self._estimates[step][1]
        return bisect_left(self._steps, True, key=budget.holds) if budget else None

    def _may_be_whole(self, step: int) -> bool:
        candidate, budget = self._estimates[step]
        return not budget or budget.missing_mib() < candidate.estimate.gpus[self._cards[0]].compute_mib

    def _with_final_split(self, step: int) -> Candidate:
        """Return a step with the strategy's split, or with the nearest to it that was found to have room."""
        candidate, budget = self._estimates[step]
        if not self._splits or not budget:
            return candidate
        for _ in range(2 if self._has_room(candidate) else 0):
            other = _with_counts(self._scenario, candidate, self._cards, self._counts(budget, self._steps[step]))
            if self._has_room(other):
                return other
            budget = Budget(self._scenario, *other, self._cards)
        return _with_counts(self._scenario, candidate, self._cards, layer_counts_of(candidate.estimate, self._cards))

    def _counts(self, budget: Budget, offload: Offload) -> tuple[int, ...]:
        strategy = self._strategy
        if any(card not in strategy.seconds for card in self._cards):
            return budget.roomiest(offload).counts
        return (budget.balanced if strategy.balanced else budget.fastest)(offload, strategy.seconds)

    def _has_room(self, candidate: Candidate) -> bool:
        return candidate.least_spare_mib >= self._scenario.margin_mib
