"""What is likely to go wrong with a configuration, as far as that can be seen before a launch."""

import contextlib

from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.advice import attention, cards, companions, context, host, speed, workers
from llamadial.fit.compat.translate import doubtful_flags, translated
from llamadial.fit.findings import Finding, gravest_first
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.request import MIXED_TURN
from llamadial.fit.speed.turn import Turn

_RULES_WITHOUT_ESTIMATE = (*host.SETTING_RULES, workers.worker_unusable)
_ALL = (
    *attention.RULES,
    *cards.RULES,
    *companions.RULES,
    *context.RULES,
    *host.MEMORY_RULES,
    speed.pinned_without_room,
    *workers.RULES,
    *_RULES_WITHOUT_ESTIMATE,
)


def advise(scenario: Scenario, config: Config, estimate: Estimate, turn: Turn = MIXED_TURN) -> list[Finding]:
    """Return the findings, errors first. `turn` decides which settings count as faster.

    A fix may take a run of the solver, so this is too slow for each step of a drag. Pass the flags as the user wrote
    them, since some findings tell how they are translated for the build.
    """
    with contextlib.suppress(UserError):  # the estimate is invalid, and says why
        config = config.effective()
    for_build, findings = translated(config, scenario.engine)
    findings += doubtful_flags(for_build, scenario.engine)
    for rule in _ALL if estimate.layers else _RULES_WITHOUT_ESTIMATE:
        if finding := rule(scenario, config, estimate):
            findings.append(finding)
    findings += speed.faster_settings(scenario, config, estimate, turn)
    return gravest_first(findings)
