"""The record of an auto-tune, saved after every trial, and the rule that says when a trial has won."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec

from llamadial.base.stored import StoredFile
from llamadial.config.argv import to_args
from llamadial.config.config import Config
from llamadial.fit.solver.moves import KNOBS
from llamadial.server.api.benchmark import Run, Spread

Goal = Literal["balanced", "decode", "prefill"]
Outcome = Literal["start", "faster", "slower", "noise", "unconfirmed", "recheck", "failed", "skipped"]
Ending = Literal["finished", "out-of-time", "cancelled", "failed", "interrupted"]
LEAST_GAIN = 0.03
TURNS: dict[Goal, tuple[int, int]] = {"balanced": (2000, 500), "decode": (0, 1), "prefill": (1, 0)}  # read, written
ENDINGS: dict[Ending, str] = {
    "finished": "Every promising setting was tried.",
    "out-of-time": "The time ran out.",
    "cancelled": "It was stopped early.",
    "failed": "It could not go on.",
    "interrupted": "It was interrupted.",
}


class Trial(msgspec.Struct, frozen=True):
    flags: dict[str, str]
    outcome: Outcome
    runs: tuple[Run, ...] = ()
    note: str = ""  # why it failed or was skipped
    gain: float | None = None  # its gain over the best trial at the time
    spare_mib: tuple[float, ...] = ()  # estimated, on each card
    out_of_memory: bool = False

    @property
    def decode(self) -> Spread | None:
        return Spread.of(run.decode_tps for run in self.runs) if self.runs else None

    @property
    def prefill(self) -> Spread | None:
        return Spread.of(run.prefill_tps for run in self.runs) if self.runs else None

    @property
    def verdict(self) -> str:
        change = f"{abs(self.gain or 0):.0%}"
        return {
            "start": "Starting point",
            "faster": f"{change} faster",
            "slower": f"{change} slower",
            "noise": "Within the noise",
            "unconfirmed": f"{change} faster, not confirmed",
            "recheck": "The best, measured again",
            "failed": "Out of memory" if self.out_of_memory else "Failed",
            "skipped": "Skipped",
        }[self.outcome]


class Autotune(msgspec.Struct):
    title: str = ""
    flags: dict[str, str] = {}  # the user's own, before any change
    env: dict[str, str] = {}
    build: str | None = None
    goal: Goal = "balanced"
    knobs: tuple[str, ...] = tuple(KNOBS)
    trials: list[Trial] = []
    ending: Ending = "interrupted"  # the default, since this is what stays on disk if the app is killed
    turn: tuple[int, int] = TURNS["balanced"]  # the tokens read and written in a turn of the goal `balanced`

    @property
    def config(self) -> Config:
        return Config(self.flags, self.env)

    @property
    def leaders(self) -> list[Trial]:
        """Return each trial that was the best when it ran."""
        return [trial for trial in self.trials if trial.outcome in ("start", "faster")]

    @property
    def best(self) -> Trial | None:
        return self.leaders[-1] if self.leaders else None

    @property
    def gain(self) -> float:
        """Return the best trial's gain over the starting point, as the product of gains that were each measured within
        minutes.
        """
        factor = 1.0
        for trial in self.leaders:
            factor *= 1 + (trial.gain or 0)
        return factor - 1

    def config_of(self, trial: Trial) -> Config:
        return Config(trial.flags, self.env)

    def label(self, trial: Trial) -> str:
        """Return the tuned flags of a trial, such as `-ncmoe 13 -ub 1024`."""
        tuned = [flag for flags in KNOBS.values() for flag in flags]
        varied = {
            flag for flag in tuned if any(one.flags.get(flag) != self.flags.get(flag) for one in (trial, *self.trials))
        }
        shown = Config({flag: trial.flags[flag] for flag in tuned if flag in varied and flag in trial.flags})
        return " ".join(to_args(shown)) or "Defaults" if varied else "Your settings"

    def summary(self) -> str:
        if self.best is None:
            return "No trial has run to its end."
        if len(self.leaders) == 1:
            return "Nothing tried is faster than the starting point by more than the noise."
        return f"{self.label(self.best)} is {self.gain:.0%} faster than the starting point."


class _Kept(msgspec.Struct):
    last: Autotune | None = None


_KEPT = StoredFile("autotune.json", _Kept)


def last_autotune() -> Autotune | None:
    return _KEPT.load().last


def keep_autotune(tuning: Autotune) -> None:
    with _KEPT.edit() as kept:
        kept.last = tuning


@dataclass(frozen=True)
class Comparison:
    outcome: Literal["faster", "slower", "noise"]
    gain: float


def score(runs: Sequence[Run], goal: Goal, turn: tuple[int, int]) -> Spread:
    """Return the runs' speed for a goal, in turns a second."""
    read, written = turn if goal == "balanced" else TURNS[goal]
    return Spread.of(1 / (read / run.prefill_tps + written / run.decode_tps) for run in runs)


def judge(
    challenger: Sequence[Run], best: Sequence[Run], goal: Goal, turn: tuple[int, int] = TURNS["balanced"]
) -> Comparison:
    """Compare a trial's runs with the best's.

    A difference counts only if the ranges do not overlap and the medians are at least `LEAST_GAIN` apart.
    """
    new, old = score(challenger, goal, turn), score(best, goal, turn)
    gain = new.median / old.median - 1
    if gain >= LEAST_GAIN and new.low > old.high:
        return Comparison("faster", gain)
    return Comparison("slower" if gain <= -LEAST_GAIN and new.high < old.low else "noise", gain)
