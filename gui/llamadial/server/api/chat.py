"""Talking to one model as a client program does, through the OpenAI-style API."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from llamadial.server.api.benchmark import patience_for
from llamadial.server.api.client import CUT_SHORT, Client, NoAnswer, Rejected

Message = dict[str, Any]


class Timings(msgspec.Struct):
    cache_n: int | None = None  # tokens of the prompt that were not read again
    prompt_n: int = 0
    prompt_per_second: float | None = None
    predicted_n: int = 0
    predicted_ms: float = 0
    predicted_per_second: float | None = None


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: str | None = None


class _ToolCall(msgspec.Struct):
    index: int = 0
    function: _Function = msgspec.field(default_factory=_Function)


class _Delta(msgspec.Struct):
    content: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(msgspec.Struct):
    delta: _Delta = msgspec.field(default_factory=_Delta)
    finish_reason: str | None = None


class _Problem(msgspec.Struct):
    code: int = 500
    message: str = ""


class _Chunk(msgspec.Struct):
    choices: list[_Choice] = []
    timings: Timings | None = None
    error: _Problem | None = None


class _Generation(msgspec.Struct):
    n_ctx: int = 0


class Properties(msgspec.Struct):
    """What `/props` tells of a loaded model."""

    default_generation_settings: _Generation
    model_alias: str = ""
    model_path: str = ""
    modalities: dict[str, bool] = {}

    @property
    def slot_context(self) -> int:
        return self.default_generation_settings.n_ctx

    @property
    def vision(self) -> bool:
        return self.modalities.get("vision", False)


@dataclass
class Reply:
    """A streamed reply, which grows as its lines arrive."""

    text: str = ""
    reasoning: str = ""
    tool: str = ""  # the name in the first tool call
    arguments: str = ""
    finish: str | None = None  # `stop`, `length` or `tool_calls`
    timings: Timings = field(default_factory=Timings)
    arrivals: list[float] = field(default_factory=list)  # of each piece, in seconds from the request
    problem: _Problem | None = None
    began: float = field(default_factory=time.monotonic)

    def feed(self, line: str) -> None:
        """Add one line of server-sent events. An error may come in place of the stream, or in the middle of it."""
        try:
            chunk = msgspec.json.decode(line.removeprefix("data:"), type=_Chunk)
        except msgspec.DecodeError:
            return
        self.problem, self.timings = self.problem or chunk.error, chunk.timings or self.timings
        for choice in chunk.choices[:1]:
            delta, self.finish = choice.delta, choice.finish_reason or self.finish
            self.text += delta.content or ""
            self.reasoning += delta.reasoning_content or ""
            for call in (call.function for call in delta.tool_calls or () if not call.index):
                self.tool, self.arguments = self.tool + (call.name or ""), self.arguments + (call.arguments or "")
            if delta.content or delta.reasoning_content or delta.tool_calls:
                self.arrivals.append(time.monotonic() - self.began)


def chat_message(text: object, role: str = "user") -> Message:
    return {"role": role, "content": text}


@dataclass(frozen=True)
class Chat:
    """A client for one model. Its methods raise `Rejected` or `NoAnswer`.

    Under a router, `model` names the model, which a request may load only if `may_load` is set.
    """

    client: Client
    model: str | None = None
    may_load: bool = False

    async def properties(self) -> Properties:
        try:
            return msgspec.convert(await self.client.get("/props", **self._routing, **self._params), Properties)
        except msgspec.ValidationError:
            raise Rejected(f"What answers at {self.client.url} is not llama-server.", 200) from None

    async def post(self, path: str, **body: object) -> Any:
        return await self.client.post(path, body | self._routing, 180, **self._params)

    async def ask(
        self, messages: Sequence[Message], listener: Callable[[Reply], object] | None = None, **options: object
    ) -> Reply:
        reply = Reply()

        def feed(line: str) -> None:
            reply.feed(line)
            if listener and line:
                listener(reply)

        body = {"messages": messages, **options, **self._routing}
        await self.client.stream("/v1/chat/completions", body, feed, patience_for(len(str(messages))), **self._params)
        if reply.problem:
            raise Rejected(f"The server answered: {reply.problem.message[:300].rstrip('.')}.", reply.problem.code)
        if reply.finish is None:
            raise NoAnswer(CUT_SHORT)
        return reply

    @property
    def _routing(self) -> dict[str, str]:
        return {"model": self.model} if self.model else {}

    @property
    def _params(self) -> dict[str, str]:
        return {"autoload": "false"} if self.model and not self.may_load else {}
