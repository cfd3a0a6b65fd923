"""A turn (one request and its reply), the typical one of each use, and the seconds that it takes."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.decode import Speed, decode_speed_in
from llamadial.fit.speed.prefill import prefill_speed_in
from llamadial.fit.speed.traffic import running_context

Use = Literal["chat", "agent", "documents"]

MOST_TOKENS = 2**24


@dataclass(frozen=True)
class Turn:
    """One request and its reply, in tokens. What the conversation already holds is cached, and is not read again."""

    read: int
    written: int
    depth: int  # in the context before the turn

    def __post_init__(self) -> None:
        if not all(0 <= tokens <= MOST_TOKENS for tokens in (self.read, self.written, self.depth)):
            raise UserError(f"The lengths of a request are numbers of tokens, from 0 to {MOST_TOKENS:,}.")
        if not self.read + self.written:
            raise UserError("A request must read or write something.")

    @property
    def text(self) -> str:
        return f"reads {self.read:,} tokens and writes {self.written:,}, with {self.depth:,} already in the context"

    @property
    def sentence(self) -> str:
        return f"For a typical reply, the model {self.text}."

    @property
    def writing_depth(self) -> int:
        """The tokens in the context halfway through the reply."""
        return self.depth + self.read + self.written // 2

    def within(self, context: int | None) -> "Turn":
        """Return the turn cut to fit a context: first its history, and then its prompt and reply in proportion."""
        new = self.read + self.written
        if not context or self.depth + new <= context:
            return self
        if new <= context:
            return Turn(self.read, self.written, context - new)
        read = self.read * context // new
        return Turn(read, context - read, 0)

    def seconds(self, prefill_tps: float, decode_tps: float) -> float:
        return self.read / prefill_tps + self.written / decode_tps


USES: dict[Use, Turn] = {
    "chat": Turn(read=200, written=600, depth=4000),  # a question, and an answer with some reasoning
    "agent": Turn(read=4000, written=400, depth=32000),  # a tool's output, and the next call
    "documents": Turn(read=24000, written=600, depth=0),  # fifty pages, and a summary
}


class TurnSpeeds(NamedTuple):
    prefill: Speed
    decode: Speed
    seconds: float


def turn_speeds(scenario: Scenario, config: Config, estimate: Estimate, turn: Turn) -> TurnSpeeds | None:
    """Predict a turn's speeds, cut to one slot's context. Return None for invalid flags or a card of unknown speed."""
    if estimate.verdict == "invalid":
        return None
    turn, context = turn.within(estimate.shape.n_ctx_slot), running_context(scenario, config, estimate)
    prefill = prefill_speed_in(scenario, context, turn.depth, turn.read)
    decode = decode_speed_in(scenario, context, turn.writing_depth)
    return TurnSpeeds(prefill, decode, turn.seconds(prefill.mid, decode.mid)) if prefill and decode else None


def seconds_text(seconds: float) -> str:
    """Return a duration as text, such as `4.2 s`, `27 s` or `3.5 min`."""
    return f"{seconds / 60:,.1f} min" if seconds >= 120 else f"{seconds:.{int(seconds < 9.95)}f} s"
