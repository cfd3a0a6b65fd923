"""NVIDIA cards, through the driver's management library."""

import contextlib
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil
import pynvml

from llamadial.base.units import MIB
from llamadial.hardware.pcie import link_bandwidth, slowest_link
from llamadial.hardware.sample import GpuSample, Holder, Specs

RETRY_SECONDS = 10
_NO_DRIVER = (pynvml.NVML_ERROR_LIBRARY_NOT_FOUND, pynvml.NVML_ERROR_DRIVER_NOT_LOADED)
_REASONS = {
    pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH: "it was updated; restart the computer",
    pynvml.NVML_ERROR_GPU_IS_LOST: "a card was lost",
    pynvml.NVML_ERROR_NO_PERMISSION: "permission denied",
}
_RATED_CLOCK = 0.8  # the boost clock, at which makers rate a card, is about this share of the highest
_GENERATIONS = (  # the least compute capability of each
    ((10, 0), "blackwell"),
    ((9, 0), "hopper"),
    ((8, 9), "ada"),
    ((8, 6), "ampere"),
    ((8, 0), "hopper"),
    ((7, 5), "turing"),
    ((7, 0), "volta"),
    ((6, 0), "pascal"),
    ((0, 0), "maxwell"),
)


class Nvml:
    """Reads NVIDIA's cards. One that stops answering stays listed with its use unknown, and NVML is restarted later."""

    def __init__(self) -> None:
        self.problem = ""
        self._cards: dict[str, GpuSample] = {}  # identity and size only
        self._handles: dict[str, Any] = {}
        self._started = False
        self._retry_at: float | None = 0

    def read(self) -> list[GpuSample]:
        """Return a sample of each card, with every process that holds memory in `others`, not yet named."""
        if self._retry_at is not None and time.monotonic() >= self._retry_at:
            self._start()
        return [self._read(card) for card in self._cards.values()]

    def _start(self) -> None:
        self.problem, self._retry_at, self._handles = "", None, {}
        if self._started:
            with contextlib.suppress(pynvml.NVMLError):
                pynvml.nvmlShutdown()
        try:
            self._started = False
            pynvml.nvmlInit()
            self._started = True
            count = pynvml.nvmlDeviceGetCount()
        except pynvml.NVMLError as error:
            if self._cards or error.value not in _NO_DRIVER:
                self._note_failure(error)
            return
        for index in range(count):
            try:
                self._add(pynvml.nvmlDeviceGetHandleByIndex(index))
            except pynvml.NVMLError as error:
                if error.value != pynvml.NVML_ERROR_NOT_SUPPORTED:
                    self._note_failure(error)

    def _add(self, handle: Any) -> None:
        uuid, pci = pynvml.nvmlDeviceGetUUID(handle), None
        with contextlib.suppress(pynvml.NVMLError):
            place = pynvml.nvmlDeviceGetPciInfo(handle)
            pci = f"{place.domain:04x}:{place.bus:02x}:{place.device:02x}.0"
        name = pynvml.nvmlDeviceGetName(handle)
        try:
            total = pynvml.nvmlDeviceGetMemoryInfo(handle).total / MIB
            card = GpuSample(uuid, name, total, None, pci, specs=_specs(handle, pci))
        except pynvml.NVMLError as error:
            if error.value != pynvml.NVML_ERROR_NOT_SUPPORTED:
                raise
            total = psutil.virtual_memory().total / MIB  # it has no memory of its own, as in the DGX Spark
            card = GpuSample(uuid, name, total, None, pci, integrated=True, in_ram_mib=total)
        self._cards[uuid], self._handles[uuid] = card, handle

    def _read(self, card: GpuSample) -> GpuSample:
        if (handle := self._handles.get(card.id)) is None:
            return card
        try:
            free = psutil.virtual_memory().available if card.integrated else pynvml.nvmlDeviceGetMemoryInfo(handle).free
        except pynvml.NVMLError as error:
            self._note_failure(error)
            return card
        held: dict[int, Holder] = {}  # a process that both computes and draws is listed twice, with one figure
        for processes in pynvml.nvmlDeviceGetComputeRunningProcesses, pynvml.nvmlDeviceGetGraphicsRunningProcesses:
            with contextlib.suppress(pynvml.NVMLError):
                for process in processes(handle):
                    size = process.usedGpuMemory
                    held[process.pid] = Holder(process.pid, "", None if size is None else size / MIB)
        # NVML counts the driver's reserve as neither used nor free. A server cannot have it, so it is used here.
        used = card.total_mib - free / MIB
        return replace(card, used_mib=used, in_ram_used_mib=used if card.integrated else 0, others=tuple(held.values()))

    def _note_failure(self, error: Any) -> None:
        why = _REASONS.get(error.value, f"NVML error {error.value}")
        self.problem = f"The NVIDIA driver is not answering ({why}), so the use of its cards is unknown."
        self._retry_at = self._retry_at or time.monotonic() + RETRY_SECONDS


def _specs(handle: Any, pci: str | None) -> Specs:
    """Return what the driver tells of a card's speed.

    Its memory clock is half the transfer rate for all memory types.
    """
    links = [slowest_link(Path("/sys/bus/pci/devices", pci))] if pci else []
    bandwidth = tflops = generation = None
    with contextlib.suppress(pynvml.NVMLError):
        speed, lanes = pynvml.nvmlDeviceGetMaxPcieLinkGeneration(handle), pynvml.nvmlDeviceGetMaxPcieLinkWidth(handle)
        links.append(link_bandwidth(speed, lanes))
    with contextlib.suppress(pynvml.NVMLError):
        clock = pynvml.nvmlDeviceGetMaxClockInfo(handle, pynvml.NVML_CLOCK_MEM)
        bandwidth = round(2 * clock * pynvml.nvmlDeviceGetMemoryBusWidth(handle) / 8e3) or None
    with contextlib.suppress(pynvml.NVMLError):
        clock = pynvml.nvmlDeviceGetMaxClockInfo(handle, pynvml.NVML_CLOCK_SM) * _RATED_CLOCK
        tflops = round(2 * clock * pynvml.nvmlDeviceGetNumGpuCores(handle) / 1e6, 1) or None
    with contextlib.suppress(pynvml.NVMLError):
        capability = tuple(pynvml.nvmlDeviceGetCudaComputeCapability(handle))
        generation = next((name for least, name in _GENERATIONS if capability >= least), None)
    return Specs(min(filter(None, links), default=None), bandwidth, tflops, generation)
