"""The calibration of predicted speeds on this machine: its RAM bandwidth, and the speeds that were measured on it."""

import contextlib
import logging
import math
import re
import statistics
import threading
import time
from functools import lru_cache
from typing import Any, Literal

import msgspec

from llamadial.app.host.settings import SETTINGS
from llamadial.base.host import on_host
from llamadial.base.stored import StoredFile
from llamadial.errors import UserError
from llamadial.fit.speed.calibration import Lesson, Phase, Positive, factors_from, ram_name
from llamadial.hardware.bandwidth import measure_ram_bandwidth

log = logging.getLogger(__name__)
KEPT = 30  # calibrations from each source
_MEASURE_AGAIN_SECONDS, _CLEAR_GAIN = 6 * 3600, 1.2
_RETRY_SECONDS = 600  # after a measurement that was discarded
_MEASURING = threading.Lock()  # two measurements at once would each get half of the bandwidth
_EARLIER = "earlier"
# The key of a version 1 factor, which is for one device and model.
_EARLIER_KEY = re.compile(r"(?:RAM|([A-Za-z]+)\d+( .*)): (.+)")


class Calibration(msgspec.Struct, frozen=True):
    """The measured speeds of one benchmark or probe, whose id it shares, or of the requests that one configuration has
    served.
    """

    id: str
    source: Literal["benchmark", "probe", "requests", "earlier release"]
    title: str
    lessons: tuple[Lesson, ...]
    time: float | None = None  # `time.time()`

    @property
    def when(self) -> str:
        return "" if self.time is None else _when(self.time)

    @property
    def devices(self) -> str:
        return ", ".join(dict.fromkeys(name for lesson in self.lessons for name, _ in lesson.seconds))

    def ratio(self, phase: Phase) -> float | None:
        """Return the median ratio of the measured speed to the one predicted from the hardware alone."""
        ratios = [lesson.ratio for lesson in self.lessons if lesson.phase == phase]
        return statistics.median(ratios) if ratios else None


class _Speeds(msgspec.Struct):
    ram_bandwidth: Positive | None = None
    measure_again_at: float | None = None  # `time.time()`
    discarded_at: float | None = None  # when the last RAM measurement was discarded because other programs were busy
    calibrations: list[Calibration] = []  # the latest first
    earlier: dict[str, Positive] = {}  # the factors from version 1, which did not keep the measurements themselves


def _keep_factors_apart(fields: dict[str, Any]) -> dict[str, Any]:
    return {"ram_bandwidth": fields.get("ram_bandwidth"), "earlier": fields.get("factors", {})}


# Version 3 changes nothing that was stored, but may hold probes, which earlier releases cannot read.
_SPEEDS = StoredFile("speeds.json", _Speeds, (_keep_factors_apart, dict))


@on_host
def ram_bandwidth(measure: bool = True) -> float | None:
    """Return the RAM's bandwidth in GB/s: the user's setting, or else the measured one.

    With `measure`, a measurement that is due is made now, which blocks for about a second.
    """
    with _MEASURING if measure else contextlib.nullcontext():
        chosen, stored = SETTINGS.load().ram_bandwidth, _SPEEDS.load()
        due = (stored.measure_again_at or (math.inf if stored.ram_bandwidth else 0)) < time.time()
        # A new figure would invalidate a probe's calibration.
        probed = any(one.source == "probe" for one in stored.calibrations)
        return chosen or (remeasure_ram() if due and measure and not probed else stored.ram_bandwidth)


@on_host
def remeasure_ram() -> float | None:
    """Measure the RAM now, and return the figure to use: the earlier one, unless the new one is a clear gain.

    A measurement can only be too low, so it is repeated hours later until that gains nothing.
    """
    if chosen := SETTINGS.load().ram_bandwidth:
        return chosen
    measured, kept, now = measure_ram_bandwidth(), _SPEEDS.load().ram_bandwidth, time.time()
    if measured is None:
        again: float | None = now + _RETRY_SECONDS
    elif measured < (kept or 0) * _CLEAR_GAIN:
        again = None
    else:
        kept, again = measured, now + _MEASURE_AGAIN_SECONDS
    try:
        with _SPEEDS.edit() as speeds:
            speeds.ram_bandwidth, speeds.measure_again_at, speeds.discarded_at = kept, again, None if measured else now
    except UserError as error:
        log.warning("%s", error)
    return kept


@on_host
def ram_summary() -> str:
    """Return a sentence or two on which figure predictions use for the RAM, and why."""
    if chosen := SETTINGS.load().ram_bandwidth:
        return f"The RAM’s bandwidth is set to {chosen:g} GB/s."
    stored = _SPEEDS.load()
    text = "The RAM’s bandwidth has not been measured, so a usual one is assumed."
    if stored.ram_bandwidth:
        text = f"The RAM was measured to be as fast as one rated at {stored.ram_bandwidth:g} GB/s."
    if stored.discarded_at:
        text += f" A measurement of {_when(stored.discarded_at)} was discarded, because other programs were busy."
    return text


@on_host
def calibrations() -> list[Calibration]:
    """Return the stored calibrations, the latest first, followed by one for the factors of an earlier release."""
    speeds = _SPEEDS.load()
    lessons = []
    for key, factor in speeds.earlier.items():
        if found := _EARLIER_KEY.fullmatch(key):
            name = found[1] + found[2] if found[1] else ram_name(ram_bandwidth(measure=False))
            lessons.append(Lesson("decode", found[3], None, ((name, 1),), 1 / factor))
    earlier = Calibration(_EARLIER, "earlier release", "Earlier benchmarks", tuple(lessons))
    return [*speeds.calibrations, earlier] if lessons else list(speeds.calibrations)


@on_host
def speed_factors() -> dict[str, float]:
    """Return the factors that correct predicted speeds.

    An earlier release's factors for a model yield to any new measurement of it.
    """
    lessons = [lesson for calibration in calibrations() for lesson in calibration.lessons]
    fresh = {lesson.model for lesson in lessons if lesson.scale is not None and lesson.phase == "decode"}
    return _factors(tuple(lesson for lesson in lessons if lesson.scale is not None or lesson.model not in fresh))


@on_host
def keep_calibration(calibration: Calibration) -> None:
    """Store a calibration. It replaces one with the same id, and an earlier probe of the same model on the same
    devices.
    """
    if not calibration.lessons:
        return
    with _SPEEDS.edit() as speeds:
        kept = [calibration, *(other for other in speeds.calibrations if not _replaces(calibration, other))]
        kept.sort(key=lambda one: -(one.time or 0))
        surplus = [one for one in kept if one.source == calibration.source][KEPT:]
        speeds.calibrations = [one for one in kept if one not in surplus]


@on_host
def forget_calibration(calibration_id: str) -> Calibration | None:
    """Delete a calibration, and return it if it existed."""
    gone = next((one for one in calibrations() if one.id == calibration_id), None)
    if gone:
        with _SPEEDS.edit() as speeds:
            speeds.calibrations = [one for one in speeds.calibrations if one.id != calibration_id]
            speeds.earlier = {} if calibration_id == _EARLIER else speeds.earlier
    return gone


@on_host
def forget_speeds() -> None:
    """Drop every calibration and the measured bandwidth, as after a change of hardware."""
    with _SPEEDS.edit() as speeds:
        speeds.ram_bandwidth, speeds.calibrations, speeds.earlier = None, [], {}
        speeds.measure_again_at = speeds.discarded_at = None


def _replaces(new: Calibration, old: Calibration) -> bool:
    def subject(one: Calibration) -> set[object]:
        return {(one.devices, lesson.model, lesson.probed_with) for lesson in one.lessons}

    return new.id == old.id or (new.source == old.source == "probe" and subject(new) == subject(old))


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


_factors = lru_cache(maxsize=2)(factors_from)
