"""Advice on how much context a chat really gets, and whether it is reused."""

from llamadial.config.config import Config, Value
from llamadial.fit.advice import slots
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.memory.shape import padded
from llamadial.fit.memory.yarn import served_context, stretching, usable_context
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario


def divided(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    return slots.divided(estimate.shape, slots.Intent.of(scenario, config))


def shared(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    shape = estimate.shape
    if not shape.kv_unified or (shape.n_parallel or 1) * (shape.n_ctx_slot or 0) <= (shape.n_ctx or 0):
        return None
    message = f"{shape.n_parallel} slots share {shape.n_ctx:,} tokens, so two long requests at once can both fail."
    return Finding("cache-shared", "info", message, Fix("Use one slot", {"parallel": 1}))


def beyond_training(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    model, tokens = scenario.model, slots.Intent.of(scenario, config).tokens(estimate.shape)
    if tokens <= padded(usable_context(model, config)):
        return None
    changes = stretching(model, config, scenario.engine, tokens)
    message = (
        f"The model is trained for {model.n_ctx_train:,} tokens. A chat of {tokens:,} needs YaRN scaling by "
        f"{changes['rope-scale']}, which costs some quality, in short chats too."
    )
    return Finding("beyond-trained-context", "warning", message, Fix("Use YaRN", changes))


def stretched(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    model, tokens = scenario.model, slots.Intent.of(scenario, config).tokens(estimate.shape)
    if not model.n_ctx_train < (longest := usable_context(model, config)) or tokens > padded(longest):
        return None
    message = f"Scaling stretches the model from {model.n_ctx_train:,} to {longest:,} tokens and costs some quality"
    if tokens > padded(model.n_ctx_train):
        return Finding("context-stretched", "info", f"{message}, in short chats too.")
    off = dict.fromkeys(("rope-scaling", "rope-scale", "rope-freq-scale", "yarn-orig-ctx"))
    return Finding("context-stretched", "warning", f"{message}, but this context needs none.", Fix("Turn it off", off))


def capped(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    cap = served_context(scenario.model, config, scenario.engine)
    return slots.capped(estimate.shape, slots.Intent.of(scenario, config), cap)


def rereading(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    changes: dict[str, Value] = {} if config.enabled("cache-prompt", True) else {"cache-prompt": None}
    slides = not config.enabled("swa-full")
    if config.integer("ctx-checkpoints", 1) <= 0 and any(
        block.state_size or (slides and block.window) for block in scenario.model.blocks
    ):
        changes["ctx-checkpoints"] = 8
    if not changes:
        return None
    cause = (
        "With prompt caching off, every turn"
        if "cache-prompt" in changes
        else ("Without checkpoints this model cannot go back, so any turn that changes earlier text")
    )
    return Finding("prompt-reread", "warning", f"{cause} re-reads the whole prompt.", Fix("Reuse prompts", changes))


RULES = divided, beyond_training, capped, stretched, rereading, shared
