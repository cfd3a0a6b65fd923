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
# The compute capabilities for which ggml/src/ggml-cuda/CMakeLists.txt compiles machine code, each with the least
# toolkit that does. Every other card gets PTX, which only a driver at least as new as the toolkit can compile.
_MACHINE_CODE: dict[Version, Version] = {(8, 6): (11, 1), (8, 9): (11, 8), (12, 0): (12, 8), (12, 1): (12, 9)}
_GPU_MAKERS = ("0x10de", "0x1002", "0x8086")  # the PCI ids of NVIDIA, AMD and Intel


@dataclass(frozen=True)
class Platform:
    backends: tuple[str, ...]  # the best first
    system: str = sys.platform
    arm: bool = platform.machine().lower() in ("arm64", "aarch64")
    cuda: Version | None = None  # the newest that the driver runs
    capabilities: tuple[Version, ...] = ()  # of the NVIDIA cards
    rocm: Version | None = None  # as installed on Linux
    glibc: Version | None = None

    @property
    def server(self) -> str:
        return "llama-server.exe" if self.system == "win32" else "llama-server"

    @property
    def limits(self) -> str:
        """The driver and glibc versions that limit which builds run here, in brackets for a message, or ""."""
        known = {"a driver for CUDA": self.cuda if "cuda" in self.backends else None, "glibc": self.glibc}
        facts = [f"{what} {'.'.join(map(str, version))}" for what, version in known.items() if version]
        return f" (it has {' and '.join(facts)})" if facts else ""

    def runs_cuda(self, toolkit: Version) -> bool:
        """Return whether machine code from this toolkit runs here.

        A driver runs every toolkit of its own major version. CUDA 13 dropped the cards before Turing.
        """
        old_card = any(capability < (7, 5) for capability in self.capabilities)
        return (self.cuda is None or toolkit[0] <= self.cuda[0]) and not (old_card and toolkit[0] >= 13)

    def best_cuda(self, toolkits: Iterable[Version]) -> Version | None:
        """Return the best toolkit among an official release's that runs on every card, or None if none does."""
        usable = [toolkit for toolkit in toolkits if self.runs_cuda(toolkit)]
        if (driver := self.cuda) is None:
            return min(usable, default=None)
        usable = [toolkit for toolkit in usable if toolkit[:2] <= driver or self._has_machine_code(toolkit)]
        blackwell = any(capability >= (10, 0) for capability in self.capabilities)  # its own kernels need 12.8
        return max(usable, key=lambda one: (blackwell and one >= (12, 8), one[:2] <= driver, one), default=None)

    def _has_machine_code(self, toolkit: Version) -> bool:
        return all(card in _MACHINE_CODE and toolkit >= _MACHINE_CODE[card] for card in self.capabilities)


def detect(cards: Iterable[str], root: Path = Path("/")) -> Platform:
    """Return the platform of a PC with cards of these names. `root` is where `sys` is.

    Vulkan needs only a graphics driver, so it serves where CUDA or ROCm is not installed.
    """
    vendors = {vendor_of(name) for name in cards}
    cuda, capabilities = _cuda_driver()
    rocm = _rocm()
    suitable = {
        "cuda": "nvidia" in vendors and cuda is not None,
        "rocm": "amd" in vendors and (rocm is not None or "HIP_PATH" in os.environ),
        "vulkan": bool(vendors) or _kernel_sees_gpu(root),
        "cpu": True,
    }
    library, version = platform.libc_ver() if sys.platform == "linux" else ("", "")
    glibc = version_of(version) if library == "glibc" else None
    backends = tuple(backend for backend, suits in suitable.items() if suits)
    return Platform(backends, cuda=cuda, capabilities=capabilities, rocm=rocm, glibc=glibc)


def version_of(text: str) -> Version:
    return tuple(map(int, re.findall(r"[0-9]{1,9}", text)))


def _kernel_sees_gpu(root: Path) -> bool:
    """Return whether Linux drives a GPU, even one whose Vulkan driver has yet to be installed."""
    with contextlib.suppress(OSError):
        makers = root.glob("sys/class/drm/card*/device/vendor")
        return any(file.read_text("ascii").strip() in _GPU_MAKERS for file in makers)
    return False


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
