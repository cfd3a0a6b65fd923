"""Findings from the course of recent requests: prompts that are read again, cut replies, and clients that give up."""

from collections.abc import Iterator, Sequence
from statistics import median
from typing import Literal, NamedTuple

from llamadial.base.units import size_text
from llamadial.fit.findings import Finding
from llamadial.fit.speed.turn import seconds_text
from llamadial.server.facts import Facts, Timeline

Cause = Literal["checkpoint", "evicted", "changed", "unloaded"]
_LONG_PROMPT = 2048  # tokens; nobody notices that a shorter one is read again
_ALIKE = 0.6  # of a prompt; from this much in common with the slot's, it is taken for the same chat
_NEXT_TURN = 1.2  # how much longer than a chat a prompt may be, to be taken for its next turn
_TRIMMED = 1.1  # how much longer the turn before may have been, where the server says that it reads all again
_LARGE_ENTRY_MIB = 1024
_LONG_WAIT = 25  # seconds; a request that is cancelled sooner was more likely stopped by hand
_USUAL_TIMEOUTS = (30, 60, 90, 100, 120, 180, 240, 300, 600, 900, 1200, 1800, 3600)


class Reread(NamedTuple):
    cause: Cause
    tokens: int | None  # that the server had read before


def reread_of(timeline: Timeline, earlier: Sequence[Timeline]) -> Reread | None:
    """Return why a request read text that the server had read before, if it did. `earlier` are the same model's.

    The server states how much a prompt shares with its slot. A chat that is no longer in a slot can be recognised
    only by its length, so every cause but `checkpoint` is a guess.
    """
    prompt, read, likeness = timeline.prompt_length, timeline.read_tokens, timeline.likeness
    if prompt is not None and prompt < _LONG_PROMPT:
        return None
    if timeline.no_checkpoint and (prompt is None or likeness is None):
        return Reread("checkpoint", None) if not timeline.timed or (read or 0) >= _LONG_PROMPT else None
    if prompt is None:
        return None
    unread = 0 if timeline.no_checkpoint else prompt - read if timeline.timed and read else prompt
    lost = round((likeness or 0) * prompt) - unread
    if lost >= _LONG_PROMPT and (timeline.no_checkpoint or ((likeness or 0) >= _ALIKE and lost > prompt / 5)):
        return Reread("checkpoint", lost)
    long = [one for one in earlier if (one.prompt_length or 0) >= _LONG_PROMPT]
    longest = prompt * _TRIMMED if timeline.no_checkpoint else prompt
    chats = [one for one in long if (one.prompt_length or 0) < longest and prompt <= (one.depth or 0) * _NEXT_TURN]
    if unread > prompt / 2 or not chats:
        return Reread("changed", None) if timeline.no_checkpoint and not long else None
    nearest = min(reversed(chats), key=lambda one: abs(prompt - (one.depth or 0)))
    chat = chats[-1] if timeline.no_checkpoint else nearest
    tokens, since = min(chat.depth or 0, prompt) - unread, [*earlier[earlier.index(chat) + 1 :], timeline]
    if any(one.waking_s for one in since):
        return Reread("unloaded", tokens)
    if chat is long[-1] and (len(since) == 1 or timeline.evictions == chat.evictions):
        return Reread("changed", tokens)
    return Reread("evicted", tokens) if timeline.evictions > chat.evictions else None


def request_findings(facts: Facts, timelines: Sequence[Timeline]) -> Iterator[Finding]:
    rereads = [(one, reread_of(one, timelines[:index])) for index, one in enumerate(timelines)]
    by_cause: dict[Cause, list[Timeline]] = {}
    for timeline, reread in rereads:
        if reread:
            by_cause.setdefault(reread.cause, []).append(timeline)
    yield from _no_checkpoint(by_cause.get("checkpoint", []))
    yield from _evicted(facts, by_cause.get("evicted", []))
    yield from _changed(changed_starts(facts, timelines))
    yield from _one_word_prompts(timelines)
    yield from _cut([one for one in timelines if one.outcome == "cut"])
    yield from _given_up([one for one in timelines if one.outcome == "cancelled"])


def _times(timelines: Sequence[Timeline]) -> str:
    return f" This happened in {len(timelines)} recent requests." if len(timelines) > 1 else ""


def _no_checkpoint(timelines: Sequence[Timeline]) -> Iterator[Finding]:
    if not timelines:
        return
    last = timelines[-1]
    what = f"A prompt of {last.prompt_length:,} tokens" if last.prompt_length else "A whole prompt"
    shared = f", though it shared {last.likeness:.0%} with the one before" if last.likeness else ""
    cause = "This model can" if last.no_checkpoint else "A model with recurrent or sliding-window layers can"
    otherwise = "" if last.no_checkpoint else " With any other model, the client or --no-cache-prompt turned reuse off."
    message = (
        f"{what} was read again{shared}. {cause} rewind only to a checkpoint, and none came shortly before the "
        "change. Have the client leave earlier text as it was, thinking included, keep --ctx-checkpoints high, and "
        f"update llama.cpp, which has got better at placing them.{otherwise}"
    )
    yield Finding("prompt-reread", "warning", message + _times(timelines))


def _evicted(facts: Facts, timelines: Sequence[Timeline]) -> Iterator[Finding]:
    """Report evictions that cost a second reading, or that dropped a large chat. Any prompt cache fills in time."""
    size = f", where one takes up to {size_text(facts.evicted_mib)}" if facts.evicted_mib else ""
    remedy = "Raise --cache-ram (8,192 MiB by default) if RAM allows; a quantised cache makes each smaller."
    if timelines:
        message = f"A chat seems to have been read again because the prompt cache had no room for it{size}. {remedy}"
        yield Finding("prompt-cache-full", "warning", message + _times(timelines))
    elif facts.evicted_mib >= _LARGE_ENTRY_MIB:
        message = (
            f"The prompt cache has no room for all chats{size}, so one that returns is read again. {remedy} If a "
            "single chat is read again on every turn, its client changes or trims the start of the prompt."
        )
        yield Finding("prompt-cache-full", "info", message)


def changed_starts(facts: Facts, timelines: Sequence[Timeline]) -> list[Timeline]:
    """Return the last long prompts whose start the client seems to have changed.

    A few unrelated prompts look like next turns by chance, so most must. In an excerpt, one will do.
    """
    long = [index for index, one in enumerate(timelines) if (one.prompt_length or 0) >= _LONG_PROMPT][-8:]
    rereads = ((timelines[index], reread_of(timelines[index], timelines[:index])) for index in long)
    changed = [one for one, reread in rereads if reread and reread.cause == "changed"]
    is_whole = facts.load.model or facts.address
    return changed if len(changed) >= max(2 if is_whole else 1, 0.7 * (len(long) - 1)) else []


def _changed(changed: Sequence[Timeline]) -> Iterator[Finding]:
    if not changed:
        return
    message = (
        f"A prompt of {changed[-1].prompt_length:,} tokens was read again from near its start, where it differs from "
        "the one before. If they are turns of one chat, the client changes the start of its prompt, for instance with "
        "the time, a header or a list of tools. Only what comes before the first change can be reused."
    )
    yield Finding("prompt-reread", "warning" if len(changed) > 2 else "info", message + _times(changed))


def _one_word_prompts(timelines: Sequence[Timeline]) -> Iterator[Finding]:
    """Report prompts that are all shorter than any chat template's. A verbose log shows the template itself."""
    lengths = {one.prompt_length for one in timelines if one.timed}
    replies = [one for one in timelines if one.prompt_tokens is None and (one.written_tokens or 0) >= 32]
    if len(replies) > 1 and len(lengths) == 1 and 0 < (length := lengths.pop() or 0) <= 5:
        message = (
            f"Every prompt had only {length} tokens. If they were chats, --chat-template was given a name, which Jinja "
            "takes for the template’s text. Remove the flag, or add --no-jinja."
        )
        yield Finding("template-is-name", "info", message)


def _cut(timelines: Sequence[Timeline]) -> Iterator[Finding]:
    if timelines:
        last = timelines[-1]
        after = f" after {last.written_tokens:,} tokens" if last.written_tokens else ""
        message = (
            f"A reply was cut off{after}, because it and its prompt filled the slot’s {(last.depth or 0) + 1:,} "
            "tokens. Raise the context (-c), or have the client shorten the chat sooner."
        )
        yield Finding("reply-cut", "warning", message + _times(timelines))


def _given_up(cancelled: Sequence[Timeline]) -> Iterator[Finding]:
    """Report cancellations that look like a timeout and not like a Stop button: the time is round, or repeats."""
    waits = [(one, one.cancelled_after_s or one.reading_s or 0) for one in cancelled]
    waits = [(one, seconds + (one.waiting_s or 0) + (one.waking_s or 0)) for one, seconds in waits]
    waits = [(one, seconds) for one, seconds in waits if seconds >= _LONG_WAIT or (not seconds and one.is_reading)]
    if not waits:
        return
    last, seconds = waits[-1]
    alike = [(one, other) for one, other in waits if abs(other - seconds) <= max(seconds / 30, 1)]
    is_round = any(-2 <= usual - seconds <= 2 + usual / 100 for usual in _USUAL_TIMEOUTS)
    certain = (len(alike) > 1 and seconds > 0) or (is_round and not last.written_tokens)
    if not (certain or last.is_reading):
        return
    seconds = median(other for _, other in alike)
    after = f" after {f'{seconds:.0f} s' if seconds < 1000 else seconds_text(seconds)}" if seconds else ""
    stage = f"with {last.progress:.0%} of its prompt read" if last.is_reading else "before its reply was complete"
    cause = "That is its timeout" if certain else "Unless someone stopped it, that is its timeout"
    message = (
        f"A client gave up{after}, {stage}. {cause}, or that of a proxy between them. Raise it there, not with "
        "llama-server’s --timeout, or make requests quicker: a larger micro-batch (-ub) and more layers on the card "
        "read faster, and a streamed reply keeps the connection busy."
    )
    yield Finding("client-timeout", "warning" if certain else "info", message + _times([one for one, _ in alike]))
