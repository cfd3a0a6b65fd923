"""Long computations in Python that must not make the window stutter."""

import asyncio
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from llamadial.base.jobs import Job, Progress

T = TypeVar("T")
_SLICE = 0.01  # seconds of work between the window's turns


async def paced(work: Callable[[Job], T]) -> T:
    """Run `work` on a thread which, at its reports, stands still until the window has had a turn.

    Otherwise each of the hundreds of calls into Python that a repaint makes would queue for the interpreter's lock.
    Cancelling this cancels the job.
    """
    loop, turn_taken, since = asyncio.get_running_loop(), threading.Event(), time.monotonic()

    def give_way(progress: Progress) -> None:
        nonlocal since
        if time.monotonic() - since > _SLICE:
            turn_taken.clear()
            loop.call_soon_threadsafe(turn_taken.set)
            turn_taken.wait(0.5)
            since = time.monotonic()

    job = Job(give_way)
    try:
        return await asyncio.to_thread(work, job)
    finally:
        job.cancel()
