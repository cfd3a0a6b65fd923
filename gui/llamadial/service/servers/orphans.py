"""Stops servers that an earlier service left behind.

The operating system normally ends them with the service, so this is only a fallback.
"""

import contextlib
import os
from collections.abc import Iterable

import msgspec
import psutil

from llamadial.base.stored import StoredFile
from llamadial.errors import UserError
from llamadial.server.process import MARK


class Identity(msgspec.Struct, frozen=True):
    """A process id with its start time. Ids are reused, but the pair identifies one process."""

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
    mark: str = ""  # the environment variable that all its descendants inherit


class Records(msgspec.Struct):
    servers: list[Started] = []


RECORDS = StoredFile("running.json", Records)


def record(pid: int, title: str) -> None:
    """Record a server and its children, and drop the records of those that have ended. A failure is ignored."""
    with contextlib.suppress(UserError, psutil.Error), RECORDS.edit() as records:
        server, owner = psutil.Process(pid), _identity(psutil.Process())
        family, mark = [server, *server.children(recursive=True)], "".join(_marks(server)[-1:])
        new = [Started(title, _identity(process), owner, mark) for process in family]
        known = records.servers + _orphans_of(records.servers) + new
        records.servers = [one for one in dict.fromkeys(known) if one.server.find()]


def stop_leftovers() -> None:
    """Stop the recorded servers whose service has ended. This blocks for a few seconds at most."""
    with contextlib.suppress(UserError):
        _stop(_orphans_of(RECORDS.load().servers))


def _stop(found: Iterable[Started]) -> None:
    alive = [process for one in found if (process := one.server.find())]
    for end in psutil.Process.terminate, psutil.Process.kill:
        for process in alive:
            with contextlib.suppress(psutil.Error):
                end(process)
        alive = psutil.wait_procs(alive, timeout=3)[1]


def _orphans_of(recorded: list[Started]) -> list[Started]:
    """Return the live processes whose service has ended.

    That includes descendants that started after the record was made, as they do under a wrapper script.
    """
    ownerless = [one for one in recorded if not one.owner.find()]
    by_mark = {one.mark: one for one in ownerless if one.mark}
    for process in psutil.process_iter() if by_mark else ():
        for mark in by_mark.keys() & _marks(process):
            with contextlib.suppress(psutil.Error):
                ownerless.append(msgspec.structs.replace(by_mark[mark], server=_identity(process)))
    return list({one.server.pid: one for one in ownerless if one.server.find()}.values())


def _marks(process: psutil.Process) -> list[str]:
    try:
        return [name for name in process.environ() if name.startswith(MARK) and name not in os.environ]
    except (psutil.Error, OSError):
        return []


def _identity(process: psutil.Process) -> Identity:
    return Identity(process.pid, process.create_time())
