"""PCIe links. An idle one slows down, so only their maximums say what a copy will get."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from llamadial.errors import UserError
from llamadial.hardware.machine import Machine

SLOWEST, FASTEST = 0.1, 1000.0  # GB/s that a user may state: from below one lane of PCIe 1 to above NVLink-C2C


def link_bandwidth(generation: int, lanes: int) -> float:
    """Return a link's GB/s in one direction. The first two generations spend a fifth of their bits on coding."""
    return round(lanes * (0.25 * generation if generation < 3 else 0.985 * 2.0 ** (generation - 3)), 1)


def with_pcie(machine: Machine, bandwidths: Sequence[float]) -> Machine:
    """Return the machine with a link for each card, in their order, or with one link for all of them."""
    if len(bandwidths) not in (1, len(machine.gpus)):
        raise UserError(f"Give one link for all cards, or one for each of the {len(machine.gpus)}.")
    links = zip(machine.gpus, cycle(bandwidths), strict=False)
    return replace(machine, gpus=tuple(replace(gpu, pcie=bandwidth) for gpu, bandwidth in links))


def slowest_link(device: Path) -> float | None:
    """Return the GB/s of the slowest link between a device in sysfs and the CPU, including the bridges on the way."""
    generations, widths = [], []
    device = device.resolve()
    for folder in device, *device.parents:
        with contextlib.suppress(OSError, ValueError, OverflowError):
            transfers = float((folder / "max_link_speed").read_bytes().partition(b" ")[0])  # such as “16.0 GT/s PCIe”
            generation, width = round(math.log2(transfers / 8)) + 3, int((folder / "max_link_width").read_bytes())
            if 0 < width <= 32:
                generations.append(generation)
                widths.append(width)
    return link_bandwidth(min(generations), min(widths)) if widths else None
