"""Runs a measurement for a client, which follows its progress and may cancel it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import Any

from llamadial.service.servers.pool import CALLER


@contextlib.asynccontextmanager
async def measuring(
    title: str, work: Coroutine[Any, Any, object], changed: asyncio.Event
) -> AsyncIterator[Callable[[], Awaitable[bool]]]:
    """Run the work, which sets `changed` as it gets on, and cancel it when the block ends.

    Gives a function that waits until there is progress to report. After the last it returns False, or raises the
    work's error.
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
        titles.remove(title)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
