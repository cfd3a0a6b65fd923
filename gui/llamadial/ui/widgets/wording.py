"""How the window words an estimate, wherever it shows one."""

from collections import Counter

from llamadial.base import host
from llamadial.base.units import size_text
from llamadial.fit.result import Estimate
from llamadial.hardware.machine import Machine, short_name

NETWORKS = {"100 Mbit/s": 100, "Wi-Fi": 300, "1 Gbit/s": 1000, "2.5 Gbit/s": 2500, "10 Gbit/s": 10_000}  # in Mbit/s


def verdict_text(estimate: Estimate) -> str:
    """Return a verdict such as `Fits, 1.1 GiB spare`."""
    spare = estimate.spare_mib
    if estimate.verdict == "invalid":
        return "Will not start"
    if spare is None:
        return "Fits"
    if estimate.verdict == "over":
        return f"Over by {size_text(-spare)}"
    return f"{'Fits' if estimate.verdict == 'fits' else 'Tight'}, {size_text(spare)} spare"


def cards_text(machine: Machine) -> str:
    """Return a machine's cards as `RTX 4090 + RTX 5090` or `2 × RTX 3090 + 1 remote`."""
    remote = machine.n_remote
    names = Counter(short_name(gpu.name) for gpu in machine.gpus[remote:])
    parts = [name if count == 1 else f"{count} × {name}" for name, count in names.items()]
    return " + ".join([*(parts or ["CPU"]), f"{remote} remote"] if remote else parts) or "CPU only"


def machine_text(machine: Machine) -> str:
    return f"{'Hypothetical' if machine.hypothetical else host.title()}: {cards_text(machine)}"
