"""A watched server and its children, such as a router's."""

import contextlib
import sys

import psutil

from llamadial.base.units import MIB


class Family:
    """A process and its descendants. Listing children reads every process, so later calls look only at new ones."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self._seen = set(psutil.pids())
        self._members: dict[int, psutil.Process] = {}
        self.started: float | None = None  # `time.time()`
        with contextlib.suppress(psutil.Error, OSError):
            parent = self._members[pid] = psutil.Process(pid)
            self.started = parent.create_time()
            self._members |= {child.pid: child for child in parent.children(recursive=True)}

    def pids(self) -> set[int]:
        alive = set(psutil.pids())
        for pid in sorted(alive - self._seen):
            with contextlib.suppress(psutil.Error, OSError):
                if (process := psutil.Process(pid)).ppid() in self._members:
                    self._members[pid] = process
        self._seen = alive
        self._members = {pid: process for pid, process in self._members.items() if pid in alive}
        return set(self._members)

    def memory(self) -> tuple[float, float] | tuple[None, None]:
        """Return the resident MiB, and the part of it that the system counts as used (Linux leaves out mapped
        files)."""
        found = []
        for process in self._members.values():
            with contextlib.suppress(psutil.Error, OSError):
                found.append(process.memory_info())
        if not found:
            return None, None
        resident = sum(info.rss for info in found)
        mapped = sum(info.shared for info in found) if sys.platform == "linux" else 0
        return resident / MIB, (resident - mapped) / MIB
