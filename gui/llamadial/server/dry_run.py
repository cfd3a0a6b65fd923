"""Asks a build what some flags would allocate, without loading any weights."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from llamadial.config import groups
from llamadial.config.argv import to_args
from llamadial.config.config import Config
from llamadial.config.groups import DEFAULT_HOST
from llamadial.config.options import OPTIONS
from llamadial.link.messages import operation
from llamadial.server.builds.probe import Build
from llamadial.server.facts import Facts
from llamadial.server.log.parser import LogReader
from llamadial.server.process.child import Child
from llamadial.server.rpc.client import stop_client

# The MiB that a server must leave free for a dry run: its driver context, at most 430 as reported, and some to spare.
DRY_RUN_MIB = 768
_SECONDS = 60
_UNWANTED_ROLES = ("runs", "exposes", "secret", "writes", "downloads", "exits")
_UNWANTED = ("verbose", "log-disable", "log-jsonl", *groups.ROUTER, *groups.FILES - groups.PATHS)
_running: set["asyncio.Task[Facts]"] = set()
_servers: list[Callable[[], bool]] = []  # for each running server, whether it leaves room for a dry run now


def can_dry_run(build: Build) -> bool:
    return {"--fit", "--fit-target"} <= build.engine.flags


def dry_run_config(config: Config) -> Config:
    """Return the flags for a dry run: those that affect memory, and none that write, download, run or expose anything.

    --rpc stays, since the workers' memory counts.
    """
    unwanted = [name for name in config.flags if name in OPTIONS and OPTIONS[name].role in _UNWANTED_ROLES]
    config = config.without({*unwanted, *_UNWANTED} - {"rpc"})
    return config.with_flags({"fit": "on", "verbosity": 4, "host": DEFAULT_HOST, "port": 0})


@operation
async def dry_run(build: Build, config: Config) -> Facts | None:
    """Start the build, stop it at its first memory table, and return what it logged.

    Return None if a running server needs the VRAM that this takes, or if a launch or another dry run interrupts it.
    """
    await end_dry_runs()
    if not all(leaves_room() for leaves_room in _servers):
        return None
    task = asyncio.create_task(_until_table(build, dry_run_config(config)))
    _running.add(task)
    task.add_done_callback(_running.discard)
    try:
        await asyncio.wait([task])
    finally:
        task.cancel()
        await asyncio.wait([task])
    return None if task.cancelled() else task.result()


@contextlib.asynccontextmanager
async def dry_runs_only_if(leaves_room: Callable[[], bool]) -> AsyncIterator[None]:
    """End any dry run under way and, within this block, allow others only while `leaves_room` returns true."""
    _servers.append(leaves_room)
    try:
        await end_dry_runs()
        yield
    finally:
        _servers.remove(leaves_room)


async def end_dry_runs() -> None:
    while running := [task for task in _running if not task.done()]:
        for task in running:
            task.cancel()
        await asyncio.wait(running)


async def _until_table(build: Build, config: Config) -> Facts:
    reader, enough = LogReader(), asyncio.Event()

    def listen(lines: list[str]) -> None:
        reader.feed(lines)
        load = reader.facts.load
        if (load.forecast and not reader.forecasting) or load.layers or load.buffers or reader.facts.ready:
            enough.set()

    child = await Child.start([*build.command, *to_args(config, build.engine.flags)], config.env, listen)
    waits = [asyncio.create_task(child.wait()), asyncio.create_task(enough.wait())]
    try:
        await asyncio.wait(waits, timeout=_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
        await stop_client(child, config, grace=0)
    return reader.facts
