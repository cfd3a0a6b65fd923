"""The self-test, which runs each check in turn against the active model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from llamadial.base.events import Event
from llamadial.fit.estimate import estimate
from llamadial.fit.findings import Fix
from llamadial.fit.speed import prefill_speed
from llamadial.fit.speed.turn import seconds_text
from llamadial.server.api.chat import Chat
from llamadial.server.api.client import NoAnswer, Rejected
from llamadial.server.selftest import context, conversation, retrieval
from llamadial.server.selftest.outcome import CheckResult, ServerUnderTest, setup_fault, skipped
from llamadial.service.servers.active_model import ActiveModel


@dataclass(frozen=True)
class Check:
    id: str  # stable, since scripts read it
    title: str
    question: str
    run: Callable[[ServerUnderTest], Awaitable[CheckResult]]


RETRIEVAL_CHECKS = (
    Check("reranking", "Reranking", "Does the relevant document come first?", retrieval.reranks),
    Check("embeddings", "Embeddings", "Are like sentences close, and is a long input taken?", retrieval.embeds),
)
DEEP_CHECK = Check("recall", "Deep recall", "Is a fact near the start of a long prompt still known?", context.recalls)
CHECKS = (
    *RETRIEVAL_CHECKS,
    Check("answer", "Answers", "Does a simple question get a sensible reply?", conversation.answers),
    Check("stream", "Streams", "Does a reply arrive as it is written?", conversation.streams),
    Check("system", "System message", "Does the chat template take one?", conversation.takes_system_message),
    Check("tools", "Tool calls", "Does a call come back parsed, as agents need?", conversation.calls_tools),
    Check("json", "JSON output", "Is a schema kept to?", conversation.keeps_to_json),
    Check("images", "Images", "With Vision on, is a picture seen?", conversation.sees_images),
    Check("cache", "Prompt cache", "Does a conversation go on without being read again?", context.reuses_prefix),
    DEEP_CHECK,
)
_NO_LOGITS = "logits computation"  # part of the error that `server_context_impl::update_slots` gives for an encoder
_ENCODER = setup_fault(
    "This model writes no text: it is an encoder, for embeddings or ranks.",
    Fix("Serve embeddings", {"embedding": True}),
)


class SelfTest:
    """One self-test, created with `prepare`. To stop it, cancel the task of `run`; the results so far are kept."""

    def __init__(self, active: ActiveModel, server: ServerUnderTest) -> None:
        self.outcomes: dict[Check, CheckResult] = {}
        self.current: Check | None = None
        self.changed: Event[[]] = Event()
        self.active, self._server = active, server

    @classmethod
    async def prepare(cls, active: ActiveModel, depth: int = context.USUAL_DEPTH) -> "SelfTest":
        """Return a self-test for the model.

        `depth` is the most tokens that the deep check may read, and 0 leaves it out.
        """
        chat = Chat(active.client, active.model)
        properties = await chat.properties()
        trained = active.scenario.model.n_ctx_train if active.scenario else active.facts.load.n_ctx_train
        depth = context.recall_depth(properties.slot_context, depth)
        return cls(active, ServerUnderTest(chat, properties, active.config, trained, depth))

    @property
    def sound(self) -> bool:
        """Return whether no check has found a fault in the set-up."""
        return all(outcome.cause != "setup" for outcome in self.outcomes.values())

    def forecast(self) -> str:
        """Return a sentence on how much the deep check will read and how long that takes, by measured or else predicted
        speed.
        """
        depth, active = self._server.depth, self.active
        if not depth:
            return "The deep check is left out."
        long_prompts = (one.prefill_tps for one in reversed(active.facts.requests) if one.prefill_tokens >= 256)
        speed = self._server.prefill_tps or next(long_prompts, None)
        if scenario := active.scenario:
            about = scenario, active.config, estimate(scenario, active.config)
            shallow, deep = prefill_speed(*about), prefill_speed(*about, depth // 2)
            if shallow and deep:  # reading slows with depth
                speed = (speed or shallow.mid) * deep.mid / shallow.mid
        takes = f"about {seconds_text(depth / speed)}" if speed else "a time that the prompt cache check will tell"
        return f"The deep check reads {depth:,} tokens, which takes {takes}."

    async def run(self, deep: bool = True) -> None:
        self.outcomes, why_not = {}, ""
        try:
            for check in CHECKS:
                self.current = check
                self.changed.emit()
                why_not = why_not or ("It was left out." if check == DEEP_CHECK and not deep else "")
                try:
                    outcome = skipped(why_not) if why_not else await check.run(self._server)
                except NoAnswer as error:
                    outcome, why_not = setup_fault(f"{error} Its log may say why."), "The server has stopped answering."
                except Rejected as error:
                    outcome, why_not = setup_fault(str(error)), str(error) if error.status == 401 else ""
                    if _NO_LOGITS in str(error):
                        outcome, why_not = _ENCODER, "The model writes no text."
                except (AttributeError, KeyError, TypeError, ValueError):
                    outcome = setup_fault("The server’s answer is not in the form that clients expect.")
                self.outcomes[check] = outcome
                if check in RETRIEVAL_CHECKS and outcome.status != "skip":
                    why_not = why_not or f"This server is for {check.title.lower()}."
        finally:
            self.current = None
            self.changed.emit()

    def summary(self) -> str:
        causes = [outcome.cause for outcome in self.outcomes.values()]
        faults, weaknesses = causes.count("setup"), causes.count("model")
        if len(self.outcomes) < len(CHECKS):
            return "The self-test was stopped early."
        if faults:
            return f"The set-up fails {faults} check{'s' if faults > 1 else ''}."
        return (
            f"The set-up is sound; the model is too weak for {weaknesses} check{'s' if weaknesses > 1 else ''}."
            if weaknesses
            else "Everything works."
        )
