"""Auto-tune, which hill-climbs from the plan to the fastest settings by real launches, within a time budget."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import replace as changed

import msgspec
from msgspec.structs import replace

from llamadial.app.host.benchmarks import save_uninterrupted
from llamadial.app.host.builds.discovery import NO_BUILD, known_builds, open_build
from llamadial.app.launch import Launch, assemble, prepare
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.solver.moves import Move, effect, moves, planned
from llamadial.fit.speed.turn import USES, Turn
from llamadial.link.messages import operation
from llamadial.server.api.benchmark import MIN_DEPTH, Stopwatch, Workload
from llamadial.server.builds.probe import Build
from llamadial.service.measure.progress import measuring
from llamadial.service.measure.site import PRIVATE
from llamadial.service.measure.trials import Autotune, Trial, judge, keep_autotune
from llamadial.service.servers import operations
from llamadial.service.servers.pool import CALLER
from llamadial.service.servers.session import Session

TRIAL_WORKLOAD = Workload(depths=(2048,), tokens=200, repeats=3)
_LONGEST_PROMPT = 8192  # the largest micro-batch
_RETREATS_MIB = 0, 512, 1024, 2048, 4096, 8192  # added to the margin, until a starting point loads


class _SearchEnded(Exception):
    """The search must end: there is no time for another trial, or the user has stopped or replaced its server."""

    def __init__(self, out_of_time: bool) -> None:
        self.out_of_time = out_of_time


def trial_workload(turn: Turn) -> Workload:
    """Return a trial's workload: the turn's prompt, capped where its length no longer changes the speed, and a short
    reply.
    """
    return changed(TRIAL_WORKLOAD, depths=(min(max(turn.read, MIN_DEPTH), _LONGEST_PROMPT),))


class AutotuneProgress(msgspec.Struct):
    tuning: Autotune
    stage: str


@operation
async def autotune(
    tuning: Autotune, seconds: float, workload: Workload | None, turn: Turn, instead_of: int | None = None
) -> AsyncIterator[AutotuneProgress]:
    """Run trials beside the running servers, or after stopping one of them."""
    caller, changed = CALLER.get(), asyncio.Event()
    target = await caller.pool.target(await build_of(tuning), caller.pool.find(instead_of))
    launch = await asyncio.to_thread(assemble, tuning.config, target)
    await operations.stop([instead_of] if instead_of else [])
    session = caller.pool.new(caller)
    work = Autotuner(session, launch, tuning, workload, changed.set, turn)
    async with measuring(f"the auto-tune of {tuning.title}", work.run(seconds), changed) as goes_on:
        while await goes_on():
            yield AutotuneProgress(tuning, work.stage)


async def build_of(tuning: Autotune) -> Build:
    """Return the tuning's build if that is still there, and otherwise the default."""
    known = await asyncio.to_thread(known_builds)
    build = await open_build(tuning.build if any(one.name == tuning.build for one in known) else None)
    if build is None:
        raise UserError(NO_BUILD)
    return build


class Autotuner:
    """Fills in `tuning`, or goes on with one that has trials. Cancel the task of `run` to stop; the best is kept.

    Trials run one at a time in `session`, in place of its server. `listener` is called at every change.
    """

    def __init__(
        self,
        session: Session,
        launch: Launch,
        tuning: Autotune,
        workload: Workload | None = None,
        listener: Callable[[], object] = lambda: None,
        turn: Turn = USES["chat"],
    ) -> None:
        self.tuning = tuning
        self.stage = ""
        self.deadline = 0.0  # `time.monotonic()`
        self._session, self._first, self._scenario = session, launch, launch.scenario
        self._turn = turn
        if not tuning.trials:
            tuning.turn = self._turn.read, self._turn.written
        self._workload, self._listener = workload or trial_workload(Turn(*tuning.turn, 0)), listener
        self._launch: Launch | None = None
        self._quickest = 0.0  # the seconds of the quickest trial so far

    async def run(self, seconds: float) -> None:
        """Run trials for at most `seconds`, and record how the search ended.

        Raises `UserError` if no starting point runs.
        """
        tuning, self.deadline = self.tuning, time.monotonic() + seconds
        tuning.ending = "interrupted"
        try:
            async with asyncio.timeout(seconds):
                await self._climb(tuning.best or await self._start())
            tuning.ending = "finished"
        except TimeoutError:
            tuning.ending = "out-of-time"
        except _SearchEnded as over:
            tuning.ending = "out-of-time" if over.out_of_time else "cancelled"
        except asyncio.CancelledError:
            tuning.ending = "cancelled"
            raise
        except UserError:
            tuning.ending = "failed"
            raise
        finally:
            if self._launch and self._session.command is self._launch:
                await self._session.stop()
                self._session.become("stopped")
            await self._save()

    async def _start(self) -> Trial:
        """Measure the plan's settings as the starting point.

        While they run out of memory, plan again with a wider margin.
        """
        tuning, problem = self.tuning, "it does not fit this PC."
        for retreat in _RETREATS_MIB:
            wider = changed(self._scenario, margin_mib=self._scenario.margin_mib + retreat)
            config = await asyncio.to_thread(planned, wider, self._users_config(), tuning.knobs, self._turn)
            if any(trial.out_of_memory and trial.flags == config.flags for trial in tuning.trials):
                continue
            trial = await self._measure(config)
            await self._add(replace(trial, outcome="start") if trial.runs else trial)
            if tuning.best:
                return tuning.best
            problem = trial.note
            if not trial.out_of_memory:
                break
        raise UserError(f"Auto-tune found no starting point. {problem[:1].upper()}{problem[1:]}")

    async def _climb(self, best: Trial) -> None:
        tuning = self.tuning
        # When resuming, the old figures may not be comparable.
        recent = best if self._quickest else await self._recheck(best)
        queue = [Move("", self._users_config()), *await self._moves(best)]
        while queue:
            move = queue.pop(0)
            if self._is_tried(move.config):
                continue
            trial = self._trial_if_skipped(move.config) or await self._measure(move.config)
            if trial.runs:
                found = judge(trial.runs, recent.runs, tuning.goal, tuning.turn)
                outcome = "unconfirmed" if found.outcome == "faster" else found.outcome
                trial = replace(trial, outcome=outcome, gain=found.gain)
            place = await self._add(trial)
            if trial.outcome == "unconfirmed":
                # The PC itself may have become faster, so the trial must beat the best as measured both before and
                # after it.
                before, recent = recent, await self._recheck(best)
                found = judge(trial.runs, before.runs + recent.runs, tuning.goal, tuning.turn)
                tuning.trials[place] = trial = replace(trial, outcome=found.outcome, gain=found.gain)
                await self._save()
            if trial.outcome == "faster":
                best = recent = trial
                queue = sorted(await self._moves(best), key=lambda other: other.knob != move.knob)

    async def _recheck(self, best: Trial) -> Trial:
        again = await self._measure(self.tuning.config_of(best))
        await self._add(replace(again, outcome="recheck") if again.runs else again)
        return again if again.runs else best

    async def _moves(self, best: Trial) -> list[Move]:
        about = self.tuning.config_of(best), self.tuning.knobs, self._workload.depths[-1], os.cpu_count() or 1
        return await asyncio.to_thread(moves, self._scenario, *about)

    def _users_config(self) -> Config:
        return self._first.given.with_flags({"fit": "off"})

    def _prepare(self, config: Config) -> Launch:
        return prepare(self._scenario, config.with_flags(PRIVATE), self._first.build)

    def _is_tried(self, config: Config) -> bool:
        """Return whether a configuration with the same effect has been tried.

        A win that was never confirmed does not count.
        """
        settled = (trial for trial in self.tuning.trials if trial.outcome != "unconfirmed")
        wanted = self._effect(config)
        return any(self._effect(self.tuning.config_of(trial)) == wanted for trial in settled)

    def _effect(self, config: Config) -> tuple[object, ...]:
        return effect(self._scenario, config, self._prepare(config).estimate)

    def _trial_if_skipped(self, config: Config) -> Trial | None:
        priced = self._prepare(config).estimate
        spare = priced.gpu_spare_mib
        failures = [trial.spare_mib for trial in self.tuning.trials if trial.out_of_memory and trial.spare_mib]
        if priced.verdict in ("over", "invalid"):
            note = priced.problem or "By the estimate it does not fit."
        elif any(all(ours <= theirs for ours, theirs in zip(spare, failed, strict=False)) for failed in failures):
            note = "It needs at least as much memory as a trial that ran out."
        else:
            return None
        return Trial(dict(config.flags), "skipped", note=note, spare_mib=spare)

    async def _measure(self, config: Config) -> Trial:
        """Launch and time a configuration. Return a trial with its runs, for the caller to judge, or a failed trial."""
        session, began, launch = self._session, time.monotonic(), self._prepare(config)
        if began + self._quickest > self.deadline:
            raise _SearchEnded(out_of_time=True)
        trial = Trial(dict(config.flags), "failed", spare_mib=launch.estimate.gpu_spare_mib)
        self._say(trial, "loading")
        self._launch, problem = launch, ""
        # This waits until the last trial's memory is free.
        await session.start(launch, f"Auto-tune of {self.tuning.title}")
        if await session.wait_ready() and session.command is launch and session.client:
            try:
                stopwatch, runs = Stopwatch(session.client), []
                workload = await stopwatch.prepare(self._workload)
                for repeat in range(workload.repeats):
                    self._say(trial, f"run {repeat + 1} of {workload.repeats}")
                    runs.append(await stopwatch.run(workload.depths[-1], workload.tokens, repeat))
                took = time.monotonic() - began
                self._quickest = min(took, self._quickest or took)
                return replace(trial, runs=tuple(runs))
            except UserError as error:
                problem = str(error)
                await self._await_exit(launch)
        if session.command is not launch or session.state == "stopped":
            raise _SearchEnded(out_of_time=False)
        failure = session.failure
        short = failure is not None and failure.id in ("out-of-memory", "killed")
        return replace(trial, note=failure.message if failure else problem, out_of_memory=short)

    async def _await_exit(self, launch: Launch) -> None:
        """Wait up to ten seconds for the server to exit.

        Its connection breaks first, but only its exit tells the cause.
        """
        session = self._session
        ended = asyncio.ensure_future(session.until(lambda: session.state != "ready" or session.command is not launch))
        try:
            await asyncio.wait([ended], timeout=10)
        finally:
            ended.cancel()

    def _say(self, trial: Trial, doing: str) -> None:
        self.stage = f"Trial {len(self.tuning.trials) + 1}, {self.tuning.label(trial)}: {doing}"
        self._listener()

    async def _add(self, trial: Trial) -> int:
        self.tuning.trials.append(trial)
        await self._save()
        return len(self.tuning.trials) - 1

    async def _save(self) -> None:
        self._listener()
        await save_uninterrupted(keep_autotune, replace(self.tuning, trials=list(self.tuning.trials)))
