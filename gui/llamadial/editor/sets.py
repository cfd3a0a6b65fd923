"""Compares a set of presets with the running servers: which belong to it, and what starting it would do."""

from dataclasses import dataclass
from typing import Literal

from llamadial.app.presets.elsewhere import bring_over
from llamadial.app.presets.on_demand import with_api_key_if_needed
from llamadial.app.presets.sets import PresetSet, load_sets, save_set
from llamadial.fit.neighbour import Neighbour
from llamadial.service.mirror import Server, Servers

_LONGEST_NAME = 200


@dataclass(frozen=True)
class SetStatus:
    servers: list[Server]  # the set's servers, including those that have failed
    stale: list[Server]  # those that were started from an earlier definition of the set
    action: Literal["start", "restart"] | None  # None while the whole set runs as defined
    others_run: bool

    @property
    def router(self) -> Server | None:
        """Return the set's router if it is ready."""
        return next((one for one in self.servers if one.routing and one.state == "ready"), None)


def set_status(name: str, members: PresetSet, pool: Servers) -> SetStatus:
    """Return which servers belong to a set, and whether it needs a start or a restart.

    `name` is empty if it is unsaved.
    """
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
    """Return the running servers whose memory a set's estimate must allow for, except those that restarting it would
    stop.
    """
    stale = set_status(name, members, pool).stale
    # A router passes its port on to the new one.
    ending = {one.title for one in stale if not (one.routing and members.on_demand)}
    return tuple(one for one in pool.neighbours() if one.name not in ending)


def suggested_name(members: PresetSet) -> str:
    """Return a name for a new set.

    A set of one preset is called "Always on", since it may not have its preset's name.
    """
    return " + ".join(members.presets)[:_LONGEST_NAME] if members.presets[1:] else "Always on"


def store_set(name: str, members: PresetSet, replace: bool) -> str:
    """Save a set, and return the name that it was saved under. This blocks.

    A set that has just become on-demand gets an API key if it needs one.
    """
    before = load_sets().sets.get(name)
    if replace and members == before:  # saving again would fail if one of its presets is gone
        return name
    bring_over(members.presets)
    return save_set(name, members if before and before.on_demand else with_api_key_if_needed(members), replace)


def _serves(server: Server, members: PresetSet) -> bool:
    if (routing := server.routing) is None:
        return members.on_demand is None
    return routing.settings == members.on_demand and {*routing.launches, *routing.left_out} == set(members.presets)
