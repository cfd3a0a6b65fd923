"""Which kinds of build suit this machine."""

import contextlib
import os
import platform
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from llamadial.hardware.cards import vendor_of

BACKENDS = {"cuda": "CUDA", "vulkan": "Vulkan", "rocm": "ROCm", "cpu": "CPU"}
Version = tuple[int, ...]


@dataclass(frozen=True)
class Platform:
    backends: tuple[str, ...]  # the best first
    system: str = sys.platform
    arm: bool = platform.machine().lower() in ("arm64", "aarch64")
    cuda: Version | None = None  # the newest that the driver runs
    capabilities: tuple[Version, ...] = ()  # of the NVIDIA cards
    rocm: Version | None = None  # as installed on Linux

    @property
    def server(self) -> str:
        return "llama-server.exe" if self.system == "win32" else "llama-server"

    def runs_cuda(self, version: Version) -> bool:
        """A driver runs every toolkit of its own major version. CUDA 13 dropped the cards before Turing."""
        old_card = any(capability < (7, 5) for capability in self.capabilities)
        return (self.cuda is None or version[0] <= self.cuda[0]) and not (old_card and version[0] >= 13)

    def best_cuda(self, versions: Iterable[Version]) -> Version | None:
        """Kernels for Blackwell need 12.8. A toolkit newer than the driver runs only the kernels compiled for it."""
        blackwell = any(capability >= (10, 0) for capability in self.capabilities)
        usable = [version for version in versions if self.runs_cuda(version)]
        if self.cuda is None:
            return min(usable, default=None)
        driver = self.cuda
        return max(usable, key=lambda one: (blackwell and one >= (12, 8), one[:2] <= driver, one), default=None)


def detect(cards: Iterable[str]) -> Platform:
    """`cards` are names. Vulkan needs only a graphics driver, so it serves where CUDA or ROCm is not installed."""
    vendors = {vendor_of(name) for name in cards}
    cuda, capabilities = _cuda_driver()
    rocm = _rocm()
    backends = [
        *["cuda"] * ("nvidia" in vendors and cuda is not None),
        *["rocm"] * ("amd" in vendors and (rocm is not None or "HIP_PATH" in os.environ)),
        *["vulkan"] * bool(vendors),
        "cpu",
    ]
    return Platform(tuple(backends), cuda=cuda, capabilities=capabilities, rocm=rocm)


def version_of(text: str) -> Version:
    return tuple(map(int, re.findall(r"[0-9]{1,9}", text)))


def _cuda_driver() -> tuple[Version | None, tuple[Version, ...]]:
    import pynvml

    with contextlib.suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        try:
            number = pynvml.nvmlSystemGetCudaDriverVersion()
            cards = map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
            return (number // 1000, number % 1000 // 10), tuple(map(pynvml.nvmlDeviceGetCudaComputeCapability, cards))
        finally:
            pynvml.nvmlShutdown()
    return None, ()


def _rocm() -> Version | None:
    try:
        return version_of(Path(os.environ.get("ROCM_PATH", "/opt/rocm"), ".info/version").read_text("ascii")) or None
    except (OSError, ValueError):
        return None
