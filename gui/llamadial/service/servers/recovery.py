"""Finds the nearest configuration that fits, after a launch has run short of memory."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace

from llamadial.app.advise.solve import solve
from llamadial.app.launch import Launch
from llamadial.app.launch.dry_run import Unchecked, check
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.scenario import Scenario
from llamadial.hardware.sample import GpuSample
from llamadial.server.facts import HOST_BUFFER, Shortage
from llamadial.server.log.shortage import PROJECTOR_IN_RAM

_LABELS = {
    "out-of-memory": "Use the nearest that fits",
    "vram-spill": "Make room",
    "vram-full": "Make room",
    "cards-unbalanced": "Rebalance",
}


def can_rescue(finding: Finding) -> bool:
    """Return whether the solver should supply this finding's fix.

    It also replaces the log's generic fix for running out of memory, since that knows nothing of the model.
    """
    guessed = finding.id == "out-of-memory" and finding.fix != PROJECTOR_IN_RAM
    return finding.id in _LABELS and (finding.fix is None or guessed)


async def rescue(
    launch: Launch, cause: str, shortage: Shortage | None, cards: Mapping[int, GpuSample]
) -> tuple[Fix, str] | None:
    """Return a fix that makes `launch.asked` fit and a sentence about it, or None.

    The context size is kept if any placement can hold it.
    """
    # A dry run may show that the estimate was wrong, rather than the card short of memory.
    with contextlib.suppress(Unchecked):
        launch = await check(launch)
    found = launch.with_scenario(_as_found(launch, shortage, cards, overfull=cause != "cards-unbalanced"))
    for goal in "speed", "context":
        solved = await solve(found.with_flags({"fit": None}), goal)
        if solved.fits and (changes := launch.asked.changes_to(solved.launch.asked)):
            return Fix(_LABELS[cause], changes), solved.explanation
    return None


def _as_found(launch: Launch, shortage: Shortage | None, cards: Mapping[int, GpuSample], overfull: bool) -> Scenario:
    """Return the scenario with the cards' present use by other programs.

    With `overfull`, the card that ran short is also counted as too full, whatever room the estimate saw on it.
    """
    scenario, machine = launch.scenario, launch.scenario.machine
    gpus = list(machine.gpus)
    for index, card in cards.items():
        gpus[index] = replace(
            gpus[index], busy_mib=max(gpus[index].busy_mib, (card.used_mib or 0) - (card.server_mib or 0))
        )
    scenario = replace(scenario, machine=replace(machine, gpus=tuple(gpus)))
    priced = launch.with_scenario(scenario).estimate
    used = [index for index, use in enumerate(priced.gpus) if use.need_mib]
    if overfull and used and not (shortage and shortage.device == HOST_BUFFER):
        named = [index for index in used if shortage and shortage.device == launch.devices.get(index)]
        worst = min(named or used, key=lambda index: priced.gpu_spare_mib[index])
        gpus[worst] = replace(gpus[worst], busy_mib=gpus[worst].busy_mib + max(priced.gpu_spare_mib[worst] + 1, 0))
    return replace(scenario, machine=replace(machine, gpus=tuple(gpus)))
