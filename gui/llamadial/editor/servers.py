"""The window's copy of the service's servers, its connection to the service, and which server it shows."""

import asyncio
import contextlib
import logging
from collections.abc import Iterable, Sequence

from llamadial.base import host
from llamadial.base.background import Background
from llamadial.base.events import Event
from llamadial.config.config import Config
from llamadial.editor.last_state import Attached
from llamadial.errors import UserError
from llamadial.hardware.monitor import Monitor
from llamadial.hardware.sample import Sample
from llamadial.link import client
from llamadial.link.link import Link, Lost
from llamadial.service.mirror import Server, Servers
from llamadial.service.servers import operations
from llamadial.service.servers.attach import read_pasted
from llamadial.service.servers.observer import first_of

log = logging.getLogger(__name__)
LOOK_SECONDS = 1.0  # how often to look for a service that a command may have started


class ShownServers(Servers):
    """The servers, of which one is always shown, if only an empty placeholder.

    The shown one stays listed after it stops.
    """

    def __init__(self, tasks: Background) -> None:
        super().__init__()
        self.starting: Event[[]] = Event()  # this window has launched the server that is now shown
        self.attached_changed: Event[[]] = Event()
        self.shown = Server()
        self.sessions = [self.shown]
        self.hidden = False  # whether the window is out of sight
        self._tasks, self._connection, self._monitor = tasks, Background(), Monitor()
        self._needed, self._attaching = asyncio.Event(), asyncio.Lock()
        self._looked_at: object = None
        self._attached: dict[Attached, Server] = {}  # a server without an id is not being watched at present
        self._known: list[Server] = []  # the servers that were running at the service's last update

    @property
    def own(self) -> list[Server]:
        """Return the running servers that would stop when this window closes."""
        return [server for server in self.running if server.mine]

    @property
    def attached(self) -> list[Attached]:
        """Return the addresses that the user has attached to and not detached from."""
        return list(self._attached)

    def stay_connected(self) -> None:
        if not self._connection.busy():
            self._connection.run(self._stay_connected())

    async def _stay_connected(self) -> None:
        """Stay connected to the service whenever one runs, and restart one that was killed."""
        complaint = ""
        while True:
            self._needed.clear()
            try:
                if link := await asyncio.to_thread(client.linked_or_restarted):
                    complaint = ""
                    self._tasks.run(self._watch_again())
                    await self.follow(link)
            except Lost:
                if self._known and not host.other():  # a remote host's servers outlive a lost connection
                    log.warning("%s", _loss_text(self._known))
                self._known = []
            except (UserError, OSError) as error:
                if complaint != (complaint := str(error)):
                    log.warning("%s", complaint)
            await first_of(self._needed.wait(), asyncio.sleep(LOOK_SECONDS))

    async def service(self) -> Link:
        """Return the link to the service once the list of servers is current.

        Start the service if it is not running.
        """
        link = await asyncio.to_thread(client.started)
        self.stay_connected()
        while self.link is not link:
            if not link.is_open:
                raise Lost
            self._needed.set()
            await first_of(self.until(lambda: self.link is link), asyncio.sleep(LOOK_SECONDS))
        return link

    async def read_sample(self) -> Sample:
        """Return a hardware sample. It comes from the service if one runs, since that knows its servers' processes."""
        if remote := client.remote():
            return (await remote.link.call(operations.surroundings))[0]
        with contextlib.suppress(Lost):
            if link := await asyncio.to_thread(client.running):
                return (await link.call(operations.surroundings))[0]
        return await asyncio.to_thread(self._monitor.sample)

    def likely_replaced(self, config: Config) -> Server | None:
        """Return the running server that has the same model, or else the one that is shown, or else the first."""
        running = sorted(self.running, key=lambda one: one is not self.shown)
        return next((one for one in running if one.has_model_of(config)), running[0] if running else None)

    def show(self, server: Server, model: str = "") -> None:
        """Put a server on the Server page. For a router, `model` picks the model that the page describes."""
        self.shown = server
        server.choose_model(model)
        if server not in self.sessions:
            self.sessions.append(server)
        self._notify()

    def hide(self, hidden: bool) -> None:
        self.hidden = hidden
        self._tell_service_what_is_shown()

    async def watch(self, address: str, api_key: str | None, log: str | None) -> None:
        """Attach to a server that Llamadial did not start, and show it.

        Forget earlier addresses that no longer answer.
        """
        wanted = Attached(address, log, api_key)
        if not ((server := self._attached.get(wanted)) and server.active):
            server = await self.attach(address, api_key, log)
        self._attached = {**{known: one for known, one in self._attached.items() if one.active}, wanted: server}
        self.attached_changed.emit()
        self.show(server)

    def restore_attached(self, addresses: Iterable[Attached]) -> None:
        """Attach again to what an earlier window watched. An address that does not answer is kept for next time."""
        self._attached = {address: Server() for address in addresses} | self._attached
        self._tasks.run(self._watch_again())

    async def _watch_again(self) -> None:
        for known in [known for known, server in self._attached.items() if not server.id]:
            async with self._attaching:
                if known in self._attached and not self._attached[known].id:
                    with contextlib.suppress(UserError):
                        self._attached[known] = server = await self.attach(known.address, known.api_key, known.log)
                        if not self.shown.id and self.shown.source != "pasted":
                            self.show(server)

    async def stop(self, servers: Sequence[Server]) -> None:
        if detached := [known for known, server in self._attached.items() if server in servers]:
            self._attached = {known: one for known, one in self._attached.items() if known not in detached}
            self.attached_changed.emit()
        await super().stop(servers)

    async def paste(self, text: str) -> None:
        """Show a log that was pasted. Raises `UserError`, with nothing changed, if it is not llama.cpp's."""
        read, pasted = await read_pasted(text), Server()
        pasted.source, pasted.title, pasted.telemetry = read.source, read.title, read.telemetry
        pasted.state, pasted.failure = read.state, read.failure
        self.sessions = [one for one in self.sessions if one.source != "pasted"]
        self.show(pasted)

    async def close(self, server: Server) -> None:
        """Stop a server, and take it off the list."""
        await self.stop([server])
        self.sessions = [one for one in self.sessions if one is not server]
        self.show(self.shown if self.shown is not server else self.sessions[-1] if self.sessions else Server())

    async def stop_running(self) -> None:
        """Stop every server that Llamadial started. Attached ones are still watched."""
        await self.stop(self.running)

    def _on_started(self, server: Server) -> None:
        self.show(server)
        self.starting.emit()

    def _is_listed(self, server: Server) -> bool:
        return (
            server is self.shown or super()._is_listed(server) or (server.source == "pasted" and bool(server.failure))
        )

    def _notify(self) -> None:
        """Notify listeners of a change.

        If the page shows no live server, show one that another client has just started.
        """
        new = [one for one in self.running if one not in self._known]
        if new and (self.shown.state == "stopped" or not self.shown.id) and self.shown.source != "pasted":
            self.shown = new[0]
        if self.link:
            self._known = self.running
        self._tell_service_what_is_shown()
        super()._notify()

    def _tell_service_what_is_shown(self) -> None:
        looked_at = self.link, None if self.hidden or self.shown.state == "stopped" else self.shown.id
        if self.link and looked_at != self._looked_at:
            self._tasks.run(_report_shown(self.link, looked_at[1]))
        self._looked_at = looked_at


def _loss_text(servers: Sequence[Server]) -> str:
    names = ", ".join(f"“{one.title}”" for one in servers)
    returning = (
        " Servers that were told to stay come back when it restarts." if any(one.kept for one in servers) else ""
    )
    return f"Llamadial’s service has ended, which stopped {names}.{returning}"


async def _report_shown(link: Link, id: int | None) -> None:
    with contextlib.suppress(Lost):
        await link.call(operations.look, id)
