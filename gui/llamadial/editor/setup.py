"""Get llama.cpp, download a suggested model, fit it and start it, as one flow."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from llamadial.app.advise import suggestions
from llamadial.app.advise.suggestions import Suggestion
from llamadial.app.host.builds import install
from llamadial.app.host.models.downloads import Download
from llamadial.base.events import Event
from llamadial.base.jobs import Job
from llamadial.base.units import MIB, size_text
from llamadial.config import groups
from llamadial.editor.controller import Controller
from llamadial.errors import UserError

STEPS = ("Get llama.cpp", "Download the model", "Fit it to this PC", "Start the server")


@dataclass(frozen=True)
class StepState:
    """With neither a job nor an outcome, the step is still to come."""

    job: Job | None = None
    outcome: Literal["good", "warning", "error", "info"] | None = None
    note: str = ""


class Setup:
    """Every step can be run again, so a failed or paused flow simply starts over and passes what is done."""

    def __init__(self, app: Controller) -> None:
        self.steps = [StepState()] * len(STEPS)
        self.changed: Event[[]] = Event()
        self._app, self._step = app, 0
        self._download: Download | None = None

    async def run(self, chosen: Suggestion) -> bool:
        """Whether the server is ready. Otherwise the step that failed says why."""
        self.steps = [StepState()] * len(STEPS)
        try:
            await self._get_build()
            await self._fit(chosen, await self._get_model(chosen))
            await self._start(chosen.name)
        except UserError as error:
            self._set(StepState(None, "error", str(error)))
            return False
        except Exception:
            self._set(StepState(None, "error", "This step hit a bug."))
            raise
        return True

    def pause(self) -> None:
        """Call it after cancelling `run`, which alone would leave the download going."""
        if self._download:
            self._download.task.cancel()
        self._set(StepState(None, "info", "Paused. What has arrived is kept."))

    async def _get_build(self) -> None:
        job, computer = self._enter(0, "Looking for llama.cpp"), self._app.computer
        await computer.refresh_builds()
        if build := computer.build:
            blind = bool(computer.sample and computer.sample.gpus and not build.devices)
            self._finish(f"Using “{build.name}”{', which sees no GPU' * blind}.", not blind)
            return
        outcome = await install.install(job)
        await computer.choose_build(outcome.build.name, as_default=True)
        self._finish(" ".join([outcome.summary, *outcome.warnings]), not outcome.warnings)

    async def _get_model(self, chosen: Suggestion) -> Path:
        remote = await self._enter(1, "Asking Hugging Face").run(suggestions.locate, chosen)
        self._download = self._app.downloads.start(remote, projector=False)
        self._set(StepState(self._download.job))
        path = await self._download.result()
        self._finish(f"{path.name}, {size_text(remote.size / MIB)}.")
        return path

    async def _fit(self, chosen: Suggestion, path: Path) -> None:
        computer, tuner = self._app.computer, self._app.tuner
        self._enter(2, "Reading its header")
        await self._app.pool.stop([self._app.session])
        await computer.refresh_machine()
        about = computer.machine, computer.engine, tuner.config.only(groups.OF_THIS_PC)
        found = await asyncio.to_thread(suggestions.fitted, chosen, path, *about)
        tuner.pretend_to_be(None)
        await tuner.load(await asyncio.to_thread(suggestions.on_a_free_port, found.config), chosen.name)
        await tuner.start_fitted()
        solved = await tuner.apply()
        figures = f"{found.context_text} of context, {found.speed_text if found.speed else 'speed unknown'}. "
        self._finish(figures * found.runs + solved.explanation, solved.fits)

    async def _start(self, name: str) -> None:
        app = self._app
        self._enter(3, "Loading the model")
        session = await app.start_tuned() or app.session
        if not await session.wait_ready() or app.computer.build is None:
            raise UserError(session.failure.message if session.failure else "The server was stopped.")
        about = app.tuner.config, app.computer.machine, app.computer.build
        app.tuner.mark_saved(saved := await asyncio.to_thread(suggestions.keep, name, *about))
        app.presets_changed.emit()
        await app.computer.change_settings(first_run_done=True)
        self._finish(f"It is ready. Next time, launch “{saved}” from the Zoo page.")

    def _enter(self, step: int, stage: str) -> Job:
        job, self._step = Job(), step
        job.report(stage)
        self._set(StepState(job))
        return job

    def _finish(self, note: str, well: bool = True) -> None:
        self._set(StepState(None, "good" if well else "warning", note))

    def _set(self, state: StepState) -> None:
        self.steps[self._step] = state
        self.changed.emit()
