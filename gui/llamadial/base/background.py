"""Coroutines that run in the background. Inside one, `await asyncio.to_thread(...)` whatever blocks."""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine
from typing import Any

from llamadial.errors import UserError

log = logging.getLogger(__name__)
ErrorHandler = Callable[[str], object]
_running: set[asyncio.Task[Any]] = set()


class Background:
    """The background work of one owner.

    A `UserError` goes to `on_error`, or else to the log. Any other exception is a bug, and is reported.
    """

    def __init__(self, on_error: ErrorHandler | None = None) -> None:
        self._on_error = on_error
        self._tasks: dict[asyncio.Task[Any], str | None] = {}

    def run(self, work: Coroutine[Any, Any, object], key: str | None = None) -> asyncio.Task[Any]:
        """Start `work`. With a `key`, it replaces earlier work under that key, whose answer would be outdated."""
        if key:
            self.cancel(key)
        task = asyncio.ensure_future(work)
        self._tasks[task] = key
        _running.add(task)
        task.add_done_callback(self._finish)
        return task

    def cancel(self, key: str | None = None) -> None:
        for task, its_key in list(self._tasks.items()):
            if key in (None, its_key):
                task.cancel()

    def busy(self, key: str | None = None) -> bool:
        return any(key in (None, its_key) and not task.done() for task, its_key in self._tasks.items())

    def _finish(self, task: asyncio.Task[Any]) -> None:
        _running.discard(task)
        del self._tasks[task]
        error = None if task.cancelled() else task.exception()
        if isinstance(error, UserError):
            (self._on_error or log.error)(str(error))
        elif error:
            sys.excepthook(type(error), error, error.__traceback__)


async def finish_all() -> None:
    """Cancel this loop's background work and wait while it cleans up, along with any work that the clean-up starts."""
    loop = asyncio.get_running_loop()
    while tasks := [task for task in _running.copy() if task.get_loop() is loop]:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
