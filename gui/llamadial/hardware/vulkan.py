"""Asks the Vulkan drivers which GPUs there are, and which are integrated. llama.cpp goes by the same answer."""

import logging
import os
import subprocess
import sys
from functools import cache

import msgspec

from llamadial.base.units import MIB
from llamadial.hardware.sample import GpuSample

log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 20


def vulkan_cards() -> tuple[GpuSample, ...]:
    """Return every GPU that has a Vulkan driver, with its use unknown. The first call blocks while the drivers load."""
    return _ask(frozenset(variable for variable in os.environ.items() if variable[0].startswith("VK_")))


@cache
def _ask(_loader_variables: frozenset[tuple[str, str]]) -> tuple[GpuSample, ...]:
    """Ask in another process, since a driver can crash or hang, and holds tens of MB once it has been loaded."""
    ourselves = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "llamadial"]
    try:
        output = subprocess.run(
            [*ourselves, "--list-vulkan-gpus"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=False,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ).stdout
        line = next((line for line in output.splitlines() if line.startswith(b"[[")), b"[]")  # drivers print too
        gpus = msgspec.json.decode(line, type=list[tuple[str, int, bool]])
    except (OSError, subprocess.TimeoutExpired, msgspec.DecodeError):
        log.debug("The Vulkan drivers did not answer.", exc_info=True)
        return ()
    return tuple(
        GpuSample(f"Vulkan{n}", name, size / MIB, None, integrated=shared, in_ram_mib=size / MIB if shared else 0)
        for n, (name, size, shared) in enumerate(gpus)
    )
