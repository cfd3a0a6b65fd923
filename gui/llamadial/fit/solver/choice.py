"""Which of the configurations that fit are worth offering: Recommended, Fastest and Best quality."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from llamadial.config.config import Config
from llamadial.fit.quality import WORDS, quality_of
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.placement import last_true
from llamadial.fit.solver.plan import CACHE_FLAGS, CHOSEN, FELT, Brief, Point, Search, briefed, most_tokens
from llamadial.models.layout import Layout

Label = Literal["Recommended", "Nearest", "Fastest", "Best quality"]

_FELT_SECONDS = 0.5  # a smaller gain in a turn's time is not noticed
_WORTH_A_FILE = 1.2  # the gain from which a faster option is offered beside Recommended
_PRICE = 25  # the further gain that a loss of 1 must bring, so a cache that loses 0.01 must be a quarter faster
_HASTY_PRICE = 3  # the same for Fastest, so that it does not take a far worse quant for the last few percent
_BETTER = 0.7  # of the loss: a smaller change is within the estimate's error between files of one model
_PATIENCE = 2.5  # Best quality may take this many times as long as Recommended
_CONTEXT_STEP = 1024


@dataclass(frozen=True)
class Choice:
    options: dict[Label, Point]  # the first is of the given file
    frontier: tuple[Point, ...]  # all that no other beats on both time and loss, from the fastest
    plain: Point  # the given file with the best cache that is open to it


def recommended(scenario: Scenario, config: Config, brief: Brief, pause: Callable[[], object] = lambda: None) -> Point:
    """The best settings for this file. When none holds the context, the lightest."""
    search = Search(scenario, briefed(scenario, config, brief), brief, pause)
    return search.exact(_worth_its_loss(_by_cache(search)))


def nearest(scenario: Scenario, config: Config, brief: Brief, pause: Callable[[], object] = lambda: None) -> Point:
    """Like `recommended`, but a context that nothing holds gives way to the longest that something does."""

    def search_at(steps: int) -> Search:
        shorter = Brief(brief.turn, steps * _CONTEXT_STEP, {*brief.locked} - {"ctx-size"})
        return Search(scenario, briefed(scenario, config.without({"ctx-size"}), shorter), shorter, pause)

    whole = Search(scenario, briefed(scenario, config, brief), brief, pause)
    if (best := whole.exact(_worth_its_loss(_by_cache(whole)))).fits or best.estimate.verdict == "invalid":
        return best
    lightest = best.config.only(CHOSEN).flags
    longest = min(brief.tokens - 1, most_tokens(scenario.model, config))
    steps = last_true(longest // _CONTEXT_STEP, lambda steps: search_at(steps).placed(lightest).fits)
    return search_at(steps).placed(lightest) if steps else best


def choose(
    scenario: Scenario, config: Config, brief: Brief, quants: Sequence[Layout], pause: Callable[[], object]
) -> Choice:
    """`quants` are the model's other files. A point's flags still name the given file."""
    start = briefed(scenario, config, brief)
    searches = {
        model: Search(replace(scenario, model=model), start, brief, pause) for model in (scenario.model, *quants)
    }
    own = searches[scenario.model]
    points = _by_cache(own)
    first = own.exact(_worth_its_loss(points))
    most_loss = max(WORDS["noticeable"], first.quality.loss)
    settings, point = first.config.only(CHOSEN - {*brief.locked, *CACHE_FLAGS}).flags, first
    for model in _worth_trying(quants, first, most_loss):
        tried: list[Point] = []
        for cache in searches[model].caches()[:2]:
            tried.append(point := searches[model].placed({**settings, **cache}, like=point))
            if point.fits and not point.uses_ram:
                break
        points += tried
        if first.fits and not any(one.fits and one.seconds < first.seconds * _PATIENCE for one in tried):
            break  # and a larger file is no quicker
    frontier = _frontier(point for point in (first, *points) if point.fits and point.quality.loss <= most_loss)

    def refined(point: Point | None) -> Point | None:
        if point is None:
            return None
        search = searches[point.scenario.model]
        climbed = search.fastest(point.config.only(CACHE_FLAGS).flags)
        return search.exact(point if point.beats(climbed, FELT) else climbed)

    options: dict[Label, Point] = {"Recommended": first}
    if not first.fits:
        options = {"Nearest": nearest(scenario, config, brief, pause)}
    if fastest := refined(_fastest(frontier, first)):
        options["Fastest"] = fastest
    against = first if first.fits else fastest
    if against and (finest := refined(_finest([point for point in points if point.fits], against, first))):
        options["Best quality"] = finest
    return Choice(options, _frontier((*(one for one in options.values() if first.fits), *frontier)), points[0])


def is_felt(faster: Point, slower: Point, gain: float = FELT) -> bool:
    return faster.seconds * gain < slower.seconds and slower.seconds - faster.seconds > _FELT_SECONDS


def _by_cache(search: Search) -> list[Point]:
    """A smaller cache is tried only while it may make room for something."""
    points: list[Point] = []
    for cache in search.caches():
        points.append(point := search.fastest(cache))
        if search.had_room(point.estimate.cache_types):
            break
    return points


def _worth_its_loss(points: list[Point]) -> Point:
    best = points[0]
    for point in points[1:]:
        gain = FELT + _PRICE * (point.quality.loss - best.quality.loss)
        if is_felt(point, best, gain) if point.fits and best.fits else point.beats(best):
            best = point
    return best


def _worth_trying(quants: Sequence[Layout], first: Point, most_loss: float) -> Iterable[Layout]:
    """From small to large, up to the first whose loss could hardly be less."""
    for model in sorted(quants, key=lambda model: model.size_bytes):
        loss = quality_of(model).loss
        if loss <= most_loss:
            yield model
        if loss < WORDS["negligible"] / 2 and model.size_bytes > first.scenario.model.size_bytes:
            return


def _frontier(points: Iterable[Point]) -> tuple[Point, ...]:
    kept: list[Point] = []
    for point in sorted(points, key=lambda point: (point.seconds, point.quality.loss)):
        if not kept or point.quality.loss < kept[-1].quality.loss:
            kept.append(point)
    return tuple(kept)


def _cost(point: Point, first: Point) -> float:
    """Seconds, with a little more for loss and for a file other than the given one."""
    another = FELT if point.scenario.model is not first.scenario.model else 1
    return point.seconds * (1 + _HASTY_PRICE * point.quality.loss) * another


def _fastest(frontier: Sequence[Point], first: Point) -> Point | None:
    """None unless it is clearly faster than the first option, and worth its loss."""
    if first.fits:
        most = _cost(first, first) * FELT
        frontier = [one for one in frontier if is_felt(one, first, _WORTH_A_FILE) and _cost(one, first) < most]
    return min(frontier, key=lambda point: _cost(point, first), default=None)


def _finest(points: Sequence[Point], against: Point, first: Point) -> Point | None:
    """The quickest of those that are about as good as the best that is bearable, if that is clearly better."""
    better = [
        point
        for point in points
        if point.quality.loss < against.quality.loss * _BETTER
        and point.quality.mid * FELT < against.quality.mid
        and point.seconds < against.seconds * _PATIENCE
    ]
    if not better or against.quality.word == "negligible":
        return None
    least = min(point.quality.loss for point in better)
    return min((one for one in better if one.quality.loss * _BETTER <= least), key=lambda one: _cost(one, first))
