"""The answer to “which model?”, as plain data, with the words in which the window and the command line give it."""

import math
from dataclasses import dataclass
from typing import Literal

from llamadial.app.advise.preview import Preview
from llamadial.base import host
from llamadial.base.units import MIB, rate_text, size_text, tokens_text
from llamadial.config.config import Config
from llamadial.fit.ability.abilities import Ability
from llamadial.fit.ability.efforts import Basis
from llamadial.fit.speed.turn import Turn, TurnSpeeds, Use

Label = Literal["Best for this job", "Much faster", "Strongest that runs"]
JOBS: dict[Use, str] = {"chat": "chat", "agent": "coding", "documents": "documents"}

_EFFORTS = {
    None: "Answers without thinking first",
    "off": "Answers without thinking first",
    "on": "Thinks before it answers",
    "xhigh": "Thinks at its highest effort",
    "max": "Thinks at its highest effort",
}
_BASES: dict[Basis, str] = {
    "measured here": "The reply’s length is the mean of this PC’s own.",
    "reported": "The reply’s length is as owners report it.",
    "guess": "The reply’s length is a guess, until this PC has served some.",
}


@dataclass(frozen=True)
class Pick:
    """A model at the quant, settings and effort that suit a PC and a use."""

    name: str
    summary: str
    use: Use
    repo: str | None
    quant: str
    bits: int  # bits for each weight, going by its quant's name
    size: int  # bytes
    missing: int  # the bytes that are still to be downloaded
    path: str | None  # the path of its file, if that is on the PC
    ram_mib: float
    preview: Preview  # its `config` names the model and sets the effort
    args: tuple[str, ...]  # for llama-server, with every choice stated
    ability: Ability | None
    effort: str | None  # None for a model that does not think
    turn: Turn
    basis: Basis  # where the number of tokens that the turn writes comes from
    speeds: TurnSpeeds | None  # in the turn; None when a card's speed is unknown
    least_build: int | None
    obstacle: str = ""  # what must change before it can run: the build, or the free disk
    provenance: str = ""  # to be shown before a download that a subscribed source names
    approximate: tuple[str, ...] = ()
    label: Label | None = None
    reason: str = ""  # why it has its label

    @property
    def spec(self) -> str | None:
        return self.repo and f"{self.repo}:{self.quant}"

    @property
    def config(self) -> Config:
        return self.preview.config

    @property
    def seconds(self) -> float | None:
        return self.speeds.seconds if self.speeds else None

    @property
    def rank(self) -> float:
        """Return a key that sorts the ablest first, and the unrated last."""
        return -self.ability.mid if self.ability else math.inf

    @property
    def warning(self) -> str:
        """Return the warning that the user must see before a download, or ""."""
        return f"{self.obstacle} {self.provenance}".strip()

    @property
    def file_text(self) -> str:
        """Return words such as `4-bit file, 16.4 GiB to download`."""
        begun = "the last " if self.missing < self.size else ""
        where = f"{begun}{size_text(self.missing / MIB)} to download" if self.missing else f"on {host.name()} already"
        return f"{self.bits}-bit file, {where}"

    @property
    def ability_text(self) -> str:
        """Return words such as `Very good at coding`."""
        if not self.ability:
            return "Not rated"
        return f"{self.ability.word.capitalize()} at {JOBS[self.use]}"

    @property
    def points_text(self) -> str:
        """Return words such as `79 points of 100, likely 76 to 82`."""
        if not (ability := self.ability):
            return "No scores are published for it"
        borrowed = f", borrowed from {ability.borrowed_from}" if ability.borrowed_from else ""
        return f"{ability.mid:.0f} points of 100, likely {ability.low:.0f} to {ability.high:.0f}{borrowed}"

    @property
    def time_text(self) -> str:
        return f"About {wait_text(self.seconds)} for a reply" if self.seconds else "Its speed here is unknown"

    @property
    def manner_text(self) -> str:
        """Return words such as `Thinks at medium effort, and holds 64k tokens`."""
        return f"{_EFFORTS.get(self.effort) or f'Thinks at {self.effort} effort'}, and {self.context_text}"

    @property
    def context_text(self) -> str:
        return f"holds {tokens_text(self.preview.context or 0)} tokens"

    @property
    def turn_text(self) -> str:
        """Return the sentences that say where the time of a reply comes from."""
        text = f"For a typical reply it {self.turn.text}. {_BASES[self.basis]}"
        if not self.speeds:
            return f"{text} A card’s speed is unknown, so the time is too."
        reads, writes = rate_text(self.speeds.prefill.mid), rate_text(self.speeds.decode.mid)
        grade = "Going by a measurement here" if self.speeds.decode.calibrated else "By estimate"
        return f"{text} {grade}, it reads {reads} tokens a second and writes {writes}."


@dataclass(frozen=True)
class Advice:
    use: Use
    tokens: int  # the context size that every model here holds at least
    picks: tuple[Pick, ...]  # up to three, the best first
    others: tuple[Pick, ...] | None  # every other model that runs, the ablest first; None unless they were asked for
    notes: tuple[str, ...]
    scores_age: str

    @property
    def models(self) -> tuple[Pick, ...]:
        return *self.picks, *(self.others or ())


def wait_text(seconds: float) -> str:
    """Return a time such as `27 s` or `3 min`, which is as precise as the prediction of a reply is."""
    return f"{seconds / 60:.0f} min" if seconds >= 100 else f"{max(seconds, 1):.0f} s"
