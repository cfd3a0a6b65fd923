"""Predicts each card's spare memory at other placements from one estimate, so that a search needs few estimates.

A card holds a run of layers, whose sizes are known, and a fixed part (its driver, buffers, a draft or a projector),
which is whatever else the estimate has on it.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from llamadial.base.units import MIB
from llamadial.config.argv import DENSE_FFN
from llamadial.config.config import Config
from llamadial.fit.drafting import drafting_of
from llamadial.fit.memory.block_kinds import kinds_of
from llamadial.fit.memory.estimator import main_context
from llamadial.fit.memory.placement import gpu_layers
from llamadial.fit.result import HOST, Estimate, Verdict
from llamadial.fit.scenario import Scenario
from llamadial.models.layout import Layout, kept_with_layout

FASTER = 1.1  # the ratio of speeds from which one card counts as faster than another
_SAME_PACE = 1.04  # cards whose times are within this ratio are left equal room
_PRECISION_MIB = 16


class Offload(NamedTuple):
    """How much of a model is on the cards."""

    layers: int  # as -ngl counts them
    moved: int  # how many blocks, from the first, have their experts or feed-forward weights in RAM

    @classmethod
    def of(cls, model: Layout, config: Config) -> "Offload":
        return cls(gpu_layers(model, config), max(config.integer(moving_flag(model), 0), 0))


class Split(NamedTuple):
    counts: tuple[int, ...]  # the layers on each card
    spare_mib: float  # expected on the fullest card


def moving_flag(model: Layout) -> str:
    """Return the flag that moves the bulk of a block's weights to RAM, and leaves its attention on the card."""
    return "n-cpu-moe" if model.is_moe else "n-cpu-ffn"


class Budget:
    """The room that each of `cards` has for layers, as one estimate shows it, and what each layer takes."""

    def __init__(self, scenario: Scenario, config: Config, priced: Estimate, cards: Sequence[int]) -> None:
        model, gpus = scenario.model, scenario.machine.gpus
        self.offload = Offload.of(model, config)
        self._cards, self._margin_mib = cards, scenario.margin_mib
        self._whole, self._movable = _layer_sizes(scenario, config)
        held = dict.fromkeys((*range(len(gpus)), HOST), 0.0)
        for index, layer in enumerate(priced.layers):
            moved = layer.experts == HOST if model.is_moe else layer.divided
            held[layer.device] += self._whole[index] - (self._movable[index] if moved else 0)
            # moved by the user's -ot, so it stays in RAM
            if moved and layer.device != HOST and index >= self.offload.moved:
                self._whole[index] -= self._movable[index]
                self._movable[index] = 0
        fixed = max(priced.gpus[card].need_mib - held[card] for card in cards)
        self._rooms = [
            priced.gpu_spare_mib[card] + (held[card] if priced.gpus[card].need_mib else -fixed) for card in cards
        ]

    def holds(self, offload: Offload) -> bool:
        """Return whether some split is expected to keep the margin on every card."""
        ends, margins = self._running_mib(offload), [self._margin_mib] * len(self._cards)
        helps = offload.moved or offload.layers < len(self._whole)  # the first card computes for the weights in RAM
        return sum(self._counts(ends, margins)) == offload.layers and (not helps or self._rooms[0] >= self._margin_mib)

    def missing_mib(self) -> float:
        """Return how much more room the cards would need together, to hold the whole model."""
        return sum(self._whole) - sum(room - self._margin_mib for room in self._rooms)

    def roomiest(self, offload: Offload) -> Split:
        """Return the split that leaves the most room on the fullest card."""
        ends, n_cards = self._running_mib(offload), len(self._cards)
        lowest = min(self._rooms) - ends[-1] - 1
        level = self._highest_level(lowest, lambda level: sum(self._counts(ends, [level] * n_cards)) == offload.layers)
        return Split(self._counts(ends, [level] * n_cards), level)

    def fastest(self, offload: Offload, seconds: Mapping[int, float]) -> tuple[int, ...]:
        """Return the split that keeps the margin and gives the slowest cards the least. `seconds` ranks the cards."""
        if not self.holds(offload):
            return self.roomiest(offload).counts
        ends, levels = self._running_mib(offload), [self._margin_mib] * len(self._cards)
        waiting = {position: seconds[card] for position, card in enumerate(self._cards)}
        while waiting:
            slowest = {position for position, time in waiting.items() if time * _SAME_PACE > max(waiting.values())}

            def raised(level: float, among: set[int] = slowest, others: list[float] = levels) -> list[float]:
                return [level if position in among else other for position, other in enumerate(others)]

            level = self._highest_level(
                self._margin_mib, lambda level: sum(self._counts(ends, raised(level))) == len(ends) - 1
            )
            levels = raised(level)
            waiting = {position: time for position, time in waiting.items() if position not in slowest}
        return self._counts(ends, levels)

    def balanced(self, offload: Offload, seconds: Mapping[int, float]) -> tuple[int, ...]:
        """Return the split that keeps the margin and gives the cards the most equal times, as suits a pipeline."""
        ends, margins = self._running_mib(offload), [self._margin_mib] * len(self._cards)
        paces = [seconds[card] for card in self._cards]
        times = sorted(pace * count for pace in paces for count in range(1, offload.layers + 1))

        def within(time: float) -> tuple[int, ...]:
            return self._counts(ends, margins, [int(time / pace + 1e-6) for pace in paces])

        first = bisect_right(times, False, key=lambda time: sum(within(time)) == offload.layers)
        return within(times[first]) if first < len(times) else self.roomiest(offload).counts

    def _running_mib(self, offload: Offload) -> list[float]:
        """Return the running total, in MiB, of the layers that are on the cards."""
        first, moved = len(self._whole) - offload.layers, offload.moved
        light = [whole - part for whole, part in zip(self._whole[first:moved], self._movable[first:], strict=False)]
        return [0.0, *accumulate(light + self._whole[max(first, moved) :])]

    def _counts(self, ends: list[float], levels: Sequence[float], most: Sequence[int] = ()) -> tuple[int, ...]:
        """Return how many layers each card takes, in turn, while keeping its `levels` MiB spare.

        Some may be left over.
        """
        counts, first = [], 0
        for position, (room, level) in enumerate(zip(self._rooms, levels, strict=True)):
            count = max(bisect_right(ends, ends[first] + room - level) - 1 - first, 0)
            counts.append(min(count, most[position]) if most else count)
            first += counts[-1]
        return tuple(counts)

    def _highest_level(self, low: float, allowed: Callable[[float], bool]) -> float:
        high = max(self._rooms) + 2 * _PRECISION_MIB
        while high - low > _PRECISION_MIB:
            middle = (low + high) / 2
            low, high = (middle, high) if allowed(middle) else (low, middle)
        return low


def with_even_split(scenario: Scenario, config: Config, priced: Estimate, cards: Sequence[int]) -> Estimate:
    """Return the estimate with the verdict that the most even -ts is expected to get. Its buffers stay as they are."""
    if not cards or priced.verdict in ("fits", "invalid") or priced.limit == HOST:
        return priced
    budget = Budget(scenario, config, priced, cards)
    spare = max(budget.roomiest(budget.offload).spare_mib, priced.spare_mib or 0)
    least = spare if priced.host_spare_mib is None else min(spare, priced.host_spare_mib)
    verdict: Verdict = "fits" if least >= scenario.margin_mib else "over" if least < 0 else "tight"
    return replace(priced, verdict=verdict, gpu_spare_mib=(spare,) * len(priced.gpus), limit=cards[0])


def _layer_sizes(scenario: Scenario, config: Config) -> tuple[list[float], list[float]]:
    """Return the MiB of each layer with its cache, and the part of that which `moving_flag` moves."""
    model, context = scenario.model, main_context(scenario, config)
    whole, movable = map(list, _weight_sizes(model))
    kinds = kinds_of(model)[: model.n_blocks - model.n_mtp]
    if context.caches_on_cards:
        caches = {kind: context.block_cache_size(kind) / MIB for kind in set(kinds)}
        whole[: len(kinds)] = [mib + caches[kind] for mib, kind in zip(whole, kinds, strict=False)]
    if model.n_mtp and drafting_of(scenario, config).method != "mtp":
        whole[len(kinds) : -1] = movable[len(kinds) : -1] = [0.0] * model.n_mtp
    return whole, movable


@kept_with_layout
def _weight_sizes(model: Layout) -> tuple[tuple[float, ...], tuple[float, ...]]:
    ends = {tensor.name: tensor.size for tensor in model.tensors if not tensor.name.startswith("blk.")}
    output = ends.get("output.weight", ends.get("token_embd.weight", 0))
    names = {name for block in model.blocks for name in block.tensors}
    ffn = [name for name in names if re.search(DENSE_FFN, f"blk.0.{name}")]
    movable = [
        block.expert_size if model.is_moe else sum(block.tensors[name].size for name in ffn if name in block.tensors)
        for block in model.blocks
    ]
    return (*(block.size / MIB for block in model.blocks), output / MIB), (*(size / MIB for size in movable), 0)
