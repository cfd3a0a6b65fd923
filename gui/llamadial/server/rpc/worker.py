"""Finds and starts a build's RPC worker (tools/rpc/rpc-server.cpp)."""

import asyncio
import contextlib
import errno
import hashlib
import os
import socket
from collections.abc import Sequence
from pathlib import Path

from llamadial import paths
from llamadial.base.files import is_file, read_text, reason, write_atomic
from llamadial.config.groups import DEFAULT_HOST
from llamadial.errors import UserError
from llamadial.server.builds.probe import Build
from llamadial.server.log.lines import LogBuffer
from llamadial.server.process.child import Child, Listener
from llamadial.server.process.exits import exit_cause
from llamadial.server.rpc import tensor_cache
from llamadial.server.rpc.protocol import ask

EVERY_ADDRESS = "0.0.0.0"
_NAMES = ("ggml-rpc-server", "rpc-server")
_START_SECONDS = 60


def worker_binary(build: Build) -> Path:
    folders = build.path.parent, build.path.resolve().parent
    files = (folder / f"{name}{'.exe' * (os.name == 'nt')}" for folder in folders for name in _NAMES)
    if found := next(filter(is_file, files), None):
        return found
    raise UserError(
        f"The build “{build.name}” has no RPC worker: there is no {_NAMES[0]} beside its llama-server. "
        "Install an official release, or build llama.cpp with -DGGML_RPC=ON."
    )


def free_port(host: str, port: int) -> int:
    """Return the port if it is free, or for 0 a free one. The worker itself would not say why it cannot listen."""
    try:
        with socket.create_server((host, port)) as trial:
            return int(trial.getsockname()[1])
    except OSError as error:
        known = {errno.EADDRINUSE: "the port is in use", errno.EADDRNOTAVAIL: "that is no address of this PC"}
        raise UserError(f"Cannot listen on {host}:{port}: {known.get(error.errno or 0, reason(error))}.") from error


async def start_worker(build: Build, host: str, port: int, options: Sequence[str], listener: Listener) -> Child:
    """Start a worker, and return once it listens. Raises `UserError` if it does not."""
    log = LogBuffer()

    def hear(lines: list[str]) -> None:
        log.extend(lines)
        listener(lines)

    argv = [str(worker_binary(build)), "-H", host, "-p", str(port), *options]
    child = await Child.start(argv, {**build.env, "LLAMA_CACHE": str(tensor_cache.folder().parent)}, hear)
    ended = asyncio.ensure_future(child.wait())
    try:
        async with asyncio.timeout(_START_SECONDS):
            while not await asyncio.to_thread(_listens, DEFAULT_HOST if host == EVERY_ADDRESS else host, port):
                if (await asyncio.wait([ended], timeout=0.05))[0]:
                    raise UserError(f"The worker could not start: {exit_cause(ended.result(), log.since(0))}")
    except BaseException as error:
        await child.stop(grace=0)
        if isinstance(error, TimeoutError):
            raise UserError(f"The worker did not listen within {_START_SECONDS} seconds.") from None
        raise
    finally:
        ended.cancel()
    return child


async def protocol_of(build: Build) -> str | None:
    """Return a build's RPC version. Only its worker tells that, so it is run once, on loopback."""
    try:
        stat = (binary := worker_binary(build)).stat()
        key = hashlib.sha256(ascii((binary, stat.st_size, stat.st_mtime_ns)).encode()).hexdigest()[:24]
        if is_file(kept := paths.cache() / "protocol-1" / key):
            return read_text(kept)
        port = free_port(DEFAULT_HOST, 0)
        child = await start_worker(build, DEFAULT_HOST, port, ["-d", "CPU"], lambda _: None)
        try:
            version = (await asyncio.to_thread(ask, f"{DEFAULT_HOST}:{port}")).protocol
        finally:
            await child.stop(grace=0)
    except (UserError, OSError):
        return None
    with contextlib.suppress(UserError):
        write_atomic(kept, version)
    return version


def _listens(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), 1).close()
    except OSError:
        return False
    return True
