"""Names the RPC worker that keeps a server from starting, has ended it, or leaves it waiting."""

import asyncio
import contextlib
import time
from dataclasses import replace

import psutil

from llamadial.app.launch import Command
from llamadial.app.servers.status import Status
from llamadial.app.workers.known import worker_problem
from llamadial.config.endpoints import endpoints_of
from llamadial.fit.advice.workers import without_workers
from llamadial.fit.findings import Finding
from llamadial.fit.speed import prefill_speed

SILENT_SECONDS = 10.0
_SLOWEST = 4  # times the predicted seconds of a batch, during which nothing shows


async def worker_obstacle(command: Command) -> Finding | None:
    """llama-server aborts on a worker that is down or of another version, and waits for ever on one that is busy."""
    if not (problem := await worker_problem(command.config, command.build)):
        return None
    return Finding("worker-unusable", "error", problem, without_workers(command.config, endpoints_of(command.config)))


async def with_lost_worker(failure: Finding, command: Command) -> Finding:
    """The log does not say which one was lost, so now that they are free they are asked."""
    if failure.id != "rpc-lost":
        return failure
    endpoints = endpoints_of(command.config)
    found = await worker_problem(command.config, command.build)
    found = found or f"{' and '.join(endpoints)} answer{'s' * (len(endpoints) == 1)} again."
    return replace(failure, message=f"{failure.message} {found}")


async def watch_workers(status: Status, command: Command) -> None:
    """Never returns. A worker that freezes or is unplugged closes no socket, and cannot be asked while it is in use."""
    if not (endpoints := endpoints_of(command.config)):
        await asyncio.Event().wait()
    telemetry, since, before = status.telemetry, time.monotonic(), None
    while True:
        await asyncio.sleep(SILENT_SECONDS / 10)
        if (marks := _progress(status)) is None or marks != before:
            since, before = time.monotonic(), marks
        telemetry.notes = [note for note in telemetry.notes if note.id != "worker-silent"]
        if time.monotonic() - since > _patience(status):
            message = (
                f"The server is waiting, most likely for the worker {' or '.join(endpoints)}, which has gone silent. "
                "llama.cpp waits for ever, so check that PC and the network, or stop the server."
            )
            telemetry.notes.append(Finding("worker-silent", "error", message))


def _progress(status: Status) -> object:
    """What changes while the server gets on. None while it has nothing to do, or nothing would show."""
    if status.state == "loading" and status.pid:
        with contextlib.suppress(psutil.Error):  # sending weights logs nothing, but takes the CPU
            return status.log.total, int(4 * sum(psutil.Process(status.pid).cpu_times()[:2]))
    if status.launch and not status.launch.config.enabled("slots", True):
        return None
    facts = status.facts.serving
    busy = [(slot.tokens, slot.progress, slot.decoded) for slot in facts.slots.values() if slot.busy]
    return (facts.request_count, busy) if busy else None


def _patience(status: Status) -> float:
    launch, slots = status.launch, status.facts.serving.slots.values()
    reading = [slot.tokens or 0 for slot in slots if slot.busy and not slot.decoded]
    if not reading:
        return SILENT_SECONDS
    speed = prefill_speed(launch.scenario, launch.config, launch.estimate, max(reading)) if launch else None
    batch = launch.estimate.shape.n_batch if launch else None
    return SILENT_SECONDS + _SLOWEST * batch / speed.mid if speed and batch else float("inf")
