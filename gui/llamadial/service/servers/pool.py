"""All the servers that the app runs or looks at, and the one of them that is shown."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from llamadial.base.events import Event
from llamadial.config.config import Config
from llamadial.fit.neighbour import Neighbour
from llamadial.hardware.monitor import Monitor
from llamadial.service.servers import neighbours
from llamadial.service.servers.session import Session


class Pool:
    """It always has a session. One that was stopped stays while it is shown, and one that failed until it is closed."""

    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self.changed: Event[[]] = Event()  # any session, or which of them is shown
        self.sessions: list[Session] = []
        self._hidden = False
        self.shown = self._add()

    @property
    def running(self) -> list[Session]:
        """Our own servers that run, or are about to be restarted."""
        return [session for session in self.sessions if session.stoppable]

    @property
    def pids(self) -> list[int]:
        return [pid for session in self.sessions if (pid := session.pid)]

    @property
    def titles(self) -> dict[int, str]:
        """Of the servers and the routers' models, by process id."""
        models = {pid: name for one in self.sessions for pid, name in one.telemetry.model_ids.items() if name}
        cards = ((one, gpu) for one in self.sessions if one.pid and one.samples for gpu in one.samples[-1].gpus)
        return {holder.pid: one.title for one, gpu in cards for holder in gpu.own} | models

    def neighbours(self, without: Session | None = None) -> tuple[Neighbour, ...]:
        """For a machine that was read with `pids` left out of what is busy."""
        return tuple(neighbours.running(session) for session in self.running if session is not without)

    def likely_replaced(self, config: Config) -> Session | None:
        """The running server that has the same model, or else the one that is shown, or else the first."""
        running = sorted(self.running, key=lambda one: one is not self.shown)
        return next((one for one in running if one.has_model_of(config)), running[0] if running else None)

    def vacant(self, title: str | None = None) -> Session:
        """A session for another server, to start in and `show`.

        It replaces a failure only if that is the one shown or, given a `title`, the one of that title.
        """
        unused = [one for one in (self.shown, *self.sessions) if not (one.active or one.stoppable)]
        failed = (one for one in unused if (one is self.shown if title is None else one.title == title))
        return next(failed, None) or next((one for one in unused if not one.failure), None) or self._add()

    def show(self, session: Session, model: str = "") -> None:
        """Of a router, `model` becomes the one that its facts tell of and its tools work on."""
        self.shown, children = session, session.facts.children
        if model in children:
            children[model] = children.pop(model)
        self.sessions = [one for one in self.sessions if one is session or one.state != "stopped"]
        self.hide(self._hidden)
        session.look_closely()
        self.changed.emit()

    async def attach(self, address: str, api_key: str | None, log: Path | None) -> None:
        """As `Session.attach`, beside whatever runs."""
        await self._look_with(lambda session: session.attach(address, api_key, log))

    async def paste(self, text: str) -> None:
        await self._look_with(lambda session: session.paste(text))

    def hide(self, hidden: bool) -> None:
        """Whether the window is out of sight. Only the server that somebody looks at is read often."""
        self._hidden = hidden
        for session in self.sessions:
            session.hidden = hidden or session is not self.shown

    async def close(self, session: Session) -> None:
        """Stop it, and take it off the list."""
        await session.stop()
        self.sessions = [one for one in self.sessions if one is not session]
        self.show(self.shown if self.shown is not session else self.sessions[-1] if self.sessions else self._add())

    async def stop(self) -> None:
        await asyncio.gather(*(session.stop() for session in self.sessions))

    async def stop_own(self) -> None:
        """Go on watching those that we did not start."""
        await asyncio.gather(*(session.stop() for session in self.running))

    async def _look_with(self, look: Callable[[Session], Awaitable[None]]) -> None:
        session = self._new()
        await look(session)
        self.sessions = [*(one for one in self.sessions if one is not session and one.source != "pasted"), session]
        self.show(session)

    def _new(self) -> Session:
        session = Session(self.monitor)
        session.subscribe(lambda: self._heard(session))
        return session

    def _add(self) -> Session:
        self.sessions.append(self._new())
        return self.sessions[-1]

    def _heard(self, session: Session) -> None:
        if session.active and session not in self.sessions:  # as between two trials of an auto-tune
            self.sessions.append(session)
        self.changed.emit()
