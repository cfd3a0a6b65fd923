"""Checks that the prompt cache is reused, and that the model recalls a fact from early in a long prompt."""

import asyncio
import secrets

from llamadial.base.units import tokens_text
from llamadial.config import groups
from llamadial.fit.findings import Fix
from llamadial.fit.memory.attention import CACHE_TYPES
from llamadial.server.api.benchmark import prose
from llamadial.server.api.chat import Reply, chat_message
from llamadial.server.selftest.outcome import (
    CheckResult,
    ServerUnderTest,
    model_fault,
    passed,
    quoted,
    setup_fault,
    skipped,
)

USUAL_DEPTH = 32768
LEAST_DEPTH = 512
_PREFIX_TOKENS = 600
_RESERVE = 256  # of a slot, for the template, the question and the answer
_CODE = "4817"
_FACT = f"The code of the blue door is {_CODE}."


def recall_depth(slot_context: int, asked: int = USUAL_DEPTH) -> int:
    """Return the length of the recall check's prompt, or 0 if the slot is too short for it."""
    depth = min(asked, int(slot_context * 0.9) - _RESERVE)
    return depth if depth >= LEAST_DEPTH else 0


async def reuses_prefix(server: ServerUnderTest) -> CheckResult:
    tokens = min(_PREFIX_TOKENS, server.properties.slot_context - _RESERVE)
    if tokens < 64:
        return skipped("A conversation is too short here to tell.")
    # The number keeps an earlier self-test's prompt from being found in the cache.
    opening = [chat_message(f"Notes {secrets.randbelow(10**6)}.\n{await _filler(server, tokens)}\nReply with OK.")]
    first = (await server.ask(opening, 1)).timings
    server.prefill_tps = first.prompt_per_second
    again = (await server.ask([*opening, chat_message("OK", "assistant"), chat_message("Thank you.")], 1)).timings
    if again.prompt_n < first.prompt_n / 2:
        return passed(f"The next turn read {again.prompt_n:,} tokens, not {first.prompt_n:,} more.")
    message = f"The next turn read all {again.prompt_n:,} tokens again, as each turn of an agent would."
    if not server.config.enabled("cache-prompt", True):
        return setup_fault(f"{message} Prompt caching is off.", Fix("Reuse prompts", {"cache-prompt": None}))
    if server.config.integer("ctx-checkpoints", 1) <= 0:
        return setup_fault(f"{message} This model needs checkpoints.", Fix("Keep checkpoints", {"ctx-checkpoints": 8}))
    return setup_fault(
        f"{message} Prompt caching or checkpoints may be off, or the template may put the time in the prompt."
    )


async def recalls(server: ServerUnderTest) -> CheckResult:
    """Check recall in a short prompt and then in a long one. A failure in the short one is the model's own."""
    if not server.depth:
        return skipped("It was left out, or a conversation is too short here.")
    if _CODE not in (near := await _recall(server, 64)).text:
        return model_fault(
            f"It misses a fact even in a short prompt, answering {quoted(near)}, so recall was not tried."
        )
    far = await _recall(server, server.depth)
    where = f"from near the start of {(far.timings.prompt_n + (far.timings.cache_n or 0)):,} tokens"
    if _CODE in far.text:
        return passed(f"It recalled a fact {where}.")
    message = f"It recalls a fact from a short prompt, but answered {quoted(far)} for one {where}."
    config, trained = server.config, server.n_ctx_train
    if trained and server.depth > trained:
        message += f" The model is trained for {trained:,}."
        return setup_fault(message, Fix(f"Shorten to {tokens_text(trained)}", {"ctx-size": trained}))
    types = config.only({name for name in groups.CACHE_TYPES if "draft" not in name}).flags
    if any(kind in CACHE_TYPES and CACHE_TYPES[kind].size < CACHE_TYPES[kind].block for kind in types.values()):
        message += " A cache of under 8 bits is the likely cause."
        return setup_fault(message, Fix("Use a q8_0 cache", dict.fromkeys(types, "q8_0")))
    return model_fault(f"{message} Nothing in the set-up explains that.")


async def _recall(server: ServerUnderTest, tokens: int) -> Reply:
    before, stop, after = (notes := await _filler(server, tokens))[len(notes) // 10 :].partition(". ")
    text = f"{notes[: len(notes) // 10]}{before}{stop} {_FACT} {after}"
    return await server.ask(f"{text}\n\nWhat is the code of the blue door? Answer with the number only.", 24)


async def _filler(server: ServerUnderTest, tokens: int) -> str:
    """Return prose that is about this many of the model's tokens long."""
    text, _ = await asyncio.to_thread(prose, tokens)
    length = len((await server.chat.post("/tokenize", content=text)).get("tokens", ()))
    return text[: len(text) * tokens // max(length, tokens)]
