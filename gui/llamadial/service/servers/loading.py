"""Tracks the progress of a load, and notices a stall. llama-server logs neither, so its process is measured instead."""

import contextlib
import time
from typing import NamedTuple

import psutil

from llamadial.app.launch import Launch
from llamadial.base.units import MIB
from llamadial.fit.findings import Finding

QUIET_SECONDS = 60
BUSY_SECONDS = 300  # the limit while the CPU is busy, as when it compiles shaders or sends weights to a worker
_WEIGHTS_SHARE = 0.95  # the progress once all weights are read; the context and the warm-up come after


class _Activity(NamedTuple):
    resident_mib: float
    moved_mib: float  # read or written, which counts a download too
    cpu_seconds: float


class Loading:
    def __init__(self, pid: int, launch: Launch | None) -> None:
        self.fraction: float | None = None  # None where the size of the weights is unknown
        self.stall: Finding | None = None
        self._pid = pid
        estimate = launch.estimate if launch else None
        self._weights_mib = estimate.host.weights_mib + sum(use.weights_mib for use in estimate.gpus) if estimate else 0
        self._marks: tuple[int, ...] = ()
        self._since, self._cpu_then = time.monotonic(), 0.0

    def read(self, log_lines: int) -> None:
        """Update `fraction` and `stall` from the process. This blocks.

        Mapped weights show as resident memory, and others as bytes read, so the larger of the two is taken.
        """
        effort, now = _activity_of(self._pid), time.monotonic()
        if self._weights_mib:
            taken = max(effort.resident_mib, effort.moved_mib) / self._weights_mib
            self.fraction = max(self.fraction or 0, _WEIGHTS_SHARE * min(taken, 1))
        marks = log_lines, int(effort.resident_mib // 8), int(effort.moved_mib // 8)
        if marks != self._marks:
            self._marks, self._since, self._cpu_then = marks, now, effort.cpu_seconds
        quiet = now - self._since
        limit = BUSY_SECONDS if effort.cpu_seconds - self._cpu_then > quiet / 20 else QUIET_SECONDS
        message = (
            f"The load has shown no progress for over {limit:g} seconds: nothing logged, read or allocated. A drive, a "
            "driver or a worker may be hanging. It is left to go on, so you can wait, or stop it."
        )
        self.stall = Finding("load-stalled", "warning", message) if quiet > limit else None


def _activity_of(pid: int) -> _Activity:
    resident = moved = cpu = 0.0
    with contextlib.suppress(psutil.Error, OSError):
        server = psutil.Process(pid)
        for process in server, *server.children(recursive=True):
            resident += process.memory_info().rss
            cpu += sum(process.cpu_times()[:2])
            # Linux's `read_bytes` leaves out reads from the page cache, so `read_chars` is preferred
            io = process.io_counters()
            moved += getattr(io, "read_chars", io.read_bytes) + io.write_bytes
    return _Activity(resident / MIB, moved / MIB, cpu)
