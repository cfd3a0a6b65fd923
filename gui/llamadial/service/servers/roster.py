"""The servers of one PC, as the service and its clients both see them."""

import math
from dataclasses import replace
from typing import Generic, TypeVar

from llamadial.app.presets.routing import Routing
from llamadial.app.presets.together import planned
from llamadial.base.events import Event
from llamadial.fit.neighbour import Neighbour
from llamadial.service.servers.status import Status

S = TypeVar("S", bound=Status)
_STEP_MIB = 16  # a measured size is rounded up to this, so that its jitter prices nothing again


class Roster(Generic[S]):
    def __init__(self) -> None:
        self.sessions: list[S] = []
        self.changed: Event[[]] = Event()  # any of them, or the list

    @property
    def running(self) -> list[S]:
        """The servers that Llamadial started and that run, or are about to be restarted."""
        return [session for session in self.sessions if session.stoppable]

    @property
    def pids(self) -> list[int]:
        return [pid for session in self.sessions if (pid := session.pid)]

    @property
    def titles(self) -> dict[int, str]:
        """The names of the servers and of the routers' models, by process id."""
        models = {pid: name for one in self.sessions for pid, name in one.telemetry.model_ids.items() if name}
        cards = ((one, gpu) for one in self.sessions if one.pid and one.samples for gpu in one.samples[-1].gpus)
        return {holder.pid: one.title for one, gpu in cards for holder in gpu.own} | models

    def named(self, name: str) -> list[S]:
        """Return the server of this name in any letter case, or those that were started as the set of this name."""
        wanted = name.strip().casefold()
        return [one for one in self.sessions if wanted and wanted in (one.title.casefold(), one.set_name.casefold())]

    def neighbours(self, without: S | None = None) -> tuple[Neighbour, ...]:
        """Return what the running servers take of a machine that was read with `pids` left out of what is busy."""
        return tuple(_neighbour(session) for session in self.running if session is not without)


def _neighbour(server: Status) -> Neighbour:
    """Its estimate counts, since it may be loading or asleep and grows with use; or what it holds, if that is more."""
    found = planned(server.title, server.launch) if server.launch else Neighbour(server.title, ())
    if isinstance(server.command, Routing):
        found = server.command.at_most(server.title)
    cards, host = dict(found.cards), found.host_mib
    if server.pid and server.samples:
        sample = server.samples[-1]
        for gpu in sample.gpus:  # an inferred share also has whatever was started after it
            if (gpu.server_mib or 0) > cards.get(gpu.id, 0) and not (gpu.inferred and found.cards):
                cards[gpu.id] = math.ceil((gpu.server_mib or 0) / _STEP_MIB) * _STEP_MIB
        host = max(host, (sample.server_private_mib or 0) // 256 * 256)
    return replace(found, cards=tuple(cards.items()), host_mib=host, port=server.port)
