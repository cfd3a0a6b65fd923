"""Quick bounds from a file's sizes alone, with which a search over many files skips the hopeless ones."""

from llamadial.base.units import MIB
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.placement import room_of
from llamadial.fit.solver.point import USUAL_BANDWIDTH
from llamadial.fit.speed.turn import Turn

_MOST_DRAFT_GAIN = 3.0
_FAST_RAM = 120.0  # GB/s, taken where the RAM's is unknown


def least_seconds(scenario: Scenario, size: float, active_size: float, turn: Turn, drafts: bool) -> float:
    """Return a time that no plan's turn beats, or infinity for weights that the machine cannot hold.

    `size` is the bytes of a file's weights and `active_size` those that one token reads. The file needs no layout,
    which takes longer to derive than this does to compute. Only the reply is counted, at the memories' full bandwidth.
    """
    machine = scenario.machine
    cards = [card for card in range(len(machine.gpus)) if room_of(scenario, card) > 0]
    in_ram = max(size - sum(room_of(scenario, card) for card in cards) * MIB, 0)
    if machine.ram_mib is not None and in_ram > (machine.ram_mib - machine.ram_busy_mib) * MIB:
        return float("inf")
    ram = (machine.ram_bandwidth or _FAST_RAM) * 1e9
    together = max(sum(machine.gpus[card].bandwidth or 5 * USUAL_BANDWIDTH for card in cards) * 1e9, ram)
    # Up to a fifth of a file is embeddings, which a token does not read, and its experts are read least of all.
    from_ram = max(in_ram - size / 5, 0) * active_size / size / (1 if not cards else 3 if active_size < size / 2 else 1)
    seconds = from_ram / ram + (active_size - from_ram) / together
    return turn.written * seconds / (_MOST_DRAFT_GAIN if drafts else 1)
