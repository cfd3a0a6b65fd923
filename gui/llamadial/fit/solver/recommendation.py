"""The first option of a plan on its own, and the sentence that describes an option."""

from collections.abc import Callable
from dataclasses import replace

from llamadial.base.units import tokens_text
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.fit.memory.shape import asked_context
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.brief import Brief
from llamadial.fit.solver.choice import nearest, recommended
from llamadial.fit.solver.explain import listed, placement_text, spare_text
from llamadial.fit.solver.goals import Solution, fastest_placement, refusal_text
from llamadial.fit.solver.point import Point
from llamadial.fit.speed.turn import Turn


def solution_for(brief: Brief, scenario: Scenario, config: Config) -> Solution:
    """The first option of a plan, as the solver's goals give theirs. Blocks."""
    point = nearest(scenario, config, brief)
    return solution_of(point, brief, delivers(point, brief))


def completed(
    scenario: Scenario, config: Config, turn: Turn, shorten: bool = False, pause: Callable[[], object] = lambda: None
) -> Solution:
    """The flags, with the plan's choice of the placement and of whatever they leave open. Blocks.

    When that does not fit, the context gives way if it may `shorten`; otherwise the explanation says what would.
    """
    config = config.effective().without(groups.PLACEMENT)
    tokens = asked_context(scenario.model, config, scenario.engine)
    brief = Brief(turn, tokens, {*config.flags, "ctx-size"})
    point = (nearest if shorten else recommended)(scenario, config, brief, pause)
    if not point.fits:
        return fastest_placement(scenario, config, turn=turn)
    return solution_of(point, replace(brief, tokens=0), True)


def solution_of(point: Point, brief: Brief, fits: bool) -> Solution:
    scenario = point.scenario
    return Solution(point.config, point.estimate, fits, sentence_of(point, brief), scenario.model, scenario.draft)


def delivers(point: Point, brief: Brief) -> bool:
    return point.fits and (point.estimate.shape.n_ctx_seq or 0) >= brief.tokens


def sentence_of(point: Point, brief: Brief) -> str:
    """The settings, the placement and the room that is left."""
    scenario, config, estimate = point.scenario, point.config, point.estimate
    if estimate.verdict == "invalid":
        return refusal_text(estimate)
    shape, (k, v) = estimate.shape, estimate.cache_types
    settings = {
        f"{k if k == v else f'{k}/{v}'} cache": True,
        "one slot" if shape.n_parallel == 1 else f"{shape.n_parallel} slots": True,
        f"micro-batches of {shape.n_ubatch:,}": "ubatch-size" in config.flags,
        "MTP drafting": "mtp" in config.get("spec-type"),
        "YaRN scaling, which costs some quality": "rope-scale" in config.flags and "rope-scale" not in brief.locked,
    }
    chosen = listed([text for text, holds in settings.items() if holds])
    text = (
        f"{scenario.model.quant} with {chosen}: {placement_text(scenario, estimate)}; {spare_text(scenario, estimate)}."
    )
    if family := point.quality.fragile:
        text += f" {family} suffers from a quantised cache more than most."
    if not point.fits:
        return f"Nothing fits, at any context. The lightest is {text}"
    if not delivers(point, brief):
        most = tokens_text(shape.n_ctx_slot or 0)
        return f"Nothing with this file holds {tokens_text(brief.tokens)} of context. {most} is the most, in {text}"
    return text
