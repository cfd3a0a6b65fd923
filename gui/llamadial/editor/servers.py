"""The servers as the window has them: it follows the service, and shows one of them."""

import asyncio
import contextlib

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

LOOK_SECONDS = 1.0  # between two looks for a service that a command may have started


class ShownServers(Servers):
    """One server is always shown, if only an empty one. It stays listed while it is shown, even once stopped."""

    def __init__(self, tasks: Background) -> None:
        super().__init__()
        self.starting: Event[[]] = Event()  # this window has launched the server that is now shown
        self.shown = Server()
        self.sessions = [self.shown]
        self.hidden = False  # the window is out of sight
        self._tasks, self._connection, self._monitor = tasks, Background(), Monitor()
        self._needed = asyncio.Event()
        self._looked_at: object = None
        self._addresses: dict[Server, Attached] = {}
        self._known: set[Server] = set()

    @property
    def own(self) -> list[Server]:
        """The running servers that would end with this window."""
        return [server for server in self.running if server.mine]

    @property
    def attached(self) -> list[Attached]:
        """How to find again the servers that this window watches but did not start."""
        return [address for server, address in self._addresses.items() if server.active]

    def stay_connected(self) -> None:
        if not self._connection.busy():
            self._connection.run(self._stay_connected())

    async def _stay_connected(self) -> None:
        """Follow the service whenever one runs. One that was killed is started again."""
        while True:
            self._needed.clear()
            with contextlib.suppress(UserError, OSError):  # which a launch would tell
                if link := await asyncio.to_thread(client.revived):
                    await self.follow(link)
            await first_of(self._needed.wait(), asyncio.sleep(LOOK_SECONDS))

    async def service(self) -> Link:
        """Start the service if need be."""
        link = await asyncio.to_thread(client.started)
        self.stay_connected()
        while self.link is not link:
            if not link.is_open:
                raise Lost
            self._needed.set()
            await first_of(self.until(lambda: self.link is link), asyncio.sleep(LOOK_SECONDS))
        return link

    async def read_sample(self) -> Sample:
        """Read the machine through the service if one runs, since that knows its servers' processes."""
        with contextlib.suppress(Lost):
            if link := await asyncio.to_thread(client.running):
                return (await link.call(operations.surroundings))[0]
        return await asyncio.to_thread(self._monitor.sample)

    def likely_replaced(self, config: Config) -> Server | None:
        """Return the running server that has the same model, or else the one that is shown, or else the first."""
        running = sorted(self.running, key=lambda one: one is not self.shown)
        return next((one for one in running if one.has_model_of(config)), running[0] if running else None)

    def show(self, server: Server, model: str = "") -> None:
        """Of a router, `model` becomes the one that its facts tell of and its tools work on."""
        self.shown = server
        server.choose_model(model)
        if server not in self.sessions:
            self.sessions.append(server)
        self._tell()

    def hide(self, hidden: bool) -> None:
        self.hidden = hidden
        self._say_what_is_shown()

    async def watch(self, address: str, api_key: str | None, log: str | None) -> None:
        """Attach to a server that Llamadial did not start, and show it."""
        server = await self.attach(address, api_key, log)
        self._addresses[server] = Attached(address, log, api_key)
        self.show(server)

    async def paste(self, text: str) -> None:
        """Show a log that was pasted. Raises `UserError`, with nothing changed, if it is not llama.cpp's."""
        read, pasted = await read_pasted(text), Server()
        pasted.source, pasted.title, pasted.telemetry = read.source, read.title, read.telemetry
        pasted.state, pasted.failure = read.state, read.failure
        self.sessions = [one for one in self.sessions if one.source != "pasted"]
        self.show(pasted)

    async def close(self, server: Server) -> None:
        """Stop it, and take it off the list."""
        await self.stop([server])
        self.sessions = [one for one in self.sessions if one is not server]
        self.show(self.shown if self.shown is not server else self.sessions[-1] if self.sessions else Server())

    async def stop_running(self) -> None:
        """Go on watching those that Llamadial did not start."""
        await self.stop(self.running)

    def _started(self, server: Server) -> None:
        self.show(server)
        self.starting.emit()

    def _is_listed(self, server: Server) -> bool:
        return (
            server is self.shown or super()._is_listed(server) or (server.source == "pasted" and bool(server.failure))
        )

    def _tell(self) -> None:
        """A server that another client starts is shown if the page has nothing else to show."""
        new = [one for one in self.running if one not in self._known]
        if new and self.shown.state == "stopped" and self.shown.source != "pasted":
            self.shown = new[0]
        self._known = set(self.running)
        self._say_what_is_shown()
        super()._tell()

    def _say_what_is_shown(self) -> None:
        looked_at = self.link, None if self.hidden or self.shown.state == "stopped" else self.shown.id
        if self.link and looked_at != self._looked_at:
            self._tasks.run(_quietly_look(self.link, looked_at[1]))
        self._looked_at = looked_at


async def _quietly_look(link: Link, id: int | None) -> None:
    with contextlib.suppress(Lost):
        await link.call(operations.look, id)
