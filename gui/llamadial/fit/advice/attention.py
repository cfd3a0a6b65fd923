"""Advice on cache types and flash attention."""

from llamadial.config.config import Config, Value
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.memory.attention import CACHE_TYPES, attention_of
from llamadial.fit.quality import quality_of
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario

_BOTH_Q8 = Fix("Use q8_0 for both", {"cache-type-k": "q8_0", "cache-type-v": "q8_0"})


def values_need_flash(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    values = CACHE_TYPES.get(estimate.cache_types[1])
    if estimate.flash_attn or not values or values.block == 1:
        return None
    message = f"A quantised V cache ({estimate.cache_types[1]}) needs flash attention, or the server will not start."
    if not scenario.model.rules.flash_attn:
        fix = Fix("Keep V at f16", {"cache-type-v": None})
    elif config.get("flash-attn") == "off":
        fix = Fix("Turn it on", {"flash-attn": "on"})
    else:
        message, fix = f"{message} This build has none for {_pair(estimate)}.", _BOTH_Q8
    return Finding("cache-needs-flash-attention", "error", message, fix)


def no_kernel(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    """Report a pair of K and V types for which default CUDA and ROCm builds have no flash-attention kernel."""
    k, v = (CACHE_TYPES.get(name) for name in estimate.cache_types)
    if not k or not v or (k is v and k.cuda == "paired") or k.fork or v.fork or estimate.verdict == "invalid":
        return None
    if scenario.machine.backend == "vulkan" or scenario.engine.fork or config.get("flash-attn") == "off":
        return None
    if not scenario.model.rules.flash_attn or all(layer.device == HOST for layer in estimate.layers):
        return None
    if not estimate.flash_attn:
        effect = "turns flash attention off, which takes more memory and time"
    elif attention_of(scenario, config, on_cards=True).on_host:
        effect = "moves attention to the CPU, which can make prompts thirty times slower"
    else:
        return Finding("cache-pair-slow", "info", f"{_pair(estimate)} takes a slower path on this build.", _BOTH_Q8)
    return Finding("cache-pair-slow", "warning", f"On this build, {_pair(estimate)} {effect}.", _BOTH_Q8)


def keys_widened(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    asked, used = config.get("cache-type-k", "f16"), estimate.cache_types[0]
    if asked == used:
        return None
    message = f"The fork keeps K at {used}, not {asked}, for this model, unless TURBO_AUTO_ASYMMETRIC=0 is set."
    changes: dict[str, Value] = {"cache-type-k": used}
    return Finding("cache-type-changed", "info", message, Fix(f"State {used}", changes))


def fragile_cache(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    plain, now = quality_of(scenario.model), quality_of(scenario.model, estimate.cache_types)
    if not now.fragile:
        return None
    message = (
        f"{now.fragile} is reported to suffer from a quantised cache far more than most models: "
        f"the loss rises from {plain.text} to {now.text}."
    )
    return Finding("cache-fragile", "warning", message, Fix("Use f16", {"cache-type-k": None, "cache-type-v": None}))


def _pair(estimate: Estimate) -> str:
    return "K at {} with V at {}".format(*estimate.cache_types)


RULES = values_need_flash, no_kernel, keys_widened, fragile_cache
