"""The server that a check is given, and the results that it can return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from llamadial.config.config import Config
from llamadial.fit.findings import Fix
from llamadial.server.api.chat import Chat, Message, Properties, Reply, chat_message

_DIRECT = {"temperature": 0, "chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "low"}
_THINKING_TOKENS = 1024  # allowed to a model that thinks although it was asked not to


@dataclass(frozen=True)
class CheckResult:
    status: Literal["pass", "fail", "skip"]
    message: str
    cause: Literal["setup", "model"] | None = None  # of a failure
    fix: Fix | None = None


def passed(message: str) -> CheckResult:
    return CheckResult("pass", message)


def skipped(why: str) -> CheckResult:
    return CheckResult("skip", why)


def setup_fault(message: str, fix: Fix | None = None) -> CheckResult:
    """Return a failure that the flags, the build or the file caused."""
    return CheckResult("fail", message, "setup", fix)


def model_fault(message: str) -> CheckResult:
    """Return a failure of the model itself, on a server that worked."""
    return CheckResult("fail", message, "model")


@dataclass
class ServerUnderTest:
    """The server under test, and what earlier checks have learnt of it."""

    chat: Chat
    properties: Properties
    config: Config  # empty when it cannot be known
    n_ctx_train: int | None = None
    depth: int = 0  # of the deep check, in tokens; 0 leaves it out
    thinks: bool = False
    prefill_tps: float | None = None

    async def ask(self, messages: str | Sequence[Message], tokens: int, **options: object) -> Reply:
        """Ask for an answer of about `tokens`, with no randomness and as little thinking as the model allows."""
        messages = [chat_message(messages)] if isinstance(messages, str) else messages
        most = tokens + _THINKING_TOKENS * (self.thinks and tokens > 1)
        return await self.chat.ask(messages, None, max_tokens=most, **_DIRECT, **options)


def quoted(reply: Reply) -> str:
    text = " ".join((reply.text or reply.reasoning).split())
    return f"“{text[:80]}{'…' * (len(text) > 80)}”" if text else "nothing"
