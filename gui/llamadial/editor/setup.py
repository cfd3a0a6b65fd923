"""“Download and run”: get llama.cpp, probe a picked model’s speed, get it, fit it and start it, as one flow."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from llamadial.app.advise.picks import Pick, wait_text
from llamadial.app.advise.solve import solve_with_dry_runs
from llamadial.app.host.builds import install
from llamadial.app.host.calibration.speeds import calibrations
from llamadial.app.host.models.downloads import Download
from llamadial.app.host.models.quants import with_file
from llamadial.app.launch import Launch, assemble
from llamadial.app.presets.library import preset_from
from llamadial.base import host
from llamadial.base.events import Event
from llamadial.base.jobs import Job
from llamadial.base.units import MIB, size_text, tokens_text
from llamadial.config.config import Config
from llamadial.editor.advisor import config_here
from llamadial.editor.controller import Controller
from llamadial.errors import UserError
from llamadial.fit.solver.recommendation import solution_for
from llamadial.fit.solver.request import CHOSEN, PlanRequest, most_tokens
from llamadial.fit.speed.turn import turn_speeds
from llamadial.models import hub
from llamadial.server import preflight
from llamadial.service.measure.probe import ProbeResult
from llamadial.service.measure.probing import speed_probe
from llamadial.service.measure.progress import Progress
from llamadial.service.mirror import Server
from llamadial.zoo.store import user_presets

_MUCH_SLOWER = 2  # ask before downloading if the probe is this many times slower than the estimate
Phase = Literal["idle", "working", "halted", "ready"]


@dataclass(frozen=True)
class StepState:
    """The state of one step. With neither a job nor an outcome, the step has not begun."""

    job: Job | None = None
    outcome: Literal["good", "warning", "error", "info"] | None = None
    note: str = ""


class Setup:
    """Runs the steps in order.

    Each is safe to repeat, so a failed or paused run restarts and passes over finished work.
    """

    def __init__(self, app: Controller) -> None:
        # Each step is given the pick and a job to report to, and returns how it ended.
        self._steps: dict[str, Callable[[Pick, Job], Awaitable[StepState]]] = {
            "Get llama.cpp": self._get_build,
            "Measure how fast it will be": self._probe,
            "Download the model": self._get_model,
            f"Fit it to {host.name()}": self._fit,
            "Start the server": self._start,
        }
        self.states = dict.fromkeys(self._steps, StepState())  # by the steps' titles
        self.phase: Phase = "idle"
        self.pick: Pick | None = None
        self.server: Server | None = None
        self.changed: Event[[]] = Event()
        self._app, self._title, self._path = app, "", Path()
        self._download: Download | None = None
        self._probed: dict[str | None, StepState] = {}  # by the pick's repository and quant

    def begin(self, pick: Pick) -> None:
        self.pick, self.phase, self.states = pick, "working", dict.fromkeys(self._steps, StepState())
        self._title, self._download = next(iter(self._steps)), None
        self._app.tasks.run(self._run(pick), "setup")
        self.changed.emit()

    def pause(self) -> None:
        self._app.tasks.cancel("setup")
        if self._download:
            self._download.task.cancel()
        self._show(StepState(None, "info", "Paused. What has arrived is kept."), "halted")

    def leave(self) -> None:
        """Return to the list of picks, once the run has ended or halted."""
        self.phase = "idle"
        self.changed.emit()

    async def _run(self, pick: Pick) -> None:
        try:
            for self._title, step in self._steps.items():  # noqa: B020
                self._show(StepState(job := Job()))
                self._show(ended := await step(pick, job))
            self._show(ended, "ready")
        except UserError as error:
            self._show(StepState(None, "error", str(error)), "halted")
        except Exception:
            self._show(StepState(None, "error", "This step hit a bug."), "halted")
            raise

    async def _get_build(self, pick: Pick, job: Job) -> StepState:
        computer = self._app.computer
        job.report("Looking for llama.cpp")
        await computer.refresh_builds()
        if build := computer.build:
            blind = computer.sample and computer.sample.gpus and not build.devices
            ended = _done(f"Using “{build.name}”{', which sees no GPU' if blind else ''}.", not blind)
        else:
            outcome = await install.install(job)
            await computer.choose_build(outcome.build.name, as_default=True)
            ended = _done(" ".join([outcome.summary, *outcome.warnings]), not outcome.warnings)
        if not computer.engine.since(pick.least_build or 0):
            raise UserError(
                f"{pick.name} needs llama.cpp build {pick.least_build} or later. Update yours under Settings, "
                "or go back to the models that it can load."
            )
        return ended

    async def _probe(self, pick: Pick, job: Job) -> StepState:
        """Measure the pick's speed before it is downloaded. Halt, once, if it is much slower than estimated.

        A probe that fails does not stop the run.
        """
        computer = self._app.computer
        earlier = await asyncio.to_thread(calibrations)
        if pick.path and earlier:
            return _done("Earlier measurements are used, since there is nothing to download.")
        if pick.spec in self._probed:
            return self._probed[pick.spec]
        results: list[ProbeResult] = []

        def follow(progress: Progress[ProbeResult]) -> None:
            job.report(progress.stage or "Starting the probe")
            self._show(StepState(job, note=progress.forecast))
            results.extend(filter(None, [progress.result]))

        build, depth = computer.build.name if computer.build else None, pick.turn.writing_depth
        try:
            await (await self._app.pool.service()).follow(speed_probe, follow, pick.config, build, depth, "leave", True)
        except UserError as error:
            return _done(f"Its speed stays an estimate. {error}", False)
        await computer.refresh_builds()  # this also loads the new calibration
        result = results[-1]
        if not (result.calibration and result.prefill_tps and result.decode_tps):
            return _done(" ".join(result.notes), False)
        seconds = pick.turn.seconds(result.prefill_tps.mid, result.decode_tps.mid)
        measured = f"A reply should take about {wait_text(seconds)}"
        self._probed[pick.spec] = _done(" ".join([f"{measured}.", *result.notes]))
        if pick.seconds and seconds > _MUCH_SLOWER * pick.seconds:
            raise UserError(
                f"{measured}, and not the {wait_text(pick.seconds)} that were estimated. "
                "Go back to see the models that suit the measured speed, or continue with this one."
            )
        return self._probed[pick.spec]

    async def _get_model(self, pick: Pick, job: Job) -> StepState:
        if pick.path:
            self._path = host.path(pick.path)
            return _done(f"{self._path.name} is on {host.name()} already.")
        job.report("Asking Hugging Face")
        remote = hub.most_alike(await job.run(hub.quants, pick.repo), pick.quant)
        self._download = self._app.downloads.start(remote, projector=False)
        self._show(StepState(self._download.job))
        self._path = await self._download.result()
        note = f"{self._path.name}, {size_text(remote.size / MIB)}."
        same = remote.quant.casefold() == pick.quant.casefold()
        return _done(note if same else f"{note} The repository has no {pick.quant}, and this is the nearest.", same)

    async def _fit(self, pick: Pick, job: Job) -> StepState:
        """Plan again, for the real file and the real build, and put the result in the tuner."""
        app = self._app
        job.report("Planning, and checking the plan with llama.cpp")
        await app.computer.refresh_machine()
        config = config_here(app, with_file(pick.config.without(CHOSEN | {"mmproj-auto"}), self._path))
        if not app.pool.running:  # otherwise the launch replaces one of them, or is given a port beside them
            config = await asyncio.to_thread(_on_a_free_port, config)
        launch = await asyncio.to_thread(assemble, config, app.target())
        tokens = min(pick.preview.context or 0, most_tokens(launch.scenario.model, config))
        solved = await solve_with_dry_runs(launch, partial(solution_for, PlanRequest(pick.turn, tokens)))
        if solved.launch.estimate.problem:
            raise UserError(solved.explanation)
        app.tuner.tune_for(None)
        await app.tuner.load(solved.launch.asked, pick.name)
        return _done(f"{_figures(solved.launch, pick)} {solved.explanation}", solved.fits)

    async def _start(self, pick: Pick, job: Job) -> StepState:
        app = self._app
        job.report("Loading the model")
        config, scenario, build = app.tuner.config, app.tuner.scenario, app.computer.build
        if (server := await app.start_tuned()) is None:
            raise UserError("It was not started, and the server that runs is left as it is.")
        if not await server.wait_ready():
            raise UserError(server.failure.message if server.failure else "The server was stopped.")
        self.server = server
        saved = await asyncio.to_thread(lambda: user_presets.add([preset_from(pick.name, config, scenario, build)]))
        if app.tuner.config == config:
            app.tuner.mark_saved(saved[0].preset.name)
        app.presets_changed.emit()
        where = f"{server.url} on {host.name()}" if host.other() else server.url
        return _done(f"It answers at {where}. Next time, launch “{saved[0].preset.name}” from the Zoo page.")

    def _show(self, state: StepState, phase: Phase = "working") -> None:
        self.states[self._title], self.phase = state, phase
        self.changed.emit()


def _done(note: str, well: bool = True) -> StepState:
    return StepState(None, "good" if well else "warning", note)


def _figures(launch: Launch, pick: Pick) -> str:
    speeds = turn_speeds(launch.scenario, launch.config, launch.estimate, pick.turn)
    wait = f", and a reply should take about {wait_text(speeds.seconds)}" if speeds else ""
    return f"It holds {tokens_text(launch.estimate.shape.n_ctx_slot or 0)} tokens{wait}."


def _on_a_free_port(config: Config) -> Config:
    obstacle = preflight.obstacle(config)
    return config.with_flags(obstacle.fix.changes) if obstacle and obstacle.fix else config
