"""What this machine has taught the speed prediction: its RAM bandwidth, and the speeds that were measured on it."""

import logging
import math
import re
import statistics
import time
from functools import lru_cache
from typing import Any, Literal

import msgspec

from llamadial.app.host.settings import SETTINGS
from llamadial.base.stored import StoredFile
from llamadial.errors import UserError
from llamadial.fit.speed.calibration import Lesson, Phase, Positive, factors_from, ram_name
from llamadial.hardware.bandwidth import measure_ram_bandwidth

log = logging.getLogger(__name__)
KEPT = 30  # calibrations from each source
_MEASURE_AGAIN_SECONDS, _CLEAR_GAIN = 6 * 3600, 1.2
_EARLIER = "earlier"
_EARLIER_KEY = re.compile(r"(?:RAM|([A-Za-z]+)\d+( .*)): (.+)")  # of the factors that were learnt for one model


class Calibration(msgspec.Struct, frozen=True):
    """The lessons of one benchmark, whose id it has, or of the requests that one configuration has served."""

    id: str
    source: Literal["benchmark", "requests", "earlier release"]
    title: str
    lessons: tuple[Lesson, ...]
    time: float | None = None  # `time.time()`

    @property
    def when(self) -> str:
        return "" if self.time is None else time.strftime("%Y-%m-%d %H:%M", time.localtime(self.time))

    @property
    def devices(self) -> str:
        return ", ".join(dict.fromkeys(name for lesson in self.lessons for name, _ in lesson.seconds))

    def ratio(self, phase: Phase) -> float | None:
        """The measured speed over the one predicted from the hardware alone."""
        ratios = [lesson.ratio for lesson in self.lessons if lesson.phase == phase]
        return statistics.median(ratios) if ratios else None


class _Speeds(msgspec.Struct):
    ram_bandwidth: Positive | None = None
    measure_again_at: float | None = None  # `time.time()`
    calibrations: list[Calibration] = []  # the latest first
    earlier: dict[str, Positive] = {}  # version 1 kept only the factors that its measurements had led to


def _keep_factors_apart(fields: dict[str, Any]) -> dict[str, Any]:
    return {"ram_bandwidth": fields.get("ram_bandwidth"), "earlier": fields.get("factors", {})}


_SPEEDS = StoredFile("speeds.json", _Speeds, (_keep_factors_apart,))


def ram_bandwidth(measure: bool = True) -> float | None:
    """GB/s: the user's setting, or else a measurement. Making one blocks for a second, unless `measure` is false."""
    chosen, stored = SETTINGS.load().ram_bandwidth, _SPEEDS.load()
    due = not stored.ram_bandwidth or (stored.measure_again_at or math.inf) < time.time()
    if chosen or not (due and measure):
        return chosen or stored.ram_bandwidth
    # Other programs can make a measurement far too low, so it is repeated until a later one is no clear gain.
    measured, again = measure_ram_bandwidth(), time.time() + _MEASURE_AGAIN_SECONDS
    settled = measured < (stored.ram_bandwidth or 0) * _CLEAR_GAIN
    bandwidth = stored.ram_bandwidth if settled else measured
    try:
        with _SPEEDS.edit() as speeds:
            speeds.ram_bandwidth, speeds.measure_again_at = bandwidth, None if settled else again
    except UserError as error:
        log.warning("%s", error)
    return bandwidth


def calibrations() -> list[Calibration]:
    """The latest first."""
    speeds = _SPEEDS.load()
    lessons = []
    for key, factor in speeds.earlier.items():
        if found := _EARLIER_KEY.fullmatch(key):
            name = found[1] + found[2] if found[1] else ram_name(ram_bandwidth(measure=False))
            lessons.append(Lesson("decode", found[3], None, ((name, 1),), 1 / factor))
    earlier = Calibration(_EARLIER, "earlier release", "Earlier benchmarks", tuple(lessons))
    return speeds.calibrations + [earlier] * bool(lessons)


def speed_factors() -> dict[str, float]:
    """An earlier release's factors for a model give way to any new measurement of it."""
    lessons = [lesson for calibration in calibrations() for lesson in calibration.lessons]
    fresh = {lesson.model for lesson in lessons if lesson.scale is not None and lesson.phase == "decode"}
    return _factors(tuple(lesson for lesson in lessons if lesson.scale is not None or lesson.model not in fresh))


def keep_calibration(calibration: Calibration) -> None:
    """In place of any with the same id."""
    if not calibration.lessons:
        return
    with _SPEEDS.edit() as speeds:
        kept = [calibration, *(other for other in speeds.calibrations if other.id != calibration.id)]
        kept.sort(key=lambda one: -(one.time or 0))
        surplus = [one for one in kept if one.source == calibration.source][KEPT:]
        speeds.calibrations = [one for one in kept if one not in surplus]


def forget_calibration(calibration_id: str) -> Calibration | None:
    """Take back what it taught. Returns it, if there was one."""
    gone = next((one for one in calibrations() if one.id == calibration_id), None)
    if gone:
        with _SPEEDS.edit() as speeds:
            speeds.calibrations = [one for one in speeds.calibrations if one.id != calibration_id]
            speeds.earlier = {} if calibration_id == _EARLIER else speeds.earlier
    return gone


def forget_speeds() -> None:
    """Drop every calibration and the measured bandwidth, as after a change of hardware."""
    with _SPEEDS.edit() as speeds:
        speeds.ram_bandwidth, speeds.calibrations, speeds.earlier = None, [], {}


_factors = lru_cache(maxsize=2)(factors_from)
