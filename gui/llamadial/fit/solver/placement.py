"""Finds the placement that keeps the most on the cards, with the margin spare on each."""

import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from itertools import permutations
from typing import NamedTuple

from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.errors import UserError
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.devices import cards_in_use, named_cards
from llamadial.fit.memory.placement import gpu_layers
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.split import FASTER, even_split
from llamadial.fit.speed import decode_speed

EXPERT_FLAGS = frozenset({"n-cpu-moe", "cpu-moe"})
OFFLOAD_FLAGS = groups.PLACEMENT - {"tensor-split"}  # what is on the cards, but not how they share it
_LEAST_ROOM_MIB = 1024  # beyond the margin; a card with less is left out, since its driver and buffers would take that


class Candidate(NamedTuple):
    config: Config
    estimate: Estimate

    @property
    def least_spare_mib(self) -> float:
        """Of the cards in use. RAM is judged apart, since moving more off the cards can only make that worse."""
        if self.estimate.verdict == "invalid":
            return -float("inf")
        cards = zip(self.estimate.gpus, self.estimate.gpu_spare_mib, strict=True)
        return min((spare for use, spare in cards if use.need_mib), default=float("inf"))


def tried(scenario: Scenario, config: Config) -> Candidate:
    return Candidate(config, estimate(scenario, config))


def last_true(count: int, holds: Callable[[int], bool]) -> int:
    """The greatest number from 1 to `count` for which a condition still holds, or else 0."""
    return bisect_left(range(1, count + 1), True, key=lambda number: not holds(number))


def best_placement(
    scenario: Scenario, config: Config, locked: Collection[str], ffn: bool = False, quick: bool = False
) -> Candidate:
    """Experts leave the cards first, then whole layers. When no placement has room, this is the lightest one.

    With `ffn`, a dense model's feed-forward weights leave as experts would. A `quick` split may be a layer off.
    """
    found = _in_given_order(scenario, config, locked, ffn, quick)
    if not scenario.machine.links or "device" in config.flags or not {"device", "tensor-split"}.isdisjoint(locked):
        return found
    if not (order := _this_pc_first(scenario, found)):
        return found
    other = _in_given_order(scenario, config.with_flags({"device": order}), locked, ffn, quick)
    better = other.least_spare_mib >= scenario.margin_mib and _tps(scenario, other) > _tps(scenario, found)
    return other if better else found


def _this_pc_first(scenario: Scenario, found: Candidate) -> str:
    """A value for -dev, if blocks on a worker have weights in RAM and so cross the network twice for every token.

    Those are the first blocks, and llama.cpp gives the first to the workers.
    """
    remote, cards = scenario.machine.n_remote, _cards(scenario, found.config)
    crossing = any(0 <= one.device < remote and (one.experts == HOST or one.divided) for one in found.estimate.layers)
    if not crossing or max(cards) < remote:
        return ""
    return _devices(scenario, found.config, sorted(cards, key=lambda card: card < remote))


def _devices(scenario: Scenario, config: Config, cards: Iterable[int]) -> str:
    names = {card: name for name, card in named_cards(scenario.machine, config).items()}
    return ",".join(names[card] for card in cards)


def other_leads(scenario: Scenario, config: Config) -> Iterator[str]:
    """Values for -dev that put a faster card, or one on a wider link, first.

    The first card reads prompts for all the weights in RAM, and holds the rest of the blocks that those are from.
    """
    cards, gpus = splitting_cards(scenario, config), scenario.machine.gpus
    for card in () if scenario.machine.links or "device" in config.flags else cards[1:]:
        figures = (gpus[card].bandwidth, gpus[cards[0]].bandwidth), (gpus[card].pcie, gpus[cards[0]].pcie)
        if any(its and first and its > FASTER * first for its, first in figures):
            yield _devices(scenario, config, sorted(cards, key=lambda other: other != card))


def _tps(scenario: Scenario, candidate: Candidate) -> float:
    speed = decode_speed(scenario, *candidate)
    return speed.mid if speed else 0


def _in_given_order(scenario: Scenario, config: Config, locked: Collection[str], ffn: bool, quick: bool) -> Candidate:
    locked = {*locked, *(() if EXPERT_FLAGS.isdisjoint(locked) else EXPERT_FLAGS)}
    config = config.with_flags({**dict.fromkeys(groups.PLACEMENT - locked), "fit": "off"})
    if locked.isdisjoint({"device", "tensor-split", "override-tensor"}):
        config = _on_usable_cards(scenario, config)
    cards = _cards(scenario, config)
    steps = _steps(scenario, locked, ffn) if cards else [{}]
    splits = "tensor-split" not in locked and bool(splitting_cards(scenario, config))

    @cache
    def at(step: int) -> Candidate:
        placed = config.with_flags(steps[step])
        exact = splits and not quick
        return _Splitter(scenario, placed, cards).packed(scenario.margin_mib) if exact else tried(scenario, placed)

    @cache
    def room_at(step: int) -> float:
        spare, priced = at(step).least_spare_mib, at(step).estimate
        if splits and quick and priced.layers:
            spare = max(spare, even_split(scenario, priced, cards).spare_mib)
        return spare - scenario.margin_mib

    # The first step is tried apart: with nothing in RAM, cards work in a pipeline, which needs larger buffers.
    step, last = 0, len(steps) - 1
    if room_at(0) < 0 and at(0).estimate.verdict != "invalid" and last:
        step = _first_with_room(last, room_at)
    if not splits or at(step).estimate.verdict == "invalid":
        return at(step)
    if quick:
        stride = 1
        while (candidate := resplit(scenario, at(step))).least_spare_mib < scenario.margin_mib and step < last:
            step, stride = min(step + stride, last), 2 * stride  # the room was only expected
        faster = _recut(scenario, candidate, favour_fast=True)
        return faster if faster.least_spare_mib >= scenario.margin_mib else candidate
    return _Splitter(scenario, config.with_flags(steps[step]), cards).best()


def _first_with_room(last: int, room_at: Callable[[int], float]) -> int:
    """Step 0 has none; without any, the last. Room grows almost evenly with the steps, so secants find it soonest."""
    low, high, before, step = 0, last, 0, last // 8
    while high - low > 1:
        step = min(max(step, low + 1), high - 1)
        low, high = (step, high) if room_at(step) < 0 else (low, step)
        slope = (room_at(step) - room_at(before)) / (step - before)
        before, step = step, math.ceil(step - room_at(step) / slope) if 1 < slope < math.inf else (low + high) // 2
    return high


def splitting_cards(scenario: Scenario, config: Config) -> tuple[int, ...]:
    """The cards between which -ts divides whole layers; none when there is nothing to divide."""
    cards = _cards(scenario, config) if len(scenario.machine.gpus) > 1 else ()
    by_layers = config.get("split-mode", "layer") == "layer" and not config.enabled("fit")
    return cards if len(cards) > 1 and by_layers else ()


def resplit(scenario: Scenario, candidate: Candidate) -> Candidate:
    """The same placement, with the split that leaves the most room if it lacks any. Two estimates at most."""
    for _ in range(2):
        if candidate.least_spare_mib >= scenario.margin_mib:
            break
        if (other := _recut(scenario, candidate)).least_spare_mib <= candidate.least_spare_mib:
            break
        candidate = other
    return candidate


def _recut(scenario: Scenario, candidate: Candidate, favour_fast: bool = False) -> Candidate:
    cards, layers = splitting_cards(scenario, candidate.config), candidate.estimate.layers
    if not cards or not layers:
        return candidate
    counts = even_split(scenario, candidate.estimate, cards, favour_fast).counts
    if counts == tuple(sum(layer.device == card for layer in layers) for card in cards):
        return candidate
    return tried(scenario, candidate.config.with_flags({"tensor-split": ",".join(map(str, counts))}))


def _cards(scenario: Scenario, config: Config) -> tuple[int, ...]:
    try:
        return cards_in_use(scenario.machine, config)
    except UserError:
        return ()


def _steps(scenario: Scenario, locked: Collection[str], ffn: bool) -> list[dict[str, Value]]:
    """The placements that are open, from the fastest to the lightest."""
    model = scenario.model
    n_layers = model.n_blocks + 1
    steps: list[dict[str, Value]] = [{} if "n-gpu-layers" in locked else {"n-gpu-layers": n_layers}]
    part = "n-cpu-moe" if model.is_moe else "n-cpu-ffn"
    if (model.is_moe or ffn) and part not in locked:
        steps += [{**steps[0], part: count} for count in range(1, n_layers)]
    if "n-gpu-layers" not in locked:
        steps += [{**steps[-1], "n-gpu-layers": count} for count in reversed(range(n_layers))]
    return steps


def _on_usable_cards(scenario: Scenario, config: Config) -> Config:
    """Forget devices that were named for another machine, and leave out cards that other programs have filled."""
    machine = scenario.machine
    try:
        cards = cards_in_use(machine, config)
    except UserError:
        config = config.with_flags({"device": None, "main-gpu": None})
        cards = cards_in_use(machine, config)
    room = [gpu.total_mib - gpu.busy_mib - scenario.margin_mib for gpu in machine.gpus]
    usable = [card for card in cards if room[card] >= min(_LEAST_ROOM_MIB, machine.gpus[card].total_mib / 8)]
    if not usable or len(usable) == len(cards):
        return config
    return config.with_flags({"device": _devices(scenario, config, usable)})


def _has_room(card: int, margin_mib: float, candidate: Candidate) -> bool:
    return candidate.estimate.gpu_spare_mib[card] >= margin_mib


class _Splitter:
    """Divides the layers of one placement. Each card takes a run of them, so -ts is written as their numbers."""

    def __init__(self, scenario: Scenario, config: Config, cards: tuple[int, ...]) -> None:
        self._scenario, self._config, self._cards = scenario, config, cards
        self._n_layers = gpu_layers(scenario.model, config)

    def packed(self, margin_mib: float) -> Candidate:
        """Fill the cards from the last; the first takes the rest, which are the layers without their experts."""
        counts = [self._n_layers] + [0] * (len(self._cards) - 1)
        for taker in reversed(range(1, len(counts))):
            counts = self._given(counts, 0, taker, partial(_has_room, self._cards[taker], margin_mib))
        return self._candidate(counts)

    def best(self) -> Candidate:
        """Leave the same room on all cards as far as that goes, and then fill the faster ones up to the margin."""
        margin, candidate = self._scenario.margin_mib, self.packed(self._scenario.margin_mib)
        for _ in range(4):
            mean = sum(candidate.estimate.gpu_spare_mib[card] for card in self._cards) / len(self._cards)
            evener = (self.packed(mean + (candidate.least_spare_mib - mean) * part) for part in (0.02, 0.2, 0.6))
            if not (better := next((one for one in evener if one.least_spare_mib > candidate.least_spare_mib), None)):
                break
            candidate = better
        if candidate.least_spare_mib < margin:
            return candidate
        counts = [sum(layer.device == card for layer in candidate.estimate.layers) for card in self._cards]
        speeds = [self._scenario.machine.gpus[card].bandwidth or 0 for card in self._cards]
        for giver, taker in sorted(permutations(range(len(counts)), 2), key=lambda p: (-speeds[p[1]], speeds[p[0]])):
            if speeds[taker] > FASTER * speeds[giver] > 0:
                counts = self._given(counts, giver, taker, lambda candidate: candidate.least_spare_mib >= margin)
        return self._candidate(counts)

    def _given(self, counts: list[int], giver: int, taker: int, allowed: Callable[[Candidate], bool]) -> list[int]:
        """The counts once one card has given another as many layers as is allowed."""

        def moved(layers: int) -> list[int]:
            return [count + layers * ((index == taker) - (index == giver)) for index, count in enumerate(counts)]

        return moved(last_true(counts[giver], lambda layers: allowed(self._candidate(moved(layers)))))

    def _candidate(self, counts: list[int]) -> Candidate:
        split = ",".join(map(str, counts)) if self._n_layers else None
        return tried(self._scenario, self._config.with_flags({"tensor-split": split}))
