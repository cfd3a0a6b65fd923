"""Caches the previews of the library's models from one start to the next. These functions block."""

import contextlib
from dataclasses import replace

import msgspec

from llamadial.app.advise.digest import digest
from llamadial.app.advise.preview import Preview, local_preview
from llamadial.app.host.calibration.overheads import learnt_overheads
from llamadial.app.host.calibration.speeds import speed_factors
from llamadial.app.host.settings import SETTINGS
from llamadial.base.host import on_host
from llamadial.base.jobs import Job
from llamadial.base.stored import StoredFile
from llamadial.errors import UserError
from llamadial.fit.engine import Engine
from llamadial.hardware.machine import Machine
from llamadial.models.catalogue import ADDED
from llamadial.models.gguf import shard_paths
from llamadial.models.header_cache import stamp_of
from llamadial.models.library import LocalModel

_CARD_DRIFT_MIB, _RAM_DRIFT_MIB = 256, 4096  # how much other programs' memory may change before the previews are redone
_SAVE_EVERY = 50  # new previews between two saves


class _Kept(msgspec.Struct):
    basis: str = ""  # a digest of what the previews depend on, except the files and other programs' memory
    card_busy_mib: list[float] = []
    ram_busy_mib: float = 0
    outlooks: dict[str, Preview] = {}  # by a digest of the model's files


_FILE = StoredFile("cache/outlooks.json", _Kept)


class PreviewCache:
    """The previews of these models on one machine. Making one takes ten times as long as reading a cached header."""

    def __init__(self, models: list[LocalModel], machine: Machine, engine: Engine) -> None:
        self._machine, self._engine, self._unsaved = machine, engine, 0
        self._keys = dict(zip(models, _keys_of(models), strict=True))
        now = _Kept(_basis(machine, engine), [gpu.busy_mib for gpu in machine.gpus], machine.ram_busy_mib)
        kept = _FILE.load()
        self._kept = kept if _still_holds(kept, now) else now
        self._kept.outlooks = {key: found for key in self._keys.values() if (found := self._kept.outlooks.get(key))}

    def known(self, model: LocalModel) -> Preview | None:
        """Return the stored preview of a model, if there is one. Does not block."""
        return self._kept.outlooks.get(self._keys[model])

    def judge(self, model: LocalModel, job: Job) -> Preview:
        """Work out, store and return a model's preview. Raises `UserError` for a broken model."""
        found = self._kept.outlooks[self._keys[model]] = local_preview(model, self._machine, self._engine, job)
        self._unsaved += 1
        if self._unsaved >= _SAVE_EVERY:
            self.save()
        return found

    def save(self) -> None:
        if self._unsaved:
            self._unsaved = 0
            with contextlib.suppress(UserError):  # they can be worked out again
                _FILE.write(self._kept)


def _still_holds(kept: _Kept, now: _Kept) -> bool:
    drifts = (abs(then - mib) for then, mib in zip(kept.card_busy_mib, now.card_busy_mib, strict=False))
    calm = max(drifts, default=0) <= _CARD_DRIFT_MIB and abs(kept.ram_busy_mib - now.ram_busy_mib) <= _RAM_DRIFT_MIB
    return kept.basis == now.basis and calm


def _basis(machine: Machine, engine: Engine) -> str:
    idle = replace(machine, gpus=tuple(replace(gpu, busy_mib=0) for gpu in machine.gpus), ram_busy_mib=0)
    learnt = learnt_overheads(machine.backend), speed_factors(), SETTINGS.load().margin_mib
    return digest(idle, engine, learnt, stamp_of(ADDED.path))


@on_host
def _keys_of(models: list[LocalModel]) -> list[str]:
    return list(map(_key, models))


def _key(model: LocalModel) -> str:
    files = [*shard_paths(model.path), *filter(None, [model.projector])]
    return digest(model.problem, [(str(file), stamp_of(file)) for file in files])
