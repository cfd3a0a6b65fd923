"""Which of the configurations that fit are worth offering, among the caches and the files of one model."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from llamadial.config.config import Config
from llamadial.fit.quality import WORDS, quality_of
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.offers import Changes
from llamadial.fit.solver.placement import OFFLOAD_FLAGS, last_true
from llamadial.fit.solver.point import NOTICEABLE_GAIN, Point
from llamadial.fit.solver.request import CACHE_FLAGS, PlanRequest, most_tokens, requested_config
from llamadial.fit.solver.search import Search
from llamadial.models.layout import Layout

Label = Literal["Recommended", "Nearest", "All on GPU", "Fastest", "Best quality"]
Pause = Callable[[], object]

_NOTICEABLE_SECONDS = 0.5  # a smaller gain in a turn's time is not noticed
_WORTH_A_FILE = 1.2  # how many times as fast an option must be to be offered beside Recommended
_GAIN_PER_LOSS = 25  # the speed-up required per unit of loss: a cache that loses 0.01 must be a quarter faster
_FASTEST_GAIN_PER_LOSS = 3  # the same for Fastest, so that it does not take a far worse quant for the last few percent
_BETTER_LOSS_RATIO = (
    0.7  # a better file has at most this share of the loss; a smaller gain is within the estimate's error
)
_MAX_SLOWDOWN = 2.5  # Best quality may take this many times as long as Recommended
_MIN_SIZE_RATIO = 1.09  # derived quants that are nearer in size than this to the last one tried are passed over
_CONTEXT_STEP = 1024


@dataclass(frozen=True)
class Choice:
    options: dict[Label, Point]  # the first is of the given file
    frontier: tuple[Point, ...]  # the points that no other beats on both time and loss, fastest first
    plain: Point  # the given file with the most precise cache that the plan may use


def recommended(scenario: Scenario, config: Config, request: PlanRequest, pause: Pause = lambda: None) -> Point:
    """Return the best settings for this file or, when none holds the context, those that need the least memory."""
    search = Search(scenario, requested_config(scenario, config, request), request, pause)
    return search.finished(_worth_its_loss(_by_cache(search)))


def estimate_like(like: Point, model: Layout, config: Config, request: PlanRequest) -> Point:
    """Estimate another file of a model at the settings that were found for `like`, for a tenth of a search's work.

    If the result says that it fits, it does, and a full search by `recommended` would be at least about as fast.
    """
    scenario = replace(like.scenario, model=model, draft=None if request.head else like.scenario.draft)
    return Search(scenario, requested_config(scenario, config, request), request).alike(
        like, like.config.only(CACHE_FLAGS).flags
    )


def nearest(scenario: Scenario, config: Config, request: PlanRequest, pause: Pause = lambda: None) -> Point:
    """Return what `recommended` does or, if the context does not fit, the same at the longest context that does."""
    return _shorten_to_fit(recommended(scenario, config, request, pause), scenario, config, request, pause)


def choose(scenario: Scenario, config: Config, request: PlanRequest, quants: Sequence[Layout], pause: Pause) -> Choice:
    """Return the options to offer among the given file and `quants`, the model's other files.

    The flags of every option still name the given file.
    """
    start = requested_config(scenario, config, request)

    @cache
    def search_of(model: Layout) -> Search:
        return Search(replace(scenario, model=model), start, request, pause)

    own = search_of(scenario.model)
    points = _by_cache(own)
    first = own.finished(_worth_its_loss(points))
    most_loss = max(WORDS["noticeable"], first.quality.loss)
    others = list(_other_files(search_of, quants, first, most_loss))
    usable = [one for one in (*points, *others) if one.fits and one.quality.loss <= most_loss]

    def refined(point: Point | None) -> Point | None:
        if point is None:
            return None
        search = search_of(point.scenario.model)
        climbed = search.fastest(point.config.only(CACHE_FLAGS).flags)
        best = search.finished(point if point.beats(climbed) else climbed)
        return None if first.fits and best.is_too_slow(request.turn) else best

    whole = None if first.is_whole else best_whole(scenario, config, request, quants, pause)
    if whole and first.fits and (whole.is_too_slow(request.turn) or not whole.beats(first)):
        whole = None
    fastest = _fastest(_frontier([*usable, *filter(None, [whole])]), first)
    fastest = fastest if fastest is whole else refined(fastest)
    if whole and fastest and not is_noticeably_faster(fastest, whole):
        whole, fastest = None, whole
    against = first if first.fits else whole or fastest
    bearable = [one for one in usable if not one.is_too_slow(request.turn)]
    found: dict[Label, Point | None] = {
        "Recommended" if first.fits else "Nearest": _shorten_to_fit(first, scenario, config, request, pause),
        "All on GPU": whole,
        "Fastest": fastest,
        "Best quality": against and refined(_best_quality(bearable, against, first)),
    }
    options = {label: point for label, point in found.items() if point}
    offered = [point for label, point in options.items() if label != "Nearest"]
    return Choice(options, _frontier((*offered, *usable)), points[0])


def best_whole(
    scenario: Scenario, config: Config, request: PlanRequest, quants: Sequence[Layout], pause: Pause = lambda: None
) -> Point | None:
    """Return the smaller file and cache with the least loss that fit wholly on the cards, or None.

    It is None too if that loss is heavy.
    """
    if not request.is_free(*OFFLOAD_FLAGS):
        return None
    start = requested_config(scenario, config, request).with_flags({"n-gpu-layers": scenario.model.n_blocks + 1})
    on_cards = replace(request, locked={*request.locked, *OFFLOAD_FLAGS})
    models = sorted(
        (one for one in quants if one.size_bytes < scenario.model.size_bytes), key=lambda one: one.size_bytes
    )

    def search_of(model: Layout) -> Search:
        return Search(replace(scenario, model=model), start, on_cards, pause)

    found: list[tuple[float, Layout, Changes]] = []
    # smallest cache first: a file too large for it is too large for all
    for changes in search_of(scenario.model).caches()[::-1]:
        while models and not search_of(models[-1]).holds_whole(changes):
            models.pop()
        k, v = (start.with_flags(changes).get(flag, "f16") for flag in CACHE_FLAGS)
        found += [(quality_of(model, (k, v)).loss, model, changes) for model in models[-2:]]
    loss, model, changes = min(found, key=lambda row: row[0], default=(math.inf, scenario.model, {}))
    if loss >= WORDS["noticeable"]:
        return None
    search = search_of(model)
    point = search.finished(search.fastest(changes))
    return point if point.is_whole else None


def is_noticeably_faster(faster: Point, slower: Point, gain: float = NOTICEABLE_GAIN) -> bool:
    return faster.seconds * gain < slower.seconds and slower.seconds - faster.seconds > _NOTICEABLE_SECONDS


def _shorten_to_fit(best: Point, scenario: Scenario, config: Config, request: PlanRequest, pause: Pause) -> Point:
    """Return `best` if it fits, or else its settings at the longest context that they hold."""
    if best.fits or best.estimate.verdict == "invalid":
        return best

    def at(steps: int) -> Point:
        shorter = replace(request, tokens=steps * _CONTEXT_STEP, locked={*request.locked} - {"ctx-size"})
        return Search(
            scenario, requested_config(scenario, config.without({"ctx-size"}), shorter), shorter, pause
        ).lightest(best)

    longest = min(request.tokens - 1, most_tokens(scenario.model, config))
    steps = last_true(longest // _CONTEXT_STEP, lambda steps: at(steps).fits)
    return at(steps) if steps else best


def _by_cache(search: Search) -> list[Point]:
    """Return the fastest point with each cache, from the most precise. Stop once memory is no longer short."""
    points: list[Point] = []
    for changes in search.caches():
        points.append(point := search.fastest(changes))
        if search.had_room(point.estimate.cache_types):
            break
    return points


def _worth_its_loss(points: list[Point]) -> Point:
    best = points[0]
    for point in points[1:]:
        gain = NOTICEABLE_GAIN + _GAIN_PER_LOSS * (point.quality.loss - best.quality.loss)
        if is_noticeably_faster(point, best, gain) if point.fits and best.fits else point.beats(best):
            best = point
    return best


def _other_files(
    search_of: Callable[[Layout], Search], quants: Sequence[Layout], first: Point, most_loss: float
) -> Iterator[Point]:
    """Yield rough points for smaller and larger files than the given one, each from the settings of the last."""
    given = first.scenario.model
    models = sorted((given, *quants), key=lambda model: model.size_bytes)
    place = models.index(given)
    for side in models[:place][::-1], models[place + 1 :]:
        point = first
        for model in side:
            if (
                model.approximate
                and 1 / _MIN_SIZE_RATIO < model.size_bytes / point.scenario.model.size_bytes < _MIN_SIZE_RATIO
            ):
                continue
            if (loss := quality_of(model).loss) > most_loss:
                break
            for types in search_of(model).caches()[:2]:
                yield (point := search_of(model).alike(point, types))
                if point.is_whole:
                    break
            hopeless = not point.fits or (first.fits and point.seconds > first.seconds * _MAX_SLOWDOWN)
            if model.size_bytes > given.size_bytes and (hopeless or loss < WORDS["negligible"] / 2):
                break  # a larger file is no quicker, and its loss could hardly be less


def _frontier(points: Iterable[Point]) -> tuple[Point, ...]:
    kept: list[Point] = []
    for point in sorted(points, key=lambda point: (point.seconds, point.quality.loss)):
        if not kept or point.quality.loss < kept[-1].quality.loss:
            kept.append(point)
    return tuple(kept)


def _cost(point: Point, first: Point) -> float:
    """Return a point's seconds, with a penalty for its loss and for needing a file other than the given one."""
    another = NOTICEABLE_GAIN if point.scenario.model is not first.scenario.model else 1
    return point.seconds * (1 + _FASTEST_GAIN_PER_LOSS * point.quality.loss) * another


def _fastest(frontier: Sequence[Point], first: Point) -> Point | None:
    """Return the point of least `_cost`, or None unless that is clearly faster than the first option."""
    if first.fits:
        most = _cost(first, first) * NOTICEABLE_GAIN
        frontier = [
            one for one in frontier if is_noticeably_faster(one, first, _WORTH_A_FILE) and _cost(one, first) < most
        ]
    return min(frontier, key=lambda point: _cost(point, first), default=None)


def _best_quality(points: Sequence[Point], against: Point, first: Point) -> Point | None:
    """Return the "Best quality" option, or None if nothing fast enough has clearly less loss than `against`.

    Among points whose loss is close to the least, the fastest is taken.
    """
    better = [
        point
        for point in points
        if point.quality.loss < against.quality.loss * _BETTER_LOSS_RATIO
        and point.quality.mid * NOTICEABLE_GAIN < against.quality.mid
        and point.seconds < against.seconds * _MAX_SLOWDOWN
    ]
    if not better or against.quality.word == "negligible":
        return None
    least = min(point.quality.loss for point in better)
    return min(
        (one for one in better if one.quality.loss * _BETTER_LOSS_RATIO <= least), key=lambda one: _cost(one, first)
    )
