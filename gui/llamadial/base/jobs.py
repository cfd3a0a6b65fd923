"""Progress and cancellation for long blocking work, which runs on one thread and is watched from another."""

import contextlib
import contextvars
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from llamadial.base.units import MIB, size_text

T = TypeVar("T")
_RATE_SECONDS = 5


class Cancelled(Exception):
    """Raised inside the work, at its first report after `Job.cancel`."""


@dataclass(frozen=True)
class Progress:
    stage: str = ""
    done: int = 0  # bytes
    total: int | None = None
    rate: float | None = None  # bytes a second, lately

    @property
    def fraction(self) -> float | None:
        return min(self.done / self.total, 1) if self.total else None

    @property
    def amounts(self) -> str:
        """Return `1.2 GiB of 19.6 GiB · 48 MiB/s · 7 min left`, or as much of that as is known."""
        if not self.total:
            return size_text(self.done / MIB) if self.done else ""
        parts = [f"{size_text(self.done / MIB)} of {size_text(self.total / MIB)}"]
        if self.rate:
            minutes = round((self.total - self.done) / self.rate / 60)
            left = f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes or 'under 1'} min"
            parts += [f"{self.rate / MIB:,.1f} MiB/s", f"{left} left"]
        return " · ".join(parts)


class Job:
    """The work calls `report`. Whoever waits for it reads `progress` or gives a listener, and may `cancel`."""

    def __init__(self, listener: Callable[[Progress], None] | None = None) -> None:
        self.progress = Progress()
        self._listener = listener
        self._cancelled = threading.Event()
        self._recent: deque[tuple[float, int]] = deque()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    async def run(self, work: Callable[..., T], *arguments: object) -> T:
        """Run blocking work on a daemon thread, which cannot delay the exit. Cancelling the task cancels the job."""
        import asyncio  # slow to import, and a scan needs none of it

        future: Future[T] = Future()

        def perform() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(*arguments))
                except Exception as error:
                    future.set_exception(error)

        threading.Thread(target=contextvars.copy_context().run, args=(perform,), daemon=True).start()
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            self.cancel()
            raise

    def pause(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise Cancelled

    @contextlib.contextmanager
    def turn(self, lock_file: Path, waiting: str) -> Iterator[None]:
        """Hold a lock file. While someone else has it, report `waiting`, so that the wait can be cancelled."""
        from filelock import FileLock, Timeout

        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(lock_file, timeout=0.25)
        while not lock.is_locked:
            try:
                lock.acquire()
            except Timeout:
                self.report(waiting)
        try:
            yield
        finally:
            lock.release()

    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if self.cancelled:
            raise Cancelled
        if stage != self.progress.stage or done < self.progress.done:
            self._recent.clear()
        self.take(Progress(stage, done, total, self._rate(done)))

    def take(self, progress: Progress) -> None:
        """Pass on progress that is worked out already, as that of work on another PC is."""
        self.progress = progress
        if self._listener:
            self._listener(progress)

    def part(self, stage: str, before: int, total: int) -> Callable[[int], None]:
        """Return a progress callback for one file of several, which takes that file's bytes so far."""
        return lambda done: self.report(stage, before + done, total)

    def _rate(self, done: int) -> float | None:
        now = time.monotonic()
        self._recent.append((now, done))
        while len(self._recent) > 2 and now - self._recent[0][0] > _RATE_SECONDS:
            self._recent.popleft()
        then, before = self._recent[0]
        return (done - before) / (now - then) if now - then >= 1 else None
