"""The document that is being tuned: its edits and their undo, and the launch and the advice that follow from it."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from llamadial.app.advise.plan import PlanOption, confirm_option, with_head, with_plan
from llamadial.app.advise.solve import FittedLaunch, SolverGoal, solve, solve_with_dry_runs
from llamadial.app.host.computer import Computer
from llamadial.app.host.models.quants import Variant, all_variants, resolve_model, with_file
from llamadial.app.host.models.sample import SAMPLE_MACHINE, SAMPLE_PLACEMENT, sample_model, starting_config
from llamadial.app.host.workers.machine import real_endpoints, with_workers
from llamadial.app.launch import Launch, prepare
from llamadial.app.launch.assessment import assess
from llamadial.app.launch.dry_run import Unchecked, check
from llamadial.app.launch.scenario import readable_scenario
from llamadial.base.background import Background
from llamadial.base.events import Event
from llamadial.base.jobs import Job
from llamadial.base.pacing import paced
from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.config.endpoints import endpoints_of, using
from llamadial.config.options import check_ranges
from llamadial.editor.document import Document
from llamadial.editor.drafts import with_method
from llamadial.editor.history import History
from llamadial.editor.planner import Planner
from llamadial.errors import UserError
from llamadial.fit.estimate import estimate
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.neighbour import Neighbour
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.placement import OFFLOAD_FLAGS, is_layer_counts, resplit, tried
from llamadial.fit.solver.recommendation import solution_for
from llamadial.fit.solver.request import CACHE_FLAGS, CARD_FLAGS, PlanRequest
from llamadial.fit.speed.turn import Turn, Use
from llamadial.hardware.machine import Machine
from llamadial.models.layout import Layout
from llamadial.models.quants import family_of

Lock = Literal["context", "quant", "placement", "split", "cards", "cache"]

_LOCKED_FLAGS: dict[Lock, Collection[str]] = {
    "context": ["ctx-size"],
    "quant": groups.MODEL,
    "placement": OFFLOAD_FLAGS,
    "split": ["tensor-split"],
    "cards": CARD_FLAGS,
    "cache": CACHE_FLAGS,
}
_TYPED_LOCKS: tuple[Lock, ...] = "split", "cards"  # these lock themselves when the user sets their flags
_SIDE_FILES = groups.PROJECTOR | groups.DRAFT | {"mmproj-auto", "spec-type"}
_ASK_WORKERS_AFTER_SECONDS = 5.0
_CHECK_AFTER_SECONDS = 1.0  # the pause after an edit before the build dry-runs the launch
_ADVISE_AFTER_SECONDS = 0.15  # the pause during a drag, since advice that changed at every step could not be read


class Tuner:
    def __init__(self, computer: Computer, tasks: Background, neighbours: Callable[[], tuple[Neighbour, ...]]) -> None:
        self.changed: Event[[]] = Event()  # emitted when `launch` or one of its inputs changes, at every step of a drag
        self.advised: Event[[]] = Event()  # emitted when `findings` or the plan changes
        self.machine_changed: Event[[]] = Event()
        self.hypothetical_machine: Machine | None = (
            SAMPLE_MACHINE  # a hypothetical machine to tune for instead of the host
        )
        self._locks: set[Lock] = set()
        self._fitted: set[tuple[str, str]] = set()  # the flags, with their values, that the solver has set
        self.planner = Planner(computer, tasks)
        self.planner.changed.subscribe(self.advised.emit)
        self._findings: list[Finding] = []
        first = sample_model()
        config = starting_config(first).with_flags(SAMPLE_PLACEMENT)
        self._fitted |= config.only({"ctx-size"}).flags.items()
        self.history = History(Document(config, family_of(first.layout.name), [first]))
        self._computer, self._tasks, self._watched = computer, tasks, False
        self._files, self._file_problem = Scenario(first.layout, self.machine), ""
        self._files_key: object = None
        self._checked_key: object = None
        self._endpoints: tuple[str, ...] = ()
        self._neighbours = neighbours
        self.launch: Launch = prepare(self._files, self.config, None)
        computer.changed.subscribe(self._follow_computer)

    @property
    def document(self) -> Document:
        return self.history.now

    @property
    def config(self) -> Config:
        """Return the configuration as the user set it. `launch.config` is what would run."""
        return self.document.config

    @property
    def variant(self) -> Variant:
        return self.document.variant

    @property
    def scenario(self) -> Scenario:
        return self.launch.scenario

    @property
    def machine(self) -> Machine:
        """Return the machine that is being tuned for, with the cards of the RPC workers that the flags name."""
        return with_workers(
            self.hypothetical_machine or self._computer.machine, self.config.effective(), self._computer.workers
        )

    @property
    def endpoints(self) -> tuple[str, ...]:
        return endpoints_of(self.config.effective())

    def use_worker(self, endpoint: str, used: bool) -> None:
        self.edit(using(self.config, endpoint, used))

    @property
    def locks(self) -> set[Lock]:
        """Return the locks that the user has set, and those implied by a split or a choice of cards
        that the user made.
        """
        own = {flag for flag, value in self.config.flags.items() if (flag, value) not in self._fitted}
        return self._locks | {lock for lock in _TYPED_LOCKS if not own.isdisjoint(_LOCKED_FLAGS[lock])}

    @property
    def locked_flags(self) -> frozenset[str]:
        return frozenset(flag for lock in self.locks for flag in _LOCKED_FLAGS[lock])

    @property
    def has_own_context(self) -> bool:
        """Return whether the user chose the context size, rather than a default or a plan."""
        return ("ctx-size", self.config.get("ctx-size")) not in self._fitted

    @property
    def request(self) -> PlanRequest:
        return self.planner.request(self.launch, self.locked_flags, self.has_own_context)

    @property
    def findings(self) -> list[Finding]:
        plan = self.planner.plan
        return with_plan(self._findings, self.launch, plan) if plan and self.planner.is_current else self._findings

    @property
    def resplits(self) -> bool:
        """Return whether the split between the cards is adjusted automatically as the sliders move."""
        return "split" not in self.locks and len(self.machine.gpus) > 1

    def plan_for(self, use: Use, turn: Turn | None = None) -> None:
        self.planner.choose(use, turn)
        self._show(self.launch)

    def lock(self, what: Lock, locked: bool) -> None:
        self._locks = self._locks | {what} if locked else self._locks - {what}
        if not locked:
            self._fitted |= self.config.only(_LOCKED_FLAGS[what]).flags.items()
        self._show(self.launch)

    def edit(self, changes: Mapping[str, Value], gesture: object = None) -> None:
        """Change flags as an undoable step. Raises `UserError` for a value that a flag cannot take."""
        config = self.config.with_flags(changes)
        check_ranges(config.only(changes).flags)
        self._note_own(config)
        self.set_config(config, gesture)
        if "spec-draft-model" in changes and "spec-type" not in changes:
            self._tasks.run(self._choose_method(), "method")

    def apply_fix(self, fix: Fix) -> None:
        """Apply a fix as an undoable step. Unlike with `edit`, a split that it sets goes on following the sliders."""
        config = self.config.with_flags(fix.changes)
        self._note_fitted(config)
        self.set_config(config)

    def _note_own(self, config: Config) -> None:
        self._fitted -= config.only(self.config.changes_to(config)).flags.items()

    def _note_fitted(self, config: Config) -> None:
        changed = self.config.changes_to(config).keys() - ({"ctx-size"} if self.has_own_context else set())
        self._fitted |= config.only(changed).flags.items()

    def slide(self, changes: Mapping[str, Value], gesture: object = None) -> None:
        """Change flags from a slider. If that overfills one card while another has room, change the split too."""
        config = self.config.with_flags(changes)
        self._note_own(config)
        if self.resplits and config != self.config:
            scenario = replace(self.scenario, model=replace(self.document, config=config).variant.layout)
            before = tried(scenario, self.launch.given.with_flags(changes))
            if (after := resplit(scenario, before)).estimate.verdict != before.estimate.verdict:
                config = config.with_flags({"tensor-split": after.config.get("tensor-split")})
                self._fitted |= config.only({"tensor-split"}).flags.items()
        self.set_config(config, gesture)

    def edit_unlocked(self, changes: Mapping[str, Value], gesture: object = None) -> None:
        self.slide({name: value for name, value in changes.items() if name not in self.locked_flags}, gesture)

    def set_config(self, config: Config, gesture: object = None) -> None:
        """Replace the configuration with another of the same model; for a different one, use `load`."""
        if config != self.config:
            self.history.push(replace(self.document, config=config), gesture)
            self._derive()

    def mark_saved(self, name: str) -> None:
        self.history.now = replace(self.document, name=name, saved=self.config)
        self.changed.emit()

    def undo(self) -> None:
        self.history.undo()
        self._derive()

    def redo(self) -> None:
        self.history.redo()
        self._derive()

    def tune_for(self, machine: Machine | None) -> None:
        self.hypothetical_machine = machine
        self.reprice()
        self.machine_changed.emit()

    def reprice(self) -> None:
        """Estimate again with the latest calibration, after a launch or a benchmark has added to it."""
        self._files_key = None
        self._derive()

    def follow_neighbours(self) -> None:
        if self._neighbours() != self.scenario.neighbours:
            self._derive()

    def watch(self, watched: bool) -> None:
        """Record whether the Tune page is visible. Dry runs and planning happen only while it is."""
        self._watched = watched
        if watched:
            self._derive()
        else:
            self._tasks.cancel("check")
            self.planner.rest()

    async def take_file(self, path: Path) -> None:
        """Switch the tuned configuration to the model file that has just been downloaded."""
        await self.load(with_file(self.config, path), self.document.name, saved=self.document.saved)

    async def load(self, config: Config, name: str = "", ask_hub: bool = False, saved: Config | None = None) -> None:
        """Load a configuration, of any model, as an undoable step, and look for the model's other quants.

        With `ask_hub`, a Hugging Face model's quants are read from their real headers. See `Document` for `saved`.
        """
        as_saved = saved == config
        config, first = await asyncio.to_thread(resolve_model, config, ask_hub)
        if first.where == "disk" and self.hypothetical_machine is SAMPLE_MACHINE and self._computer.build:
            self.tune_for(None)
        document = Document(config, name or family_of(first.layout.name), [first], config if as_saved else saved)
        if config != self.config:
            fitted = config.only({"tensor-split"} if is_layer_counts(first.layout, config) else ())
            self._fitted = set(fitted.flags.items())
        self.history.push(document)
        self._derive()
        self._tasks.run(self._find_variants(document), "variants")

    async def solve(self, goal: SolverGoal, min_tps: float | None = None) -> FittedLaunch:
        locked, variants = self.locked_flags, self.document.variants
        launch = self.launch.with_flags(dict.fromkeys(self.request.open_flags & {"device"}))
        return await self._adopt(solve(launch, goal, locked, min_tps, variants, turn=self.planner.turn))

    async def apply(self, option: PlanOption | None = None) -> FittedLaunch:
        """Apply an option of the plan, or else the recommended one, once a dry run of the build confirms it."""
        request = await with_head(self.launch, self.request)
        return await self._adopt(
            confirm_option(option, request)
            if option
            else solve_with_dry_runs(self.launch, partial(solution_for, request))
        )

    async def _adopt(self, solving: Awaitable[FittedLaunch]) -> FittedLaunch:
        """Wait for a solver's result and return it. If it fits, apply it as one undoable step."""
        document = self.document
        self._tasks.cancel("check")
        solved = await solving
        if self.config is not document.config:
            raise UserError("The settings changed meanwhile, so nothing was fitted.")
        self.launch = self.launch.with_scenario(replace(self.scenario, dry_runs=solved.launch.scenario.dry_runs))
        if solved.fits and solved.launch.asked != self.config:
            self._note_fitted(solved.launch.asked)
            self.history.push(replace(document, config=solved.launch.asked))
        self._derive()
        return solved

    async def start_fitted(self, *choices: Mapping[str, Value]) -> None:
        """Apply the recommended settings to a model that has just been opened, in the same undo step.

        `choices` are groups of flags from the previous model, and the last are dropped until the rest fit. With none
        left, the context size is the use's usual one, or the largest that fits.
        """
        await self._read_files()
        asked = self.config
        self._fitted |= asked.only({"ctx-size"}).flags.items()
        for count in range(len(choices), -1, -1):
            with contextlib.suppress(UserError):  # an invalid context size, which the Trade-offs tab reports
                launch = self.launch.with_flags(
                    kept := {name: choice[name] for choice in choices[:count] for name in choice}
                )
                request = self.planner.request(launch, {*self.locked_flags, *kept} - {"ctx-size"}, "ctx-size" in kept)
                request = await with_head(launch, request)
                solved = await solve_with_dry_runs(launch, partial(solution_for, request), checking=False)
                shortened = not count and solved.launch.estimate.verdict == "fits"
                if (solved.fits or shortened) and self.config is asked:
                    self._note_fitted(solved.launch.asked)
                    self._fitted -= solved.launch.asked.only(kept).flags.items()
                    self.history.now = replace(self.document, config=solved.launch.asked)
                    self._derive()
                    break

    def _follow_computer(self) -> None:
        real = self._computer.machine.gpus or (self._computer.build and self.variant.where == "disk")
        self.tune_for(None if real and self.hypothetical_machine is SAMPLE_MACHINE else self.hypothetical_machine)

    def _derive(self) -> None:
        computer, variants, build = self._computer, self.document.variants, self._computer.build
        cards = [gpu.name for gpu in self.machine.gpus]
        checked_key = id(variants), build and (build.path, build.engine), cards, self.hypothetical_machine
        dry_runs = self.scenario.dry_runs if checked_key == self._checked_key else ()
        self._checked_key = checked_key
        scenario = replace(
            self._files, model=self.variant.layout, machine=self.machine, engine=computer.engine, dry_runs=dry_runs
        ).beside(self._neighbours())
        self._show(prepare(scenario, self.config, build, computer.settings.sleep_after_seconds))
        if (key := (id(variants), self.launch.config.only(_SIDE_FILES))) != self._files_key:
            self._files_key = key
            self._tasks.run(self._read_files(), "files")
        if (endpoints := real_endpoints(scenario.machine, self.config.effective())) != self._endpoints:
            self._endpoints = endpoints
            self._tasks.run(self._ask_workers(endpoints), "workers")
        self._tasks.cancel("check")
        if self._watched and build and not self.hypothetical_machine and self.variant.where == "disk":
            self._tasks.run(self._check(), "check")

    def _show(self, launch: Launch) -> None:
        self.launch = launch
        self._tasks.run(self._advise(), "advice")
        if self._watched:
            self.planner.follow(launch, self.request, self.document.variants)
        self.changed.emit()

    async def _advise(self) -> None:
        if self.history.in_gesture:
            await asyncio.sleep(_ADVISE_AFTER_SECONDS)
        self._findings = list((await asyncio.to_thread(assess, self.launch, turn=self.planner.turn)).findings)
        if self._file_problem:
            self._findings.insert(0, Finding("unreadable-file", "error", self._file_problem))
        self.advised.emit()

    async def _check(self) -> None:
        await asyncio.sleep(_CHECK_AFTER_SECONDS)
        with contextlib.suppress(Unchecked):  # the estimate stays, marked as not checked
            if not self.launch.estimate.problem:
                self._show(await check(self.launch))

    async def _ask_workers(self, endpoints: tuple[str, ...]) -> None:
        """Query the RPC workers. While the page is visible, retry any that failed, so that starting one is enough."""
        await self._computer.refresh_workers(endpoints)
        while failing := [link.endpoint for link in self.machine.links if link.problem]:
            await asyncio.sleep(_ASK_WORKERS_AFTER_SECONDS)
            if self._watched:
                await self._computer.refresh_workers(failing)

    async def _choose_method(self) -> None:
        """Set --spec-type to suit the draft model, in the same undo step as the edit that chose the draft."""
        asked = self.config
        config = await asyncio.to_thread(with_method, self.scenario, asked)
        if self.config is asked and config != asked:
            self.history.now = replace(self.document, config=config)
            self._derive()

    async def _read_files(self) -> None:
        about = self.launch.given, self.machine, self._computer.engine, self.variant.layout
        self._files, self._file_problem = await asyncio.to_thread(readable_scenario, *about)
        self._derive()

    async def _find_variants(self, document: Document) -> None:
        steps = all_variants(document.variant)
        while found := await asyncio.to_thread(lambda: next(steps, ())):
            document.variants[:] = found
            self._derive()
        await paced(partial(_warm_up, self.scenario, [variant.layout for variant in document.variants]))


def _warm_up(scenario: Scenario, layouts: list[Layout], job: Job) -> None:
    """Estimate each layout ahead of time. The first estimates sort its tensors, which would make a drag stutter."""
    for layout in layouts:
        for flags in {}, {"n-cpu-moe": "1"}:
            job.report("Sorting tensors")
            estimate(replace(scenario, model=layout), Config(flags))
