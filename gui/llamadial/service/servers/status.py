"""A server's observable state, and the callbacks that are told when it changes."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Literal
from urllib.parse import urlsplit

from llamadial.app.launch import Command, Launch
from llamadial.app.presets.routing import Routing
from llamadial.base.events import Event
from llamadial.config import groups
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.fit.findings import Finding
from llamadial.hardware.sample import Sample
from llamadial.server.api.client import Client
from llamadial.server.facts import Facts
from llamadial.server.log.lines import LogBuffer
from llamadial.service.servers.observation import Observation

State = Literal["stopped", "starting", "loading", "ready", "failed"]
Source = Literal["launched", "attached", "pasted"]


class Status:
    """The state of one server. It stays readable after the server has ended, until the next run starts."""

    def __init__(self) -> None:
        self.id = 0  # its id in the service; 0 if the service does not know it
        self.run = 0  # how many times it has been started
        self.state: State = "stopped"
        self.failure: Finding | None = None
        self.source: Source | None = None
        self.title = ""
        self.set_name = ""  # the set that it was started with, if any
        self.command: Command | None = None
        self.flags = Config()  # the flags that it runs with; empty if they cannot be known
        self.url: str | None = None
        self.api_key: str | None = None
        self.restart_in: float | None = None  # seconds, while a restart after a crash is pending
        self.telemetry = Observation()
        self._changed: Event[[]] = Event()
        self._soon: asyncio.TimerHandle | None = None

    @property
    def launch(self) -> Launch | None:
        """Return its launch, or None for a router and for a server that we did not start."""
        return self.telemetry.launch

    @property
    def routing(self) -> Routing | None:
        """Return its router command, if it serves an on-demand set."""
        return self.command if isinstance(self.command, Routing) else None

    @property
    def socket_file(self) -> str | None:
        return Address.of(self.flags).socket_file if self.source == "launched" else None

    @property
    def asleep(self) -> bool:
        """Return whether it answers but holds no model in memory until the next request."""
        models = [one for one in self.facts.children.values() if not one.ended] if self.facts.router else [self.facts]
        return self.state == "ready" and bool(models) and all(one.sleeping for one in models)

    @property
    def pid(self) -> int | None:
        """Return its process id, if we started it and it is still alive."""
        return self.telemetry.pid if self.source == "launched" else None

    @property
    def active(self) -> bool:
        return self.state in ("starting", "loading", "ready")

    @property
    def stoppable(self) -> bool:
        """Return whether we started it, and it is running or about to be restarted."""
        return self.source == "launched" and (self.active or self.restart_in is not None)

    @property
    def port(self) -> int | None:
        return urlsplit(self.url).port if self.url else self.command.port if self.command else None

    @property
    def working(self) -> bool:
        """Return whether it, or one of a router's models, is reading a prompt or writing a reply."""
        models = (facts for facts in (self.facts, *self.facts.children.values()) if not facts.ended)
        return self.active and any(slot.busy for facts in models for slot in facts.slots.values())

    @property
    def embeds(self) -> bool:
        """Return whether the shown model is for embeddings or reranking, and so has no chat and no decode speed."""
        return bool(self.telemetry.serving and self.telemetry.serving.config.embeds)

    @property
    def loaded_models(self) -> list[str]:
        """Return the ids of the models that a router has loaded or is loading."""
        return [name for name, child in self.facts.children.items() if self.active and not child.ended]

    @property
    def facts(self) -> Facts:
        return self.telemetry.facts

    @property
    def findings(self) -> list[Finding]:
        return self.telemetry.findings

    @property
    def samples(self) -> deque[Sample]:
        return self.telemetry.samples

    @property
    def decode_tps(self) -> float | None:
        """Return its current decode speed in tokens a second, which is 0 while it is idle and None if unknown."""
        return self.telemetry.speeds[-1] if self.telemetry.speeds and self.active else None

    @property
    def log(self) -> LogBuffer:
        return self.telemetry.log

    def model_state(self, model: str) -> str:
        """Return whether one of a router's models is unloaded, loading, loaded or sleeping."""
        facts = self.facts.children.get(model)
        if facts is None or facts.ended or not self.active:
            return "unloaded"
        return "sleeping" if facts.sleeping else "loaded" if facts.ready else "loading"

    async def connect(self) -> Client | None:
        """Return an HTTP client for the server, or None while it does not answer or is known only by its log."""
        raise NotImplementedError

    def has_model_of(self, config: Config) -> bool:
        """Return whether it was launched with the same model as `config`.

        A router matches only flags that name no model.
        """
        own = self.launch.asked if self.launch else Config()
        return own.only(groups.MODEL).flags == config.only(groups.MODEL).flags

    def runs(self, config: Config) -> bool:
        """Return whether it was launched with these flags, ignoring the port."""
        return self.launch is not None and self.launch.asked.without({"port"}) == config.effective().without({"port"})

    def subscribe(self, callback: Callable[[], object]) -> Callable[[], None]:
        """Call `callback` at each change of state, at each sample, and at most five times a second for the log.

        Return a function that unsubscribes.
        """
        return self._changed.subscribe(callback)

    async def until(self, reached: Callable[[], object]) -> None:
        changed = asyncio.Event()
        unsubscribe = self.subscribe(changed.set)
        try:
            while not reached():
                await changed.wait()
                changed.clear()
        finally:
            unsubscribe()

    async def wait_ready(self) -> bool:
        """Wait for the load to end, and return False if the server failed or was stopped instead of becoming ready."""
        await self.until(lambda: self.state not in ("starting", "loading"))
        return self.state == "ready"

    def become(self, state: State) -> None:
        self.state = state
        self.notify()

    def notify(self) -> None:
        if self._soon:
            self._soon.cancel()
            self._soon = None
        self._changed.emit()

    def notify_soon(self) -> None:
        self._soon = self._soon or asyncio.get_running_loop().call_later(0.2, self.notify)
