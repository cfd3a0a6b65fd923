"""Where a launch goes, in place of a running server or beside it, and that no server is ended for nothing."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from llamadial.app.launch import Command, Launch
from llamadial.app.launch.dry_run import Unchecked, check
from llamadial.base.events import Event
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.neighbour import Neighbour
from llamadial.server import preflight
from llamadial.service.servers.pool import Pool
from llamadial.service.servers.session import Session

Place = Session | Literal["beside"]  # the server to replace, or none of them


@dataclass(frozen=True)
class Clash:
    """A launch that would end a running server."""

    title: str
    running: Session
    instead: Command
    beside: Command | None  # None for a restart
    obstacle: str  # why it could not start in the running one's place; then only `beside` can be chosen


async def _replace(clash: Clash) -> Place | None:
    return clash.running


class Launcher:
    def __init__(self, pool: Pool) -> None:
        self.ask: Callable[[Clash], Awaitable[Place | None]] = _replace  # the window sets it; None cancels
        self.starting: Event[[]] = Event()
        self.chosen: Place | None = None  # by the user, for the next launch of what is being tuned
        self._pool = pool

    def place_of(self, config: Config) -> Place:
        """Where what is being tuned would go."""
        if self.chosen and (self.chosen == "beside" or self.chosen.stoppable):
            return self.chosen
        return self._pool.likely_replaced(config) or "beside"

    def neighbours_at(self, place: Place) -> tuple[Neighbour, ...]:
        return self._pool.neighbours(without=None if place == "beside" else place)

    async def start(
        self, title: str, config: Config, command: Callable[[tuple[Neighbour, ...]], Command], place: Place | None
    ) -> Session | None:
        """`command` gives what would run among these neighbours, and may block. None if the user thought better of it.

        Without a `place` the user is asked for one. With one, only before a reply is cut off.
        """
        pool, open_question = self._pool, place is None
        place = place or pool.likely_replaced(config) or "beside"
        chosen = await asyncio.to_thread(command, self.neighbours_at(place))
        if place != "beside" and place.stoppable:
            beside = await asyncio.to_thread(command, self.neighbours_at("beside")) if open_question else None
            clash = Clash(title, place, chosen, beside, await obstacle(chosen, [place]))
            if clash.obstacle and (beside is None or await obstacle(beside)):
                raise UserError(f"“{place.title}” keeps running, since “{title}” could not start. {clash.obstacle}")
            if open_question or place.working:
                if (place := await self.ask(clash)) is None:
                    return None
                chosen = beside if beside and place == "beside" else chosen
        session = pool.vacant() if place == "beside" or place not in pool.sessions else place
        pool.show(session)
        self.starting.emit()
        await session.start(chosen, title)
        return session


async def obstacle(command: Command, replaced: Sequence[Session] = ()) -> str:
    """Why a command would fail, as far as can be told while the servers that it replaces still run."""
    freed = {session.port for session in replaced}
    config = command.config.with_flags({"port": 0}) if command.port and command.port in freed else command.config
    if found := await asyncio.to_thread(preflight.obstacle, config):
        return found.message
    if command.build and not await asyncio.to_thread(command.build.path.is_file):
        return f"{command.build.path} is missing."
    if not isinstance(command, Launch):
        return ""
    if failing := [link.problem for link in command.scenario.machine.links if link.problem]:
        return " ".join(failing)
    with contextlib.suppress(Unchecked):
        command = command if command.estimate.problem else await check(command)
    return command.estimate.problem
