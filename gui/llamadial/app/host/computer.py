"""The current state of the host: its settings, builds and cards, and the memory that other programs hold."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import replace

from llamadial.app.host.builds.discovery import known_builds, open_build
from llamadial.app.host.machine import this_machine
from llamadial.app.host.settings import SETTINGS, NamedBuild, Settings
from llamadial.app.host.workers.known import Worker, forget, known_workers, look_up
from llamadial.app.host.workers.sharing import Sharing
from llamadial.base import host
from llamadial.base.events import Event
from llamadial.errors import UserError
from llamadial.fit.engine import Engine
from llamadial.hardware.machine import Machine
from llamadial.hardware.sample import Sample
from llamadial.server.builds.probe import Build

log = logging.getLogger(__name__)
_OF_THE_WINDOW = {"theme", "tray"}  # the settings that are always this PC's own, whichever PC is the host


class Computer:
    def __init__(self, read_sample: Callable[[], Awaitable[Sample]]) -> None:
        """Load the settings.

        `read_sample` must return a sample that separates our running servers from other programs.
        """
        self.settings = _load_settings()
        self.builds: list[NamedBuild] = []
        self.build: Build | None = None
        self.chosen_build: str | None = None  # the build that a preset chose, if it is in use instead of the default
        self.sample: Sample | None = None
        self.machine = Machine()
        self.workers: dict[str, Worker] = {}  # the stored workers, and those that were queried but have never answered
        self.sharing = Sharing()
        self.changed: Event[[]] = Event()
        self._read_sample = read_sample

    @property
    def engine(self) -> Engine:
        return self.build.engine if self.build else Engine()

    async def refresh_builds(self) -> None:
        """Read the settings and the builds again, and use the chosen or the default one."""
        self.settings, builds, workers = await asyncio.gather(
            asyncio.to_thread(_load_settings), asyncio.to_thread(known_builds), asyncio.to_thread(known_workers)
        )
        before, self.builds = self.builds, builds
        self.workers |= workers
        if before and before[:1] != self.builds[:1]:  # a new default
            self.chosen_build = None
        try:
            known = any(build.name == self.chosen_build for build in self.builds)
            self.build = await open_build(self.chosen_build if known else None)
        except UserError as error:
            self.build = None
            log.error("%s", error)
        self.machine = await self.read_machine(self.build)
        self.changed.emit()

    async def choose_build(self, name: str, as_default: bool = False) -> None:
        self.chosen_build = None if as_default else name
        await (self.change_settings(default_build=name) if as_default else self.refresh_builds())

    async def change_settings(self, **changes: object) -> None:
        def save(names: Collection[str]) -> None:
            with SETTINGS.edit() as settings:
                for name in names:
                    setattr(settings, name, changes[name])

        if own := changes.keys() & _OF_THE_WINDOW if host.other() else set():
            with host.here():
                await asyncio.to_thread(save, own)
        await asyncio.to_thread(save, changes.keys() - own)
        await self.refresh_builds()

    async def refresh_machine(self) -> None:
        """Read the memory that other programs hold now, and update `machine` unless it has hardly changed."""
        build = self.build
        machine = await self.read_machine(build)
        if build is self.build and _differs(machine, self.machine):
            self.machine = machine
            self.changed.emit()

    async def refresh_workers(self, endpoints: Iterable[str] = (), retime: bool = False) -> None:
        """Reload the list of workers, and ask these for their cards.

        A worker that is removed meanwhile stays removed.
        """
        before = set(self.workers)
        asked = await asyncio.to_thread(look_up, endpoints, self.build, retime)
        listed = await asyncio.to_thread(known_workers)
        removed = before - self.workers.keys()
        workers = {name: worker for name, worker in (self.workers | asked | listed).items() if name not in removed}
        if workers != self.workers:
            self.workers = workers
            self.changed.emit()

    async def forget_worker(self, endpoint: str) -> None:
        await asyncio.to_thread(forget, endpoint)
        self.workers.pop(endpoint, None)
        self.changed.emit()

    async def read_machine(self, build: Build | None) -> Machine:
        """Return the machine as this build sees it, without our own servers' memory, since a launch counts those as
        neighbours.
        """
        self.sample = await self._read_sample()
        # Without its help, the build is less to send to a remote host.
        return await asyncio.to_thread(this_machine, build and replace(build, help=()), self.sample)


def _load_settings() -> Settings:
    settings = SETTINGS.load()
    if host.other():
        with host.here():
            own = SETTINGS.load()
        for name in _OF_THE_WINDOW:
            setattr(settings, name, getattr(own, name))
    return settings


def _differs(new: Machine, old: Machine) -> bool:
    if [gpu.name for gpu in new.gpus] != [gpu.name for gpu in old.gpus]:
        return True
    moved = (abs(one.busy_mib - other.busy_mib) > 16 for one, other in zip(new.gpus, old.gpus, strict=True))
    return any(moved) or abs(new.ram_busy_mib - old.ram_busy_mib) > 512
