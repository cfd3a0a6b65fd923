"""Findings from the facts of a server, whether it is ours, attached, or only a pasted log."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import median

from llamadial.base.units import size_text
from llamadial.config.argv import command_text, to_args
from llamadial.config.config import Config
from llamadial.config.options import spellings_of
from llamadial.fit.advice import slots
from llamadial.fit.advice.cards import uneven_split
from llamadial.fit.advice.slots import Intent
from llamadial.fit.findings import Finding, Fix, Severity, gravest_first
from llamadial.fit.memory.shape import AUTOMATIC_SLOT_COUNT
from llamadial.fit.memory.yarn import slot_cap_override
from llamadial.fit.solver.split import FASTER
from llamadial.hardware.cards import find_card
from llamadial.server.diagnose.failure import failure_of
from llamadial.server.diagnose.from_requests import request_findings
from llamadial.server.facts import Facts, Request, Timeline
from llamadial.server.log.failure import logged_failure
from llamadial.server.log.patterns import errors_text, finding_of, seen
from llamadial.server.log.shortage import MAKE_ROOM as MAKE_ROOM
from llamadial.server.log.shortage import PROJECTOR_IN_RAM, shortage_text

LESS_RAM = Fix("Keep less in RAM", {"cache-ram": 2048, "ctx-checkpoints": 8})
NEARLY_FULL_MIB = 256
_ONE_MODEL = Fix("Load one model at a time", {"models-max": 1})
_FOR_WANT_OF_ROOM = ("out-of-memory", "layers-on-cpu", "fit-shrank-context", "vram-spill")
_ECHOES_OF_A_MODEL = ("model-failed", "proxy-failed")  # what a router says when one of its models has failed
_LIMIT_REACHED = ("reply-cut", "context-shifted", "request-too-long")


def diagnose(facts: Facts, intent: Intent | None = None) -> list[Finding]:
    """Return the findings, the gravest first. Under a router, each model's findings start with its name.

    `intent` is known for a launch of ours; otherwise it is read from the log.
    """
    of_models = [
        replace(finding, message=f"{name}: {finding.message}")
        for name, child in facts.children.items()
        for finding in _model_findings(child, facts.timelines_of(name), child is facts.serving)
    ]
    explained = any(finding.severity == "error" for finding in of_models)
    own = _process_findings(facts, facts.timelines_of(""), intent)
    return gravest_first([*(one for one in own if not (explained and one.id in _ECHOES_OF_A_MODEL)), *of_models])


def unfinished(facts: Facts) -> Iterator[Finding]:
    """Yield a finding if a log that will not grow stops during the load."""
    loading = facts.loading or (facts.load.model and not facts.ready and not diagnose(facts))
    if loading and not (facts.shape.n_ctx_slot or logged_failure(facts)):
        message = (
            "The log stops during the load, and names no failure. If the server went on to work, the rest of its log "
            "tells more. If the process is gone, it was stopped, crashed or was killed for want of RAM: its exit "
            "status and the system’s log tell which."
        )
        yield Finding("log-unfinished", "info", message)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """Return the first finding of each id, the gravest first."""
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.id, finding)
    return gravest_first(first.values())


def fix_text(fix: Fix) -> str:
    """Spell out a fix for those who must apply it themselves, as in `Share one cache: --kv-unified`."""
    added = command_text(to_args(Config().with_flags(fix.changes)))
    gone = [_either_way(name) for name, value in fix.changes.items() if value is None]
    removed = [f"remove {'any of ' * (len(gone) > 1)}{' '.join(gone)}"] if gone else []
    return f"{fix.label}: {', '.join(filter(None, [added, *removed]))}" if fix.changes else ""


def _either_way(name: str) -> str:
    return f"--[no-]{name}" if f"--no-{name}" in spellings_of(name) else f"--{name}"


def timed_alone(requests: Iterable[Request]) -> list[Request]:
    """Return the requests whose decode speed means something: long enough, and with the server to themselves."""
    return [request for request in requests if request.decode_tps and request.decode_tokens >= 32 and request.alone]


def _model_findings(child: Facts, timelines: Sequence[Timeline], serving: bool) -> Iterator[Finding]:
    """Yield the findings of a router's model. Of one that is gone, only the errors and its requests still matter."""
    found = _process_findings(child, timelines, None)
    if child.exit_status and not logged_failure(child):
        found = [failure_of(child, child.exit_status, []), *(one for one in found if one.id != "unknown-error")]
    if child.ended and not serving:
        found = ranked([*(one for one in found if one.severity == "error"), *request_findings(child, timelines)])
    for finding in found:
        if child.loaded_beside and finding.id in _FOR_WANT_OF_ROOM:
            problem = finding.message.partition("\n")[0]
            advice = (
                f"The router still had {', '.join(child.loaded_beside)} loaded: it counts models, not memory. Give "
                "--models-max 1 on its command line, since in the preset file that key is ignored."
            )
            yield replace(finding, message=f"{problem}\n{advice}", fix=_ONE_MODEL)
        else:
            yield finding


def _process_findings(facts: Facts, timelines: Sequence[Timeline], intent: Intent | None) -> list[Finding]:
    """Return the findings of one process, each weighed against the others."""
    found = {one.id: one for one in ranked([*request_findings(facts, timelines), *_findings(facts, intent)])}
    if "prompt-cache-full" in found:  # their advice would contradict each other
        found.pop("ram-growing", None)
    if (divided := found.get("context-divided")) and divided.fix and not found.keys().isdisjoint(_LIMIT_REACHED):
        found[divided.id] = replace(divided, severity="warning")
    return gravest_first(found.values())


def _findings(facts: Facts, intent: Intent | None) -> Iterator[Finding]:
    if failure := logged_failure(facts):
        yield failure
    elif facts.errors:
        yield Finding(
            "unknown-error", "warning", f"The log has errors that Llamadial does not know.{errors_text(facts)}"
        )
    if (earlier := facts.earlier) and not (failure and failure.id == earlier.id):
        yield replace(earlier, id="earlier-failure", message=f"The run before this one failed. {earlier.message}")
    yield from _layers_on_cpu(facts)
    yield from _cache_in_ram(facts)
    yield from _slots(facts, intent)
    yield from (finding_of(sign, line, facts) for sign, line in seen(facts) if not sign.ends)
    yield from _survived_shortage(facts)
    for check in _shared_cache, _room, _balance, _slowdown, _drafting, _swapping, _prompt_cache, _quiet:
        yield from check(facts)


def _survived_shortage(facts: Facts) -> Iterator[Finding]:
    if (shortage := facts.load.shortage) and shortage.survived:
        text = f"{shortage_text(facts, shortage)} The server started anyway"
        if shortage.purpose == "the projector":
            message = f"{text}, but the first image is likely to crash it."
            yield Finding("out-of-memory", "error", message, PROJECTOR_IN_RAM)
        else:
            yield Finding("out-of-memory", "warning", f"{text}, but may fail under load. {MAKE_ROOM}")


def _slots(facts: Facts, intent: Intent | None) -> Iterator[Finding]:
    load, shape = facts.load, facts.shape
    each = load.capped_from or shape.n_ctx_seq or shape.n_ctx_slot
    unified = (shape.n_ctx or 0) <= (each or 0) if shape.kv_unified is None else shape.kv_unified
    shape = replace(shape, n_ctx_seq=each, kv_unified=unified)
    if intent is None:
        usable = load.n_ctx_train and round(load.n_ctx_train / min(load.freq_scale, 1))
        lifting = partial(slot_cap_override, load.architecture, Config()) if load.architecture else None
        intent = Intent(usable, shape.n_parallel != AUTOMATIC_SLOT_COUNT, lifting=lifting)
    yield from filter(None, [slots.divided(shape, intent), slots.capped(shape, intent, shape.n_ctx_slot)])


def _shared_cache(facts: Facts) -> Iterator[Finding]:
    """Warn when busy slots nearly fill the cache that they share. The server frees an idle slot's part by itself."""
    size = facts.shape.n_ctx or facts.shape.n_ctx_slot
    busy = [slot.tokens or 0 for slot in facts.slots.values() if slot.busy]
    if facts.shape.kv_unified and size and len(busy) > 1 and sum(busy) > 0.9 * size:
        yield Finding(
            "cache-exhausted",
            "warning",
            f"{len(busy)} requests hold {sum(busy):,} of the {size:,} tokens that they share, and all will fail when "
            "it runs out. Raise the context, or serve one request at a time.",
            Fix("Use one slot", {"parallel": 1}),
        )


def _spare(facts: Facts) -> dict[str, tuple[float, float]]:
    """Return, for each card that llama.cpp chose, the MiB that were free before the load and after it."""
    mapped = ("MTL", "Metal")  # there the weights' buffer is the span of the file
    cards = {device: card for device, card in facts.cards.items() if card.chosen and not device.startswith(mapped)}
    return {
        device: (free, free - use.buffers_mib)
        for device, use in facts.gpus().items()
        if device in cards and (free := cards[device].free_mib)
    }


def _room(facts: Facts) -> Iterator[Finding]:
    for device, (free, left) in _spare(facts).items() if facts.ready else ():
        card = facts.card_text(device)
        if left < 0:
            message = (
                f"The buffers on {card} exceed its free memory by {size_text(-left)}, so the driver keeps the rest"
            )
            yield Finding("vram-spill", "error", f"{message} in system memory, which is far slower. {MAKE_ROOM}")
        elif left < min(NEARLY_FULL_MIB, free / 20):
            yield nearly_full(card, left)


def nearly_full(card: str, left_mib: float) -> Finding:
    return Finding(
        "vram-full",
        "warning",
        f"{card} has only {size_text(max(left_mib, 0))} left. A long prompt or another program may make it spill into "
        f"system memory or run out. {MAKE_ROOM}",
    )


def _balance(facts: Facts) -> Iterator[Finding]:
    spare = _spare(facts)
    shortage = facts.load.shortage
    full = [d for d, (free, left) in spare.items() if left < free / 10 or (shortage and shortage.device == d)]
    idle = [d for d, (free, left) in spare.items() if left > free * 0.6 and d not in full]
    if not full or not idle:
        return
    if shortage or not is_filled_for_speed(facts.cards[full[0]].name, facts.cards[idle[0]].name, spare[full[0]][1]):
        yield uneven_split(facts.card_text(full[0]), facts.card_text(idle[0]), spare[idle[0]][1])


def is_filled_for_speed(full: str, idle: str, left_mib: float) -> bool:
    """Return whether the card named `full` is the faster one, which the solver fills to its margin on purpose."""
    fast, slow = (card.gpu.bandwidth or 0 if (card := find_card(name)) else 0 for name in (full, idle))
    return fast > FASTER * slow > 0 and left_mib >= NEARLY_FULL_MIB


def _slowdown(facts: Facts) -> Iterator[Finding]:
    """Compare the last request with earlier ones that were at least half as deep."""
    *earlier, last = timed_alone(facts.requests) or [Request()]
    like = [r.decode_tps for r in earlier if r.decode_tps and r.depth and last.depth and r.depth >= last.depth / 2]
    if like and last.decode_tps and last.decode_tps < median(like) / 3:
        yield collapse(last.decode_tps, f"{median(like):.1f} earlier with about as much in the context")


def collapse(measured: float, against: str) -> Finding:
    return Finding(
        "speed-collapse",
        "warning",
        f"Replies come at {measured:.1f} tokens a second, against {against}. The usual causes are VRAM spilling into "
        "system memory, weights being read from disk for want of RAM, and another program at work.",
    )


def _drafting(facts: Facts) -> Iterator[Finding]:
    drafted, accepted = sum(r.drafted for r in facts.requests), sum(r.accepted for r in facts.requests)
    if drafted >= 200 and accepted < drafted * 0.3:
        message = (
            f"Only {accepted / drafted:.0%} of drafted tokens are accepted, so drafting may cost more than it saves."
        )
        yield Finding("draft-rejected", "warning", message, Fix("Draft two tokens at most", {"spec-draft-n-max": 2}))


def _layers_on_cpu(facts: Facts) -> Iterator[Finding]:
    """Report whole layers on the CPU. A layer with only its experts in RAM is logged as offloaded, and costs less."""
    load, (offloaded, total) = facts.load, facts.offloaded() or (0, 0)
    has_card = offloaded or any(card.chosen for card in facts.cards.values())
    if offloaded >= total or not has_card or logged_failure(facts):
        return
    left = total - offloaded
    text = f"{left} of the model’s {total} layers {'are' if left > 1 else 'is'} on the CPU"
    if fitted := load.short_of_room and not load.kept_from_fitting:
        text += " because --fit found no room on the card"
    if load.has_experts:
        remedy = "Put every layer on the card with -ngl 99, and keep only experts in RAM with --n-cpu-moe."
    else:
        remedy = "To fit more on the card, shorten the context, quantise the cache or use a smaller quant"
        remedy += "." if fitted else ", and raise -ngl."
    severity: Severity = "warning" if left > total / 20 else "info"
    yield Finding("layers-on-cpu", severity, f"{text}, which slows every token.\n{remedy}")


def _cache_in_ram(facts: Facts) -> Iterator[Finding]:
    gpus, host, (offloaded, total) = facts.gpus().values(), facts.host(), facts.offloaded() or (0, 1)
    if host and host.cache_mib and gpus and offloaded == total and not any(use.cache_mib for use in gpus):
        message = (
            "The layers are on the card, but their cache is in RAM (--no-kv-offload). Attention then runs on the CPU, "
            "which is ever slower as a chat grows. If the cache does not fit, quantise it or shorten the context."
        )
        yield Finding("cache-in-ram", "info", message, Fix("Keep it on the card", {"kv-offload": None}))


def _swapping(facts: Facts) -> Iterator[Finding]:
    if reloaded := facts.reloaded:
        again = f" This happened {len(reloaded)} times." if 1 < len(reloaded) < (reloaded.maxlen or 0) else ""
        message = (
            f"The router unloaded {' and '.join(dict.fromkeys(reloaded))} to stay within --models-max, and soon "
            "loaded the same again. Each swap costs a load and a prompt that is read again. Raise --models-max if "
            f"the models fit together, or have the clients ask for the same one.{again}"
        )
        yield Finding("models-swapping", "warning" if len(reloaded) > 1 else "info", message)


def _prompt_cache(facts: Facts) -> Iterator[Finding]:
    if (facts.prompt_cache_mib or 0) >= 4096:
        message = f"Saved prompts have grown to {size_text(facts.prompt_cache_mib or 0)} of RAM. "
        yield Finding("ram-growing", "info", f"{message}A lower --cache-ram costs more re-reading.", LESS_RAM)


def _quiet(facts: Facts) -> Iterator[Finding]:
    if facts.load.model and facts.address and not facts.load.buffers:
        message = (
            "This log leaves out the batch sizes, cache types and buffers. Start the server with -lv 4 to see them."
        )
        yield Finding("quiet-log", "info", message, Fix("Log them", {"verbosity": 4}))
