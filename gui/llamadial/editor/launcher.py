"""Where a launch goes, in place of a running server or beside it. The user is asked before one is ended."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from llamadial.app.host.kept import StartRequest
from llamadial.config.config import Config
from llamadial.editor.servers import ShownServers
from llamadial.errors import UserError
from llamadial.fit.neighbour import Neighbour
from llamadial.service.mirror import Server
from llamadial.service.servers.starting import Forecast, Placing, forecast, make_way_for

Place = Server | Literal["beside"]  # the server to replace, or none of them


@dataclass(frozen=True)
class Clash:
    """A launch that would end a running server."""

    title: str
    running: Server
    same_model: bool
    instead: Forecast  # with an obstacle, only `beside` can be chosen
    beside: Forecast | None  # None for a restart


async def _replace(clash: Clash) -> Place | None:
    return clash.running


class Launcher:
    def __init__(self, pool: ShownServers) -> None:
        self.ask: Callable[[Clash], Awaitable[Place | None]] = _replace  # the window sets it; None cancels
        self.chosen: Place | None = None  # by the user, for the next launch of what is being tuned
        self._pool = pool

    def place_of(self, config: Config) -> Place:
        """Return where what is being tuned would go."""
        if self.chosen and (self.chosen == "beside" or self.chosen.stoppable):
            return self.chosen
        return self._pool.likely_replaced(config) or "beside"

    def neighbours_at(self, place: Place) -> tuple[Neighbour, ...]:
        return self._pool.neighbours(without=None if place == "beside" else place)

    async def start(self, request: StartRequest, place: Place | None, placing: Placing | None = None) -> Server | None:
        """Return None if the user thought better of it.

        Without a `place` the user is asked for one. With one, only before a reply is cut off.
        """
        link, config, open_question = await self._pool.service(), request.config or Config(), place is None
        place, placing = place or self._pool.likely_replaced(config) or "beside", placing or Placing()
        if place != "beside" and place.stoppable and (open_question or place.working):
            instead = await link.call(forecast, request, replace(placing, instead_of=place.id))
            beside = await link.call(forecast, request, placing) if open_question else None
            if instead.obstacle and (beside is None or beside.obstacle):
                raise UserError(
                    f"“{place.title}” keeps running, since “{request.name}” could not start. {instead.obstacle}"
                )
            if (
                place := await self.ask(Clash(request.name, place, place.has_model_of(config), instead, beside))
            ) is None:
                return None
        ((server, _),) = await self._pool.start(
            request, replace(placing, instead_of=None if place == "beside" else place.id)
        )
        return server

    async def start_set(self, name: str, alone: bool = False, keep: bool = False) -> list[Server]:
        """Start what is not running of a set. With `alone`, all other servers are stopped first."""
        if alone:
            await (await self._pool.service()).call(make_way_for, name)
        servers = [server for server, _ in await self._pool.start(StartRequest(name))]
        ready = [server for server in servers if await server.wait_ready()]
        if keep:
            await self._pool.keep(ready)
        return servers
