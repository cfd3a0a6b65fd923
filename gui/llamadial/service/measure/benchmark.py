"""Benchmarking the running server, and putting the result to use."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable

import msgspec
from msgspec.structs import replace

from llamadial.app.host.benchmarks import Result, keep_result, saving, without_keys
from llamadial.app.host.calibration.speeds import Calibration, keep_calibration
from llamadial.app.host.models.quants import localized
from llamadial.app.presets import library
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.estimate import estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.measured import taught_by
from llamadial.hardware.sample import GpuSample
from llamadial.link.messages import operation
from llamadial.server.api.benchmark import Plan, Run, Stopwatch
from llamadial.service.measure.progress import measuring
from llamadial.service.servers.active_model import ActiveModel, active_model_of
from llamadial.service.servers.pool import CALLER
from llamadial.service.servers.session import Session
from llamadial.zoo.format.preset import CardUsed, Hardware
from llamadial.zoo.store import user_presets

_WRITING_COST = 10  # a generated token takes about as long as this many of the prompt


class BenchmarkProgress(msgspec.Struct):
    stage: str
    done: float  # from 0 to 1
    result: Result | None  # from the first run on
    preset: str | None  # the user's preset that received the result


@operation
async def benchmark(id: int, plan: Plan, model: str | None = None) -> AsyncIterator[BenchmarkProgress]:
    """Measure a running server, or one of a router's loaded models."""
    session, changed = CALLER.get().pool.get(id), asyncio.Event()
    work = Benchmark(session, plan, changed.set)
    async with measuring(f"the benchmark of {session.title}", work.run(model), changed) as goes_on:
        while await goes_on():
            yield BenchmarkProgress(work.stage, work.done, work.result and without_keys(work.result), work.preset)


class Benchmark:
    """`listener` is called whenever `stage`, `done` or `result` has changed. Cancel the task of `run` to stop."""

    def __init__(self, session: Session, plan: Plan, listener: Callable[[], object] = lambda: None) -> None:
        self.stage = "Warming up"
        self.done = 0.0  # from 0 to 1
        self.result: Result | None = None  # from the first run on
        self.preset: str | None = None  # the user's preset that received the result
        self._session, self._plan, self._listener = session, plan, listener
        self._peaks: dict[str, GpuSample] = {}

    async def run(self, model: str | None = None) -> Result:
        """The result is kept after every run, so that a cancel or a crash loses only the run in hand."""
        with self._session.telemetry.benchmarking():
            return await self._measure(model)

    async def _measure(self, model: str | None) -> Result:
        served = await active_model_of(self._session, model)
        if served.config.embeds:
            raise UserError(
                f"“{served.title}” embeds or reranks, and writes no replies to time. The self-test tries it."
            )
        stopwatch, began = Stopwatch(served.client, served.model), time.monotonic()
        plan = self._plan = await stopwatch.prepare(self._plan)
        command = self._session.command
        build = command.build.version if command and command.build else self._session.facts.version
        flags, env = dict(served.config.flags), dict(served.config.env)
        result = Result(secrets.token_hex(4), time.time(), served.title, flags, env, build, tokens=plan.tokens)
        for depth in plan.depths:
            for repeat in range(plan.repeats):
                run = await stopwatch.run(depth, plan.tokens, repeat, self._follower(depth, repeat))
                await self._note_peaks(began, served)
                result = self.result = self._with_run(result, run, served)
                self._listener()
                await saving(keep_result, result)
        await saving(self._apply, result, served)
        return result

    def _follower(self, depth: int, repeat: int) -> Callable[[str, int], None]:
        plan = self._plan
        costs = {one: one + _WRITING_COST * plan.tokens for one in plan.depths}
        before = plan.repeats * sum(cost for one, cost in costs.items() if one < depth) + repeat * costs[depth]

        def follow(doing: str, tokens: int) -> None:
            spent = tokens if doing == "reading" else depth + _WRITING_COST * tokens
            self.done = min(1, (before + spent) / (plan.repeats * sum(costs.values())))
            self.stage = f"Prompt of {depth:,} tokens, run {repeat + 1} of {plan.repeats}: {doing}"
            self._listener()

        follow("reading", 0)
        return follow

    async def _note_peaks(self, since: float, served: ActiveModel) -> None:
        """A router's own readings add up all its models, so only the one that is measured is read."""
        session = self._session
        now = await asyncio.to_thread(session.monitor.sample, served.pid or session.telemetry.pid)
        samples = (now,) if served.model else (*session.samples, now)
        for card in (card for sample in samples if sample.time >= since for card in sample.gpus):
            if (card.server_mib or 0) > (self._peaks[card.id].server_mib or 0 if card.id in self._peaks else -1):
                self._peaks[card.id] = card

    def _with_run(self, result: Result, run: Run, served: ActiveModel) -> Result:
        if served.scenario:
            machine = served.scenario.machine
            hardware = library.hardware_of(machine)
            cards = [self._peaks.get(gpu.monitor_id or "") for gpu in machine.gpus]
        else:
            used = [card for card in self._peaks.values() if card.server_mib]
            hardware = Hardware(gpus=tuple(CardUsed(name=card.name, vram_mib=round(card.total_mib)) for card in used))
            cards = list(used)
        runs = (*result.runs, run)
        complete = len(runs) == len(self._plan.depths) * self._plan.repeats
        peaks = tuple(card.server_mib if card else None for card in cards)
        return replace(result, runs=runs, hardware=hardware, peak_vram_mib=peaks, complete=complete)

    def _apply(self, result: Result, served: ActiveModel) -> None:
        """Correct the speed estimate, and add the result to the preset that was launched, if that is unchanged."""
        if (scenario := served.scenario) is None:
            return
        if all(finding.id != "vram-spill" for finding in self._session.findings):  # which says nothing of the hardware
            keep_calibration(calibration_of(result, scenario, served.config))
        entry = user_presets.find(self._session.title)  # which is the preset's, even if that was saved meanwhile
        if entry and self._session.runs(localized(library.config_of(entry.preset).effective())):
            for measurement in result.measurements():
                library.add_measurement(entry.preset.name, measurement, scenario.machine)
            self.preset = entry.preset.name


def calibration_of(result: Result, scenario: Scenario, config: Config) -> Calibration:
    """Each run has read a whole prompt into an empty slot, and then written its reply."""
    launched = scenario, config, estimate(scenario, config)
    lessons = []
    for point in result.points:
        lessons.append(taught_by(*launched, "decode", point.decode_tps.median, point.depth + result.tokens // 2))
        lessons.append(taught_by(*launched, "prefill", point.prefill_tps.median, 0, point.depth))
    return Calibration(result.id, "benchmark", result.title, tuple(filter(None, lessons)), result.time)
