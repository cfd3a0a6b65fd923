"""Advice on how much context a chat really gets, and whether it is reused."""

from llamadial.config.config import Config, Value
from llamadial.fit.advice import slots
from llamadial.fit.compat.translate import jinja_by_default
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.memory.shape import padded
from llamadial.fit.memory.yarn import served_context, usable_context, yarn_changes
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario


def context_divided(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    return slots.divided(estimate.shape, slots.Intent.of(scenario, config))


def cache_shared(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    shape = estimate.shape
    if not shape.kv_unified or (shape.n_parallel or 1) * (shape.n_ctx_slot or 0) <= (shape.n_ctx or 0):
        return None
    message = f"{shape.n_parallel} slots share {shape.n_ctx:,} tokens, so two long requests at once can both fail."
    return Finding("cache-shared", "info", message, Fix("Use one slot", {"parallel": 1}))


def beyond_training(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    model, tokens = scenario.model, slots.Intent.of(scenario, config).tokens(estimate.shape)
    if tokens <= padded(usable_context(model, config)):
        return None
    changes = yarn_changes(model, config, scenario.engine, tokens)
    message = (
        f"The model is trained for {model.n_ctx_train:,} tokens. A chat of {tokens:,} needs YaRN scaling by "
        f"{changes['rope-scale']}, which costs some quality, in short chats too."
    )
    return Finding("beyond-trained-context", "warning", message, Fix("Use YaRN", changes))


def context_stretched(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    model, tokens = scenario.model, slots.Intent.of(scenario, config).tokens(estimate.shape)
    if not model.n_ctx_train < (longest := usable_context(model, config)) or tokens > padded(longest):
        return None
    message = f"Scaling stretches the model from {model.n_ctx_train:,} to {longest:,} tokens and costs some quality"
    if tokens > padded(model.n_ctx_train):
        return Finding("context-stretched", "info", f"{message}, in short chats too.")
    off = dict.fromkeys(("rope-scaling", "rope-scale", "rope-freq-scale", "yarn-orig-ctx"))
    return Finding("context-stretched", "warning", f"{message}, but this context needs none.", Fix("Turn it off", off))


def slot_capped(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    cap = served_context(scenario.model, config, scenario.engine)
    return slots.capped(estimate.shape, slots.Intent.of(scenario, config), cap)


def prompt_reread(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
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


def reuse_ignored(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report a --cache-reuse that has no effect.

    It needs a cache that can shift (`get_can_shift` in src/llama-kv-cache*.cpp) and rewind.
    """
    if config.integer("cache-reuse", 0) <= 0:
        return None
    model = scenario.model
    if scenario.projector:
        why = "a projector is loaded"
    elif any(block.state_size for block in model.blocks):
        why = "this model has recurrent layers"
    elif f"{model.architecture}.rope.dimension_sections" in model.metadata:
        why = "this model’s positions cannot be shifted"
    elif any(block.window for block in model.blocks) and not config.enabled("swa-full"):
        why = "this model’s sliding windows are cached without --swa-full"
    else:
        return None
    message = f"--cache-reuse has no effect, because {why}. Text after a change in the prompt is read again."
    return Finding("cache-reuse-off", "warning", message, Fix("Remove it", {"cache-reuse": None}))


def template_is_name(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report a --chat-template that is a name, which Jinja would take for the template's text.

    Only `chatml` is looked up by its name: `common_chat_templates_init` in common/chat.cpp.
    """
    name = config.get("chat-template", "")
    if not name or "{" in name or name == "chatml" or not config.enabled("jinja", jinja_by_default(scenario.engine)):
        return None
    message = (
        f"With Jinja on, --chat-template is the template’s own text, so every chat prompt would be just “{name[:80]}”. "
        "Remove it to use the model’s template. A built-in name needs --no-jinja, and a file --chat-template-file."
    )
    return Finding("template-is-name", "error", message, Fix("Use the model’s template", {"chat-template": None}))


RULES = (
    context_divided,
    beyond_training,
    slot_capped,
    context_stretched,
    prompt_reread,
    reuse_ignored,
    template_is_name,
    cache_shared,
)
