"""Answers “why was that reply slow?”: where a request's time went, against what was predicted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from llamadial.config.config import Config
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.decode import decode_speed
from llamadial.fit.speed.prefill import prefill_speed
from llamadial.fit.speed.turn import seconds_text
from llamadial.server.diagnose.from_requests import Cause, Reread, changed_starts, reread_of
from llamadial.server.facts import Facts, Outcome, Timeline

Kind = Literal["waiting", "waking", "switching", "rereading", "reading", "thinking", "writing"]
TITLES: dict[Kind, str] = {
    "waiting": "Waiting for a slot",
    "waking": "Loading the model",
    "switching": "Switching chats",
    "rereading": "Reading again",
    "reading": "Reading new text",
    "thinking": "Thinking",
    "writing": "Writing",
}
OUTCOMES: dict[Outcome, str] = {
    "running": "Not finished",
    "finished": "Finished",
    "cut": "Cut off",
    "cancelled": "Client left",
    "failed": "Failed",
}
_NOTICED = 0.05  # seconds; a shorter pause before the work is left out
_SLOW = 1.5  # times the predicted time
_REREAD_BECAUSE: dict[Cause, str] = {
    "checkpoint": "most likely because the model had no checkpoint before the change",
    "evicted": "it seems because the prompt cache had dropped this chat (--cache-ram)",
    "changed": "it seems because the client changed the start of the prompt",
    "unloaded": "it seems because the chat was lost when the model was unloaded",
}


class Launched(Protocol):
    """What speeds are predicted from."""

    @property
    def scenario(self) -> Scenario: ...
    @property
    def config(self) -> Config: ...
    @property
    def estimate(self) -> Estimate: ...


@dataclass(frozen=True)
class Phase:
    kind: Kind
    seconds: float
    tokens: int | None = None
    predicted_seconds: float | None = None  # for as many tokens

    @property
    def detail(self) -> str:
        if not self.tokens:
            return "estimated" if self.kind == "waiting" else ""
        rate = self.tokens / self.seconds if self.tokens > 1 and self.seconds else 0
        count = f"{self.tokens:,} token{'s' if self.tokens > 1 else ''}"
        return f"{count} at {rate:,.{int(rate < 100)}f} tok/s" if rate else count

    @property
    def prediction_text(self) -> str:
        return f"predicted {time_text(self.predicted_seconds)}" if self.predicted_seconds else ""


@dataclass(frozen=True)
class Breakdown:
    number: int
    model: str  # its name under a router
    outcome: Outcome
    phases: tuple[Phase, ...]
    summary: str
    unknown: tuple[str, ...]  # a sentence for each thing that the log cannot tell

    @property
    def title(self) -> str:
        return f"{self.number} ({self.model})" if self.model else str(self.number)

    @property
    def seconds(self) -> float:
        return sum(phase.seconds for phase in self.phases)

    @property
    def predicted_seconds(self) -> float | None:
        """Return the time for reading the new text and for the reply, with nothing else in the way."""
        times = [one.predicted_seconds for one in self.phases if one.kind in ("reading", "thinking", "writing")]
        return sum(filter(None, times)) if times and None not in times else None

    @property
    def longest(self) -> Phase | None:
        return max(self.phases, key=lambda phase: phase.seconds, default=None)


def time_text(seconds: float) -> str:
    return seconds_text(seconds) if seconds >= _NOTICED else "<0.1 s"


def breakdowns(facts: Facts, launch_of: Callable[[str], Launched | None] = lambda _: None) -> list[Breakdown]:
    """Return the recent requests, oldest first. `launch_of` takes a model's name under a router, and otherwise ""."""
    return [breakdown_of(one, facts, launch_of(one.model)) for one in facts.timelines.values()]


def breakdown_of(timeline: Timeline, facts: Facts, launch: Launched | None) -> Breakdown:
    earlier = [one for one in facts.timelines_of(timeline.model) if one.number < timeline.number]
    reread = reread_of(timeline, earlier)
    if reread and reread.cause == "changed" and not changed_starts(facts, [*earlier, timeline]):
        reread = None
    phases = (*_pauses(timeline), *_reading(timeline, reread, launch), *_replying(timeline, launch))
    summary = " ".join(_sentences(timeline, phases, reread))
    unknown = tuple(_unknown(timeline, launch))
    return Breakdown(timeline.number, timeline.model, timeline.outcome, phases, summary, unknown)


def _pauses(timeline: Timeline) -> Iterator[Phase]:
    times: dict[Kind, float | None] = {
        "waiting": timeline.waiting_s,
        "waking": timeline.waking_s,
        "switching": timeline.switching_s,
    }
    return (Phase(kind, seconds) for kind, seconds in times.items() if seconds and seconds >= _NOTICED)


def _reading(timeline: Timeline, reread: Reread | None, launch: Launched | None) -> Iterator[Phase]:
    """Yield the reading of the prompt, its time divided between old and new text by their lengths."""
    tokens, seconds = timeline.read_tokens, timeline.reading_s
    if not tokens or seconds is None:
        yield from [Phase("reading", seconds)] if seconds else []
        return
    depth = max((timeline.prompt_length or 0) - tokens, 0) if timeline.timed else 0
    speed = launch and prefill_speed(launch.scenario, launch.config, launch.estimate, depth, tokens)
    again = min(reread.tokens or 0, tokens) if reread else 0
    parts: dict[Kind, int] = {"rereading": again, "reading": tokens - again}
    for kind, count in parts.items():
        if count:
            yield Phase(kind, seconds * count / tokens, count, count / speed.mid if speed else None)


def _replying(timeline: Timeline, launch: Launched | None) -> Iterator[Phase]:
    """Yield the generation of the reply, its tokens divided between thinking and writing by their times."""
    tokens, seconds = timeline.written_tokens, timeline.writing_s
    if not tokens or not seconds:
        return
    depth = timeline.depth - tokens // 2 if timeline.depth else (timeline.prompt_length or 0) + tokens // 2
    speed = launch and decode_speed(launch.scenario, launch.config, launch.estimate, max(depth, 0))
    thought = round(tokens * min((timeline.thinking_s or 0) / seconds, 1))
    parts: dict[Kind, int] = {"thinking": thought, "writing": tokens - thought}
    for kind, count in parts.items():
        if count:
            yield Phase(kind, seconds * count / tokens, count, count / speed.mid if speed else None)


def _sentences(timeline: Timeline, phases: Sequence[Phase], reread: Reread | None) -> Iterator[str]:
    total = sum(phase.seconds for phase in phases)
    if total:
        longest = max(phases, key=lambda phase: phase.seconds)
        so_far = " so far" if timeline.outcome == "running" else ""
        yield f"{longest.seconds / total:.0%} of its {time_text(total)}{so_far} went to {_what(longest, reread)}."
        if reread and reread.tokens and longest.kind != "rereading":
            yield f"Part of its prompt had been read before, and was read again, {_REREAD_BECAUSE[reread.cause]}."
        yield from _against_prediction(timeline, phases)
    if timeline.shifted:
        yield "The context was full, so older text was discarded."
    match timeline.outcome:
        case "cut":
            yield "The reply was cut off by a full context."
        case "cancelled":
            after = f" after {seconds_text(timeline.cancelled_after_s)}" if timeline.cancelled_after_s else ""
            yield f"The client left{after}."
        case "failed":
            yield "The server answered with an error."
        case _ if not total:
            yield "The log has no timings for it yet." if timeline.outcome == "running" else "The log has no timings."


def _what(phase: Phase, reread: Reread | None) -> str:
    tokens = f"{phase.tokens or 0:,}"
    if phase.kind == "rereading" and reread:
        return f"reading {tokens} tokens again, {_REREAD_BECAUSE[reread.cause]}"
    return {
        "waiting": "waiting while other requests held every slot (-np)",
        "waking": "loading the model, which was asleep or unloaded",
        "switching": "moving chats between the slot and the prompt cache",
        "reading": f"reading {tokens} tokens of its prompt" if phase.tokens else "reading its prompt",
        "thinking": f"thinking, for about {tokens} tokens; --reasoning-budget limits that",
    }.get(phase.kind, f"writing {tokens} tokens")


def _against_prediction(timeline: Timeline, phases: Sequence[Phase]) -> Iterator[str]:
    groups = {"Reading": ("rereading", "reading"), "Writing": ("thinking", "writing")}
    slow, compared = [], False
    for title, kinds in groups.items():
        taken = sum(one.seconds for one in phases if one.kind in kinds)
        if predicted := sum(one.predicted_seconds or 0 for one in phases if one.kind in kinds):
            compared = True
            if taken > max(_SLOW * predicted, predicted + 0.5):
                ratio = taken / predicted
                slow.append(f"{title} took {ratio:,.{int(ratio < 10)}f} times as long as predicted.")
    yield from slow
    if not timeline.alone:
        yield "It shared the server with other requests, which slows each."
    elif slow:
        yield "Another program may be using the card or the CPU, or memory may be overfull."
    elif compared:
        yield "It was not much slower than predicted."


def _unknown(timeline: Timeline, launch: Launched | None) -> Iterator[str]:
    if timeline.waiting_s is None:
        yield "Without its first lines and their timestamps, the log does not tell whether it waited."
    if timeline.written_tokens and timeline.thinking_s is None and timeline.outcome != "running":
        yield (
            "Writing includes any thinking. The log tells them apart only with -lv 4, for a request that runs alone "
            "and has tools or a reasoning budget."
        )
    if launch is None:
        yield "There is a prediction only for a server that Llamadial launched."
