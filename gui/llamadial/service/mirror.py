"""A client's copy of the service's servers, and what it can do with them."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from llamadial.app.host.kept import StartRequest
from llamadial.base import host
from llamadial.base.events import Event
from llamadial.link import client
from llamadial.link.link import Link, Lost
from llamadial.link.messages import typed
from llamadial.server.api.client import Client
from llamadial.server.dry_run import end_dry_runs
from llamadial.server.facts import Facts
from llamadial.server.log.lines import LogBuffer
from llamadial.service import tunnel
from llamadial.service.servers import operations, starting
from llamadial.service.servers.news import News, Summary, patched, watch
from llamadial.service.servers.observation import Observation
from llamadial.service.servers.observer import first_of
from llamadial.service.servers.roster import Roster
from llamadial.service.servers.starting import Placing, Started
from llamadial.service.servers.status import Status


class Server(Status):
    """One server as a client sees it."""

    def __init__(self, id: int = 0) -> None:
        super().__init__()
        self.id = id
        self.kept = False  # whether it keeps running after its client has gone
        self.mine = False  # whether it stops when this process ends
        self.chosen_model = ""  # the router's model that `facts.serving` describes
        self._summary: Any = None
        self._client: tuple[object, Client] | None = None
        self._forward: asyncio.Server | None = None  # the local port through which `connect` reaches a remote host

    async def connect(self) -> Client | None:
        if self.state != "ready" or not self.url:
            return None
        if not self._client or self._client[0] != (self.url, self.api_key):
            ours = self.source == "launched"
            opening = (
                self._through_forward(self.url)
                if host.other()
                else Client.open(self.url, self.api_key, self.socket_file, ours)
            )
            self._client = (self.url, self.api_key), await opening
        return self._client[1]

    async def _through_forward(self, url: str) -> Client:
        self.close_forward()
        endpoint = tunnel.Endpoint.of(url, self.socket_file)
        self._forward = await tunnel.listen(0, endpoint, partial(asyncio.to_thread, client.started))
        here = tunnel.with_address(url, "127.0.0.1", self._forward.sockets[0].getsockname()[1])
        return replace(await Client.open(here, self.api_key), url=url)

    def close_forward(self) -> None:
        if self._forward:
            self._forward.close()
            self._forward = self._client = None

    def choose_model(self, model: str) -> None:
        self.chosen_model = model
        if model in (children := self.facts.children):
            children[model] = children.pop(model)

    def take(self, news: News) -> None:
        self._summary = patched(self._summary, news.changes)
        now: Summary = typed(self._summary, Summary)
        if now.run != self.run:
            log, self.telemetry = self.log, Observation(self.launch)
            self.telemetry.log = log
        if news.new_command:
            self.command, self.telemetry.launch = news.launch or news.routing, news.launch
        self._take_observation(news, now)
        self.run, self.source, self.title, self.set_name = now.run, now.source, now.title, now.set_name
        self.url, self.api_key, self.flags, self.kept, self.mine = now.url, now.api_key, now.flags, now.kept, now.mine
        self.failure, self.restart_in = now.failure, now.restart_in
        for state in news.passed[:-1]:
            self.become(state)
        self.become(now.state)

    def lose(self) -> None:
        """Mark it as stopped, since the service that ran it has ended."""
        self.close_forward()
        self.id, self.restart_in, self.telemetry.pid = 0, None, None
        self.become("stopped" if self.active else self.state)

    def _take_observation(self, news: News, now: Summary) -> None:
        seen = self.telemetry
        seen.routed = self.routing.models if self.routing else {}
        seen.pid, seen.progress, seen.model_ids = now.pid, now.progress, now.model_ids
        seen.lessons, seen.findings = now.lessons, now.findings
        if now.facts.children.keys() - seen.facts.children.keys():  # a model that has just been loaded is shown
            self.chosen_model = ""
        _update(seen.facts, now.facts)
        self.choose_model(self.chosen_model)
        seen.log = LogBuffer() if news.new_log else seen.log
        seen.log.extend(news.lines)
        seen.log.total = news.total_lines
        seen.samples.extend(news.samples)
        seen.speeds.extend(news.speeds)


class Servers(Roster[Server]):
    """A client's copy of the service's servers. Keep `follow` running to update it, or use `connected`.

    A stopped server is removed from the list, but its object stays readable.
    """

    def __init__(self) -> None:
        super().__init__()
        self.link: Link | None = None  # set while the copy is current
        self.server_changed: Event[[Server]] = Event()  # also emitted for each state that a server only passed through
        self._heard = asyncio.Event()

    async def follow(self, link: Link) -> None:
        """Keep the copy up to date until the connection to the service ends, and then raise `Lost`."""

        def take(news: list[News]) -> None:
            self.link = link
            for one in news:
                self._server(one.id).take(one)
            self._notify()

        try:
            await link.follow(watch, take)
        finally:
            self.link = None
            for server in self.sessions:
                server.lose()
            self._notify()

    async def service(self) -> Link:
        if self.link is None:
            raise Lost
        return self.link

    async def start(self, request: StartRequest, placing: Placing | None = None) -> list[tuple[Server, bool]]:
        """Start a preset, a configuration or a set. Return each server, with whether it was running already."""
        await end_dry_runs()  # in case one was started before the service was running
        link, found = await self.service(), list[tuple[Started, Server]]()

        def hold(started: Started) -> None:
            found.append((started, self._server(started.id)))
            self._on_started(found[-1][1])

        await link.follow(starting.start, hold, request, placing)
        for started, server in found:
            await self._wait_for_run(server, started)
        return [(server, started.outcome == "was running") for started, server in found]

    async def attach(self, address: str, api_key: str | None = None, log: str | None = None) -> Server:
        started = await (await self.service()).call(operations.attach, address, api_key, log)
        await self._wait_for_run(server := self._server(started.id), started)
        return server

    async def stop(self, servers: Sequence[Server]) -> None:
        """End these servers, and wait until their memory is free."""
        if self.link and (ids := [server.id for server in servers if server.id]):
            await self.link.call(operations.stop, ids)
            await self.until(lambda: all(server.state == "stopped" or not server.id for server in servers))

    async def keep(self, servers: Sequence[Server]) -> None:
        await (await self.service()).call(operations.keep, [server.id for server in servers])

    async def release(self) -> None:
        """Stop the servers that this process started and did not ask to keep, and wait until they have stopped."""
        with contextlib.suppress(Lost):
            if self.link:
                await self.link.call(operations.release)
                await self.until(lambda: not any(one.mine and one.active for one in self.sessions))

    async def until(self, reached: Callable[[], object]) -> None:
        while not reached():
            await self._heard.wait()

    def _on_started(self, server: Server) -> None:
        """Do nothing. A subclass overrides this to hear of each server that this client has asked to start."""

    def _is_listed(self, server: Server) -> bool:
        return bool(server.id) and (server.state != "stopped" or not server.run)

    def _server(self, id: int) -> Server:
        if not (server := next((one for one in self.sessions if one.id == id), None)):
            self.sessions.append(server := Server(id))
            server.subscribe(partial(self.server_changed.emit, server))
        return server

    async def _wait_for_run(self, server: Server, started: Started) -> None:
        await self.until(lambda: server.run >= started.run or not server.id)

    def _notify(self) -> None:
        for server in self.sessions:
            if not server.active:
                server.close_forward()
        self.sessions = list(filter(self._is_listed, self.sessions))
        heard, self._heard = self._heard, asyncio.Event()
        heard.set()
        self.changed.emit()


@contextlib.asynccontextmanager
async def connected(link: Link | None = None) -> AsyncIterator[Servers]:
    """Yield the service's servers, starting the service if necessary.

    Servers that were started inside the block, and not kept, are stopped when it ends.
    """
    servers, link = Servers(), link or await asyncio.to_thread(client.started)
    following = asyncio.create_task(servers.follow(link))
    try:
        await first_of(servers.until(lambda: servers.link), asyncio.wait([following]))
        yield servers
    finally:
        await servers.release()
        following.cancel()
        await asyncio.gather(following, return_exceptions=True)


def _update(facts: Facts, now: Facts) -> None:
    """Update `facts` from `now` in place, including a router's children, since pages keep references to them."""
    for name in now.children.keys() & facts.children.keys():
        _update(facts.children[name], now.children[name])
        now.children[name] = facts.children[name]
    vars(facts).update(vars(now))
