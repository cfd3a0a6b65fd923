"""What each card's driver holds beyond llama.cpp's buffers, as launches on this machine have measured it."""

from collections.abc import Mapping
from typing import Annotated

import msgspec

from llamadial.base.stored import StoredFile
from llamadial.hardware.machine import Backend, Machine

MAX_OVERHEAD_MIB = 2048  # a larger reading means that another program took memory during the load
_KEPT = 5


class _Overheads(msgspec.Struct):
    """The latest readings in MiB, by backend and card name."""

    readings: dict[str, dict[str, list[Annotated[float, msgspec.Meta(ge=0, le=MAX_OVERHEAD_MIB)]]]] = {}


_OVERHEADS = StoredFile("overheads.json", _Overheads)


def learnt_overheads(backend: Backend) -> dict[str, float]:
    """Return each card's overhead in MiB by name.

    It is the median of the latest readings, so one bad launch does no lasting harm.
    """
    cards = _OVERHEADS.load().readings.get(backend, {})
    return {name: sorted(readings)[len(readings) // 2] for name, readings in cards.items() if readings}


def learn_overheads(machine: Machine, measured_mib: Mapping[int, float]) -> None:
    """Remember one launch's readings, by card index. Implausible ones are dropped."""
    # Rounding in the log and in the driver's figures can put a true zero a little below it.
    plausible = {card: max(mib, 0) for card, mib in measured_mib.items() if -16 <= mib <= MAX_OVERHEAD_MIB}
    if machine.hypothetical or not plausible:
        return
    with _OVERHEADS.edit() as overheads:
        cards = overheads.readings.setdefault(machine.backend, {})
        for card, mib in plausible.items():
            name = machine.gpus[card].name
            cards[name] = [*cards.get(name, ()), round(mib)][-_KEPT:]
