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

DRY_RUN_MIB = 768  # free on a server's card: a dry run's driver context, at most 430 MiB as reported, and some to spare
_SECONDS = 60
_UNWANTED_ROLES = ("runs", "exposes", "secret", "writes", "downloads", "exits")
_UNWANTED = ("verbose", "log-disable", "log-jsonl", *groups.ROUTER, *groups.FILES - groups.PATHS)
_running: set["asyncio.Task[Facts]"] = set()
_servers: list[Callable[[], bool]] = []  # whether each leaves room for a dry run now


def can_dry_run(build: Build) -> bool:
    return {"--fit", "--fit-target"} <= build.engine.flags


def quietened(config: Config) -> Config:
    """The flags of a dry run: those that shape memory, and none that reach beyond the process and its workers."""
    unwanted = [name for name in config.flags if name in OPTIONS and OPTIONS[name].role in _UNWANTED_ROLES]
    config = config.without({*unwanted, *_UNWANTED} - {"rpc"})
    return config.with_flags({"fit": "on", "verbosity": 4, "host": DEFAULT_HOST, "port": 0})


@operation
async def dry_run(build: Build, config: Config) -> Facts | None:
    """What the build said up to its first memory table. None while a server needs the VRAM that this takes."""
    await end_dry_runs()
    if not all(leaves_room() for leaves_room in _servers):
        return None
    task = asyncio.create_task(_until_table(build, quietened(config)))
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
    """Around the life of a server: ends a dry run that is under way, and lets another start only when it is safe."""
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
