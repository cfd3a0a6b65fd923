"""Decides whether a launch replaces a running server or runs beside it, and asks the user before one is stopped."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from llamadial.app.host.kept import StartRequest
from llamadial.app.presets.sets import find_set
from llamadial.config.config import Config
from llamadial.editor.servers import ShownServers
from llamadial.editor.sets import set_status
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
    instead: Forecast  # the forecast if it replaces the server; with an obstacle, only `beside` is possible
    beside: Forecast | None  # the forecast if it runs beside the server; None for a restart


async def _replace(clash: Clash) -> Place | None:
    return clash.running


class Launcher:
    def __init__(self, pool: ShownServers) -> None:
        self.ask: Callable[[Clash], Awaitable[Place | None]] = _replace  # set by the window; returning None cancels
        self.chosen: Place | None = None  # the user's choice for the next launch of what is being tuned
        self._pool = pool

    def place_of(self, config: Config) -> Place:
        """Return the server that launching this configuration would replace, or "beside"."""
        if self.chosen and (self.chosen == "beside" or self.chosen.stoppable):
            return self.chosen
        return self._pool.likely_replaced(config) or "beside"

    def neighbours_at(self, place: Place) -> tuple[Neighbour, ...]:
        return self._pool.neighbours(without=None if place == "beside" else place)

    async def start(self, request: StartRequest, place: Place | None, placing: Placing | None = None) -> Server | None:
        """Launch a server and return it, or return None if the user cancels.

        Without a `place`, the user is asked whether to replace a running server. With one, the user is asked only if
        the server to replace is in the middle of a reply.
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

    async def start_set(self, name: str, alone: bool = False) -> None:
        """Start a saved set, restart its outdated members, and keep it running.

        With `alone`, stop all other servers first.
        """
        pool, (name, members) = self._pool, await asyncio.to_thread(find_set, name)
        link, stale = await pool.service(), set_status(name, members, pool).stale
        if alone:
            await link.call(make_way_for, name)
        # A router is replaced instead of stopped, so that it goes on running if the new one could not start.
        router = next((one for one in stale if one.routing and members.on_demand), None)
        await pool.stop([one for one in stale if one is not router])
        started = await pool.start(StartRequest(name), Placing(instead_of=router.id) if router else None)
        if ready := [server for server, _ in started if await server.wait_ready()]:
            await pool.keep(ready)
            if pool.shown in set_status(name, members, pool).servers:
                pool.show(ready[0])
