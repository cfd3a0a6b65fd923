"""Whether several presets fit a machine together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap

from llamadial.app.launch import Launch, Target
from llamadial.fit.compat.pin import pinned
from llamadial.fit.estimate import estimate
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.service.servers.neighbours import planned, side_by_side

_WORST_FIRST = ("invalid", "over", "tight", "fits")


@dataclass(frozen=True)
class PricedSet:
    launches: dict[str, Launch]  # as each would start: beside those before it, on a port of its own
    worst: Estimate  # of the member that has the least to spare once all have loaded
    loaded: Scenario  # with every member among its neighbours


def price_set(presets: Sequence[str], target: Target) -> PricedSet:
    """Blocks."""
    members = side_by_side(presets, target)
    neighbours = list(starmap(planned, members))
    estimates = [
        estimate(launch.scenario.beside(neighbours[place + 1 :]), pinned(launch.scenario, launch.given))
        for place, (_, launch) in enumerate(members)
    ]
    worst = min(estimates, key=lambda one: (_WORST_FIRST.index(one.verdict), one.spare_mib is None, one.spare_mib or 0))
    return PricedSet(dict(members), worst, members[-1][1].scenario.beside(neighbours[-1:]))
