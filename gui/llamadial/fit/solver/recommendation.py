"""The first option of a plan on its own, and the sentence that describes an option."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from llamadial.base.units import tokens_text
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.fit.drafting import drafting_of
from llamadial.fit.memory.pinning import pins_weights
from llamadial.fit.memory.shape import asked_context
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.choice import choose, nearest, recommended
from llamadial.fit.solver.explain import listed, placement_text, remarks, spare_text
from llamadial.fit.solver.goals import Solution, fastest_placement, refusal_text
from llamadial.fit.solver.point import Point
from llamadial.fit.solver.request import PlanRequest
from llamadial.fit.speed.turn import Turn, seconds_text
from llamadial.models.layout import Layout
from llamadial.models.names import SIDECARS


def solution_for(request: PlanRequest, scenario: Scenario, config: Config) -> Solution:
    """Return the first option of a plan as a `Solution`. This is slow, so run it in a thread."""
    point = nearest(scenario, config, request)
    return solution_of(point, request, delivers(point, request))


def completed(
    scenario: Scenario, config: Config, turn: Turn, shorten: bool = False, pause: Callable[[], object] = lambda: None
) -> Solution:
    """Return the flags with the plan's choice of the placement and of whatever they leave unset. This is slow.

    When that does not fit, the context is cut if `shorten` allows it; otherwise the explanation says what would fit.
    """
    config, request = _lock_all_but_placement(scenario, config, turn)
    point = (nearest if shorten else recommended)(scenario, config, request, pause)
    if not point.fits:
        return fastest_placement(scenario, config, turn=turn)
    return solution_of(point, replace(request, tokens=0), True)


def smaller_file(scenario: Scenario, config: Config, turn: Turn, quants: Sequence[Layout]) -> Point | None:
    """Return the plan's option of another file: the best wholly on the cards, or else the fastest. This is slow."""
    config, request = _lock_all_but_placement(scenario, config, turn)
    options = choose(scenario, config, request, quants, lambda: None).options
    offered = (options.get("All on GPU"), options.get("Fastest"))
    return next((one for one in offered if one and one.scenario.model is not scenario.model), None)


def _lock_all_but_placement(scenario: Scenario, config: Config, turn: Turn) -> tuple[Config, PlanRequest]:
    """Return the flags without their placement, and a request that locks all the others."""
    config = config.effective().without(groups.PLACEMENT)
    tokens = asked_context(scenario.model, config, scenario.engine)
    return config, PlanRequest(turn, tokens, {*config.flags, "ctx-size"})


def solution_of(point: Point, request: PlanRequest, fits: bool) -> Solution:
    scenario = point.scenario
    return Solution(point.config, point.estimate, fits, sentence_of(point, request), scenario.model, scenario.draft)


def delivers(point: Point, request: PlanRequest) -> bool:
    return point.fits and (point.estimate.shape.n_ctx_seq or 0) >= request.tokens


def sentence_of(point: Point, request: PlanRequest) -> str:
    """Return the settings, the placement and the room that is left, in words."""
    scenario, config, estimate = point.scenario, point.config, point.estimate
    if estimate.verdict == "invalid":
        return refusal_text(estimate)
    shape, (k, v) = estimate.shape, estimate.cache_types
    method, length = drafting_of(scenario, config)[:2]
    settings = {
        f"{k if k == v else f'{k}/{v}'} cache": True,
        "one slot" if shape.n_parallel == 1 else f"{shape.n_parallel} slots": True,
        f"micro-batches of {shape.n_ubatch:,}": "ubatch-size" in config.flags,
        f"{SIDECARS.get(method or '', 'a model’s')} drafting of {length} tokens": method is not None,
        "pinned RAM": point.uses_ram and pins_weights(config),
        "YaRN scaling, which costs some quality": "rope-scale" in config.flags and "rope-scale" not in request.locked,
    }
    chosen = listed([text for text, holds in settings.items() if holds])
    placement = placement_text(scenario, config, estimate)
    text = f"{scenario.model.quant} with {chosen}: {placement}; {spare_text(scenario, estimate)}."
    text += remarks(scenario, config, estimate)
    if family := point.quality.fragile:
        text += f" {family} suffers from a quantised cache more than most."
    if point.fits and point.is_too_slow(request.turn):
        text += f" At about {seconds_text(point.seconds)} for a reply, it is too slow for most uses."
    if not point.fits:
        return f"Nothing fits, at any context. The lightest is {text}"
    if not delivers(point, request):
        most = tokens_text(shape.n_ctx_slot or 0)
        return f"Nothing with this file holds {tokens_text(request.tokens)} of context. {most} is the most, in {text}"
    return text
