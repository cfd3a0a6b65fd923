"""How much of the CPU other programs use while something is being timed."""

import contextlib
import os
import time

import psutil

_MOST_SHARE = 0.25  # of the CPU; beyond it, other programs take a noticeable part of the RAM's bandwidth too
_SLACK_CORES = 0.4  # allowed for background work and the coarseness of the system's counters


class OtherLoad:
    """Measures other programs' CPU use from the moment it is made. This process and `pid` are not counted."""

    def __init__(self, pid: int | None = None) -> None:
        self._pids = [os.getpid(), *([pid] if pid else [])]
        self._began, self._before = time.perf_counter(), self._seconds()

    def disturbs(self, threads: int = 0) -> bool:
        """Return whether other programs have used a quarter of the CPU so far, or cores that our `threads` needed."""
        cores = (self._seconds() - self._before) / max(time.perf_counter() - self._began, 0.1)
        count = psutil.cpu_count() or 1
        return cores > min(count * _MOST_SHARE, max(count - threads, 0) + _SLACK_CORES)

    def _seconds(self) -> float:
        times = psutil.cpu_times()
        seconds = times.user + times.system + getattr(times, "nice", 0) + getattr(times, "steal", 0)
        for pid in self._pids:
            with contextlib.suppress(psutil.Error):
                seconds -= sum(psutil.Process(pid).cpu_times()[:2])
        return float(seconds)
