"""One server that the service runs or watches, from its launch to its end."""

import asyncio
import itertools
import sys
import time
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from llamadial.app.host.builds.discovery import NO_BUILD
from llamadial.app.host.kept import KeptServer
from llamadial.app.host.machine import relist_unwatched
from llamadial.app.host.settings import SETTINGS
from llamadial.app.launch import Command, Launch
from llamadial.app.presets.routing import Routing
from llamadial.base.origin import Origin
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.compat.access import open_to_web_pages
from llamadial.fit.findings import Finding
from llamadial.hardware.monitor import Monitor
from llamadial.server import preflight
from llamadial.server.api.client import Client
from llamadial.server.builds.probe import Build
from llamadial.server.dry_run import DRY_RUN_MIB, dry_runs_only_if
from llamadial.server.keys import api_key_of, keys_hidden
from llamadial.server.process.child import GRACE_SECONDS, Child
from llamadial.server.rpc.client import stop_client
from llamadial.service.servers import attach, orphans
from llamadial.service.servers.loading import Loading
from llamadial.service.servers.observer import Observer, first_of
from llamadial.service.servers.status import Source, State
from llamadial.service.servers.telemetry import Telemetry
from llamadial.service.servers.watched import Watched
from llamadial.service.servers.workers import watch_workers, with_lost_worker, worker_obstacle

RESTART_PAUSES = (1.0, 5.0, 15.0, 60.0, 300.0)  # seconds before each restart after a crash; it gives up after the last
_IDS = itertools.count(1)
_STEADY_SECONDS = 600  # after running this long, a server's restarts begin again with the first pause


class Session(Watched):
    """A server in the service.

    `start` and `attach` first end its previous run, and a failure sets its state instead of raising.
    """

    def __init__(self, monitor: Monitor) -> None:
        super().__init__(monitor)
        self.id = next(_IDS)
        self.owner: object = "its maker"  # the client that it stops with; None if it is kept running
        self.asked: KeptServer | None = None  # the request that restores it
        self.origin = Origin.here()  # the folder and the variables that it was last started with
        self.observer: Observer | None = None
        self._task: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()
        self._after_end: State = "stopped"

    @property
    def kept(self) -> bool:
        return self.owner is None

    async def start(self, command: Command, title: str) -> None:
        """Launch the command, and return once the process exists or has failed to start."""
        if command.build is None:
            raise UserError(NO_BUILD)
        async with self._turn:
            await self._end(replaced=True)
            self._begin("launched", title, self._supervise(command, command.build), command)
        await self.until(lambda: self.state != "starting")

    async def attach(self, address: str = "", api_key: str | None = None, log: Path | None = None) -> None:
        """Watch a server that we did not start, by its address, its log file or both.

        Raises `UserError`, with nothing changed, when it is not there.
        """
        client = await attach.reach(address, api_key, log)
        async with self._turn:
            await self._end()
            self._begin(
                "attached", client.url if client else log.name if log else "", self._watch_attached(client, log)
            )
        await self.until(lambda: self.state != "starting")

    async def refuse(self, title: str, failure: Finding) -> None:
        """Record a failure for a server that cannot even be launched, such as a set's member whose preset is gone."""
        async with self._turn:
            await self._end()
            self._begin("launched", title, self.fail(failure))
        await self.until(lambda: self.state != "starting")

    async def stop(self) -> None:
        """Stop our server and wait until its memory is free. An attached server is only detached from."""
        async with self._turn:
            await self._end()

    def look_closely(self) -> None:
        """Poll an idle server that has no log more often for a while, because a client has begun to show it."""
        if self.observer and self.observer.poller:
            self.observer.poller.look_closely()

    def _leaves_room(self) -> bool:
        return self.state == "ready" and self.telemetry.leaves_room(DRY_RUN_MIB)

    def _begin(
        self, source: Source, title: str, life: Coroutine[Any, Any, None], command: Command | None = None
    ) -> None:
        self.source, self.title, self.command, self.url, self.failure = source, title, command, None, None
        self.run, self.flags, self.api_key = self.run + 1, command.config if command else Config(), None
        self.telemetry = Telemetry(self.monitor, command if isinstance(command, Launch) else None)
        if isinstance(command, Routing):
            self.telemetry.routed, self.telemetry.notes = command.models, list(command.findings())
        self.origin, self._task = Origin.here(), asyncio.create_task(life)
        self._task.add_done_callback(self._on_task_ended)
        self.become("starting")

    async def _end(self, replaced: bool = False) -> None:
        """End the current run.

        If it is being `replaced`, skip the "stopped" state, which would take it off every list.
        """
        if self._task:
            self._after_end = "starting" if replaced else "stopped"
            if not self._task.cancelling():
                self._task.cancel()
            try:
                await asyncio.wait([self._task])  # even if it is done, so that `_on_task_ended` has run
            finally:
                self._after_end = "stopped"

    def _on_task_ended(self, task: "asyncio.Task[None]") -> None:
        self.observer = self.client = self.restart_in = None
        if not task.cancelled() and (error := task.exception()):
            self.failure = Finding("internal-error", "error", f"Llamadial could not go on watching: {error!r}.")
            self.become("failed")
            sys.excepthook(type(error), error, error.__traceback__)
        else:
            self.become(self._after_end if self.active else self.state)

    async def _watch_attached(self, client: Client | None, log: Path | None) -> None:
        if client:
            self.client, self.url, self.api_key = client, client.url, client.api_key
        self.observer = Observer(self, client, logged=log is not None)
        async with dry_runs_only_if(self._leaves_room):
            await attach.follow(self, self.observer, log)

    async def _supervise(self, command: Command, build: Build) -> None:
        """Run the server, and restart it after a crash if it is kept or the settings say so.

        Only a server that has once been ready is restarted, since one that cannot load would fail in the same way
        again.
        """
        restarts = 0
        while True:
            async with dry_runs_only_if(self._leaves_room):
                failure = await self._serve(command, build)
            ready_since = self.telemetry.ready_since
            if ready_since and time.monotonic() - ready_since > _STEADY_SECONDS:
                restarts = 0
            again = (ready_since or restarts) and failure.id != "ended" and restarts < len(RESTART_PAUSES)
            if again and (self.kept or (await asyncio.to_thread(SETTINGS.load)).restart_after_crash):
                self.restart_in = RESTART_PAUSES[restarts]
            await self.fail(failure)
            if self.restart_in is None:
                return
            await asyncio.sleep(self.restart_in)
            restarts += 1
            self._renew(failure)

    def _renew(self, failure: Finding) -> None:
        before, self.telemetry = self.telemetry, Telemetry(self.monitor, self.launch)
        self.telemetry.log, self.telemetry.routed = before.log, before.routed
        self.telemetry.notes.append(Finding("restarted", "warning", f"The server was restarted. {failure.message}"))
        self.run, self.failure, self.restart_in = self.run + 1, None, None
        self.become("starting")

    async def _serve(self, command: Command, build: Build) -> Finding:
        """Run the server until it exits by itself, and return a finding that says why."""
        telemetry = self.telemetry
        if obstacle := await asyncio.to_thread(preflight.obstacle, command.config) or await worker_obstacle(command):
            return obstacle
        telemetry.notes += preflight.influences(build.engine.has(features.READS_CONFIG_INI))
        self.api_key = await asyncio.to_thread(api_key_of, command.config)
        if not (self.api_key or self.routing):
            telemetry.unguarded = open_to_web_pages(command.config, build.engine)
        await relist_unwatched(self.monitor, build)
        await telemetry.read_machine()
        try:
            private = replace(command, config=await asyncio.to_thread(keys_hidden, command.config, build))
            child = await Child.start(private.argv, private.env, self._on_output)
        except UserError as error:
            return Finding("cannot-start", "error", str(error))
        try:
            telemetry.pid, telemetry.loading = child.pid, Loading(child.pid, self.launch)
            self.become("loading")
            await first_of(child.wait(), self._observe(command, build, child.pid), watch_workers(self, command, child))
        finally:
            telemetry.loading = None
            ready = telemetry.ready_since is not None
            status = await (child.stop(GRACE_SECONDS) if ready else stop_client(child, command.config, grace=1))
            if client := self.client:
                self.client = None
                await client.close()
            await relist_unwatched(self.monitor, build)
            await telemetry.wait_for_release()
        return await with_lost_worker(telemetry.cause_of(status), command)

    async def _observe(self, command: Command, build: Build, pid: int) -> None:
        """Observe the running server, and never return.

        Once it is ready, a bug in observing is reported and does not stop it.
        """
        try:
            await asyncio.to_thread(orphans.record, pid, self.title)

            async def follow() -> None:
                self.client = await self._connect(command)
                self.observer = observer = Observer(self, self.client, logged=True)
                await observer.become_ready()
                self.become("ready")
                await asyncio.to_thread(orphans.record, pid, self.title)
                await relist_unwatched(self.monitor, build)
                await observer.poll()

            await first_of(Observer(self, None, logged=True).read_machine(), follow())
        except Exception as error:
            if self.state != "ready":
                raise
            sys.excepthook(type(error), error, error.__traceback__)
        await asyncio.Event().wait()

    async def _connect(self, command: Command) -> Client:
        address = Address.of(command.config)
        if not (address.port or address.socket_file):  # the system chooses the port, and the log reports it
            await self.until(lambda: self.facts.address)
            logged = urlsplit(self.facts.address or "").port  # ik_llama.cpp logs it as 0
            address = replace(address, port=logged or await asyncio.to_thread(preflight.port_of, self.pid) or 0)
        self.url = address.url
        return await Client.open(self.url, self.api_key, address.socket_file, ours=True)

    def _on_output(self, lines: list[str]) -> None:
        before = self.facts.address
        self.telemetry.feed(lines)
        if self.facts.address == before:
            self.notify_soon()
        else:
            self.notify()
