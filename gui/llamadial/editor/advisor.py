"""Keeps the recommended models up to date for the chosen machine and use, while the page that shows them is visible."""

import asyncio
from collections.abc import Callable
from functools import partial

from llamadial.app.advise.picks import Advice, Pick
from llamadial.app.advise.recommend import recommend
from llamadial.app.advise.survey import Survey, survey
from llamadial.app.advise.whatif import Outcome, Upgrade, whatif
from llamadial.app.host.models.sample import SAMPLE_MACHINE
from llamadial.base.events import Event
from llamadial.base.jobs import Job
from llamadial.base.pacing import paced
from llamadial.config import groups
from llamadial.config.config import Config
from llamadial.editor.controller import Controller
from llamadial.errors import UserError
from llamadial.fit.compat.access import with_key_if_needed
from llamadial.fit.speed.turn import Use
from llamadial.hardware.machine import Machine, roughly


class Advisor:
    def __init__(self, app: Controller) -> None:
        self.changed: Event[[]] = Event()
        self.advice: Advice | None = None  # first holds only the picks, and later every model
        self.problem = ""  # why `advice` is None
        self.tokens: int | None = None  # the context that the user has asked for
        self._app, self._watched = app, False
        self._pc: Survey | None = None
        self._question: object = None
        self._basis: object = None
        app.tuner.machine_changed.subscribe(self._follow)
        app.models_changed.subscribe(self._ask_again)

    @property
    def use(self) -> Use:
        return self._app.computer.settings.use

    @property
    def machine(self) -> Machine:
        """Return the hypothetical machine that the user described, or else this PC, even if it has no card."""
        hypothetical_machine = self._app.tuner.hypothetical_machine
        return (
            self._app.computer.machine
            if hypothetical_machine is None or hypothetical_machine is SAMPLE_MACHINE
            else hypothetical_machine
        )

    @property
    def knows_machine(self) -> bool:
        """False until the PC has been read, which at the first start includes measuring its RAM."""
        return self.machine.hypothetical or self.machine.ram_mib is not None

    def watch(self, watched: bool) -> None:
        self._watched = watched
        self._app.tasks.cancel("picks")
        self._ask_again()

    def ask(self, use: Use, tokens: int | None) -> None:
        """Ask for advice for this use and context size. The Tune page then plans for the same use."""
        if use != self.use:
            self._app.tuner.plan_for(use)
        self.tokens = tokens
        self._follow()

    async def whatif(self, upgrade: Upgrade) -> Outcome | None:
        """Return what an upgrade would change, or None until the PC has been surveyed."""
        pc, use, tokens = self._pc, self.use, self.tokens
        return await paced(lambda job: whatif(pc, upgrade, use, tokens, _pause(job))) if pc else None

    async def tune(self, pick: Pick) -> None:
        app = self._app
        if not self.machine.hypothetical:
            app.tuner.tune_for(None)
        await app.open(config_here(app, pick.config), pick.name)

    def _ask_again(self) -> None:
        self._basis = None
        self._follow()

    def _follow(self) -> None:
        """Recompute the advice if its inputs have changed.

        The old advice stays on show meanwhile, unless the use, the context size or the cards are different.
        """
        computer, machine, settings = self._app.computer, self.machine, self._app.computer.settings
        if not self._watched:
            return
        question = self.use, self.tokens, [gpu.name for gpu in machine.gpus], machine.hypothetical, self.knows_machine
        basis = question, roughly(machine), computer.engine, settings.margin_mib, settings.download_folder
        if question != self._question:
            self._question, self.advice, self._pc = question, None, None
            self.changed.emit()
        if basis != self._basis and self.knows_machine:
            self._basis = basis
            self._app.tasks.run(self._make(machine), "picks")

    async def _make(self, machine: Machine) -> None:
        use, tokens, basis, loop = self.use, self.tokens, self._basis, asyncio.get_running_loop()

        def show_picks(advice: Advice) -> None:
            if self.advice is None and basis is self._basis:
                self._show(advice, None)

        def hand_over(advice: Advice) -> None:
            loop.call_soon_threadsafe(show_picks, advice)

        def work(job: Job) -> tuple[Advice, Survey]:
            pc = survey(machine, self._app.computer.engine, job)
            advice = recommend(pc, use, tokens, True, _pause(job), hand_over)
            return advice, pc

        try:
            self._show(*await paced(work))
        except UserError as error:
            self._show(None, None, str(error))

    def _show(self, advice: Advice | None, pc: Survey | None, problem: str = "") -> None:
        if (advice, pc, problem) != (self.advice, self._pc, self.problem):
            self.advice, self._pc, self.problem = advice, pc, problem
            self.changed.emit()


def config_here(app: Controller, config: Config) -> Config:
    """Return a pick's flags with the user's address and threads, and with a key where the build needs one."""
    own = app.tuner.config.only(groups.OF_THIS_PC)
    return with_key_if_needed(config.with_flags(own.flags), app.computer.engine)


def _pause(job: Job) -> Callable[[], None]:
    return partial(job.report, "Choosing")
