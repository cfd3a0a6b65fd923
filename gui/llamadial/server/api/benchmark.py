"""Timing a server on long prompts: a short probe can run ten times as fast as real use on an overfull card."""

import asyncio
import random
import re
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from llamadial.base.stored import resource
from llamadial.base.units import parse_tokens
from llamadial.errors import UserError
from llamadial.server.api.client import CUT_SHORT, Client, NoAnswer

MIN_DEPTH = 32
USUAL_DEPTHS = 1024, 4096, 16384
_FULL = 2**40  # a depth that `Workload.within` brings down to the slot
_RESERVE = 32  # of the slot, for tokens that are drafted past the end
_SMALL_BATCH = 256  # a slot that has read its prompt writes a token for each batch that the others read
_SHIFT = 61  # tokens between the starts of two runs' prompts, so that none is another's beginning
Listener = Callable[[str, int], object]  # `reading` or `writing`, and the tokens done so far


class Run(msgspec.Struct, frozen=True):
    """One uncached prompt of `depth` tokens, and the reply to it."""

    depth: int
    prefill_tps: float
    decode_tps: float
    first_token_seconds: float
    draft_acceptance: float | None = None
    slots: tuple["Run", ...] = ()  # each one's own, when several worked at once; the speeds above are then totals


class Spread(NamedTuple):
    low: float
    median: float
    high: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        ordered = sorted(values)
        return cls(ordered[0], statistics.median(ordered), ordered[-1])

    def __str__(self) -> str:
        """`48.2 (47.9–48.6)`."""
        low, median, high = (figure(value) for value in self)
        return median if low == high else f"{median} ({low}–{high})"

    def as_json(self) -> dict[str, float]:
        return {name: round(value, 3) for name, value in self._asdict().items()}


def figure(value: float) -> str:
    """With three digits that matter, or more before the point."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def patience_for(tokens: int) -> float:
    """Seconds. Builds that report no progress are silent for the whole prompt."""
    return max(180, tokens / 10)


def parse_depths(text: str) -> tuple[int, ...]:
    """`1k, 4096, full`."""
    words = re.findall(r"[^\s,;]+", text.lower())
    return tuple(_FULL if word == "full" else parse_tokens(word) for word in words)


@dataclass(frozen=True)
class Workload:
    """What a benchmark is to time: `repeats` runs at each of the `depths`, which are lengths of prompts."""

    depths: tuple[int, ...] = USUAL_DEPTHS
    tokens: int = 256  # generated in each run
    repeats: int = 3
    together: bool = False  # every slot gets a prompt of each depth, all at once

    def __post_init__(self) -> None:
        if not 1 <= len(self.depths) <= 32 or min(self.depths) < MIN_DEPTH:
            raise UserError(f"Give 1 to 32 prompt lengths, each of at least {MIN_DEPTH} tokens.")
        if not 8 <= self.tokens <= 16384:
            raise UserError("A run generates between 8 and 16,384 tokens.")
        if not 1 <= self.repeats <= 100:
            raise UserError("Each run is repeated between 1 and 100 times.")

    def within(self, slot: int, slots: int = 1) -> "Workload":
        """Depths that a slot cannot hold with their reply become the deepest that it can."""
        deepest = slot - self.tokens - _RESERVE - _head_start(slot, slots)
        if deepest < MIN_DEPTH:
            raise UserError(f"A slot of {slot:,} tokens has no room for a prompt and {self.tokens:,} generated tokens.")
        return Workload(
            tuple(sorted({min(depth, deepest) for depth in self.depths})), self.tokens, self.repeats, slots > 1
        )


def _head_start(depth: int, slots: int) -> int:
    """Return the tokens that the first slot may write while the others are still reading their prompts."""
    return (slots - 1) * (depth // _SMALL_BATCH + _RESERVE // 4)


class Stopwatch:
    """Makes the runs. `model` names one of a router's; it is never loaded by this. Cancel the task to stop."""

    def __init__(self, client: Client, model: str | None = None) -> None:
        self._client = client
        self._routing = {"model": model} if model else {}
        self._params = {"autoload": "false"} if model else {}
        self._text: list[int] = []
        self._request: list[int] = []
        self.slots = 1  # that work at once

    async def prepare(self, workload: Workload, n_ctx: int | None = None) -> Workload:
        """Fit the workload to the server's slots, make its prompts, and warm the server up. `n_ctx` is of all slots."""
        props = await self._client.get("/props", **self._routing, **self._params)
        try:
            slot = int(props["default_generation_settings"]["n_ctx"])
            self.slots = int(props["total_slots"]) if workload.together else 1
        except (KeyError, TypeError, ValueError):
            raise UserError(f"The server at {self._client.url} does not tell the size of its slots.") from None
        if workload.together and self.slots == 1:
            raise UserError("This server has only one slot. Launch it with more (-np) to test several conversations.")
        workload = workload.within(min(slot, n_ctx // self.slots) if n_ctx else slot, self.slots)
        text, request = await asyncio.to_thread(
            prose, workload.depths[-1] + _SHIFT * (workload.repeats + 1) * self.slots
        )
        self._text, self._request = await self._tokens(text, True), await self._tokens(request, False)
        await self.run(min(workload.depths[0], 256), 8, workload.repeats)
        return workload

    async def run(self, depth: int, tokens: int, repeat: int, listener: Listener | None = None) -> Run:
        """The same `repeat` gives the same prompt and seed, so that configurations meet the same work."""
        if self.slots > 1:
            return await self._run_together(depth, tokens, repeat, listener)
        reply = _Reply(listener)
        await self._complete(depth, tokens, repeat, reply)
        return reply.run(depth)

    async def _run_together(self, depth: int, tokens: int, repeat: int, listener: Listener | None) -> Run:
        """Give each slot a prompt, and time their writing only while all of them hold theirs and write."""

        def follow(*_: object) -> None:
            if listener and all(reply.marks for reply in replies):
                listener("writing", min(tokens, *(reply.marks[-1].written for reply in replies)))
            elif listener:
                listener("reading", sum(depth if reply.marks else reply.read for reply in replies) // self.slots)

        replies, most = [_Reply(follow) for _ in range(self.slots)], tokens + _head_start(depth, self.slots)
        requests = [
            asyncio.create_task(self._complete(depth, most, repeat * self.slots + slot, reply, slot))
            for slot, reply in enumerate(replies)
        ]
        try:
            await asyncio.gather(*requests)
            runs = [reply.run(depth) for reply in replies]
        except UserError as error:
            raise UserError(f"The {self.slots} slots did not hold {depth:,} tokens each at once. {error}") from error
        finally:
            for request in requests:
                request.cancel()
            await asyncio.gather(*requests, return_exceptions=True)
        begin, end = max(reply.marks[0].time for reply in replies), min(reply.marks[-1].time for reply in replies)
        each = tuple(
            msgspec.structs.replace(run, decode_tps=reply.speed_between(begin, end) or run.decode_tps)
            for run, reply in zip(runs, replies, strict=True)
        )
        waited, writing = max(run.first_token_seconds for run in each), sum(run.decode_tps for run in each)
        return Run(depth, self.slots * depth / waited, writing, waited, slots=each)

    async def _complete(self, depth: int, tokens: int, repeat: int, reply: "_Reply", slot: int | None = None) -> None:
        ending, start = self._request[-depth // 2 :], 1 + _SHIFT * repeat
        prompt = self._text[:1] + self._text[start : start + depth - len(ending) - 1] + ending
        body = {"prompt": prompt, "n_predict": tokens, "seed": repeat + 1, "ignore_eos": True, "cache_prompt": False}
        body |= {**self._routing, "return_progress": True}
        body |= {} if slot is None else {"id_slot": slot, "timings_per_token": True}
        await self._client.stream("/completion", body, reply.feed, patience_for(depth * self.slots), **self._params)

    async def _tokens(self, text: str, special: bool) -> list[int]:
        body = {"content": text, "add_special": special, **self._routing}
        reply = await self._client.post("/tokenize", body, 120, **self._params)
        try:
            return msgspec.convert(reply["tokens"], list[int])
        except (KeyError, TypeError, msgspec.ValidationError):
            raise UserError(f"What answers at {self._client.url} is not llama-server.") from None


class _Timings(msgspec.Struct):
    prompt_per_second: float | None = None
    predicted_per_second: float | None = None
    predicted_n: int = 0
    predicted_ms: float = 0
    draft_n: int = 0
    draft_n_accepted: int = 0


class _Event(msgspec.Struct):
    prompt_progress: dict[str, float] | None = None
    tokens_predicted: int = 0
    timings: _Timings | None = None
    error: dict[str, object] | None = None


class _Mark(NamedTuple):
    time: float  # of its arrival
    written: int  # tokens so far
    seconds: float  # of writing so far, by the server's clock


class _Reply:
    """Follows a stream of server-sent events. A refusal may come instead, or on the way."""

    def __init__(self, listener: Listener | None) -> None:
        self._listener, self._began = listener, time.perf_counter()
        self._first: float | None = None
        self._last = _Event()
        self.read = 0  # tokens of the prompt
        self.marks: list[_Mark] = []  # one for each event that has timings

    def feed(self, line: str) -> None:
        text = f'{{"error": {line[6:]}}}' if line.startswith("error:") else line.removeprefix("data:")
        try:
            event = self._last = msgspec.json.decode(text, type=_Event)
        except msgspec.DecodeError:
            return
        if not event.prompt_progress:
            self._first = self._first or time.perf_counter()
            if told := event.timings:
                self.marks.append(_Mark(time.perf_counter(), told.predicted_n, told.predicted_ms / 1000))
        else:
            self.read = int(event.prompt_progress.get("processed", 0))
        if self._listener and event.prompt_progress:
            self._listener("reading", self.read)
        elif self._listener and not event.error:
            self._listener("writing", event.tokens_predicted)

    def speed_between(self, begin: float, end: float) -> float | None:
        """Return the tokens written a second between two moments, or None if too few arrived then."""
        marks = [mark for mark in self.marks if begin <= mark.time <= end]
        if not marks or marks[-1].seconds <= marks[0].seconds:
            return None
        return (marks[-1].written - marks[0].written) / (marks[-1].seconds - marks[0].seconds)

    def run(self, depth: int) -> Run:
        if problem := self._last.error:
            raise UserError(f"The server refused the benchmark: {str(problem.get('message'))[:300].rstrip('.')}.")
        told = self._last.timings
        if not (self._first and told and told.prompt_per_second and told.predicted_per_second):
            raise NoAnswer(CUT_SHORT)
        acceptance = told.draft_n_accepted / told.draft_n if told.draft_n else None
        return Run(depth, told.prompt_per_second, told.predicted_per_second, self._first - self._began, acceptance)


class _Wording(msgspec.Struct):
    sentences: list[str]
    words: dict[str, list[str]]
    request: str


def prose(words: int) -> tuple[str, str]:
    """Text that does not repeat, which would flatter drafting and keep to a few experts; and a request to end it."""
    wording, choose = resource("benchmark.yaml", _Wording), random.Random(0).choice
    sentences = []
    while words > 0:
        sentence = choose(wording.sentences).format_map({kind: choose(all_) for kind, all_ in wording.words.items()})
        sentences.append(sentence)
        words -= sentence.count(" ")  # a word is at least a token
    return " ".join(sentences), wording.request
