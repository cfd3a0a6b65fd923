"""Everything but the flags that an estimate depends on."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from llamadial.fit.engine import Engine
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
