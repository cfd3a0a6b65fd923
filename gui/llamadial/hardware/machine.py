"""A machine as an estimate sees it. Sizes are MiB, and None means unknown."""

import os
import re
from dataclasses import dataclass, replace
from typing import Literal

Backend = Literal["cuda", "vulkan", "rocm"]
DEVICE_PREFIX: dict[Backend, str] = {"cuda": "CUDA", "vulkan": "Vulkan", "rocm": "ROCm"}
VISIBLE_DEVICES = {"cuda": "CUDA_VISIBLE_DEVICES", "rocm": "HIP_VISIBLE_DEVICES", "vulkan": "GGML_VK_VISIBLE_DEVICES"}
MAX_GPUS = 16  # llama.cpp's own limit


def short_name(card: str) -> str:
    """Return a card's name as people say it, such as `RTX 4090`."""
    return re.sub(r"^(NVIDIA |AMD |Intel\(R\) )?(GeForce )?", "", card)


@dataclass(frozen=True)
class Gpu:
    name: str
    total_mib: float
    busy_mib: float = 0  # held by other programs; never by the server that a launch would replace
    bandwidth: float | None = None  # GB/s
    integrated: bool = False  # its memory is the host's RAM
    monitor_id: str | None = None  # the key of its live samples
    tflops: float | None = None  # at FP32
    generation: str | None = None  # a key of the table of cards
    pcie: float | None = None  # GB/s of its link at full speed, in one direction
    derived: bool = False  # it is not in the table, so its figures are worked out from what its driver says
    endpoint: str | None = None  # of the RPC worker that has it; None for one of this PC


@dataclass(frozen=True)
class Link:
    """The network connection to an RPC worker."""

    endpoint: str
    round_trip_ms: float | None = None
    megabits: float | None = None  # per second
    problem: str = ""  # why the worker cannot be used now
    hypothetical: bool = False


@dataclass(frozen=True)
class Machine:
    gpus: tuple[Gpu, ...] = ()  # in llama.cpp's order
    backend: Backend = "cuda"
    ram_mib: float | None = None
    ram_busy_mib: float = 0
    ram_bandwidth: float | None = None  # GB/s
    cores: int | None = None  # physical
    windows: bool = os.name == "nt"
    hypothetical: bool = False
    visible: str | None = None  # the build's own value of `VISIBLE_DEVICES`, which `gpus` already obeys
    links: tuple[Link, ...] = ()  # in the order of --rpc; the workers' cards are the first of `gpus`

    @property
    def n_remote(self) -> int:
        return sum(gpu.endpoint is not None for gpu in self.gpus) if self.links else 0

    def card(self, index: int) -> str:
        """Return the name shown for a card: `RTX 4090`, or `RTX 3090 #2` if there are several of its kind."""
        names = [short_name(gpu.name) for gpu in self.gpus]
        name = names[index]
        return f"{name} #{names[: index + 1].count(name)}" if names.count(name) > 1 else name

    def device(self, index: int) -> str:
        """Return llama.cpp's name for a card, such as `CUDA0` or `RPC0`."""
        local = index - self.n_remote
        return f"RPC{index}" if local < 0 else f"{DEVICE_PREFIX[self.backend]}{local}"


def roughly(machine: Machine) -> Machine:
    """Return the machine with its busy memory rounded down, so that small changes do not make it compare unequal."""
    gpus = tuple(replace(gpu, busy_mib=gpu.busy_mib // 256 * 256) for gpu in machine.gpus)
    return replace(machine, gpus=gpus, ram_busy_mib=machine.ram_busy_mib // 4096 * 4096)


def with_ram(machine: Machine, ram_mib: float) -> Machine:
    """Return the machine with this much RAM, of which an idle desktop holds 4 GiB on Windows and 2 GiB on Linux."""
    return replace(machine, ram_mib=ram_mib, ram_busy_mib=min(4096 if machine.windows else 2048, ram_mib / 2))
