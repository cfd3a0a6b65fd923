"""A set among the running servers: which of them are its own, and what starting it would do."""

from dataclasses import dataclass
from typing import Literal

from llamadial.app.presets.elsewhere import bring_over
from llamadial.app.presets.on_demand import guarded
from llamadial.app.presets.sets import PresetSet, load_sets, save_set
from llamadial.fit.neighbour import Neighbour
from llamadial.service.mirror import Server, Servers

_LONGEST_NAME = 200


@dataclass(frozen=True)
class SetStatus:
    servers: list[Server]  # its own, including members that have failed
    stale: list[Server]  # those of them that run by an earlier definition of the set
    action: Literal["start", "restart"] | None  # None while all of it runs as defined
    others_run: bool

    @property
    def router(self) -> Server | None:
        """Its router, once that is ready."""
        return next((one for one in self.servers if one.routing and one.state == "ready"), None)


def set_status(name: str, members: PresetSet, pool: Servers) -> SetStatus:
    """`name` is empty for a set that has not been saved."""
    titles = {name} if members.on_demand else set(members.presets)
    launched = [one for one in pool.sessions if one.source == "launched" and one.state != "stopped"]
    own = [one for one in launched if one.title in titles or one in pool.named(name)]
    running = [one for one in own if one.stoppable]
    stale = [one for one in running if one.title not in titles or not _serves(one, members)]
    complete = titles <= {one.title for one in running}
    return SetStatus(
        own, stale, "restart" if stale else None if complete else "start", len(running) < len(pool.running)
    )


def neighbours_of(name: str, members: PresetSet, pool: Servers) -> tuple[Neighbour, ...]:
    """Return the servers to price a set beside. Those that restarting it would stop are left out."""
    stale = set_status(name, members, pool).stale
    ending = {one.title for one in stale if not (one.routing and members.on_demand)}  # a router hands on its port
    return tuple(one for one in pool.neighbours() if one.name not in ending)


def suggested_name(members: PresetSet) -> str:
    """Return a name for a new set. That of its only preset would be refused."""
    return " + ".join(members.presets)[:_LONGEST_NAME] if members.presets[1:] else "Always on"


def store_set(name: str, members: PresetSet, replace: bool) -> str:
    """Save a set and return its name as saved. One that is new on demand gets an API key if it needs one. Blocks."""
    before = load_sets().sets.get(name)
    if replace and members == before:  # which may name a preset that is gone, and could not be saved again
        return name
    bring_over(members.presets)
    return save_set(name, members if before and before.on_demand else guarded(members), replace)


def _serves(server: Server, members: PresetSet) -> bool:
    if (routing := server.routing) is None:
        return members.on_demand is None
    return routing.settings == members.on_demand and {*routing.launches, *routing.left_out} == set(members.presets)
