"""The servers of one PC, as the service and its clients both see them."""

import math
from dataclasses import replace
from typing import Generic, TypeVar

from llamadial.app.presets.routing import Routing
from llamadial.app.presets.together import as_neighbour
from llamadial.base.events import Event
from llamadial.fit.neighbour import Neighbour
from llamadial.service.servers.status import Status

S = TypeVar("S", bound=Status)
_STEP_MIB = 16  # measured VRAM is rounded up to this, so that jitter does not trigger new estimates


class Roster(Generic[S]):
    def __init__(self) -> None:
        self.sessions: list[S] = []
        self.changed: Event[[]] = Event()  # emitted when a server or the list changes

    @property
    def running(self) -> list[S]:
        """Return the servers that Llamadial started and that are running or about to be restarted."""
        return [session for session in self.sessions if session.stoppable]

    @property
    def pids(self) -> list[int]:
        return [pid for session in self.sessions if (pid := session.pid)]

    @property
    def titles(self) -> dict[int, str]:
        """Return the names of the servers and of the routers' models, by process id."""
        models = {pid: name for one in self.sessions for pid, name in one.telemetry.model_ids.items() if name}
        cards = ((one, gpu) for one in self.sessions if one.pid and one.samples for gpu in one.samples[-1].gpus)
        return {holder.pid: one.title for one, gpu in cards for holder in gpu.own} | models

    def named(self, name: str) -> list[S]:
        """Return the server of this name in any letter case, or those that were started as the set of this name."""
        wanted = name.strip().casefold()
        return [one for one in self.sessions if wanted and wanted in (one.title.casefold(), one.set_name.casefold())]

    def neighbours(self, without: S | None = None) -> tuple[Neighbour, ...]:
        """Return the memory and the port that each running server takes, except `without`.

        Use it with a machine whose busy memory leaves out `pids`, or the servers are counted twice.
        """
        return tuple(_neighbour(session) for session in self.running if session is not without)


def _neighbour(server: Status) -> Neighbour:
    """Return what a server takes: the larger of its estimate and the memory that it holds now.

    The estimate counts because the server may be loading or asleep, and grows with use.
    """
    found = as_neighbour(server.title, server.launch) if server.launch else Neighbour(server.title, ())
    if isinstance(server.command, Routing):
        found = server.command.at_most(server.title)
    cards, host = dict(found.cards), found.host_mib
    if server.pid and server.samples:
        sample = server.samples[-1]
        for gpu in sample.gpus:  # an inferred share is ignored, since it includes programs that started later
            if (gpu.server_mib or 0) > cards.get(gpu.id, 0) and not (gpu.inferred and found.cards):
                cards[gpu.id] = math.ceil((gpu.server_mib or 0) / _STEP_MIB) * _STEP_MIB
        host = max(host, (sample.server_private_mib or 0) // 256 * 256)
    return replace(found, cards=tuple(cards.items()), host_mib=host, port=server.port)
