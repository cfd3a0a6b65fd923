"""Everything but the flags that an estimate depends on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from llamadial.fit.engine import Engine
from llamadial.fit.neighbour import Neighbour, occupied
from llamadial.fit.result import DryRun
from llamadial.hardware.machine import Machine
from llamadial.models.layout import Layout


@dataclass(frozen=True)
class Scenario:
    model: Layout
    machine: Machine
    engine: Engine = Engine()  # noqa: RUF009  (it is frozen)
    projector: Layout | None = None
    draft: Layout | None = None
    margin_mib: float = 512
    overheads: Mapping[str, float] = field(default_factory=dict, hash=False)  # measured MiB by card name
    speed_factors: Mapping[str, float] = field(default_factory=dict, hash=False)
    dry_runs: tuple[DryRun, ...] = ()  # of this model on this machine and build; they correct every estimate
    neighbours: tuple[Neighbour, ...] = ()  # other servers, whose memory is already counted as busy; see `beside`

    def beside(self, neighbours: Sequence[Neighbour]) -> "Scenario":
        """Return the scenario with these servers running too. Their memory is added to the machine's busy memory."""
        if not neighbours:
            return self
        return replace(self, machine=occupied(self.machine, neighbours), neighbours=(*self.neighbours, *neighbours))

    def held_by_programs(self, card: int) -> float:
        """Return the busy MiB of a card, without what the neighbouring servers hold."""
        return self.machine.gpus[card].busy_mib - sum(one.gpu_mib(self.machine)[card] for one in self.neighbours)
