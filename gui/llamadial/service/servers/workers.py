"""Names the RPC worker that keeps a server from starting, has made it exit, or has left it waiting."""

import asyncio
import contextlib
import time
from collections.abc import Sequence
from dataclasses import replace

import psutil

from llamadial.app.host.workers.known import worker_problem
from llamadial.app.launch import Command
from llamadial.config.endpoints import endpoints_of
from llamadial.errors import UserError
from llamadial.fit.advice.workers import without_workers
from llamadial.fit.findings import Finding
from llamadial.fit.speed import prefill_speed
from llamadial.server.log.failure import logged_failure
from llamadial.server.process.child import Child
from llamadial.server.rpc.protocol import address_of
from llamadial.service.servers.watched import Watched

SILENT_SECONDS = 10.0
_SLOWEST = 4  # a batch shows no progress, so wait this many times its predicted duration


async def worker_obstacle(command: Command) -> Finding | None:
    """Return a finding if one of the command's workers cannot be used.

    llama-server aborts on a worker that is down or of another version, and waits for ever on one that is busy.
    """
    if not (problem := await worker_problem(command.config, command.build)):
        return None
    return Finding("worker-unusable", "error", problem, without_workers(command.config, endpoints_of(command.config)))


async def with_lost_worker(failure: Finding, command: Command) -> Finding:
    """Return an `rpc-lost` failure with the lost worker named. The log does not name it, so the workers are asked."""
    if failure.id != "rpc-lost":
        return failure
    endpoints = endpoints_of(command.config)
    found = await worker_problem(command.config, command.build)
    found = found or f"{' and '.join(endpoints)} {'answers' if len(endpoints) == 1 else 'answer'} again."
    return replace(failure, message=f"{failure.message} {found}")


async def watch_workers(status: Watched, command: Command, child: Child) -> None:
    """Add a finding while a worker is gone or silent, and stop the server once it has lost one. This never returns.

    A worker cannot be queried while it is in use, so the server and its sockets are watched instead.
    """
    telemetry, endpoints, since, before = status.telemetry, endpoints_of(command.config), time.monotonic(), None

    def note(finding: Finding | None) -> None:
        others = [one for one in telemetry.notes if one.id not in ("worker-silent", "worker-gone")]
        telemetry.notes = [*others, finding] if finding else others

    try:
        while endpoints and not ((failure := logged_failure(status.facts)) and failure.id == "rpc-lost"):
            if (marks := _progress(status)) is None or marks != before:
                since, before = time.monotonic(), marks
            gone = await asyncio.to_thread(_hung_up, child.pid, endpoints)
            note(
                _gone_finding(gone)
                if gone
                else _silent_finding(endpoints)
                if time.monotonic() - since > _silence_limit(status)
                else None
            )
            await asyncio.sleep(SILENT_SECONDS / 10)
        if endpoints:  # where gdb is installed, ggml_abort would first spend many seconds on a backtrace
            await child.stop(grace=0)
    finally:
        note(None)
    await asyncio.Event().wait()


def _silent_finding(endpoints: Sequence[str]) -> Finding:
    message = (
        f"The server is waiting, most likely for the worker {' or '.join(endpoints)}, which has gone silent. "
        "llama.cpp waits for ever, so check that PC and the network, or stop the server."
    )
    return Finding("worker-silent", "error", message)


def _gone_finding(endpoint: str) -> Finding:
    message = (
        f"The worker {endpoint} has ended, and its part of the model with it. The next request will end the server. "
        "Start the worker, and then restart the server."
    )
    return Finding("worker-gone", "error", message)


def _hung_up(pid: int, endpoints: Sequence[str]) -> str | None:
    """Return the worker that has closed its end of a connection, if any. An idle server does not notice that itself."""
    with contextlib.suppress(psutil.Error, OSError, UserError):
        closed = {one.raddr for one in psutil.Process(pid).net_connections("tcp4") if one.status == "CLOSE_WAIT"}
        return next((endpoint for endpoint in endpoints if closed and address_of(endpoint) in closed), None)
    return None


def _progress(status: Watched) -> object:
    """Return a value that changes while the server makes progress, or None if it is idle or its progress cannot be
    seen.
    """
    if status.state == "loading" and status.pid:
        with contextlib.suppress(psutil.Error):  # sending weights logs nothing, but takes the CPU
            return status.log.total, int(4 * sum(psutil.Process(status.pid).cpu_times()[:2]))
    if status.launch and not status.launch.config.enabled("slots", True):
        return None
    facts = status.facts.serving
    busy = [(slot.tokens, slot.progress, slot.decoded) for slot in facts.slots.values() if slot.busy]
    return (facts.request_count, busy) if busy else None


def _silence_limit(status: Watched) -> float:
    launch, slots = status.launch, status.facts.serving.slots.values()
    reading = [slot.tokens or 0 for slot in slots if slot.busy and not slot.decoded]
    if not reading:
        return SILENT_SECONDS
    speed = prefill_speed(launch.scenario, launch.config, launch.estimate, max(reading)) if launch else None
    batch = launch.estimate.shape.n_batch if launch else None
    return SILENT_SECONDS + _SLOWEST * batch / speed.mid if speed and batch else float("inf")
