"""What can be seen of a server, and who is told when it changes."""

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
    """All of it stays readable after the server has ended, until the next one starts."""

    def __init__(self) -> None:
        self.id = 0  # in the service; 0 for one that the service does not know
        self.run = 0  # counts its starts
        self.state: State = "stopped"
        self.failure: Finding | None = None
        self.source: Source | None = None
        self.title = ""
        self.set_name = ""  # of the set that it was started with
        self.command: Command | None = None
        self.flags = Config()  # as it runs; empty where they cannot be known
        self.url: str | None = None
        self.api_key: str | None = None
        self.restart_in: float | None = None  # seconds, while a restart after a crash is pending
        self.telemetry = Observation()
        self._changed: Event[[]] = Event()
        self._soon: asyncio.TimerHandle | None = None

    @property
    def launch(self) -> Launch | None:
        """None for a router, and for a server that we did not start."""
        return self.telemetry.launch

    @property
    def routing(self) -> Routing | None:
        """The command of a set that runs on demand."""
        return self.command if isinstance(self.command, Routing) else None

    @property
    def socket_file(self) -> str | None:
        return Address.of(self.flags).socket_file if self.source == "launched" else None

    @property
    def asleep(self) -> bool:
        """It answers, but holds no model in memory until the next request."""
        models = [one for one in self.facts.children.values() if not one.ended] if self.facts.router else [self.facts]
        return self.state == "ready" and bool(models) and all(one.sleeping for one in models)

    @property
    def pid(self) -> int | None:
        """Of our own server, while it lives."""
        return self.telemetry.pid if self.source == "launched" else None

    @property
    def active(self) -> bool:
        return self.state in ("starting", "loading", "ready")

    @property
    def stoppable(self) -> bool:
        """It is our own, and it runs or is about to be restarted."""
        return self.source == "launched" and (self.active or self.restart_in is not None)

    @property
    def port(self) -> int | None:
        return urlsplit(self.url).port if self.url else self.command.port if self.command else None

    @property
    def working(self) -> bool:
        """It is reading a prompt or writing a reply, or one of a router's models is."""
        models = (facts for facts in (self.facts, *self.facts.children.values()) if not facts.ended)
        return self.active and any(slot.busy for facts in models for slot in facts.slots.values())

    @property
    def embeds(self) -> bool:
        """The model that is shown has no replies, and so no chat and no speed of writing."""
        return bool(self.telemetry.serving and self.telemetry.serving.config.embeds)

    @property
    def loaded_models(self) -> list[str]:
        """The ids of those that a router has loaded, or is loading."""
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
        """Now; 0 while it is idle."""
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
        """A router has none, and so matches only another router's flags."""
        own = self.launch.asked if self.launch else Config()
        return own.only(groups.MODEL).flags == config.only(groups.MODEL).flags

    def runs(self, config: Config) -> bool:
        """Whether these are the flags that it was launched with, on whichever port."""
        return self.launch is not None and self.launch.asked.without({"port"}) == config.effective().without({"port"})

    def subscribe(self, callback: Callable[[], object]) -> Callable[[], None]:
        """Calls back at each change of state and each reading, and at most five times a second for the log."""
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
        """False if it failed or was stopped first."""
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
