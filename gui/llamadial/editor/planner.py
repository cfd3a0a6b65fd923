"""Holds the chosen use, and keeps the plan for the tuned configuration up to date in the background."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import astuple

from llamadial.app.advise.plan import Plan, conversation_tokens, plan, usual_context
from llamadial.app.host.computer import Computer
from llamadial.app.host.models.quants import Variant
from llamadial.app.host.settings import SETTINGS
from llamadial.app.launch import Launch
from llamadial.base.background import Background
from llamadial.base.events import Event
from llamadial.errors import UserError
from llamadial.fit.solver.request import BATCH_FLAGS, CHOSEN, DRAFT_FLAGS, LOADING_FLAGS, PlanRequest
from llamadial.fit.speed.turn import USES, Turn, Use

_AFTER_SECONDS = 0.25  # the pause before planning, so that a drag starts no search


class Planner:
    def __init__(self, computer: Computer, tasks: Background) -> None:
        self.changed: Event[[]] = Event()  # emitted when `plan`, `problem` or `is_current` changes
        self.plan: Plan | None = None  # the last one stays while the next is being made
        self.problem = ""  # why `plan` is None
        self.is_current = False
        self._computer, self._tasks = computer, tasks
        self._key: object = None

    @property
    def use(self) -> Use:
        return self._computer.settings.use

    @property
    def turn(self) -> Turn:
        return self._computer.settings.turn

    def choose(self, use: Use, turn: Turn | None = None) -> None:
        """Plan for this use from now on, and save the choice. A `turn` replaces the use's typical turn."""
        settings = self._computer.settings
        settings.use = use
        if turn:
            others = {one: counts for one, counts in settings.turns.items() if one != use}
            settings.turns = others if turn == USES[use] else others | {use: astuple(turn)}

        def save() -> None:
            with SETTINGS.edit() as stored:
                stored.use, stored.turns = settings.use, settings.turns

        self._tasks.run(asyncio.to_thread(save))

    def request(self, launch: Launch, locked: Collection[str], own_context: bool) -> PlanRequest:
        """Return what to plan for: the turn, the context size, and the flags that the plan must not change.

        Unless the user chose the context size, the use's usual one is taken. Besides the locked flags, the plan keeps
        those that express a requirement, such as several slots, a draft method or a load mode.
        """
        config = launch.given
        needs = set(config.flags) - CHOSEN - {"ctx-size", "model", "hf-repo", "hf-file"}
        if config.get("load-mode", "none") != "none" or config.enabled("mmap"):
            needs.update(LOADING_FLAGS)
        if config.integer("parallel", -1) > 1:
            needs.add("parallel")
        if launch.scenario.draft or config.get("spec-type", "draft-mtp") != "draft-mtp":
            needs.update(DRAFT_FLAGS)
        if config.embeds and "ubatch-size" in config.flags:
            needs.update(BATCH_FLAGS)
        trained = launch.scenario.model.n_ctx_train
        kept = own_context or "ctx-size" in locked or config.embeds or not trained
        tokens = conversation_tokens(launch) if kept else usual_context(self.turn, trained)
        return PlanRequest(self.turn, tokens, frozenset({*locked, *needs}))

    def follow(self, launch: Launch, request: PlanRequest, variants: Sequence[Variant]) -> None:
        """Start a new plan, unless the only flags that have changed are those that a plan chooses itself."""
        stays = launch.given.without(request.open_flags)
        if (key := (launch.scenario, launch.build, stays, request, tuple(variants))) != self._key:
            self._key, was_current, self.is_current = key, self.is_current, False
            self._tasks.run(self._make(launch, request, tuple(variants)), "plan")
            if was_current:
                self.changed.emit()

    def rest(self) -> None:
        self._tasks.cancel("plan")
        self._key, self.is_current = None, False

    async def _make(self, launch: Launch, request: PlanRequest, variants: Sequence[Variant]) -> None:
        await asyncio.sleep(_AFTER_SECONDS)
        try:
            self.plan, self.problem = await plan(launch, request, variants), ""
        except UserError as error:
            self.plan, self.problem = None, str(error)
        self.is_current = True
        self.changed.emit()
