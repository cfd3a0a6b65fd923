"""What this machine has taught the speed prediction: its RAM bandwidth, and corrections from measured speeds."""

import logging
from dataclasses import replace
from typing import Annotated

import msgspec

from llamadial.app.settings import SETTINGS
from llamadial.base.stored import StoredFile
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.estimate import estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.decode import recalibrated
from llamadial.hardware.bandwidth import measure_ram_bandwidth

log = logging.getLogger(__name__)
_Positive = Annotated[float, msgspec.Meta(gt=0, lt=1e6)]


class _Speeds(msgspec.Struct):
    ram_bandwidth: _Positive | None = None
    factors: dict[str, _Positive] = {}


_SPEEDS = StoredFile("speeds.json", _Speeds)


def ram_bandwidth(measure: bool = True) -> float | None:
    """GB/s: the user's setting, or else a measurement. The first one blocks for a second, unless `measure` is false."""
    known = SETTINGS.load().ram_bandwidth or _SPEEDS.load().ram_bandwidth
    if known or not measure:
        return known
    measured = measure_ram_bandwidth()
    try:
        with _SPEEDS.edit() as speeds:
            speeds.ram_bandwidth = measured
    except UserError as error:
        log.warning("%s", error)
    return measured


def speed_factors() -> dict[str, float]:
    return _SPEEDS.load().factors


def learn_speed(scenario: Scenario, config: Config, depth: int, tps: float) -> None:
    """Correct later predictions by a decode speed measured with `depth` tokens in the context."""
    with _SPEEDS.edit() as speeds:
        known = replace(scenario, speed_factors=speeds.factors)
        speeds.factors |= recalibrated(known, config, estimate(known, config), depth, tps)


def forget_speeds() -> None:
    """Drop the corrections and the measured bandwidth, as after a change of hardware."""
    with _SPEEDS.edit() as speeds:
        speeds.ram_bandwidth, speeds.factors = None, {}
