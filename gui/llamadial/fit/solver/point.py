"""A point of a search: one configuration of one file, with its predicted time and its loss of quality."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from llamadial.base.units import MIB
from llamadial.config.config import Config
from llamadial.fit.quality import Quality, quality_of
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.placement import Candidate, Strategy, uses_ram
from llamadial.fit.speed.traffic import running_context
from llamadial.fit.speed.turn import Turn, TurnSpeeds, turn_speeds

NOTICEABLE_GAIN = 1.1  # the least speed-up of a turn that a user notices
USABLE_DECODE_TPS, USABLE_PREFILL_TPS = 8, 100  # below these, a reply falls behind the person who reads it
USUAL_BANDWIDTH = 400.0  # GB/s, taken for a card whose speed is unknown, only to rank its options


@dataclass(frozen=True)
class Point:
    scenario: Scenario
    config: Config
    estimate: Estimate
    seconds: float  # of a turn; infinite for invalid flags
    speeds: TurnSpeeds | None  # None when a card's speed is unknown, so that `seconds` only ranks
    strategy: Strategy = field(default_factory=Strategy)  # how the placement was found

    @property
    def fits(self) -> bool:
        return self.estimate.verdict == "fits"

    @property
    def quality(self) -> Quality:
        return quality_of(self.scenario.model, self.estimate.cache_types)

    @cached_property
    def uses_ram(self) -> bool:
        return uses_ram(self.estimate)

    @property
    def is_whole(self) -> bool:
        """Whether it fits with every layer wholly on the cards."""
        return self.fits and not self.uses_ram

    @property
    def is_nearly_whole(self) -> bool:
        """Whether its weights in RAM are smaller than the cards' buffers and drafts, so leaner settings may fit
        them."""
        if self.estimate.verdict == "invalid":
            return False
        placement = running_context(self.scenario, self.config, self.estimate).placement
        in_ram_mib = (placement.weights[HOST] - placement.unread[HOST]) / MIB
        return in_ram_mib < sum(use.compute_mib + use.draft_mib + use.scratch_mib for use in self.estimate.gpus)

    def is_too_slow(self, turn: Turn) -> bool:
        """Return whether it writes more slowly than people read, or a turn takes longer than at the usable speeds."""
        if not self.speeds:
            return False
        turn = turn.within(self.estimate.shape.n_ctx_slot)
        writes_slowly = turn.written > 0 and not self.config.embeds and self.speeds.decode.mid < USABLE_DECODE_TPS
        return writes_slowly or self.seconds > turn.seconds(USABLE_PREFILL_TPS, USABLE_DECODE_TPS)

    def beats(self, other: "Point", gain: float = 1) -> bool:
        """Return whether it is `gain` times as fast. One that fits always wins; if neither fits, the smaller does."""
        if self.fits and other.fits:
            return self.seconds * gain < other.seconds
        return self.fits or (not other.fits and _spare(self) > _spare(other))


def point_of(scenario: Scenario, candidate: Candidate, turn: Turn, strategy: Strategy | None = None) -> Point:
    speeds = known = turn_speeds(scenario, *candidate, turn)
    if not known:
        machine = scenario.machine
        gpus = tuple(gpu if gpu.bandwidth else replace(gpu, bandwidth=USUAL_BANDWIDTH) for gpu in machine.gpus)
        speeds = turn_speeds(replace(scenario, machine=replace(machine, gpus=gpus)), *candidate, turn)
    strategy = strategy or Strategy(ffn="n-cpu-ffn" in candidate.config.flags)
    return Point(scenario, *candidate, speeds.seconds if speeds else float("inf"), known, strategy)


def reading_gain(point: Point, other: Point) -> float:
    """Return how many times as fast as the other a point reads the turn's prompt; 1 if that is unknown."""
    return point.speeds.prefill.mid / other.speeds.prefill.mid if point.speeds and other.speeds else 1


def _spare(point: Point) -> float:
    return -float("inf") if point.estimate.verdict == "invalid" else point.estimate.spare_mib or 0
