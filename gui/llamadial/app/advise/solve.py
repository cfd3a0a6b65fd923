"""Runs the solver for a launch, and repeats that until a dry run of the user's build confirms the answer."""

import asyncio
import contextlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from llamadial.app.host.models.quants import Variant
from llamadial.app.launch import Launch
from llamadial.app.launch.dry_run import Unchecked, check
from llamadial.config.config import Config
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver import goals
from llamadial.fit.solver.explain import placement_text, spare_text
from llamadial.fit.solver.request import MIXED_TURN
from llamadial.fit.speed.turn import Turn

SolverGoal = Literal["speed", "context", "quant"]
Solver = Callable[[Scenario, Config], goals.Solution]

_ROUNDS = 6


@dataclass(frozen=True)
class FittedLaunch:
    """A solution as the launch that would run it, corrected by any dry runs."""

    launch: Launch  # if nothing fits, the nearest that was found
    fits: bool
    explanation: str
    unchecked: str = ""  # why no dry run was made


async def solve(
    launch: Launch,
    goal: SolverGoal = "speed",
    locked: Collection[str] = (),
    min_tps: float | None = None,
    variants: Sequence[Variant] = (),
    checking: bool = True,
    turn: Turn = MIXED_TURN,
) -> FittedLaunch:
    """Return the launch that reaches a goal. `variants` are the quants to choose from, and `turn` ranks the cards."""

    def solver(scenario: Scenario, config: Config) -> goals.Solution:
        if goal == "speed":
            return goals.fastest_placement(scenario, config, locked, turn)
        if goal == "context":
            return goals.longest_context(scenario, config, locked, min_tps, turn)
        solution = goals.best_quant(scenario, config, [one.layout for one in variants], locked, min_tps, turn)
        chosen = next((one for one in variants if one.layout is solution.model), None)
        if chosen is None or chosen.layout.quant == scenario.model.quant:
            return solution
        note = "" if chosen.where == "disk" else " That file is not on disk."
        return replace(
            solution, config=solution.config.with_flags(chosen.flags), explanation=solution.explanation + note
        )

    if checking and goal == "quant":  # the answer may be a file that is not here, so dry-run the one that is
        with contextlib.suppress(Unchecked):
            launch = await check(launch)
    return await solve_with_dry_runs(launch, solver, checking)


async def solve_with_dry_runs(launch: Launch, solver: Solver, checking: bool = True) -> FittedLaunch:
    """Run the solver and dry-run its answer, which corrects the scenario, until it gives an answer that has been
    dry-run.

    Without `checking`, return its first answer.
    """
    scenario, given, checked = launch.scenario, launch.given, []
    for _ in range(_ROUNDS):
        solution = await asyncio.to_thread(solver, scenario, given)
        answer = launch.with_scenario(replace(scenario, model=solution.model, draft=solution.draft or scenario.draft))
        answer = answer.with_flags(given.changes_to(solution.config))
        if answer.estimate.problem:
            return _refusal(answer)
        solved = FittedLaunch(answer, solution.fits and answer.estimate.verdict == "fits", solution.explanation)
        if not checking or answer.estimate.grade != "estimated":
            return solved
        try:
            checked.append(answer := await check(answer))
        except Unchecked as why:
            return replace(solved, unchecked=str(why))
        if answer.estimate.problem:
            return _refusal(answer)
        scenario = replace(scenario, dry_runs=answer.scenario.dry_runs)
    answer = next((one for one in reversed(checked) if one.estimate.verdict == "fits"), checked[-1])
    placement = placement_text(answer.scenario, answer.config, answer.estimate)
    fits = solution.fits and answer.estimate.verdict == "fits"
    return FittedLaunch(answer, fits, f"Puts {placement}; {spare_text(answer.scenario, answer.estimate)}.")


def _refusal(launch: Launch) -> FittedLaunch:
    return FittedLaunch(launch, False, goals.refusal_text(launch.estimate))
