"""The application without its window: what is open, what runs, and everything that a user can do with them."""

import asyncio
import contextlib
import logging
from collections.abc import Mapping
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import get_args

from llamadial.app.host.builds.discovery import NO_BUILD
from llamadial.app.host.computer import Computer
from llamadial.app.host.kept import StartRequest
from llamadial.app.host.models.downloads import Downloads
from llamadial.app.host.models.quants import resolve_model, with_draft, with_file
from llamadial.app.host.models.sample import SAMPLE_MACHINE, starting_config
from llamadial.app.launch import Target
from llamadial.app.presets import library
from llamadial.app.presets.elsewhere import note_presets_of_host
from llamadial.app.presets.together import as_neighbour, price_set
from llamadial.base import host
from llamadial.base.background import Background
from llamadial.base.events import Event
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.editor.compare import Pin, Pins
from llamadial.editor.document import Document
from llamadial.editor.kept_choices import choices_to_keep, served_as
from llamadial.editor.last_state import KeptPin, LastState, last_state_file
from llamadial.editor.launcher import Launcher, Place
from llamadial.editor.servers import ShownServers
from llamadial.editor.touch import Touch
from llamadial.editor.tuner import Lock, Tuner
from llamadial.errors import UserError
from llamadial.fit.compat.access import with_key_if_needed
from llamadial.fit.findings import Fix
from llamadial.fit.neighbour import Neighbour
from llamadial.hardware.machine import Machine, with_ram
from llamadial.link.messages import arguments_for
from llamadial.models.download import download
from llamadial.service.host_calls import lasting_calls
from llamadial.service.mirror import Server
from llamadial.service.servers import operations
from llamadial.service.servers.starting import Placing
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.store import model_index

log = logging.getLogger(__name__)


class Controller:
    """The root of the editor's state, which must be created inside the running event loop.

    Code that changes presets or models on disk must emit `presets_changed` or `models_changed`.
    """

    def __init__(self) -> None:
        self.tasks, self._keeping = Background(), Background()
        self.pool = ShownServers(self.tasks)
        self.launcher = Launcher(self.pool)
        self.computer = Computer(self.pool.read_sample)
        self.tuner: Tuner = Tuner(self.computer, self.tasks, self._neighbours)
        self.downloads = Downloads(self.tasks)
        self.pins, self.touch = Pins(), Touch()
        self.touch.regained.subscribe(lambda: self.tasks.run(self._catch_up(), "catch up"))
        self.opened: Event[[]] = Event()  # the user has opened something to tune
        self.build_needed: Event[[]] = Event()
        self.presets_changed: Event[[]] = Event()
        self.models_changed: Event[[]] = Event()
        self.downloads.ended.subscribe(self.models_changed.emit)
        self.pool.changed.subscribe(self._follow_servers)
        self.described: Machine | None = None  # the hypothetical machine that the user described last
        self.tuner.machine_changed.subscribe(self._note_described)
        self._lessons: dict[tuple[int, int], int] = {}
        self._first: Document | None = None
        self.reserved: list[str] = []  # the names of the presets that the tuner leaves memory for
        self._reserved: tuple[Neighbour, ...] = ()
        self.tuner.machine_changed.subscribe(self._price_reserved)
        self.presets_changed.subscribe(self._price_reserved)
        self.presets_changed.subscribe(self._take_saved_name)
        self.presets_changed.subscribe(lambda: self.tasks.run(asyncio.to_thread(note_presets_of_host)))

    @property
    def session(self) -> Server:
        """Return the server that the Server page shows. That can change, so do not keep the result."""
        return self.pool.shown

    def target(self, neighbours: tuple[Neighbour, ...] = ()) -> Target:
        """Return this PC with the build in use."""
        return Target(self.computer.machine, self.computer.build, neighbours=neighbours, sample=self.computer.sample)

    async def begin(self, last: LastState) -> None:
        """Find the builds, the cards and the running servers, and restore the state in which the
        user left the window.
        """
        tuner = self.tuner
        self.described = last.machine and with_ram(last.machine, last.machine.ram_mib or 0)
        self.computer.chosen_build = last.build
        self.pool.stay_connected()
        self._keeping.run(self.touch.keep())
        self.tasks.run(self._join_downloads())
        self.pool.restore_attached(last.attached)
        restored, _ = await asyncio.gather(self._restore(last), self.computer.refresh_builds())
        if not restored and not tuner.history.past:
            await tuner.start_fitted()
        unkeyed = tuner.document
        if not restored and not tuner.history.past:
            tuner.set_config(with_key_if_needed(tuner.config, self.computer.engine))
            tuner.history.past.clear()
        for lock in get_args(Lock):
            if last.locks is not None and (lock in last.locks) != (lock in tuner.locks):
                tuner.lock(lock, lock in last.locks)
        for pin in await asyncio.to_thread(lambda: list(map(_pin_from, last.pins))):
            with contextlib.suppress(UserError):  # the user has pinned it again meanwhile
                self.pins.add(pin)
        # A newly generated API key counts as a change, so that it is saved.
        self._first = tuner.document if last.flags else unkeyed

    async def remember(self, geometry: bytes, page: str) -> None:
        """Save the window's state.

        A stored configuration that could not be opened is kept until the user edits something.
        """
        history, now, build = self.tuner.history, self.tuner.document, self.computer.chosen_build
        first, locks, attached = self._first, sorted(self.tuner.locks), self.pool.attached
        changed = first and (history.past or history.future or (now.title, now.config) != (first.title, first.config))
        pins = [
            KeptPin(pin.title, dict(pin.config.flags), dict(pin.config.env), bool(pin.preset)) for pin in self.pins.all
        ]

        def write() -> None:
            with last_state_file().edit() as last:
                last.geometry, last.page, last.machine, last.build = geometry, page, self.described, build
                if first:
                    last.locks, last.pins, last.attached = list(locks), pins, attached
                if changed:
                    last.title, last.flags, last.env = now.name, dict(now.config.flags), dict(now.config.env)
                    last.edited = None if now.saved is None else now.edited

        await asyncio.to_thread(write)

    def leaving_notice(self) -> str:
        """Return a notice of what goes on running and what stops when the window switches to another host."""
        name, is_other = host.name(), host.other() is not None
        sentences = {
            f"The servers on {name} go on{'' if is_other else ' until you quit'}.": self.pool.running
            if is_other
            else self.pool.own,
            f"The downloads on {name} {'go on' if is_other else 'are paused'}.": self.downloads.active,
            "This PC’s cards are no longer shared.": self.computer.sharing.state != "off",
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)

    async def open(self, config: Config, name: str = "") -> None:
        await self.tuner.load(config, name)
        self.opened.emit()

    async def open_model(self, flags: Mapping[str, str], ask_hub: bool = False) -> None:
        """Start tuning another model, given `{"model": path}` or `{"hf-repo": spec}`."""
        config, first = await asyncio.to_thread(resolve_model, Config().with_flags(flags), ask_hub)
        choices = choices_to_keep(first, self.tuner)
        config = starting_config(first, self.tuner.config).with_flags({**served_as(first, self.tuner), **config.flags})
        await self.tuner.load(with_key_if_needed(config, self.computer.engine), ask_hub=ask_hub)
        self.opened.emit()
        await self.tuner.start_fitted(*choices)
        if first.where == "disk":
            await asyncio.to_thread(model_index.remember, Path(config.get("model")))
            self.models_changed.emit()

    async def open_preset(self, preset: Preset) -> None:
        """Tune a preset, with its build. One that names no model is applied to the model that is being tuned."""
        config, computer = await asyncio.to_thread(library.config_for_tuning, preset), self.computer
        if not preset.model.label:
            config = library.applied_to_model_of(self.tuner.config, config)
        await self.tuner.load(config, preset.name, saved=config)
        self.opened.emit()
        if computer.build and (build := await library.build_of(preset)) and build.name != computer.build.name:
            await computer.choose_build(build.name)

    async def start(
        self, config: Config, title: str, build: str | None = None, place: Place | None = None
    ) -> Server | None:
        """Launch with the named build, or the one in use. See `Launcher.start` for `place` and the result."""
        if not (build := build or (self.computer.build.name if self.computer.build else None)):
            self.build_needed.emit()
            raise UserError(NO_BUILD)
        tuned = self.tuner.launch
        checked = config == tuned.asked and tuned.build and tuned.build.name == build
        room_for = self._reserved_neighbours() if config is tuned.asked else ()
        placing = Placing(room_for=room_for, dry_runs=tuned.scenario.dry_runs if checked else ())
        return await self.launcher.start(StartRequest(title, config, build), place, placing)

    async def use_download(self, path: Path, draft: bool) -> None:
        """Switch the model that is being tuned, or its draft, to a file that has just been downloaded."""
        document = self.tuner.document
        config = with_draft(document.config, path) if draft else with_file(document.config, path)
        await self.tuner.load(config, document.name, saved=document.saved)

    async def start_tuned(self) -> Server | None:
        tuner = self.tuner
        if self.computer.build:
            if tuner.variant.where != "disk":
                name = Path(tuner.config.get("model")).name
                raise UserError(
                    f"{name} is not on {host.name()}. Choose a quant that is marked ✓, or open another model."
                )
            tuner.tune_for(None)
        if server := await self.start(tuner.config, tuner.document.title, place=self.launcher.chosen):
            self.choose_place(None)
        return server

    def choose_place(self, place: Place | None) -> None:
        """Choose which server the next launch replaces, if any. The estimate follows that choice."""
        self.launcher.chosen = place
        self.pool.changed.emit()

    def leave_room(self, preset: str, wanted: bool) -> None:
        """Add or remove a preset that the estimate leaves memory for, although it is not running yet."""
        self.reserved = [name for name in self.reserved if name != preset] + ([preset] if wanted else [])
        self._price_reserved()

    async def start_preset(self, preset: Preset, place: Place | None = None) -> Server | None:
        """Launch a preset with its build. Raises `library.ModelMissing`."""
        config, build = await asyncio.to_thread(library.config_of, preset), await library.build_of(preset)
        return await self.start(config, preset.name, build.name if build else None, place)

    @property
    def can_start_again(self) -> bool:
        return self.session.command is not None

    async def start_again(self, fix: Fix | None = None) -> None:
        """Restart the shown server with its own flags and an optional fix, whatever is being tuned.

        A server that was moved to a free port keeps that port.
        """
        if launch := (session := self.session).launch:
            moved = {"port": launch.port} if launch.port and launch.port != Address.of(launch.given).port else {}
            config = launch.asked.with_flags({**moved, **(fix.changes if fix else {})})
            await self.start(config, session.title, launch.build.name if launch.build else None, session)
        elif session.routing:
            await self.launcher.start(StartRequest(session.title, port=session.port), session)

    async def tune_with(self, fix: Fix | None = None) -> None:
        """Load the shown server's flags into the tuner, with the fix applied if one is given."""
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
            await tuner.load(tuner.config)  # this finds the sample model's files, if they are on this PC
        tuner.history.past.clear()
        tuner.changed.emit()
        return restored

    def _neighbours(self) -> tuple[Neighbour, ...]:
        running = (
            ()
            if self.tuner.hypothetical_machine
            else self.launcher.neighbours_at(self.launcher.place_of(self.tuner.config))
        )
        return *running, *self._reserved_neighbours()

    def _reserved_neighbours(self) -> tuple[Neighbour, ...]:
        """Return the reserved presets that neither run nor are being tuned."""
        running = () if self.tuner.hypothetical_machine else self.pool.running
        present = {self.tuner.document.name, *(session.title for session in running)}
        return tuple(one for one in self._reserved if one.name not in present)

    def _price_reserved(self) -> None:
        async def price() -> None:
            try:
                target = replace(self.target(), machine=self.tuner.machine)
                priced = await asyncio.to_thread(price_set, self.reserved, target) if self.reserved else None
                self._reserved = tuple(starmap(as_neighbour, priced.launches.items())) if priced else ()
            except UserError:
                self.reserved, self._reserved = [], ()
                raise
            finally:
                self.tuner.follow_neighbours()

        if self.reserved or self._reserved:
            self.tasks.run(price(), "reserved")

    def _take_saved_name(self) -> None:
        """Rename a server that runs the settings just saved after that preset, so that its
        benchmarks are stored there.
        """
        document = self.tuner.document
        for session in self.pool.running:
            if document.saved and session.runs(document.saved) and session.title != document.name:
                self.tasks.run(self._retitle(session, document.name))

    async def _retitle(self, server: Server, title: str) -> None:
        await (await self.pool.service()).call(operations.retitle, server.title, title)

    async def _catch_up(self) -> None:
        """Reload what may have changed on the host while the connection was lost."""
        await self.computer.refresh_builds()
        self.models_changed.emit()
        self.presets_changed.emit()
        await self._join_downloads()

    async def _join_downloads(self) -> None:
        """Show the downloads that a remote host has continued while the window was away."""
        if remote := self.touch.remote:
            for values in await remote.link.call(lasting_calls, host.name_of(download)):
                quant, _, projector = arguments_for(download, values)
                self.downloads.start(quant, projector)

    def _follow_servers(self) -> None:
        lessons = {(one.id, one.run): one.telemetry.lessons for one in self.pool.sessions if one.telemetry.lessons}
        if lessons.items() - self._lessons.items():
            self.tuner.reprice()
        self._lessons = lessons
        self.tuner.follow_neighbours()

    def _note_described(self) -> None:
        if self.tuner.hypothetical_machine not in (None, SAMPLE_MACHINE):
            self.described = self.tuner.hypothetical_machine


def _pin_from(kept: KeptPin) -> Pin:
    """Return a stored pin, with its preset if it was one. Blocks."""
    pin = Pin(kept.title, Config(kept.flags, kept.env))
    with contextlib.suppress(UserError):  # the preset is gone, but its settings can still be compared
        return replace(pin, preset=library.find_preset(kept.title) if kept.is_preset else None)
    return pin
