"""Gathers everything about a PC that choosing a model needs, as plain data that can be sent to another PC."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from llamadial.app.host.calibration.overheads import learnt_overheads
from llamadial.app.host.calibration.replies import written_here
from llamadial.app.host.calibration.speeds import speed_factors
from llamadial.app.host.settings import SETTINGS
from llamadial.base import web
from llamadial.base.host import on_host
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.fit.ability.abilities import Abilities, Written
from llamadial.fit.engine import Engine
from llamadial.hardware.machine import Machine
from llamadial.models import caches, catalogue, library
from llamadial.models.gguf import shard_paths
from llamadial.models.header_cache import kept_header, packed, stamp_of, unpacked
from llamadial.models.layout import Layout, layout_of
from llamadial.models.names import model_key
from llamadial.models.scores import Report
from llamadial.zoo.store import model_index

MOST_OTHER_FILES = 20  # how many library models outside the catalogue are considered, newest first
_CARD_STEP_MIB, _RAM_STEP_MIB, _DISK_STEP = 128, 1024, 2**30


@dataclass(frozen=True)
class LocalFile:
    path: str
    file_name: str
    family: str
    quant: str
    repo: str | None
    size: int  # bytes
    headers: tuple[bytes, ...] = field(repr=False)  # packed, one for each shard

    def layout(self) -> Layout:
        return layout_of([unpacked(header) for header in self.headers], self.file_name)


@dataclass(frozen=True)
class Survey:
    machine: Machine
    engine: Engine
    rows: tuple[catalogue.KnownModel, ...] = field(repr=False)
    added_reports: tuple[Report, ...] = ()  # the scores of subscribed sources
    written: tuple[tuple[Written, int], ...] = ()  # the mean lengths of this PC's replies
    files: tuple[LocalFile, ...] = ()
    arrived: dict[str, int] = field(default_factory=dict)  # the bytes of each unfinished download, by `repo:quant`
    free_disk: int | None = None  # free bytes in the download folder; None if unknown or the machine is hypothetical
    margin_mib: float = 512
    overheads: dict[str, float] = field(default_factory=dict)
    speed_factors: dict[str, float] = field(default_factory=dict)

    def abilities(self) -> Abilities:
        return Abilities(catalogue.Catalogue(self.rows, self.added_reports), dict(self.written))


@on_host
def survey(machine: Machine, engine: Engine, job: Job | None = None) -> Survey:
    """Return what is known of this PC, with these cards and this build. This blocks.

    Figures that fluctuate are rounded to the safe side, so that an idle PC gives equal surveys.
    """
    settings, known, described = SETTINGS.load(), catalogue.current(), machine.hypothetical
    models = library.scan(map(Path, settings.model_folders), job, model_index.opened())
    free = None if described else web.free_space(caches.hub_cache())
    begun = [model for model in models if model.problem and caches.repo_folder_of(model.path)]
    return Survey(
        machine if described else _with_busy_rounded_up(machine),
        engine,
        known.entries,
        known.added_reports,
        tuple(written_here().items()),
        tuple(_files([model for model in models if not model.problem], known, job)),
        {f"{model.repo}:{model.quant}": model.size for model in begun},
        None if free is None else free - free % _DISK_STEP,
        settings.margin_mib,
        dict(learnt_overheads(machine.backend)),
        {} if described else dict(speed_factors()),
    )


def _files(models: list[library.LocalModel], known: catalogue.Catalogue, job: Job | None) -> Iterator[LocalFile]:
    """Yield one file for each quant of the catalogue's models, and the newest of the others."""
    keys = {model_key(name) for row in known.entries for name in (row.name, row.stem or row.name)}
    listed = {(model.family, model.quant): model for model in models if model_key(model.family) in keys}
    others = [model for model in models if (model.family, model.quant) not in listed]
    others.sort(key=lambda model: (stamp_of(model.path) or (0, 0))[1], reverse=True)
    for model in *listed.values(), *others[:MOST_OTHER_FILES]:
        with contextlib.suppress(UserError):  # the library reports a broken file
            headers = [kept_header(path, job) for path in shard_paths(model.path)]
            if sum(header.file_size for header in headers) <= model.size:
                about = model.path.name, model.family, model.quant or "", model.repo, model.size
                yield LocalFile(str(model.path), *about, tuple(map(packed, headers)))


def _with_busy_rounded_up(machine: Machine) -> Machine:
    def raised(mib: float, step: int) -> int:
        return math.ceil(mib / step) * step

    gpus = tuple(replace(gpu, busy_mib=raised(gpu.busy_mib, _CARD_STEP_MIB)) for gpu in machine.gpus)
    return replace(machine, gpus=gpus, ram_busy_mib=raised(machine.ram_busy_mib, _RAM_STEP_MIB))
