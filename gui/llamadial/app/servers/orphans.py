"""Servers that an earlier run left behind. The system normally ends them with it; this is for when it could not."""

import contextlib
from collections.abc import Iterable

import msgspec
import psutil

from llamadial.base.stored import StoredFile
from llamadial.base.units import size_text
from llamadial.errors import UserError
from llamadial.hardware.sample import Sample


class Identity(msgspec.Struct, frozen=True):
    """A process id is used again; with the start time, it names one process."""

    pid: int
    started: float

    def find(self) -> psutil.Process | None:
        with contextlib.suppress(psutil.Error, ValueError, OverflowError):
            process = psutil.Process(self.pid)
            if abs(process.create_time() - self.started) < 0.05 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


class Started(msgspec.Struct, frozen=True):
    title: str
    server: Identity
    owner: Identity


class Records(msgspec.Struct):
    servers: list[Started] = []


RECORDS = StoredFile("running.json", Records)


def record(pid: int, title: str) -> None:
    """Note a server and its children, and drop the notes on those that have ended. No launch fails for want of it."""
    with contextlib.suppress(UserError, psutil.Error), RECORDS.edit() as records:
        server, owner = psutil.Process(pid), _identity(psutil.Process())
        new = [Started(title, _identity(process), owner) for process in (server, *server.children(recursive=True))]
        records.servers = [one for one in dict.fromkeys(records.servers + new) if one.server.find()]


def leftovers() -> list[Started]:
    return [one for one in RECORDS.load().servers if one.server.find() and not one.owner.find()]


def describe(found: list[Started], sample: Sample | None) -> str:
    pids = {one.server.pid for one in found}
    held = sum(
        holder.mib or 0 for gpu in (sample.gpus if sample else ()) for holder in gpu.others if holder.pid in pids
    )
    state = f"still holds {size_text(held)} of VRAM" if held else "is still running"
    return f"A server from an earlier run, “{found[0].title}” (process {found[0].server.pid}), {state}."


def stop(found: Iterable[Started]) -> None:
    """Blocks for a few seconds at most."""
    alive = [process for one in found if (process := one.server.find())]
    for end in psutil.Process.terminate, psutil.Process.kill:
        for process in alive:
            with contextlib.suppress(psutil.Error):
                end(process)
        alive = psutil.wait_procs(alive, timeout=3)[1]


def _identity(process: psutil.Process) -> Identity:
    return Identity(process.pid, process.create_time())
