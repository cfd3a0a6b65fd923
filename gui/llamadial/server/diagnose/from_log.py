"""Findings from the facts of a server, whether it is ours, attached, or only a pasted log."""

from collections.abc import Iterable, Iterator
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
from llamadial.fit.findings import Finding, Fix, gravest_first
from llamadial.fit.memory.shape import AUTOMATIC_SLOT_COUNT
from llamadial.fit.memory.yarn import uncapping
from llamadial.fit.solver.split import FASTER
from llamadial.hardware.cards import find_card
from llamadial.server.facts import Facts, Request
from llamadial.server.log.failure import logged_failure
from llamadial.server.log.patterns import errors_text, finding_of, seen
from llamadial.server.log.shortage import MAKE_ROOM as MAKE_ROOM
from llamadial.server.log.shortage import PROJECTOR_IN_RAM, shortage_text

LESS_RAM = Fix("Keep less in RAM", {"cache-ram": 2048, "ctx-checkpoints": 8})
NEARLY_FULL_MIB = 256
_LONG_PROMPT = 2048  # tokens; nobody notices that a shorter one is read again


def diagnose(facts: Facts, intent: Intent | None = None) -> list[Finding]:
    """`intent` is known for a launch of ours; otherwise the log tells it. Under a router, each model's findings start
    with its name.
    """
    found = ranked(_findings(facts, intent))
    for name, child in facts.children.items():
        if child is facts.serving or not child.ended:
            found += [replace(finding, message=f"{name}: {finding.message}") for finding in diagnose(child)]
    return gravest_first(found)


def unfinished(facts: Facts) -> Iterator[Finding]:
    """For a log that will not grow, and whose end therefore tells something."""
    if (facts.loading and not logged_failure(facts)) or not (facts.ready or diagnose(facts)):
        message = (
            "The log ends before the server is ready, and names no failure. If the process is gone, it was stopped, "
            "crashed or was killed for want of RAM: its exit status and the system’s log tell which."
        )
        yield Finding("log-unfinished", "info", message)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """The first of each id, the gravest on top."""
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.id, finding)
    return gravest_first(first.values())


def fix_text(fix: Fix) -> str:
    """For those who must apply it themselves: `Share one cache: --kv-unified`."""
    added = command_text(to_args(Config().with_flags(fix.changes)))
    gone = [_either_way(name) for name, value in fix.changes.items() if value is None]
    removed = [f"remove {'any of ' * (len(gone) > 1)}{' '.join(gone)}"] if gone else []
    return f"{fix.label}: {', '.join(filter(None, [added, *removed]))}" if fix.changes else ""


def _either_way(name: str) -> str:
    return f"--[no-]{name}" if f"--no-{name}" in spellings_of(name) else f"--{name}"


def telling(requests: Iterable[Request]) -> list[Request]:
    """The requests whose decode speed means something: long enough, and with the server to themselves."""
    return [request for request in requests if request.decode_tps and request.decode_tokens >= 32 and request.alone]


def _findings(facts: Facts, intent: Intent | None) -> Iterator[Finding]:
    if failure := logged_failure(facts):
        yield failure
    elif facts.errors:
        yield Finding(
            "unknown-error", "warning", f"The log has errors that Llamadial does not know.{errors_text(facts)}"
        )
    if (earlier := facts.earlier) and not (failure and failure.id == earlier.id):
        yield replace(earlier, id="earlier-failure", message=f"The run before this one failed. {earlier.message}")
    yield from (finding_of(sign, line, facts) for sign, line in seen(facts) if not sign.ends)
    yield from _survived(facts)
    yield from _slots(facts, intent)
    for check in _shared_cache, _room, _balance, _slowdown, _drafting, _rereading, _prompt_cache, _quiet:
        yield from check(facts)


def _survived(facts: Facts) -> Iterator[Finding]:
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
        lifting = partial(uncapping, load.architecture, Config()) if load.architecture else None
        intent = Intent(usable, shape.n_parallel != AUTOMATIC_SLOT_COUNT, lifting=lifting)
    yield from filter(None, [slots.divided(shape, intent), slots.capped(shape, intent, shape.n_ctx_slot)])


def _shared_cache(facts: Facts) -> Iterator[Finding]:
    """Idle slots give way, so only the busy ones count."""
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
    """Of each card that llama.cpp chose, what was free before the load and what its buffers left of that."""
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
    """Of two cards by name. The solver fills a faster card up to the margin on purpose."""
    fast, slow = (card.gpu.bandwidth or 0 if (card := find_card(name)) else 0 for name in (full, idle))
    return fast > FASTER * slow > 0 and left_mib >= NEARLY_FULL_MIB


def _slowdown(facts: Facts) -> Iterator[Finding]:
    """Compares the last request with earlier ones that were at least half as deep."""
    *earlier, last = telling(facts.requests) or [Request()]
    like = [r.decode_tps for r in earlier if r.decode_tps and r.depth and last.depth and r.depth >= last.depth / 2]
    if like and last.decode_tps and last.decode_tps < median(like) / 3:
        yield collapse(last.decode_tps, f"{median(like):.1f} earlier at a like depth")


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


def _rereading(facts: Facts) -> Iterator[Finding]:
    if count := sum(tokens is None or tokens >= _LONG_PROMPT for tokens in facts.rereads):
        message = (
            "A whole prompt was read again, because this model can rewind only to a checkpoint and none came before "
            "the change. Keep checkpoints on, and have the client keep the start of the prompt unchanged."
        )
        yield Finding("prompt-reread", "warning", message + f" This happened {count:,} times." * (count > 3))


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
