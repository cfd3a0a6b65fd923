"""Cards of any vendor on Windows, from its performance counters, which alone tell each process's share there."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from llamadial.base.units import MIB
from llamadial.hardware.identity import plain_name
from llamadial.hardware.sample import GpuSample, Holder

PATHS = (
    r"\GPU Adapter Memory(*)\Dedicated Usage",
    r"\GPU Adapter Memory(*)\Shared Usage",
    r"\GPU Process Memory(*)\Dedicated Usage",
    r"\GPU Process Memory(*)\Shared Usage",
)
_INSTANCE = re.compile(r"(?:pid_([0-9]+)_)?luid_0x([0-9a-f]+)_0x([0-9a-f]+)_phys_[0-9]+", re.IGNORECASE)


@dataclass(frozen=True)
class Adapter:
    luid: int
    name: str
    dedicated_mib: float
    shared_mib: float  # the most system memory that it may borrow
    integrated: bool = False
    pci: str | None = None


def cards_from(adapters: Sequence[Adapter], values: Mapping[str, Sequence[tuple[str, int]]]) -> list[GpuSample]:
    """Return a sample of each adapter, with every process that holds memory in `others`, not yet named.

    `values` has the instances of each counter in `PATHS`, in bytes.
    """
    dedicated, shared, own, lent = (_sums(values.get(path, ())) for path in PATHS)
    cards = []
    for adapter in adapters:
        luid = adapter.luid
        card = GpuSample(f"luid-{luid:x}", adapter.name, adapter.dedicated_mib, dedicated.get((luid, 0)), adapter.pci)
        held = [(pid, own.get((luid, pid), 0), lent.get((luid, pid), 0)) for on, pid in own | lent if on == luid]
        if adapter.integrated:  # for an integrated GPU, shared memory is ordinary memory and not a spill
            borrowed = shared.get((luid, 0), 0)
            card = replace(
                card,
                total_mib=adapter.dedicated_mib + adapter.shared_mib,
                used_mib=None if card.used_mib is None else card.used_mib + borrowed,
                integrated=True,
                in_ram_mib=adapter.shared_mib,
                in_ram_used_mib=borrowed,
            )
        holders = (Holder(pid, "", a + b) if adapter.integrated else Holder(pid, "", a, b) for pid, a, b in held)
        cards.append(replace(card, others=tuple(holders)))
    return cards


def merge_samples(nvidia: Sequence[GpuSample], counted: Sequence[GpuSample]) -> list[GpuSample]:
    """Return one sample for each card, with NVML's totals (which include the driver's reserve) and the counters'
    processes."""
    names = Counter(plain_name(card.name) for card in counted)
    cards, seen = [], set()
    for card in nvidia:
        namesakes = [other for other in counted if plain_name(other.name) == plain_name(card.name)]
        same = next((other for other in counted if card.pci and other.pci == card.pci), None)
        if same is None and names[plain_name(card.name)] == 1:
            same = namesakes[0]
        seen |= {other.id for other in ([same] if same else namesakes)}
        if same is not None:
            used = same.used_mib if card.used_mib is None else card.used_mib
            card = replace(card, used_mib=used, others=same.others or card.others)
        cards.append(card)
    return cards + [card for card in counted if card.id not in seen]


def _sums(instances: Sequence[tuple[str, int]]) -> dict[tuple[int, int], float]:
    """Return the counters' MiB by adapter and process id. The id is 0 for an adapter's own counter."""
    sums: dict[tuple[int, int], float] = {}
    for name, size in instances:
        if found := _INSTANCE.match(name):
            key = int(found[2], 16) << 32 | int(found[3], 16), int(found[1] or 0)
            sums[key] = sums.get(key, 0) + size / MIB
    return sums
