"""Verdicts along the sliders, and over the map of context against placement."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from llamadial.config.config import Config, Value
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.overrides import beyond_experts
from llamadial.fit.result import HOST, Estimate, Verdict
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.placement import splitting_cards
from llamadial.fit.solver.split import with_even_split
from llamadial.fit.speed.decode import decode_speed
from llamadial.models.layout import Layout

CONTEXT, EXPERTS, LAYERS = "ctx-size", "n-cpu-moe", "n-gpu-layers"
_GOOD_ENOUGH: tuple[tuple[Verdict, ...], ...] = ("fits",), ("fits", "tight")
_LONGEST_CONTEXT = 2**24


@dataclass(frozen=True)
class Axis:
    """The stops of one slider."""

    flag: str
    values: tuple[int, ...]
    overrides: str | None = None  # the rules of -ot that are kept when this slider moves the experts

    def changes(self, value: int) -> dict[str, Value]:
        if self.flag != EXPERTS:
            return {self.flag: value}
        return {EXPERTS: value or None, "cpu-moe": None, "override-tensor": self.overrides}

    def nearest(self, value: int) -> int:
        above = min(bisect_left(self.values, value), len(self.values) - 1)
        return above - (above > 0 and value - self.values[above - 1] <= self.values[above] - value)


@dataclass(frozen=True)
class MapRow:
    """One row of the fit map: a placement's verdict and speed at each stop of the context slider."""

    verdicts: list[Verdict]
    speeds: list[float] | None  # tokens per second; None for an unknown card


def context_axis(model: Layout, at_least: int = 0) -> Axis:
    """Return the context slider's stops, in growing steps up to twice the trained length, for two slots or YaRN."""
    longest = min(max(2 * model.n_ctx_train, at_least, 8192), _LONGEST_CONTEXT)
    values = [1024]
    while values[-1] < longest:
        octave = 1 << (values[-1].bit_length() - 1)
        values.append(values[-1] + max(1024, octave // (8 if octave < 65536 else 16)))
    return Axis(CONTEXT, tuple(values))


def placement_axis(model: Layout, config: Config) -> Axis:
    """Return the placement slider's stops: values of -ncmoe or, for a dense model, of -ngl."""
    if model.is_moe:
        return Axis(EXPERTS, tuple(range(model.n_blocks + 1)), beyond_experts(model, config.get("override-tensor")))
    return Axis(LAYERS, tuple(range(model.n_blocks + 2)))


def placement_of(axis: Axis, config: Config, priced: Estimate) -> int:
    most = axis.values[-1]
    if axis.flag == EXPERTS and config.get("override-tensor") != (axis.overrides or ""):
        return sum(layer.experts == HOST for layer in priced.layers)
    if axis.flag == EXPERTS:
        return most if config.enabled("cpu-moe") else max(0, min(config.integer(EXPERTS, 0), most))
    layers = config.get(LAYERS)
    return min(int(layers), most) if layers.isdigit() else most


def verdicts(values: Sequence[int], at: Callable[[int], Estimate], margin_mib: float, stride: int) -> list[Verdict]:
    """Return the verdict at each stop, by sampling stops `stride` apart and searching between samples that differ."""
    at = cache(at)

    def near_the_edge(low: int, high: int) -> int:
        """Guess the stop at which the verdict changes, since spare memory is nearly linear in the stops' values."""
        first, last = at(low).spare_mib, at(high).spare_mib
        if first is None or last is None or first == last or at(low).limit != at(high).limit:
            return (low + high) // 2
        edge = margin_mib if max(first, last) >= margin_mib else 0
        value = values[low] + (values[high] - values[low]) * (first - edge) / (first - last)
        return bisect_left(values, value, low + 1, high - 1)

    def between(low: int, high: int) -> list[Verdict]:
        left, right = at(low), at(high)
        if high - low <= 1 or (left.verdict == right.verdict and (left.verdict == "fits" or left.limit == right.limit)):
            return [left.verdict] * (high - low)
        middle = near_the_edge(low, high)
        return between(low, middle) + between(middle, high)

    last = len(values) - 1
    runs = [verdict for low in range(0, last, stride) for verdict in between(low, min(low + stride, last))]
    return [*runs, at(last).verdict]


def track(scenario: Scenario, config: Config, axis: Axis, resplit: bool = False) -> list[Verdict]:
    """Return the verdict at each stop of a slider.

    With `resplit`, here and in the functions below, each stop is judged at the -ts that suits it best.
    """
    return _track(scenario, axis, _estimator_along(scenario, config, axis, resplit))


def _estimator_along(scenario: Scenario, config: Config, axis: Axis, resplit: bool) -> Callable[[int], Estimate]:
    cards = splitting_cards(scenario, config) if resplit else ()
    return cache(lambda stop: _estimate_with_split(scenario, config.with_flags(axis.changes(axis.values[stop])), cards))


def _estimate_with_split(scenario: Scenario, config: Config, cards: Sequence[int]) -> Estimate:
    return with_even_split(scenario, config, estimate(scenario, config), cards)


def _track(scenario: Scenario, axis: Axis, at: Callable[[int], Estimate]) -> list[Verdict]:
    # Memory only grows with the context, so its two ends are enough. With several cards, a placement can fit between
    # two that do not.
    stride = 4 if axis.flag != CONTEXT and len(scenario.machine.gpus) > 1 else len(axis.values)
    return verdicts(axis.values, at, scenario.margin_mib, stride)


def quant_track(scenario: Scenario, config: Config, layouts: Sequence[Layout], resplit: bool = False) -> list[Verdict]:
    """Return the verdict for each of `layouts`, which must be sorted by size."""
    sizes, cards = [layout.size_bytes for layout in layouts], splitting_cards(scenario, config) if resplit else ()
    return verdicts(
        sizes,
        lambda stop: _estimate_with_split(replace(scenario, model=layouts[stop]), config, cards),
        scenario.margin_mib,
        len(sizes),
    )


def map_rows(
    scenario: Scenario, config: Config, contexts: Axis, placements: Axis, depth: int, resplit: bool = False
) -> Iterator[MapRow]:
    """Yield the fit map's row for each placement.

    Speeds are with `depth` tokens in the context, or all that it holds.
    """
    for placement in placements.values:
        placed = config.with_flags(placements.changes(placement))
        at = _estimator_along(scenario, placed, contexts, resplit)
        yield MapRow(_track(scenario, contexts, at), _speeds(scenario, placed, contexts, at, depth))


def rows_between(
    scenario: Scenario, config: Config, contexts: Axis, placements: Axis, known: Mapping[int, MapRow], resplit: bool
) -> Iterator[tuple[int, MapRow]]:
    """Yield the rows of a map that are not in `known`, which must include the first and last, at half the usual cost.

    The known rows only say where to look for an edge, so the verdicts are exact. The speeds are interpolated.
    """
    for low, high in pairwise(sorted(known)):
        below, above = known[low], known[high]
        for placement in range(low + 1, high):
            at = _estimator_along(scenario, config.with_flags(placements.changes(placement)), contexts, resplit)
            share = 1 / (high - placement + 1)
            if "invalid" in (*below.verdicts, *above.verdicts):
                found = _track(scenario, contexts, at)
            else:
                fits, loads = (_edge(contexts, at, among, below, above, share) for among in _GOOD_ENOUGH)
                stops = range(len(contexts.values))
                found = ["fits" if stop < fits else "tight" if stop < loads else "over" for stop in stops]
            speeds = None
            if below.speeds and above.speeds:
                speeds = [1 / ((1 - share) / a + share / b) for a, b in zip(below.speeds, above.speeds, strict=True)]
            yield placement, (below := MapRow(found, speeds))


def _edge(
    contexts: Axis,
    at: Callable[[int], Estimate],
    among: Collection[Verdict],
    below: MapRow,
    above: MapRow,
    share: float,
) -> int:
    """Return how many of the shortest contexts have a verdict `among` these, searching outwards from a guess."""
    values = contexts.values
    first, last = (values[max(sum(map(row.verdicts.count, among)) - 1, 0)] for row in (below, above))
    stop, stride = contexts.nearest(round(first + (last - first) * share)), 1
    low, high = -1, len(values)  # the last stop known to have such a verdict, and the first known not to
    while high - low > 1:
        if at(stop).verdict in among:
            low, stop = stop, stop + stride
        else:
            high, stop = stop, stop - stride
        stop, stride = stop if low < stop < high else (low + high) // 2, 2 * stride
    return high


def _speeds(
    scenario: Scenario, config: Config, contexts: Axis, at: Callable[[int], Estimate], depth: int
) -> list[float] | None:
    """Return the decode speed at each context, interpolated between the two ends; None if a card's speed is unknown.

    A token's time is close to linear in the depth.
    """
    first, last = contexts.values[0], contexts.values[-1]
    ends = []
    for stop in 0, len(contexts.values) - 1:
        sized, priced = config.with_flags({CONTEXT: contexts.values[stop]}), at(stop)
        speed = decode_speed(scenario, sized, priced, depth)
        if speed is None:
            return None
        ends.append(1 / speed.mid)
    # Beyond `depth` or the slot's cap, a larger context does not make the conversation longer.
    capped = last * min(priced.shape.n_ctx_slot or 1, depth) / (priced.shape.n_ctx_seq or 1)
    slope = (ends[1] - ends[0]) / max(capped - first, 1)
    return [1 / (ends[0] + slope * max(min(context, capped) - first, 0)) for context in contexts.values]
