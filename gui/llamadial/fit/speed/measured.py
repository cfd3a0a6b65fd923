"""Turns a measured speed into a `Lesson`, by which later predictions are corrected."""

from dataclasses import replace

from llamadial.config.config import Config
from llamadial.fit.drafting import drafting_of
from llamadial.fit.memory.estimator import main_context
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.calibration import Lesson, Phase, lesson_of
from llamadial.fit.speed.passes import pass_seconds
from llamadial.fit.speed.prefill import prompt_seconds
from llamadial.fit.speed.slices import without_last_ffn
from llamadial.fit.speed.traffic import running_context
from llamadial.models.layout import Layout


def lesson_from_speed(
    scenario: Scenario,
    config: Config,
    estimate: Estimate,
    phase: Phase,
    tps: float,
    depth: int = 0,
    tokens: int | None = None,
) -> Lesson | None:
    """Return the lesson of a measured speed. `depth` and `tokens` are as in `decode_speed` and `prefill_speed`.

    Return None if the flags do not fit, or for decoding with drafts, whose gain depends on the text.
    """
    if estimate.verdict in ("over", "invalid"):
        return None
    context = running_context(scenario, config, estimate)
    if phase == "prefill":
        return lesson_of(scenario, phase, prompt_seconds(context, depth, tokens), tps)
    if drafting_of(scenario, context.config).longest:
        return None
    return lesson_of(scenario, phase, pass_seconds(context, depth), tps)


def lessons_from_slice(
    model: Layout, scenario: Scenario, config: Config, prefill_tps: float, decode_tps: float, depth: int
) -> list[Lesson]:
    """Return the lessons for the whole `model` from the speeds of its slice, which is the scenario's model.

    Each device is taken to be as far from its prediction for the model as it was for the slice.
    """
    reading = main_context(replace(scenario, model=without_last_ffn(scenario.model)), config)
    whole = replace(scenario, model=model)
    lessons = (
        lesson_of(whole, "prefill", prompt_seconds(reading, 0, None), prefill_tps, probed=True),
        lesson_of(whole, "decode", pass_seconds(main_context(scenario, config), depth), decode_tps, probed=True),
    )
    return [lesson for lesson in lessons if lesson]
