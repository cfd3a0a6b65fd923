"""An allocation that failed, in words, with a remedy that needs nothing but the log."""

from llamadial.base.units import size_text
from llamadial.config import groups
from llamadial.fit.findings import Finding, Fix
from llamadial.server.facts import HOST_BUFFER, METAL, Facts, Shortage

MAKE_ROOM = "Move experts or layers to the CPU, or shorten the context, until about 1 GiB is free."
PROJECTOR_IN_RAM = Fix("Keep the projector in RAM", {"mmproj-offload": False})
_BY_HAND = "keep experts in RAM with --n-cpu-moe or fewer layers on the card with -ngl"


def shortage_finding(facts: Facts, shortage: Shortage) -> Finding:
    """Return the finding for a failed allocation. Its first line tells what happened, and its second what to do."""
    if shortage.oversized:
        size = f" of {size_text(shortage.mib)}" if shortage.mib else ""
        message = (
            f"One buffer{size} is over the Vulkan driver’s limit for a single allocation, however much memory is free."
            "\nLower the micro-batch (-ub), turn flash attention on, or shorten the context."
        )
        fix = Fix("Make the buffer smaller", {**_smaller_ubatch(facts).changes, "flash-attn": "on"})
        return Finding("buffer-too-large", "error", message, fix)
    remedy, suggested = _remedy(facts, shortage)
    return Finding("out-of-memory", "error", f"{shortage_text(facts, shortage)}\n{remedy}", suggested)


def shortage_text(facts: Facts, shortage: Shortage) -> str:
    devices = facts.devices()
    device = shortage.device or (devices[0] if len(devices) == 1 else None)
    where = {HOST_BUFFER: "The system", METAL: "The Mac’s GPU", "": "A GPU"}.get(device or "")
    text = f"{where or facts.card_text(device or '')} ran out of {'RAM' if device == HOST_BUFFER else 'memory'}"
    if facts.ready and not facts.loading and not shortage.survived:
        text += " during a request"
    amount = " for ".join(filter(None, [size_text(shortage.mib) if shortage.mib else "", shortage.purpose]))
    return f"{text}: there was no room for {'another ' if shortage.mib else ''}{amount}." if amount else f"{text}."


def _remedy(facts: Facts, shortage: Shortage) -> tuple[str, Fix | None]:
    purpose, kept = shortage.purpose, facts.load.kept_from_fitting
    if shortage.device == METAL:
        limit = "“sudo sysctl iogpu.wired_limit_mb=N” lets it use more of the RAM."
        return f"Shorten the context, use a smaller quant, or close other programs. {limit}", _smaller_cache(facts)
    if shortage.device == HOST_BUFFER:
        return "Shorten the context, use a smaller quant, lower --cache-ram, or put more layers on a card.", None
    if purpose == "the projector":
        return "Keep the projector in RAM, where images are read more slowly, or make room for it.", PROJECTOR_IN_RAM
    if facts.ready and not facts.loading:
        return f"{MAKE_ROOM} A smaller micro-batch (-ub) also needs less.", _smaller_ubatch(facts)
    fitting = Fix("Let llama.cpp place the layers", {**dict.fromkeys(sorted(groups.PLACEMENT)), "fit": "on"})
    if kept:
        cause = f"{kept} kept --fit from moving layers to the CPU."
        return f"{cause} Remove it, or {_BY_HAND}, or shorten the context.", fitting
    if purpose.endswith("KV cache"):
        return f"Shorten the context (-c), quantise the cache, or {_BY_HAND}.", _smaller_cache(facts)
    if purpose.endswith("recurrent state"):
        return f"Each slot has its own, so use fewer (-np), or {_BY_HAND}.", Fix("Use one slot", {"parallel": 1})
    if purpose.endswith("compute buffer"):
        return f"Lower the micro-batch (-ub), shorten the context, or {_BY_HAND}.", _smaller_ubatch(facts)
    return f"Let --fit place the layers, or {_BY_HAND}, or use a smaller quant.", fitting


def _smaller_ubatch(facts: Facts) -> Fix:
    half = max((facts.shape.n_ubatch or 512) // 2, 32)
    return Fix(f"Use a micro-batch of {half:,}", {"ubatch-size": half})


def _smaller_cache(facts: Facts) -> Fix:
    if tokens := facts.shape.n_ctx:
        return Fix("Halve the context", {"ctx-size": max(tokens // 2, 256)})
    return Fix("Quantise the cache", {"cache-type-k": "q8_0", "cache-type-v": "q8_0"})
