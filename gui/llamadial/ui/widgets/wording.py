"""How the window words an estimate, wherever it shows one."""

import re
from collections import Counter

from llamadial.base.units import size_text
from llamadial.fit.result import Estimate
from llamadial.hardware.machine import Machine


def verdict_text(estimate: Estimate) -> str:
    """`Fits, 1.1 GiB spare`."""
    spare = estimate.spare_mib
    if estimate.verdict == "invalid":
        return "Will not start"
    if spare is None:
        return "Fits"
    if estimate.verdict == "over":
        return f"Over by {size_text(-spare)}"
    return f"{'Fits' if estimate.verdict == 'fits' else 'Tight'}, {size_text(spare)} spare"


def cards_text(machine: Machine) -> str:
    """`RTX 4090 + RTX 5090`, or `2 × RTX 3090`."""
    names = Counter(re.sub(r"^(NVIDIA |AMD |Intel\(R\) )?(GeForce )?", "", gpu.name) for gpu in machine.gpus)
    return " + ".join(name if count == 1 else f"{count} × {name}" for name, count in names.items()) or "CPU only"
