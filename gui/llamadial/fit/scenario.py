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
    neighbours: tuple[
        Neighbour, ...
    ] = ()  # the part of the machine's busy memory that other servers have; see `beside`

    def beside(self, neighbours: Sequence[Neighbour]) -> "Scenario":
        """With room left for more servers. Their memory counts as busy, so whatever reads the machine allows for it."""
        if not neighbours:
            return self
        return replace(self, machine=occupied(self.machine, neighbours), neighbours=(*self.neighbours, *neighbours))

    def held_by_programs(self, card: int) -> float:
        """The busy MiB of a card that are no neighbour's."""
        return self.machine.gpus[card].busy_mib - sum(one.gpu_mib(self.machine)[card] for one in self.neighbours)
