"""What a measured speed teaches the prediction."""

from llamadial.config.config import Config
from llamadial.fit.drafting import drafting_of
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.calibration import Lesson, Phase, lesson_of
from llamadial.fit.speed.passes import pass_seconds
from llamadial.fit.speed.prefill import prompt_seconds
from llamadial.fit.speed.traffic import running_context


def taught_by(
    scenario: Scenario,
    config: Config,
    estimate: Estimate,
    phase: Phase,
    tps: float,
    depth: int = 0,
    tokens: int | None = None,
) -> Lesson | None:
    """`depth` and `tokens` are as the predictions take them.

    Nothing is learnt past the edge of memory, or of decoding with drafts, whose gain depends on the text.
    """
    if estimate.verdict in ("over", "invalid"):
        return None
    context = running_context(scenario, config, estimate)
    if phase == "prefill":
        return lesson_of(scenario, phase, prompt_seconds(context, depth, tokens), tps)
    if drafting_of(scenario, context.config).longest:
        return None
    return lesson_of(scenario, phase, pass_seconds(context, depth), tps)
