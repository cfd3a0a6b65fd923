"""Decode speed, and the range around a predicted speed. docs/speed.md gives the method and its error."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from llamadial.config.config import Config
from llamadial.fit.memory.context import Context
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.calibration import Evidence, calibrate_times
from llamadial.fit.speed.passes import pass_seconds
from llamadial.fit.speed.speculation import drafting_gains
from llamadial.fit.speed.traffic import running_context

_DERIVED_SPREAD = 1.15  # widens the range of a card that is not in the table


class Spreads(NamedTuple):
    """The factors by which a prediction is divided and multiplied to cover four reported speeds in five."""

    card: float
    mixed: float  # for the part of the time that is spent off the cards
    unknown_ram: float  # the same, when the bandwidth of the RAM is not known
    probed: float
    calibrated: float


_SPREADS = Spreads(card=1.28, mixed=1.3, unknown_ram=1.5, probed=1.25, calibrated=1.1)


@dataclass(frozen=True, slots=True)
class Speed:
    """Tokens per second of one conversation."""

    low: float
    mid: float
    high: float
    calibrated: bool = False  # by a measurement or a probe of this model on these devices

    @classmethod
    def of(cls, scenario: Scenario, seconds: Mapping[int, float], evidence: Evidence, spreads: Spreads) -> "Speed":
        """Return the speed and its range, from the time that one token waits for each device."""
        machine, mid = scenario.machine, 1 / sum(seconds.values())
        off_cards, spread = spreads.mixed if machine.ram_bandwidth else spreads.unknown_ram, 0.0
        for device, time in seconds.items():
            derived = device >= 0 and machine.gpus[device].derived
            spread += time * mid * (off_cards if device < 0 else spreads.card * (_DERIVED_SPREAD if derived else 1))
        spread = spreads.calibrated if evidence == "measured" else spreads.probed if evidence else spread
        return cls(mid / spread, mid, mid * spread, bool(evidence))

    def as_json(self) -> dict[str, float]:
        return {"low": round(self.low, 2), "mid": round(self.mid, 2), "high": round(self.high, 2)}


def decode_speed(scenario: Scenario, config: Config, estimate: Estimate, depth: int = 0) -> Speed | None:
    """Predict the decode speed with `depth` tokens in the context.

    Return None for invalid flags, or when the bandwidth of a card in use is unknown.
    """
    if estimate.verdict == "invalid":
        return None
    return decode_speed_in(scenario, running_context(scenario, config, estimate), depth)


def decode_speed_in(scenario: Scenario, context: Context, depth: int) -> Speed | None:
    """Do the work of `decode_speed` for a caller that has the `running_context`."""
    seconds = pass_seconds(context, depth)
    if not seconds:
        return None
    plain = Speed.of(scenario, *calibrate_times(scenario, "decode", seconds), _SPREADS)
    if not (gains := drafting_gains(context, depth, 1 / plain.mid)):
        return plain
    return Speed(plain.low * gains.low, plain.mid * gains.mid, plain.high * gains.high)
