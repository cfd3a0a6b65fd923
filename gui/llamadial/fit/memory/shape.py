"""How llama-server turns -c, -np, -b and -ub into the context that it allocates."""

import ctypes
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.engine import Engine
from llamadial.models.gguf import Header
from llamadial.models.layout import Layout, layout_of

MAX_SLOTS = 256
AUTOMATIC_SLOT_COUNT = 4
_PARSERS: dict[str, Callable[[str], object]] = {"int": int, "float": float, "str": str, "bool": ("false", "true").index}


class Sizes(NamedTuple):
    """The fields of a `Shape`, all of them known."""

    n_ctx: int
    n_ctx_seq: int
    n_ctx_slot: int
    n_parallel: int
    kv_unified: bool
    n_batch: int
    n_ubatch: int

    @property
    def streams(self) -> int:
        return 1 if self.kv_unified else self.n_parallel


def float32(value: float) -> float:
    return ctypes.c_float(value).value


def padded(cells: int) -> int:
    return -(-cells // 256) * 256


def sizes_of(model: Layout, config: Config, engine: Engine) -> Sizes:
    """Return the context and batch sizes that llama.cpp will use. Raises `UserError` for values that it refuses.

    Follows `llama_context`'s constructor in src/llama-context.cpp.
    """
    slots, unified = _slots(config, engine)
    asked = asked_context(model, config, engine)
    n_batch, n_ubatch = config.integer("batch-size", 2048), config.integer("ubatch-size", 512)
    if not 0 < asked < 2**31:
        raise UserError(f"The context (-c) must be between 0 and {2**31 - 1:,} tokens.")
    if slots > MAX_SLOTS:
        raise UserError(f"llama.cpp allows at most {MAX_SLOTS} slots (-np).")
    if n_batch < 1 or n_ubatch < 0:
        raise UserError("The batch sizes (-b, -ub) must be positive.")
    if config.enabled("embedding") or config.enabled("rerank"):
        n_batch = min(n_batch, n_ubatch or n_batch)
    if model.rules.cache:
        n_batch = min(n_batch, asked)
    n_ctx_seq = padded(asked) if unified else padded(padded(asked) // slots)
    n_ctx = n_ctx_seq if unified else n_ctx_seq * slots
    n_ctx_slot = min(n_ctx_seq, slot_cap(model, config, engine) or n_ctx_seq)
    if (per_slot := config.integer("kv-unified-per-slot", 0)) > 0:
        n_ctx_slot = min(n_ctx_slot, per_slot)
    return Sizes(n_ctx, n_ctx_seq, n_ctx_slot, slots, unified, n_batch, min(n_batch, n_ubatch or n_batch))


def outputs_of(config: Config, sizes: Sizes, engine: Engine, drafted: int) -> int:
    """Return for how many tokens of a ubatch logits are reserved.

    Follows `server_output_limits` in server-context.cpp.
    """
    pools = config.enabled("embedding") or config.enabled("rerank") or config.get("pooling", "none") != "none"
    if pools or not engine.has(features.FEW_LOGITS):
        return sizes.n_ubatch
    return min(sizes.n_parallel * (1 + drafted), sizes.n_ubatch)


def asked_context(model: Layout, config: Config, engine: Engine) -> int:
    """Return the value of -c or, without one, the context that llama.cpp takes when --fit is off."""
    if "ctx-size" in config.flags:
        return config.integer("ctx-size", 0) or model.n_ctx_train
    if (per_slot := config.integer("kv-unified-per-slot", 0)) > 0:
        return per_slot * _slots(config, engine)[0]
    return model.n_ctx_train if engine.has(features.TRAINED_CONTEXT) else 4096


def slot_cap(model: Layout, config: Config, engine: Engine) -> int | None:
    """Return the most tokens that this build lets one slot have, or None if it sets no limit.

    Follows `n_ctx_slot` in tools/server/server-context.cpp and `llama_init_from_model` in src/llama-context.cpp.
    """
    if not engine.has(features.SLOT_CAP):
        return None
    scaling = config.get("rope-scaling") or model.keys.get("rope.scaling.type")
    if scaling != "yarn" or not engine.has(features.YARN_LIFTS_CAP):
        return model.n_ctx_train
    factor = float32(float(config.get("rope-scale", "0")))
    scale = float32(1 / factor if factor else float(config.get("rope-freq-scale", "0")))
    if not 0 < scale < 2**31 or factor == model.keys.get("rope.scaling.factor"):
        return model.n_ctx_train
    original = model.keys.number("rope.scaling.original_context_length") or model.n_ctx_train
    return int(min(float32((max(config.integer("yarn-orig-ctx", 0), 0) or original) / scale), 2**31)) or 1


@lru_cache(maxsize=32)
def with_overridden_keys(model: Layout, overrides: str) -> Layout:
    """Return the model with --override-kv applied. Follows `string_parse_kv_override` in common/common.cpp."""
    metadata = dict(model.metadata)
    for override in overrides.split(","):
        key, _, typed = override.partition("=")
        kind, _, text = typed.partition(":")
        try:
            metadata[key] = _PARSERS[kind](text)
        except (KeyError, ValueError) as error:
            raise UserError(f"--override-kv takes KEY=int|float|bool|str:VALUE, not “{override[:80]}”.") from error
    return layout_of([Header(metadata, model.tensors)], f"{model.name} under --override-kv", model.approximate)


def _slots(config: Config, engine: Engine) -> tuple[int, bool]:
    """Return the number of slots and whether they share one cache.

    Follows `llama_server` in tools/server/server.cpp.
    """
    slots = config.integer("parallel", -1 if engine.has(features.AUTOMATIC_SLOTS) else 1)
    return (AUTOMATIC_SLOT_COUNT, True) if slots < 0 else (max(slots, 1), config.enabled("kv-unified"))
