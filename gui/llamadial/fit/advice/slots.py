"""What one conversation gets of the context. The same rules serve before a launch, and on a running server."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from llamadial.base.units import tokens_text
from llamadial.config.config import Config, Value
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.memory.shape import padded
from llamadial.fit.memory.yarn import usable_context, yarn_changes
from llamadial.fit.result import Shape
from llamadial.fit.scenario import Scenario


@dataclass(frozen=True)
class Intent:
    """What the flags and the model say about how long one conversation is meant to be."""

    usable: int | None  # tokens that the model is trained for, or stretched to
    pooled: bool  # several slots were told to share the cache, so it may well be longer than any one chat
    can_share: bool = True
    lifting: Callable[[int], dict[str, Value]] | None = None  # the changes that let a slot hold so many tokens

    @classmethod
    def of(cls, scenario: Scenario, config: Config) -> "Intent":
        model, engine = scenario.model, scenario.engine
        pooled = config.integer("parallel", -1) > 1 or "kv-unified-per-slot" in config.flags
        lifting = partial(yarn_changes, model, config, engine)
        return cls(usable_context(model, config), pooled, engine.accepts("kv-unified"), lifting)

    def tokens(self, shape: Shape) -> int:
        return (shape.n_ctx_seq or 0) // ((shape.n_parallel or 1) if self.pooled and shape.kv_unified else 1)


def divided(shape: Shape, intent: Intent) -> Finding | None:
    """Report that the slots divide the context.

    This is not a warning, since the user asked for it with -np. It becomes one when a chat has filled its share.
    """
    if shape.kv_unified is not False or (shape.n_parallel or 1) == 1 or not shape.n_ctx_seq:
        return None
    whole = f" of your {shape.n_ctx:,}" if shape.n_ctx else ""
    message = f"Each conversation gets {shape.n_ctx_seq:,}{whole} tokens, since {shape.n_parallel} slots divide them."
    if shape.n_ctx_seq >= (intent.usable or math.inf):
        return Finding("context-divided", "info", f"{message} The model could use no more.")
    fix = Fix("Share one cache", {"kv-unified": True}) if intent.can_share else Fix("Use one slot", {"parallel": 1})
    return Finding("context-divided", "info", message, fix)


def capped(shape: Shape, intent: Intent, cap: int | None) -> Finding | None:
    """Report a context longer than `cap`, the most that the build gives one slot."""
    tokens = intent.tokens(shape)
    if cap is None or tokens <= padded(cap):
        return None
    message = f"This build caps a conversation at {cap:,} tokens, though it takes the memory for {tokens:,}."
    if intent.lifting and intent.usable and tokens <= padded(intent.usable):
        fix = Fix("Lift the cap", intent.lifting(min(tokens, intent.usable)))
    else:
        chats = shape.n_ctx // tokens if shape.n_ctx else 1 if shape.kv_unified else shape.n_parallel or 1
        fix = Fix(f"Shorten to {tokens_text(cap)}", {"ctx-size": cap * chats})
    return Finding("slot-capped", "warning", message, fix)
