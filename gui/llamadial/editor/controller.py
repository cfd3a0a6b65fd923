"""The application without its window: what is open, what runs, and everything that a user can do with them."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import replace
from itertools import starmap
from pathlib import Path

from llamadial.app.host.builds.discovery import NO_BUILD
from llamadial.app.host.computer import Computer
from llamadial.app.host.models.downloads import Downloads
from llamadial.app.host.models.quants import opened, with_draft, with_file
from llamadial.app.host.models.sample import SAMPLE_MACHINE, starting_config
from llamadial.app.launch import Launch, Target, assemble
from llamadial.app.presets import library
from llamadial.base.background import Background
from llamadial.base.events import Event
from llamadial.config.config import Config
from llamadial.config.groups import DEFAULT_PORT
from llamadial.editor.compare import Pins
from llamadial.editor.document import Document
from llamadial.editor.last_state import LAST_STATE, LastState
from llamadial.editor.tuner import Tuner
from llamadial.editor.wishes import wishes_for
from llamadial.errors import UserError
from llamadial.fit.compat.access import with_key_if_needed
from llamadial.fit.findings import Fix
from llamadial.fit.neighbour import Neighbour
from llamadial.hardware.monitor import Monitor
from llamadial.server.builds.probe import Build
from llamadial.service.servers import router
from llamadial.service.servers.launcher import Launcher, Place
from llamadial.service.servers.neighbours import planned, side_by_side
from llamadial.service.servers.pool import Pool
from llamadial.service.servers.routing import Routing
from llamadial.service.servers.session import Session
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.store import model_index

log = logging.getLogger(__name__)


class Controller:
    """Make it inside the running loop. Whoever changes presets or models on disk emits the event of that name."""

    def __init__(self) -> None:
        self.tasks = Background()
        self.pool = Pool(Monitor())
        self.launcher = Launcher(self.pool)
        self.computer = Computer(self.pool.monitor, lambda: self.pool.pids)
        self.tuner: Tuner = Tuner(self.computer, self.tasks, self._neighbours)
        self.downloads = Downloads(self.tasks)
        self.pins = Pins()
        self.opened: Event[[]] = Event()  # the user has opened something to tune
        self.build_needed: Event[[]] = Event()
        self.presets_changed: Event[[]] = Event()
        self.models_changed: Event[[]] = Event()
        self.downloads.ended.subscribe(self.models_changed.emit)
        self.pool.changed.subscribe(self._follow_servers)
        self._learnt: list[tuple[object, ...]] = []
        self._first: Document | None = None
        self.reserved: list[str] = []  # the presets that the tuner leaves room for
        self._reserved: tuple[Neighbour, ...] = ()
        self.tuner.machine_changed.subscribe(self._price_reserved)
        self.presets_changed.subscribe(self._price_reserved)
        self.presets_changed.subscribe(self._take_saved_name)

    @property
    def session(self) -> Session:
        """The server that the Server page shows. It changes, so ask for it each time."""
        return self.pool.shown

    async def begin(self, last: LastState) -> None:
        """Find the builds and the cards, and go on where the user left off."""
        tuner = self.tuner
        tuner.pretend, self.computer.chosen_build = last.machine or tuner.pretend, last.build
        restored, _ = await asyncio.gather(self._restore(last), self.computer.refresh_builds())
        if not restored and not tuner.history.past:
            await tuner.start_fitted()
        self._first = tuner.document

    async def remember(self, geometry: bytes, page: str) -> None:
        """Until the user changes something, a model that is away for now stays the one to come back to."""
        history, now, build = self.tuner.history, self.tuner.document, self.computer.chosen_build
        changed = self._first and (history.past or history.future or now.title != self._first.title)
        machine = None if self.tuner.pretend is SAMPLE_MACHINE else self.tuner.pretend

        def write() -> None:
            with LAST_STATE.edit() as last:
                last.geometry, last.page, last.machine, last.build = geometry, page, machine, build
                if changed:
                    last.title, last.flags, last.env = now.name, dict(now.config.flags), dict(now.config.env)
                    last.edited = None if now.saved is None else now.edited

        await asyncio.to_thread(write)

    async def open(self, config: Config, name: str = "") -> None:
        await self.tuner.load(config, name)
        self.opened.emit()

    async def open_model(self, flags: Mapping[str, str], ask_hub: bool = False) -> None:
        """Start tuning another model, given `{"model": path}` or `{"hf-repo": spec}`."""
        config, first = await asyncio.to_thread(opened, Config().with_flags(flags), ask_hub)
        wishes = wishes_for(first, self.tuner)
        config = starting_config(first, self.tuner.config).with_flags(config.flags)
        await self.tuner.load(with_key_if_needed(config, self.computer.engine), ask_hub=ask_hub)
        self.opened.emit()
        await self.tuner.start_fitted(*wishes)
        if first.where == "disk":
            await asyncio.to_thread(model_index.remember, Path(config.get("model")))
            self.models_changed.emit()

    async def open_preset(self, preset: Preset) -> None:
        """With its build. A preset that names no model is tried on the one that is being tuned."""
        config, computer = await asyncio.to_thread(library.draft_of, preset), self.computer
        if not preset.model.label:
            config = library.tried_on(self.tuner.config, config)
        await self.tuner.load(config, preset.name, saved=config)
        self.opened.emit()
        if computer.build and (build := await library.build_of(preset)) and build.name != computer.build.name:
            await computer.choose_build(build.name)

    async def start(
        self, config: Config, title: str, build: Build | None = None, place: Place | None = None
    ) -> Session | None:
        """Launch a configuration on this PC, and show it. `place` and the result are as in `Launcher.start`."""
        build = build or self.computer.build
        if build is None:
            self.build_needed.emit()
            raise UserError(NO_BUILD)
        machine, tuned = await self.computer.read_machine(build), self.tuner.launch

        def among(neighbours: tuple[Neighbour, ...]) -> Launch:
            awaited = self._awaited() if config is tuned.asked else ()
            launch = assemble(config, Target(machine, build, neighbours=(*neighbours, *awaited)))
            if (config, build) == (tuned.asked, tuned.build):
                return launch.with_scenario(replace(launch.scenario, dry_runs=tuned.scenario.dry_runs))
            return launch

        return await self.launcher.start(title, config, among, place)

    async def use_download(self, path: Path, draft: bool) -> None:
        """The model that is being tuned, or its draft, has just become this file."""
        document = self.tuner.document
        config = with_draft(document.config, path) if draft else with_file(document.config, path)
        await self.tuner.load(config, document.name, saved=document.saved)

    async def start_tuned(self) -> None:
        tuner = self.tuner
        if self.computer.build:
            if tuner.variant.where != "disk":
                name = Path(tuner.config.get("model")).name
                raise UserError(f"{name} is not on this PC. Choose a quant that is marked ✓, or open another model.")
            tuner.pretend_to_be(None)
        if await self.start(tuner.config, tuner.document.title, place=self.launcher.chosen):
            self.choose_place(None)

    def choose_place(self, place: Place | None) -> None:
        """For the next launch of what is being tuned, which is priced for it from now on."""
        self.launcher.chosen = place
        self.pool.changed.emit()

    def leave_room(self, preset: str, wanted: bool) -> None:
        """Price what is being tuned beside a preset that does not run yet."""
        self.reserved = [name for name in self.reserved if name != preset] + [preset] * wanted
        self._price_reserved()

    async def start_preset(self, preset: Preset, place: Place | None = None) -> Session | None:
        """Raises `library.ModelMissing`."""
        config = await asyncio.to_thread(library.config_of, preset)
        return await self.start(config, preset.name, await library.build_of(preset), place)

    @property
    def can_start_again(self) -> bool:
        return self.session.command is not None

    async def start_again(self, fix: Fix | None = None) -> None:
        """The shown server's launch, whatever is being tuned now. It keeps a port that it was moved to."""
        if launch := (session := self.session).launch:
            moved = {"port": launch.port} if launch.port != launch.given.integer("port", DEFAULT_PORT) else {}
            config = launch.asked.with_flags({**(moved if launch.port else {}), **(fix.changes if fix else {})})
            await self.start(config, session.title, launch.build, session)
        elif isinstance(routing := session.command, Routing):
            target = Target(await self.computer.read_machine(routing.build), routing.build)
            await router.start_among(self.launcher, routing.plan, target, session)

    async def tune_with(self, fix: Fix | None = None) -> None:
        """Put the shown server's launch, with a fix for it, in the tuner."""
        if (launch := self.session.launch) and (fix or not self.session.runs(self.tuner.config)):
            document, config = self.tuner.document, launch.asked.with_flags(fix.changes if fix else {})
            same = document.title == self.session.title
            name, saved = (document.name, document.saved) if same else (self.session.title, launch.asked)
            await self.tuner.load(config, name, saved=saved)

    async def _restore(self, last: LastState) -> bool:
        tuner, restored = self.tuner, False
        try:
            if last.flags:
                config = Config(env=last.env).with_flags(last.flags)
                saved = None if last.edited is None else Config() if last.edited else config
                await tuner.load(config, last.title, saved=saved)
                restored = True
        except UserError as error:
            log.warning("What you were tuning could not be opened. %s", error)
        if not restored:
            await tuner.load(tuner.config)  # which finds the sample's files, if they are on this PC
        tuner.history.past.clear()
        tuner.changed.emit()
        return restored

    def _neighbours(self) -> tuple[Neighbour, ...]:
        running = () if self.tuner.pretend else self.launcher.neighbours_at(self.launcher.place_of(self.tuner.config))
        return *running, *self._awaited()

    def _awaited(self) -> tuple[Neighbour, ...]:
        """Those of the reserved presets that neither run nor are being tuned."""
        running = () if self.tuner.pretend else self.pool.running
        present = {self.tuner.document.name, *(session.title for session in running)}
        return tuple(one for one in self._reserved if one.name not in present)

    def _price_reserved(self) -> None:
        async def price() -> None:
            try:
                target = Target(self.tuner.machine, self.computer.build)
                self._reserved = tuple(starmap(planned, await asyncio.to_thread(side_by_side, self.reserved, target)))
            except UserError:
                self.reserved, self._reserved = [], ()
                raise
            finally:
                self.tuner.follow_neighbours()

        if self.reserved or self._reserved:
            self.tasks.run(price(), "reserved")

    def _take_saved_name(self) -> None:
        """A server that runs what has just been saved is that preset from now on, and its benchmarks go into it."""
        document = self.tuner.document
        for session in self.pool.running:
            if document.saved and session.runs(document.saved) and session.title != document.name:
                session.title = document.name
                session.notify()

    def _follow_servers(self) -> None:
        learnt = [one.telemetry.learnt for one in self.pool.sessions if one.telemetry.learnt]
        if learnt and learnt != self._learnt:
            self._learnt = learnt
            self.tuner.reprice()
        self.tuner.follow_neighbours()
