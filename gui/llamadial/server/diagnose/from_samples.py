"""Findings that need live readings of the machine, or a prediction to compare with."""

from collections.abc import Callable, Iterator, Mapping
from statistics import median

from llamadial.base.units import size_text
from llamadial.fit.advice.cards import uneven_split
from llamadial.fit.findings import Finding
from llamadial.hardware.sample import GpuSample, Sample
from llamadial.server.diagnose.from_log import (
    LESS_RAM,
    MAKE_ROOM,
    NEARLY_FULL_MIB,
    collapse,
    is_filled_for_speed,
    nearly_full,
    timed_alone,
)
from llamadial.server.facts import HOST_BUFFER, Facts

_SPILL_MIB = 256


def vram_findings(cards: Mapping[str, GpuSample], at_ready: Sample, facts: Facts) -> Iterator[Finding]:
    """Report cards that are full, overfull or unevenly used. `cards` are their latest readings, by name."""
    spare = {
        name: (card, card.total_mib - card.used_mib)
        for name, card in cards.items()
        if card.used_mib is not None and not card.integrated
    }
    used = {name: left for name, (card, left) in spare.items() if card.server_mib != 0}
    for name, left in used.items():
        card = cards[name]
        if (spilt := _spilt(card, at_ready, facts)) > _SPILL_MIB and left < card.total_mib / 10:
            message = f"{name} is overfull: {size_text(spilt)} has moved to system memory, which is far slower."
            yield Finding("vram-spill", "error", f"{message} {MAKE_ROOM}")
        elif left < min(NEARLY_FULL_MIB, card.total_mib / 20):
            yield nearly_full(name, left)
    full = [name for name, left in used.items() if left < cards[name].total_mib / 10]
    idle = [name for name, (card, left) in spare.items() if left > card.total_mib * 0.6]
    if full and idle and not is_filled_for_speed(cards[full[0]].name, cards[idle[0]].name, used[full[0]]):
        yield uneven_split(full[0], idle[0], spare[idle[0]][1])


def _spilt(card: GpuSample, at_ready: Sample, facts: Facts) -> float:
    """Return the MiB that have spilt: shared memory less the pinned buffers, or without a log, its growth."""
    if buffers := facts.load.buffers:
        expected = sum(mib for (_, _, buffer), mib in buffers.items() if f"_{HOST_BUFFER}" in buffer)
    else:
        expected = next((before.server_shared_mib or 0 for before in at_ready.gpus if before.id == card.id), 0)
    return (card.server_shared_mib or 0) - expected


def ram_findings(now: Sample, at_ready: Sample) -> Iterator[Finding]:
    if now.server_private_mib is None or at_ready.server_private_mib is None:
        return
    growth, left = now.server_private_mib - at_ready.server_private_mib, now.ram_total_mib - now.ram_used_mib
    short = left < now.ram_total_mib * 0.15
    if growth > (1024 if short else 4096):
        yield Finding(
            "ram-growing",
            "warning" if short else "info",
            f"The server has taken {size_text(growth)} more RAM since it loaded, and {size_text(left)} is left. It "
            "keeps checkpoints and saved prompts there; keeping fewer costs more re-reading.",
            LESS_RAM,
        )


def speed_findings(facts: Facts, predicted: Callable[[int], float | None]) -> Iterator[Finding]:
    """Report recent replies at under 40% of `predicted`, which gives the decode speed at a depth."""
    pairs = [(r.decode_tps or 0, predicted(r.depth or 0)) for r in timed_alone(facts.requests)[-3:]]
    known = [(measured, expected) for measured, expected in pairs if expected]
    if known and median(measured / expected for measured, expected in known) < 0.4:
        measured, expected = min(known, key=lambda pair: pair[0] / pair[1])
        yield collapse(measured, f"about {expected:,.0f} predicted")
