"""“The update made it slower”: one preset on two builds in turns, and going back to the earlier one."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import msgspec
from msgspec.structs import replace

from llamadial.app.host.benchmarks import kept_results
from llamadial.app.host.builds import registry
from llamadial.app.host.builds.discovery import NO_BUILD, PREVIOUS, open_build
from llamadial.app.host.kept import StartRequest
from llamadial.app.launch import Launch
from llamadial.app.presets import library
from llamadial.base.files import is_file
from llamadial.errors import UserError
from llamadial.fit.speed.turn import Turn
from llamadial.link.messages import operation
from llamadial.server.api.benchmark import Run, Spread, Stopwatch, Workload
from llamadial.service.measure.progress import Progress, Report, duration_text, total
from llamadial.service.measure.site import Running, Site, run_measurement, seconds_for
from llamadial.service.measure.trials import Comparison, judge
from llamadial.service.servers.active_model import active_model_of
from llamadial.service.servers.selftest import SelfTest

Verdict = Literal["slower", "faster", "mixed", "same", "broken"]
TURN_WORKLOAD = Workload(depths=(1024,), tokens=128, repeats=2)  # the workload of each launch
_TURNS = 0, 1, 1, 0, 0, 1  # the earlier build is 0. Neither always goes first, or always follows the other
_SUSPECT_GAIN = 0.15  # a larger difference that is still within the noise means that the PC was busy
_SELF_TEST = Turn(read=3000, written=300, depth=0)  # about the tokens that its checks use, without the deep one


class BuildsRequest(msgspec.Struct, frozen=True):
    build: str | None = None  # by default the one in use
    against: str | None = None  # by default that build's version before its last update
    subject: StartRequest | None = None  # by default a running server, the last benchmark or the user's first preset
    workload: Workload = TURN_WORKLOAD


class BuildRuns(msgspec.Struct):
    name: str
    version: str
    runs: list[Run] = []
    failed_checks: dict[str, str] = {}  # the self-test's messages, by the check's title
    problem: str | None = None  # why it could not be timed

    @property
    def prefill(self) -> Spread | None:
        return Spread.of(run.prefill_tps for run in self.runs) if self.runs else None

    @property
    def decode(self) -> Spread | None:
        return Spread.of(run.decode_tps for run in self.runs) if self.runs else None


class BuildComparison(msgspec.Struct, frozen=True):
    title: str  # the title of the preset
    previous: BuildRuns
    present: BuildRuns
    workload: Workload

    @property
    def changes(self) -> dict[str, Comparison]:
        """Return the present build's speeds compared with the previous one's, for `prefill` and `decode`."""
        if self.previous.problem or self.present.problem:
            return {}
        return {phase: judge(self.present.runs, self.previous.runs, phase) for phase in ("prefill", "decode")}

    @property
    def newly_failed(self) -> list[str]:
        if self.previous.problem:
            return []
        return [check for check in self.present.failed_checks if check not in self.previous.failed_checks]

    @property
    def verdict(self) -> Verdict:
        outcomes = {change.outcome for change in self.changes.values()}
        if self.present.problem:
            return "broken"
        if "slower" in outcomes:
            return "mixed" if "faster" in outcomes else "slower"
        return "faster" if "faster" in outcomes or self.previous.problem else "same"

    @property
    def can_roll_back(self) -> bool:
        """Return whether the update lost something that going back would restore."""
        worse = self.verdict in ("slower", "mixed", "broken") or bool(self.newly_failed)
        return worse and self.previous.name == self.present.name + PREVIOUS

    @property
    def labels(self) -> tuple[str, str]:
        """Return a label for the previous and for the present build, with just enough to tell them apart."""
        previous, present = self.previous, self.present
        if previous.name == present.name + PREVIOUS and previous.version != present.version:
            return previous.version, present.version
        return f"{previous.name} ({previous.version})", f"{present.name} ({present.version})"

    def summary(self) -> str:
        previous, present = self.labels
        for label, other, runs in (present, previous, self.present), (previous, present, self.previous):
            if runs.problem:
                return f"It runs on {other}, but not on {label}. {runs.problem}"
        parts = [
            _change_text(verb, change) for verb, change in zip(("reads", "writes"), self.changes.values(), strict=True)
        ]
        speed = f"Against {previous}, {present} {' and '.join(parts)}."
        if any(change.outcome == "noise" and abs(change.gain) > _SUSPECT_GAIN for change in self.changes.values()):
            speed += " The runs varied widely, so compare again when the PC is idle."
        failed = f"It also fails checks that passed before: {', '.join(self.newly_failed)}."
        return f"{speed} {failed if self.newly_failed else 'The self-test finds nothing new.'}"


def _change_text(verb: str, change: Comparison) -> str:
    amount = (
        f"{abs(change.gain):.0%} {'faster' if change.gain > 0 else 'slower'}" if round(change.gain, 2) else "as fast"
    )
    return f"{verb} {amount} ({'within' if change.outcome == 'noise' else 'beyond'} the noise)"


@operation
async def compare_builds(
    request: BuildsRequest, running: Running, start: bool
) -> AsyncIterator[Progress[BuildComparison]]:
    async with contextlib.aclosing(run_measurement(partial(_prepare, request), running, start)) as steps:
        async for step in steps:
            yield step


@operation
async def roll_back(name: str, version: str) -> str:
    """Roll a build back from this version, unless that has been done, and return the version that it has now."""
    installed = await asyncio.to_thread(registry.install_record, name)
    if installed.current.version == version:
        installed = await asyncio.to_thread(registry.go_back, name)
    return installed.current.version


@dataclass(frozen=True)
class _Turns:
    site: Site
    subject: str
    launches: tuple[Launch, Launch]  # on the previous build, and on the present one
    workload: Workload
    title = "the comparison of builds"

    @property
    def fits(self) -> bool:
        return all(launch.estimate.verdict == "fits" for launch in self.launches)

    @property
    def forecast(self) -> str:
        turn = Turn(self.workload.depths[-1], self.workload.tokens, 0)
        timing = (seconds_for(self.launches[side], turn, self.workload.repeats) for side in _TURNS)
        seconds = total(*timing, *(seconds_for(launch, _SELF_TEST, 1) for launch in self.launches))
        previous, present = self._empty_result().labels
        return (
            f"“{self.subject}” is loaded and timed {len(_TURNS) // 2} times each on {previous} and {present}, "
            f"in turns, with a self-test on both. {duration_text(seconds)}"
        )

    async def run(self, report: Report) -> BuildComparison:
        result = self._empty_result()
        sides, workload = (result.previous, result.present), self.workload
        for turn, side in enumerate(_TURNS):
            if not sides[side].problem:

                def say(doing: str, done: float, turn: int = turn, label: str = result.labels[side]) -> None:
                    report(f"Turn {turn + 1} of {len(_TURNS)}, on {label}: {doing}", (turn + done) / len(_TURNS))

                try:
                    workload = await self._take_turn(self.launches[side], sides[side], say)
                except UserError as error:
                    sides[side].problem = str(error)
            if all(one.problem for one in sides):
                raise UserError(f"It runs on neither build. {result.present.problem}")
        return replace(result, workload=workload)

    async def _take_turn(self, launch: Launch, found: BuildRuns, say: Report) -> Workload:
        say("loading", 0)
        async with self.site.serving(launch, self.subject) as session:
            active, first = await active_model_of(session), not found.runs
            stopwatch = Stopwatch(active.client)
            workload = await stopwatch.prepare(self.workload)
            for repeat in range(workload.repeats):
                say(f"run {repeat + 1} of {workload.repeats}", (repeat + 1) / (workload.repeats + 2))
                found.runs.append(await stopwatch.run(workload.depths[-1], workload.tokens, repeat))
            if first:
                say("self-test", (workload.repeats + 1) / (workload.repeats + 2))
                await (test := await SelfTest.prepare(active, 0)).run(deep=False)
                found.failed_checks = {
                    check.title: outcome.message for check, outcome in test.outcomes.items() if outcome.status == "fail"
                }
        return workload

    def _empty_result(self) -> BuildComparison:
        previous, present = (BuildRuns(one.build.name, one.build.version) for one in self.launches if one.build)
        return BuildComparison(self.subject, previous, present, self.workload)


async def _prepare(request: BuildsRequest, site: Site) -> _Turns:
    if (present := await open_build(request.build)) is None:
        raise UserError(NO_BUILD)
    previous = await open_build(request.against or present.name + PREVIOUS)
    assert previous
    subject = request.subject or _running_subject(site) or await asyncio.to_thread(_stored_subject)
    launch = await site.launch(replace(subject, build=present.name))
    earlier = await site.launch(StartRequest(subject.name, launch.asked, previous.name))  # with the same placement
    return _Turns(site, subject.name, (earlier, launch), request.workload)


def _running_subject(site: Site) -> StartRequest | None:
    served = ((one.title, one.launch) for one in reversed(site.pool.running))
    return next((StartRequest(title, one.asked) for title, one in served if one and not one.config.embeds), None)


def _stored_subject() -> StartRequest:
    """Return what was benchmarked last, or else the first of the user's presets that can run. Blocks."""
    for result in kept_results():
        if is_file(result.config.get("model")):
            return StartRequest(result.title, result.reusable)
    for preset in library.own_presets():
        with contextlib.suppress(UserError):
            if not library.config_of(preset).embeds:
                return StartRequest(preset.name)
    raise UserError("There is nothing to run on the two builds. Name a preset or a GGUF model with --preset.")
