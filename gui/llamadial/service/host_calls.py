"""Runs the functions that are marked `on_host` for a client on another PC."""

import asyncio
import contextlib
import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from llamadial.base import host
from llamadial.base.jobs import Job, Progress
from llamadial.link import messages
from llamadial.link.messages import operation
from llamadial.service.servers.pool import CALLER

_REPORT_SECONDS = 0.25


@dataclass
class _Running:
    name: str
    arguments: Sequence[Any]  # as they arrived, before conversion to the function's types
    job: Job
    task: asyncio.Task[Any]


_lasting: list[_Running] = []


async def perform(
    function: Callable[..., Any], values: Sequence[Any], report: Callable[[Progress], Awaitable[object]]
) -> object:
    """Run an `on_host` function, report its progress, and return its result.

    If the same lasting call is already running with these arguments, as after a link was cut, join that one.
    Any of its clients can cancel it, but none does so by losing its link.
    """
    name = host.name_of(function)
    running = next((one for one in _lasting if (one.name, one.arguments) == (name, values)), None)
    running = running or _start(function, values)
    try:
        reported = Progress()
        while not (await asyncio.wait([running.task], timeout=_REPORT_SECONDS))[0]:
            if running.job.progress != reported:
                await report(reported := running.job.progress)
        return running.task.result()
    finally:
        if not (running in _lasting and CALLER.get().is_cut):
            with contextlib.suppress(ValueError):
                _lasting.remove(running)
            running.job.cancel()
            running.task.cancel()
            await asyncio.wait([running.task])


def lasting_work() -> list[str]:
    """Return the current stage of each lasting call, which is one that continues without its client."""
    return [one.job.progress.stage or one.name.rpartition(":")[2] for one in _lasting]


@operation
async def lasting_calls(name: str) -> list[Any]:
    """Return the arguments of the running calls of a function, so that a new client can join them."""
    return [one.arguments for one in _lasting if one.name == name]


def _start(function: Callable[..., Any], values: Sequence[Any]) -> _Running:
    job = Job()
    arguments = messages.arguments_for(function, values, job)
    work = function(*arguments) if inspect.iscoroutinefunction(function) else job.run(function, *arguments)
    running = _Running(host.name_of(function), values, job, asyncio.create_task(work))

    def forget(task: asyncio.Task[Any]) -> None:
        _lasting[:] = [one for one in _lasting if one is not running]
        if not task.cancelled():
            task.exception()  # this marks the exception as retrieved, so that asyncio does not log it

    running.task.add_done_callback(forget)
    if function in host.LASTING:
        _lasting.append(running)
    return running
