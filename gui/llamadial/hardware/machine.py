"""A machine as an estimate sees it. Sizes are MiB, and None means unknown."""

import os
from dataclasses import dataclass
from typing import Literal

Backend = Literal["cuda", "vulkan", "rocm"]
DEVICE_PREFIX: dict[Backend, str] = {"cuda": "CUDA", "vulkan": "Vulkan", "rocm": "ROCm"}
VISIBLE_DEVICES = {"cuda": "CUDA_VISIBLE_DEVICES", "rocm": "HIP_VISIBLE_DEVICES", "vulkan": "GGML_VK_VISIBLE_DEVICES"}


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

    def device(self, index: int) -> str:
        """llama.cpp's name for a card, such as `CUDA0`."""
        return f"{DEVICE_PREFIX[self.backend]}{index}"
