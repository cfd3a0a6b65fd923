"""The K and V types that a build will really use, and whether it uses flash attention."""

from typing import Literal, NamedTuple

import msgspec

from llamadial.base.stored import resource
from llamadial.config.config import Config
from llamadial.fit import features
from llamadial.fit.memory.block_kinds import kinds_of
from llamadial.fit.scenario import Scenario
from llamadial.models.layout import Layout, kept_with_layout

_ASYMMETRIC_FROM = 6  # query heads for each KV head, from which the TurboQuant fork keeps K at q8_0
# Maps the (K, V) head lengths for which CUDA has flash attention to the query heads that each KV head must then have:
# any number, at least 2, or a multiple of 8 or 32.
_GROUPS_BY_HEAD = {(length, length): 1 for length in (40, 64, 72, 80, 96, 112, 128, 256)}
_GROUPS_BY_HEAD |= {(512, 512): 2, (576, 512): 2, (192, 128): 8, (320, 256): 32}


class CacheType(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    block: int
    size: int
    cuda: Literal["paired", "converted", "never"] = "converted"
    fork: str | None = None
    padded: bool = False

    def row_size(self, heads: int, length: int) -> float:
        """Return the bytes that one token takes in one block's K or V cache."""
        return heads * (length + (-length % self.block if self.padded else 0)) * self.size / self.block


CACHE_TYPES = resource("cache-types.yaml", dict[str, CacheType])


class Attention(NamedTuple):
    names: tuple[str, str]
    k: CacheType
    v: CacheType
    outermost_v: CacheType  # V's type in the first two and last two blocks
    flash: bool
    on_host: bool  # flash attention is forced on, but the cards have no kernel for these types or heads
    padded_v: bool  # every block's V is as wide as the widest
    problem: str
    doubts: tuple[str, ...]


def attention_of(scenario: Scenario, config: Config, on_cards: bool) -> Attention:
    """Return the cache types and flash attention that the build will really use, and any reason to refuse them.

    Follows `llama_init_from_model` in src/llama-context.cpp, and the TurboQuant fork's src/llama-kv-cache.cpp.
    """
    k_name, v_name = config.get("cache-type-k", "f16"), config.get("cache-type-v", "f16")
    unknown = [name for name in dict.fromkeys((k_name, v_name)) if name not in CACHE_TYPES]
    lacking = [name for name in (k_name, v_name) if name not in (scenario.engine.cache_types or (name,))]
    k, v = (CACHE_TYPES.get(name, CACHE_TYPES["f16"]) for name in (k_name, v_name))
    asked = "on" if k.padded or v.padded else config.get("flash-attn", "auto")
    forced = v.block > 1 and scenario.engine.has(features.QUANTIZED_V_FORCES_FLASH)
    if not scenario.model.rules.flash_attn:
        asked = "off"
    elif asked == "auto" and (forced or config.get("split-mode") == "tensor"):
        asked = "on"
    if k.padded and k_name == v_name and config.env.get("TURBO_AUTO_ASYMMETRIC") != "0" and _is_grouped(scenario):
        k_name, k = "q8_0", CACHE_TYPES["q8_0"]
    adaptive = v_name == "turbo2" and config.env.get("TURBO_LAYER_ADAPTIVE") != "0"
    kernel = not on_cards or _has_kernel(scenario, k, v, k_name == v_name)
    flash = asked == "on" or (asked == "auto" and kernel)
    if lacking:
        problem = f"This build has no cache type “{lacking[0][:40]}”."
    elif v.block > 1 and not flash:
        why = "needs flash attention" if asked == "off" else f"with K at {k_name} has no flash-attention kernel here"
        problem = f"A quantised V cache ({v_name}) {why}."
    else:
        problem = _head_problem(scenario, k, v) if k.block > 1 or v.block > 1 or k is not v else ""
    return Attention(
        names=(k_name, v_name),
        k=k,
        v=v,
        outermost_v=CACHE_TYPES["q8_0"] if adaptive else v,
        flash=flash,
        on_host=flash and not kernel,
        padded_v=asked == "off",
        problem=problem,
        doubts=tuple(f"The cache type “{name[:40]}” is not known, so it is priced as f16." for name in unknown),
    )


def _is_grouped(scenario: Scenario) -> bool:
    block = next((block for block in scenario.model.blocks if block.kv_heads), None)
    return block is not None and block.heads // block.kv_heads >= _ASYMMETRIC_FROM


def _has_kernel(scenario: Scenario, k: CacheType, v: CacheType, same: bool) -> bool:
    """Return whether the cards have a flash-attention kernel for these cache types and this model's heads.

    Follows `ggml_cuda_get_best_fattn_kernel` in ggml-cuda/fattn.cu.
    """
    if scenario.machine.backend == "vulkan" or scenario.engine.fork or k.fork or v.fork:
        return True
    if not _has_kernel_for_heads(scenario.model):
        return False
    if scenario.engine.has(features.ANY_CACHE_PAIR):
        return "never" not in (k.cuda, v.cuda)
    return same and k.cuda == "paired"


@kept_with_layout
def _has_kernel_for_heads(model: Layout) -> bool:
    for block in model.blocks:
        if block.heads:
            group = _GROUPS_BY_HEAD.get((block.key_length, block.value_length or block.latent_length))
            heads = block.heads // block.kv_heads
            if not group or (heads < 2 if group == 2 else heads % group):
                return False
    return True


def _head_problem(scenario: Scenario, k: CacheType, v: CacheType) -> str:
    """Return why the model's heads cannot use these cache types, or "" if they can.

    Follows `llama_init_from_model` in src/llama-context.cpp.
    """
    for kind in set(kinds_of(scenario.model)):
        for length, cache in (kind.block.key_length, k), (kind.block.value_length, v):
            if kind.block.owns_cache and length % cache.block and not cache.padded:
                return f"This model's heads are {length} wide, which a quantised cache's blocks of 32 do not divide."
        latent = kind.block.owns_cache and not kind.block.value_length
        if latent and k is not v and not (k.fork or v.fork) and scenario.engine.has(features.ONE_LATENT_CACHE_TYPE):
            return "A model with latent attention needs the same type for K and V."
    return ""
