"""Benchmarks a running server, and uses the result for calibration and in its preset."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable

import msgspec
from msgspec.structs import replace

from llamadial.app.host.benchmarks import Result, keep_result, save_uninterrupted, without_keys
from llamadial.app.host.calibration.speeds import Calibration, keep_calibration
from llamadial.app.host.models.quants import with_local_files
from llamadial.app.presets import library
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.estimate import estimate
from llamadial.fit.findings import Finding
from llamadial.fit.result import Shape
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.measured import lesson_from_speed
from llamadial.fit.speed.turn import MOST_TOKENS, Turn, turn_speeds
from llamadial.hardware.sample import GpuSample
from llamadial.link.messages import operation
from llamadial.server.api.benchmark import Run, Stopwatch, Workload
from llamadial.service.measure.progress import duration_text, measuring, total
from llamadial.service.servers.active_model import ActiveModel, active_model_of
from llamadial.service.servers.pool import CALLER
from llamadial.service.servers.session import Session
from llamadial.service.servers.status import Status
from llamadial.zoo.format.preset import CardUsed, Hardware
from llamadial.zoo.store import user_presets

_WRITING_COST = 10  # a generated token takes about as long as this many of the prompt


class BenchmarkProgress(msgspec.Struct):
    stage: str
    done: float  # from 0 to 1
    result: Result | None  # set from the first run on
    preset: str | None  # the user's preset that the result was added to
    findings: tuple[Finding, ...] = ()  # the server's current findings


@operation
async def benchmark(id: int, workload: Workload, model: str | None = None) -> AsyncIterator[BenchmarkProgress]:
    """Measure a running server, or one of a router's loaded models."""
    session, changed = CALLER.get().pool.get(id), asyncio.Event()
    work = Benchmark(session, workload, changed.set)
    async with measuring(f"the benchmark of {session.title}", work.run(model), changed) as goes_on:
        while await goes_on():
            result = work.result and without_keys(work.result)
            yield BenchmarkProgress(work.stage, work.done, result, work.preset, tuple(session.findings))


def forecast_of(server: Status, workload: Workload) -> str:
    """Return a sentence on how long the workload takes, by the predicted speeds or the server's last request."""
    launch, shape = server.telemetry.serving, _shape_of(server)
    slots = (shape.n_parallel or 1) if workload.together else 1
    deepest = min(shape.n_ctx_slot or MOST_TOKENS, (shape.n_ctx or MOST_TOKENS) // slots)
    last = next((one for one in reversed(server.facts.serving.requests) if one.prefill_tps and one.decode_tps), None)
    seconds: list[float | None] = []
    for depth in {min(depth, deepest) for depth in workload.depths}:
        turn = Turn(depth, workload.tokens, 0)
        if launch and (speeds := turn_speeds(launch.scenario, launch.config, launch.estimate, turn)):
            seconds.append(slots * workload.repeats * speeds.seconds)
        elif last and last.prefill_tps and last.decode_tps:
            seconds.append(slots * workload.repeats * turn.seconds(last.prefill_tps, last.decode_tps))
        else:
            seconds.append(None)
    return duration_text(total(*seconds))


def _shape_of(server: Status) -> Shape:
    """Return the server's runtime shape from its log, or else from its estimate."""
    logged, launch = server.facts.serving.load.shape, server.telemetry.serving
    return launch.estimate.shape if launch and not logged.n_ctx else logged


class Benchmark:
    """One benchmark. `listener` is called when `stage`, `done` or `result` changes.

    Cancel the task of `run` to stop it.
    """

    def __init__(self, session: Session, workload: Workload, listener: Callable[[], object] = lambda: None) -> None:
        self.stage = "Warming up"
        self.done = 0.0  # from 0 to 1
        self.result: Result | None = None  # set from the first run on
        self.preset: str | None = None  # the user's preset that the result was added to
        self._session, self._workload, self._listener = session, workload, listener
        self._peaks: dict[str, GpuSample] = {}

    async def run(self, model: str | None = None) -> Result:
        """Run the benchmark and return its result.

        That is saved after every run, so a cancel or a crash loses only one.
        """
        with self._session.telemetry.benchmarking():
            return await self._measure(model)

    async def _measure(self, model: str | None) -> Result:
        served = await active_model_of(self._session, model)
        if served.config.embeds:
            raise UserError(
                f"“{served.title}” embeds or reranks, and writes no replies to time. The self-test tries it."
            )
        stopwatch, began = Stopwatch(served.client, served.model), time.monotonic()
        shape = _shape_of(self._session) if served.facts is self._session.facts.serving else served.facts.load.shape
        workload = self._workload = await stopwatch.prepare(self._workload, shape.n_ctx)
        command = self._session.command
        build = command.build.version if command and command.build else self._session.facts.version
        flags, env = dict(served.config.flags), dict(served.config.env)
        result = Result(secrets.token_hex(4), time.time(), served.title, flags, env, build, tokens=workload.tokens)
        result = replace(result, slots=stopwatch.slots, note=_sharing_text(shape) if workload.together else "")
        for depth in workload.depths:
            for repeat in range(workload.repeats):
                run = await stopwatch.run(depth, workload.tokens, repeat, self._follower(depth, repeat))
                await self._note_peaks(began, served)
                result = self.result = self._with_run(result, run, served)
                self._listener()
                await save_uninterrupted(keep_result, result)
        await self._session.telemetry.examine()
        if not workload.together:  # presets and predictions hold the speeds of one conversation
            await save_uninterrupted(self._apply, result, served)
        return result

    def _follower(self, depth: int, repeat: int) -> Callable[[str, int], None]:
        workload = self._workload
        costs = {one: one + _WRITING_COST * workload.tokens for one in workload.depths}
        before = workload.repeats * sum(cost for one, cost in costs.items() if one < depth) + repeat * costs[depth]

        def follow(doing: str, tokens: int) -> None:
            spent = tokens if doing == "reading" else depth + _WRITING_COST * tokens
            self.done = min(1, (before + spent) / (workload.repeats * sum(costs.values())))
            self.stage = f"Prompt of {depth:,} tokens, run {repeat + 1} of {workload.repeats}: {doing}"
            self._listener()

        follow("reading", 0)
        return follow

    async def _note_peaks(self, since: float, served: ActiveModel) -> None:
        """Update each card's peak VRAM.

        Under a router, only the measured model's process counts, not the router's total.
        """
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
        complete = len(runs) == len(self._workload.depths) * self._workload.repeats
        peaks = tuple(card.server_mib if card else None for card in cards)
        return replace(result, runs=runs, hardware=hardware, peak_vram_mib=peaks, complete=complete)

    def _apply(self, result: Result, served: ActiveModel) -> None:
        """Correct the speed estimate, and add the result to the preset that was launched, if that is unchanged."""
        if (scenario := served.scenario) is None:
            return
        # Speeds during a spill say nothing about the hardware.
        if all(finding.id != "vram-spill" for finding in self._session.findings):
            keep_calibration(calibration_of(result, scenario, served.config))
        # The title is the preset's name, even if that was saved meanwhile.
        entry = user_presets.find(self._session.title)
        if entry and self._session.runs(with_local_files(library.config_of(entry.preset).effective())):
            for measurement in result.measurements():
                library.add_measurement(entry.preset.name, measurement, scenario.machine)
            self.preset = entry.preset.name


def _sharing_text(shape: Shape) -> str:
    if not (shape.n_ctx and shape.n_parallel and (shape.n_ctx_slot or 0) * shape.n_parallel > shape.n_ctx):
        return ""
    return (
        f"The {shape.n_parallel} slots share one cache of {shape.n_ctx:,} tokens, "
        f"so at once each holds only {shape.n_ctx // shape.n_parallel:,}."
    )


def calibration_of(result: Result, scenario: Scenario, config: Config) -> Calibration:
    """Return a benchmark's calibration.

    Each run has read a whole prompt into an empty slot, and then written its reply.
    """
    launched = scenario, config, estimate(scenario, config)
    lessons = []
    for point in result.points:
        lessons.append(
            lesson_from_speed(*launched, "decode", point.decode_tps.median, point.depth + result.tokens // 2)
        )
        lessons.append(lesson_from_speed(*launched, "prefill", point.prefill_tps.median, 0, point.depth))
    return Calibration(result.id, "benchmark", result.title, tuple(filter(None, lessons)), result.time)
