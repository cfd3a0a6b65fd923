"""The servers that the service runs or watches, and the clients that they belong to."""

import asyncio
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass

from llamadial.app.launch import Target
from llamadial.app.launch.target import target_here
from llamadial.base.events import Event
from llamadial.errors import UserError
from llamadial.hardware.monitor import Monitor
from llamadial.server.builds.probe import Build
from llamadial.service.servers.roster import Roster
from llamadial.service.servers.session import Session


@dataclass(eq=False)
class Caller:
    """One client of the service, or the service itself while it restores kept servers."""

    pool: "Pool"
    warn: Callable[[str], object] = lambda text: None
    looks_at: int | None = None  # the id of the server that it shows, which is sampled more often
    gone: bool = False  # whether its connection has ended
    relayed: bool = False  # whether it is on another PC
    is_cut: bool = False  # whether it is on another PC and its link has ended, in which case its work continues


CALLER: ContextVar[Caller] = ContextVar("caller")  # the client that the current operation is running for


class Pool(Roster[Session]):
    """The service's servers.

    One leaves the list when it is stopped, but a failed one stays until it is closed or restarted.
    """

    def __init__(self, monitor: Monitor) -> None:
        super().__init__()
        self.monitor = monitor
        self.session_changed: Event[[Session]] = Event()
        self.starting = asyncio.Lock()  # held from choosing a port until the server has it
        self.measuring: list[str] = []  # what is being measured now
        self.closing = False
        self._viewers: set[Caller] = set()

    @property
    def busy_with(self) -> list[str]:
        return [*(session.title for session in self.running), *self.measuring]

    def new(self, owner: Caller | None) -> Session:
        """Return a new session, which joins the list when it starts. One without an owner outlives its client."""
        if self.closing:
            raise UserError("Llamadial’s service is ending.")
        session = Session(self.monitor)
        session.owner, session.hidden = owner, True
        session.subscribe(lambda: self._on_session_changed(session))
        return session

    def find(self, id: int | None) -> Session | None:
        return next((session for session in self.sessions if session.id == id), None)

    def get(self, id: int) -> Session:
        if (session := self.find(id)) is None:
            raise UserError("The server has stopped.")
        return session

    async def target(self, build: Build | None, without: Session | None = None) -> Target:
        """Return this PC as a target, with the running servers as neighbours, except `without`, which the launch would
        replace.
        """
        sample = await asyncio.to_thread(self.monitor.sample, *self.pids)
        return await asyncio.to_thread(target_here, build, sample, self.neighbours(without))

    def look(self, caller: Caller, id: int | None) -> None:
        caller.looks_at = id
        self._viewers = {viewer for viewer in {*self._viewers, caller} if viewer.looks_at is not None}
        for session in self.sessions:
            session.hidden = all(viewer.looks_at != session.id for viewer in self._viewers)
        if shown := self.find(id):
            shown.look_closely()
            shown.notify()

    async def stop(self, sessions: Iterable[Session]) -> None:
        """End these servers, wait until their memory is free, and take them off the list."""

        async def stop(session: Session) -> None:
            await session.stop()
            session.become("stopped")

        # Shielded, so that a client that disconnects does not interrupt it.
        await asyncio.shield(asyncio.gather(*map(stop, list(sessions))))

    async def release(self, caller: Caller) -> None:
        """Stop the servers that a client owns, and forget which one it was showing."""
        self.look(caller, None)
        await self.stop(session for session in self.sessions if session.owner is caller)

    def _on_session_changed(self, session: Session) -> None:
        if session.state == "stopped":
            self.sessions = [one for one in self.sessions if one is not session]
        elif session not in self.sessions:
            self.sessions = sorted([*self.sessions, session], key=lambda one: one.id)
        self.session_changed.emit(session)
