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
_FULL = 2**40  # a depth that `Plan.within` brings down to the slot
_RESERVE = 32  # of the slot, for tokens that are drafted past the end
_SHIFT = 61  # tokens between the starts of two runs' prompts, so that none is another's beginning
Listener = Callable[[str, int], object]  # `reading` or `writing`, and the tokens done so far


class Run(msgspec.Struct, frozen=True):
    """One uncached prompt of `depth` tokens, and the reply to it."""

    depth: int
    prefill_tps: float
    decode_tps: float
    first_token_seconds: float
    draft_acceptance: float | None = None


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
class Plan:
    depths: tuple[int, ...] = USUAL_DEPTHS
    tokens: int = 256  # generated in each run
    repeats: int = 3

    def __post_init__(self) -> None:
        if not 1 <= len(self.depths) <= 32 or min(self.depths) < MIN_DEPTH:
            raise UserError(f"Give 1 to 32 prompt lengths, each of at least {MIN_DEPTH} tokens.")
        if not 8 <= self.tokens <= 16384:
            raise UserError("A run generates between 8 and 16,384 tokens.")
        if not 1 <= self.repeats <= 100:
            raise UserError("Each run is repeated between 1 and 100 times.")

    def within(self, slot: int) -> "Plan":
        """Depths that the slot cannot hold with their reply become the deepest that it can."""
        deepest = slot - self.tokens - _RESERVE
        if deepest < MIN_DEPTH:
            raise UserError(f"A slot of {slot:,} tokens has no room for a prompt and {self.tokens:,} generated tokens.")
        return Plan(tuple(sorted({min(depth, deepest) for depth in self.depths})), self.tokens, self.repeats)


class Stopwatch:
    """Makes the runs. `model` names one of a router's; it is never loaded by this. Cancel the task to stop."""

    def __init__(self, client: Client, model: str | None = None) -> None:
        self._client = client
        self._routing = {"model": model} if model else {}
        self._params = {"autoload": "false"} if model else {}
        self._text: list[int] = []
        self._request: list[int] = []

    async def prepare(self, plan: Plan) -> Plan:
        """Fit the plan to the server's slots, make its prompts, and warm the server up."""
        props = await self._client.get("/props", **self._routing, **self._params)
        try:
            plan = plan.within(int(props["default_generation_settings"]["n_ctx"]))
        except (KeyError, TypeError, ValueError):
            raise UserError(f"The server at {self._client.url} does not tell the size of its slots.") from None
        text, request = await asyncio.to_thread(prose, plan.depths[-1] + _SHIFT * plan.repeats)
        self._text, self._request = await self._tokens(text, True), await self._tokens(request, False)
        await self.run(min(plan.depths[0], 256), 8, plan.repeats)
        return plan

    async def run(self, depth: int, tokens: int, repeat: int, listener: Listener | None = None) -> Run:
        """The same `repeat` gives the same prompt and seed, so that configurations meet the same work."""
        ending, start = self._request[-depth // 2 :], 1 + _SHIFT * repeat
        prompt = self._text[:1] + self._text[start : start + depth - len(ending) - 1] + ending
        body = {"prompt": prompt, "n_predict": tokens, "seed": repeat + 1, "ignore_eos": True, "cache_prompt": False}
        reply = _Reply(listener)
        body |= {**self._routing, "return_progress": True}
        await self._client.stream("/completion", body, reply.feed, patience_for(depth), **self._params)
        return reply.run(len(prompt))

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
    draft_n: int = 0
    draft_n_accepted: int = 0


class _Event(msgspec.Struct):
    prompt_progress: dict[str, float] | None = None
    tokens_predicted: int = 0
    timings: _Timings | None = None
    error: dict[str, object] | None = None


class _Reply:
    """Follows a stream of server-sent events. A refusal may come instead, or on the way."""

    def __init__(self, listener: Listener | None) -> None:
        self._listener, self._began = listener, time.perf_counter()
        self._first: float | None = None
        self._last = _Event()

    def feed(self, line: str) -> None:
        text = f'{{"error": {line[6:]}}}' if line.startswith("error:") else line.removeprefix("data:")
        try:
            event = self._last = msgspec.json.decode(text, type=_Event)
        except msgspec.DecodeError:
            return
        if not event.prompt_progress:
            self._first = self._first or time.perf_counter()
        if self._listener and event.prompt_progress:
            self._listener("reading", int(event.prompt_progress.get("processed", 0)))
        elif self._listener and not event.error:
            self._listener("writing", event.tokens_predicted)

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
