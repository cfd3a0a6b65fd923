"""Divides the layers between cards by arithmetic on one estimate, where the exact search would take dozens."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from llamadial.base.units import MIB
from llamadial.fit.result import HOST, Estimate, Verdict
from llamadial.fit.scenario import Scenario
from llamadial.models.layout import Layout, kept_with_layout

FASTER = 1.1  # the ratio of bandwidths from which layers are worth moving to another card
_SHORT_CACHE = 0.05  # a sliding window or a recurrent state, against a block that caches the whole context
_WITHOUT_FFN = 0.3  # what stays on the card of a dense block that overrides have divided
_PRECISION_MIB = 16


class Split(NamedTuple):
    counts: tuple[int, ...]  # layers on each of the cards
    spare_mib: float  # expected on the fullest


def even_split(scenario: Scenario, priced: Estimate, cards: Sequence[int], favour_fast: bool = False) -> Split:
    """The split that leaves the most room. With `favour_fast`, the fastest cards are then filled to the margin."""
    costs = _layer_costs(scenario.model, priced)
    rooms = [priced.gpu_spare_mib[card] + sum(mib for home, mib in costs if home == card) for card in cards]
    gpus = [scenario.machine.gpus[card] for card in cards]
    fixed = max(gpu.total_mib - gpu.busy_mib - room for gpu, room in zip(gpus, rooms, strict=True))
    rooms = [room - fixed * (not priced.gpus[card].need_mib) for card, room in zip(cards, rooms, strict=True)]
    ends = [0.0, *accumulate(mib for _, mib in costs)]
    even = _levelled(ends, rooms, {})
    speeds = [gpu.bandwidth or 0 for gpu in gpus]
    fast = {at: scenario.margin_mib for at, speed in enumerate(speeds) if speed * FASTER > max(speeds)}
    if not favour_fast or even.spare_mib < scenario.margin_mib or len(fast) == len(cards) or not min(speeds):
        return even
    return Split(_levelled(ends, rooms, fast).counts, scenario.margin_mib)


def as_if_even(scenario: Scenario, priced: Estimate, cards: Sequence[int]) -> Estimate:
    """An estimate with the verdict that the best split is expected to get. Its buffers stay as they are."""
    if not cards or priced.verdict in ("fits", "invalid") or priced.limit == HOST:
        return priced
    spare = max(even_split(scenario, priced, cards).spare_mib, priced.spare_mib or 0)
    least = spare if priced.host_spare_mib is None else min(spare, priced.host_spare_mib)
    verdict: Verdict = "fits" if least >= scenario.margin_mib else "over" if least < 0 else "tight"
    return replace(priced, verdict=verdict, gpu_spare_mib=(spare,) * len(priced.gpus), limit=cards[0])


def _levelled(ends: list[float], rooms: list[float], kept: dict[int, float]) -> Split:
    """Each card in turn takes the run of layers that leaves it one level of room, or what `kept` says for it."""

    def counts(level: float) -> tuple[int, ...]:
        taken, first = [], 0
        for at, room in enumerate(rooms):
            taken.append(max(bisect_right(ends, ends[first] + room - kept.get(at, level)) - 1 - first, 0))
            first += taken[-1]
        return tuple(taken)

    low, high = min(rooms) - ends[-1] - 1, max(rooms) + 2 * _PRECISION_MIB
    while high - low > _PRECISION_MIB:
        middle = (low + high) / 2
        low, high = (middle, high) if sum(counts(middle)) == len(ends) - 1 else (low, middle)
    return Split(counts(low), low)


def _layer_costs(model: Layout, priced: Estimate) -> list[tuple[int, float]]:
    """The card and the MiB of each layer that is on one."""
    layers = [
        (place, *sizes) for place, sizes in zip(priced.layers, _sizes(model), strict=True) if place.device != HOST
    ]
    cache = sum(use.cache_mib for use in priced.gpus) / (sum(cached for *_, cached in layers) or 1)
    costs = []
    for place, whole, experts, cached in layers:
        weights = whole - experts if place.experts == HOST else whole * _WITHOUT_FFN if place.divided else whole
        costs.append((place.device, weights + cached * cache))
    return costs


@kept_with_layout
def _sizes(model: Layout) -> tuple[tuple[float, float, float], ...]:
    """Of each layer: its MiB, those of its experts, and its share of the cache."""
    sizes = {tensor.name: tensor.size for tensor in model.tensors}
    blocks = (
        (block.size / MIB, block.expert_size / MIB, 1 if block.owns_cache and not block.window else _SHORT_CACHE)
        for block in model.blocks
    )
    return *blocks, (sizes.get("output.weight", sizes.get("token_embd.weight", 0)) / MIB, 0, 0)
