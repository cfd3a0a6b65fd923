"""Another server that shares the machine, and what it holds or will hold. Sizes are MiB."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from llamadial.fit.result import Estimate
from llamadial.hardware.machine import Machine


@dataclass(frozen=True)
class Neighbour:
    name: str
    cards: tuple[tuple[str, float], ...]  # MiB by `card_keys`, since two builds can list the cards in different orders
    host_mib: float = 0
    port: int | None = None

    def gpu_mib(self, machine: Machine) -> list[float]:
        """Return the MiB that this server holds on each card of the machine."""
        held = dict(self.cards)
        return [held.get(key, 0) for key in card_keys(machine)]


def card_keys(machine: Machine) -> list[str]:
    """Return a stable key for each card: its monitor's id or, for a hypothetical card, its name and a number."""
    names = [gpu.name for gpu in machine.gpus]
    return [gpu.monitor_id or f"{gpu.name} {names[:card].count(gpu.name)}" for card, gpu in enumerate(machine.gpus)]


def card_needs(machine: Machine, estimate: Estimate) -> tuple[tuple[str, float], ...]:
    return tuple(zip(card_keys(machine), (use.need_mib for use in estimate.gpus), strict=True))


def free_port(port: int, neighbours: Sequence[Neighbour]) -> int:
    """Return this port, or the next higher one that no neighbour has."""
    taken = {neighbour.port for neighbour in neighbours}
    return next(other for other in count(port) if other not in taken)


def occupied(machine: Machine, neighbours: Sequence[Neighbour]) -> Machine:
    """Return the machine with the neighbours' memory counted as busy."""
    gpus, ram = list(machine.gpus), machine.ram_busy_mib
    for neighbour in neighbours:
        ram += neighbour.host_mib
        for card, mib in enumerate(neighbour.gpu_mib(machine)):
            gpus[card] = replace(gpus[card], busy_mib=gpus[card].busy_mib + mib)
            ram += mib if gpus[card].integrated else 0
    return replace(machine, gpus=tuple(gpus), ram_busy_mib=ram)
