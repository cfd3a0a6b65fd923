"""How long a context a model can use, and the YaRN flags that stretch it."""

import math

from llamadial.config.config import Config, Value
from llamadial.fit.engine import Engine
from llamadial.fit.memory.shape import slot_cap, with_overridden_keys
from llamadial.models.layout import Layout


def usable_context(model: Layout, config: Config) -> int:
    """Return the trained context length, or what RoPE scaling stretches it to.

    Follows `llama_context`'s constructor.
    """
    slowed = float(config.get("rope-freq-scale", "0"))
    scale = float(config.get("rope-scale", "0")) or (1 / slowed if slowed else 0)
    if config.get("rope-scaling") == "none" or not 1 < scale < 2**20:
        return model.n_ctx_train
    return max(model.n_ctx_train, int((max(config.integer("yarn-orig-ctx", 0), 0) or _original_context(model)) * scale))


def served_context(model: Layout, config: Config, engine: Engine) -> int | None:
    """Return the most tokens that this build gives one slot, after --override-kv, or None if it sets no limit."""
    overrides = config.get("override-kv")
    return slot_cap(with_overridden_keys(model, overrides) if overrides else model, config, engine)


def yarn_changes(model: Layout, config: Config, engine: Engine, tokens: int) -> dict[str, Value]:
    """Return the changes of flags (YaRN, and lifting the build's cap) that let one conversation hold `tokens`."""
    changes: dict[str, Value] = {}
    if tokens > usable_context(model, config):
        scale = math.ceil(100 * tokens / _original_context(model)) / 100
        changes = {"rope-scaling": "yarn", "rope-scale": f"{scale:g}", "yarn-orig-ctx": _original_context(model)}
        changes |= {"rope-freq-scale": None} if "rope-freq-scale" in config.flags else {}
    if (served_context(model, config.with_flags(changes), engine) or tokens) < tokens:
        changes |= slot_cap_override(model.architecture, config, tokens)
    return changes


def slot_cap_override(architecture: str, config: Config, tokens: int) -> dict[str, Value]:
    """Return an --override-kv that sets the trained length to `tokens`, for builds that cap a slot at that length."""
    key = f"{architecture}.context_length="
    others = [rule for rule in config.get("override-kv").split(",") if rule and not rule.startswith(key)]
    return {"override-kv": ",".join([*others, f"{key}int:{tokens}"])}


def _original_context(model: Layout) -> int:
    """Return the context length of the model before any RoPE scaling that it was published with."""
    return model.keys.number("rope.scaling.original_context_length") or model.n_ctx_train
