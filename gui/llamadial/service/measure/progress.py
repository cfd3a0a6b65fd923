"""Runs a measurement for a client, which follows its progress and may cancel it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import Any, Generic, TypeVar

import msgspec

from llamadial.service.servers.pool import CALLER

T = TypeVar("T")
Report = Callable[[str, float], object]  # what a measurement is doing, and how much of it is done, from 0 to 1


class Progress(msgspec.Struct, Generic[T], frozen=True):
    """A measurement's progress. The first that a client gets has only the forecast, and the last has the result."""

    forecast: str  # sentences on what will be done, how long it takes and what it needs
    stage: str = ""
    done: float = 0
    result: T | None = None


def total(*seconds: float | None) -> float | None:
    """Return the sum, which is unknown if a part is."""
    return None if None in seconds else sum(filter(None, seconds))


def duration_text(seconds: float | None) -> str:
    """Return a sentence on how long something takes, rounded up, since loading and predicted speeds are uncertain."""
    if seconds is None:
        return "How long that takes cannot be told, since its speed here is not known yet."
    if seconds <= 90:
        return f"That takes about {-(-seconds // 10) * 10:.0f} seconds."
    minutes = -(-seconds // 60)
    return (
        f"That takes about {minutes:.0f} minutes." if minutes < 120 else f"That takes about {minutes / 60:.0f} hours."
    )


@contextlib.asynccontextmanager
async def measuring(
    title: str, work: Coroutine[Any, Any, object], changed: asyncio.Event
) -> AsyncIterator[Callable[[], Awaitable[bool]]]:
    """Run `work`, which sets `changed` as it progresses, and cancel it when the block ends.

    The block gets a function that waits for progress and returns True. After the last progress it returns False, or
    raises the work's error.
    """
    task, finished = asyncio.create_task(work), False
    task.add_done_callback(lambda _: changed.set())

    async def goes_on() -> bool:
        nonlocal finished
        if finished:
            task.result()
            return False
        await changed.wait()
        changed.clear()
        finished = task.done()
        return True

    titles = CALLER.get().pool.measuring
    titles.append(title)
    try:
        yield goes_on
    finally:
        task.cancel()
        try:
            await asyncio.wait([task])  # a second cancel, as when the client hangs up, leaves the task to clean up
        finally:
            titles.remove(title)
            task.add_done_callback(lambda done: done.cancelled() or done.exception())  # marks an exception as retrieved
