"""The speeds, quality and findings that can be worked out for a launch before it runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from llamadial.app.launch.command import Launch
from llamadial.fit.advice import advise
from llamadial.fit.findings import Finding
from llamadial.fit.quality import Quality, quality_of
from llamadial.fit.solver.request import MIXED_TURN
from llamadial.fit.speed import Speed, decode_speed, prefill_speed
from llamadial.fit.speed.costs import card_notes
from llamadial.fit.speed.turn import Turn


@dataclass(frozen=True)
class Assessment:
    launch: Launch
    decode: Speed | None
    findings: Sequence[Finding] = ()
    prefill: Speed | None = None
    depth: int = 0  # the tokens in the context at which the speeds hold

    @property
    def quality(self) -> Quality:
        return quality_of(self.launch.scenario.model, self.launch.estimate.cache_types)

    @property
    def speed_notes(self) -> list[str]:
        """Return a sentence for each source of the speeds other than the table of cards, and for each figure that they
        lack.
        """
        notes = card_notes(self.launch.scenario.machine, self.launch.estimate)
        speeds = {"reading": self.prefill, "writing": self.decode}
        if phases := " and ".join(phase for phase, speed in speeds.items() if speed and speed.calibrated):
            notes.append(f"The speed of {phases} is calibrated by measurements of this model on this PC.")
        return notes


def assess(launch: Launch, depth: int = 0, advice: bool = True, turn: Turn = MIXED_TURN) -> Assessment:
    """Return a launch's speeds at `depth` tokens of context, and its findings.

    Without `advice` the findings are left out, which makes it quick enough for each step of a drag.
    """
    scenario, priced = launch.scenario, launch.estimate
    decode, prefill = (speed(scenario, launch.config, priced, depth) for speed in (decode_speed, prefill_speed))
    decode = None if launch.config.embeds else decode
    return Assessment(launch, decode, advise(scenario, launch.given, priced, turn) if advice else (), prefill, depth)
