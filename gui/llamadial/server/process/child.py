"""Child processes that have no shell and no console, and never outlive this one."""

import asyncio
import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from llamadial.base import origin
from llamadial.base.files import reason
from llamadial.base.host import only_here
from llamadial.config.options import BY_ENV
from llamadial.errors import UserError
from llamadial.server.log.lines import CHUNK, LogBuffer, Splitter

if sys.platform == "win32":
    from llamadial.server.process.windows import Group
else:
    from llamadial.server.process.posix import Group

GRACE_SECONDS = 5
Listener = Callable[[list[str]], None]
# Linux sends the parent-death signal when the thread that forked ends, so all children come from one that lasts.
_SPAWNER = ThreadPoolExecutor(1, "spawner")
_ACCESS_VARIABLES = ("LLAMA_API_KEY", "LLAMA_ARG_API_KEY_FILE", "LLAMA_ARG_SSL_KEY_FILE", "LLAMA_ARG_SSL_CERT_FILE")


def ignored_variables() -> list[str]:
    """Return the caller's variables that stand for flags, which no child gets, except keys and certificates."""
    return sorted(
        name
        for name in origin.variables()
        if (name.startswith("LLAMA_ARG_") or (name.startswith("LLAMA_") and name in BY_ENV))
        and name not in _ACCESS_VARIABLES
    )


def environment(extra: Mapping[str, str]) -> dict[str, str]:
    """Return a child's whole environment: the caller's variables without the ignored ones, and `extra`."""
    inherited = dict(origin.variables())
    for name in ignored_variables():
        del inherited[name]
    return inherited | {name.upper() if os.name == "nt" else name: value for name, value in extra.items()}


class Child:
    """A process and its descendants. The listener gets their output on the event loop, a chunk at a time."""

    def __init__(self, group: Group, listener: Listener) -> None:
        self.pid = group.process.pid
        self._group, self._listener = group, listener
        self._loop = asyncio.get_running_loop()
        self._status: asyncio.Future[int] = self._loop.create_future()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        threading.Thread(target=self._reap, daemon=True).start()

    @classmethod
    async def start(cls, argv: Sequence[str], env: Mapping[str, str], listener: Listener) -> "Child":
        only_here("This")
        spawning = _SPAWNER.submit(_spawn, argv, environment(env), origin.folder(), origin.Origin.here())
        try:
            return cls(await asyncio.wrap_future(spawning), listener)
        except asyncio.CancelledError:
            spawning.add_done_callback(_abandon)
            raise

    async def wait(self) -> int:
        """Return the exit status, negative for a signal, once the last line has been delivered."""
        return await asyncio.shield(self._status)

    async def stop(self, grace: float = GRACE_SECONDS) -> int:
        """Interrupt the process, and kill it after `grace` seconds or as soon as this call is cancelled."""
        try:
            if grace and not self._status.done():
                _SPAWNER.submit(self._group.interrupt)
                await asyncio.wait([self._status], timeout=grace)
        finally:
            self._group.kill()
        return await self.wait()

    def _read(self) -> None:
        """Pass the output to the loop and wait for each chunk, so that a flood neither piles up nor starves it."""
        splitter, taken, output = Splitter(), threading.Semaphore(0), self._group.process.stdout
        assert output

        def deliver(chunk: bytes) -> None:
            try:
                if lines := splitter.feed(chunk):
                    self._listener(lines)
            finally:
                taken.release()

        with output:
            while True:
                chunk = os.read(output.fileno(), CHUNK)
                if not self._post(lambda: deliver(chunk)):  # noqa: B023 (it has run before the next read)
                    return
                taken.acquire()
                if not chunk:
                    return

    def _reap(self) -> None:
        status = self._group.process.wait()
        self._group.close()
        self._reader.join(3)  # a grandchild that left the group may hold the pipe open
        self._post(lambda: self._status.set_result(status))

    def _post(self, call: Callable[[], None]) -> bool:
        with contextlib.suppress(RuntimeError):  # the loop is closed
            self._loop.call_soon_threadsafe(call)
            return True
        self._group.kill()
        return False


async def capture(argv: Sequence[str], env: Mapping[str, str], seconds: float = 60) -> tuple[int, list[str]]:
    """Run a short command, and return its exit status and output."""
    output = LogBuffer()
    child = await Child.start(argv, env, output.extend)
    try:
        return await asyncio.wait_for(child.wait(), seconds), list(output.lines)
    except TimeoutError:
        raise UserError(f"{Path(argv[0]).name} did not answer {argv[-1]} within {seconds:g} seconds.") from None
    finally:
        await child.stop(grace=0)


def _spawn(argv: Sequence[str], env: dict[str, str], folder: str | None, caller: origin.Origin) -> Group:
    def popen(added: Mapping[str, str] = {}, **options: object) -> "subprocess.Popen[bytes]":
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(argv, cwd=folder, env={**env, **added}, **pipes, **options)  # type: ignore[call-overload, no-any-return]

    if os.name == "nt" and argv[0].lower().endswith((".bat", ".cmd")):  # cmd would read the arguments as commands
        raise UserError(f"{argv[0]} is a batch file. Choose llama-server.exe itself.")
    try:
        group = Group(popen)
    except OSError as error:
        raise UserError(f"Cannot start {argv[0]}: {reason(error)}.") from error
    except ValueError as error:
        raise UserError(f"Cannot start {argv[0]}: {error}.") from error
    if sys.platform == "linux" and caller.cores:  # llama-server starts its threads much later, and they inherit both
        with contextlib.suppress(OSError):
            os.sched_setaffinity(group.process.pid, caller.cores)
            os.setpriority(os.PRIO_PROCESS, group.process.pid, caller.nice)
    return group


def _abandon(spawning: "Future[Group]") -> None:
    """End a child whose start was cancelled too late."""
    if not spawning.cancelled() and not spawning.exception():
        group = spawning.result()
        with group.process:
            group.close()
