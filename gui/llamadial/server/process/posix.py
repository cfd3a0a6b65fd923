"""A process group that the kernel kills when this process ends, however it ends."""

import contextlib
import ctypes
import fcntl
import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Callable

import psutil

from llamadial.server.process import MARK

assert sys.platform != "win32"
_PR_SET_PDEATHSIG = 1
_SWEEP_SECONDS = 5
_SWEEP = """trap '' HUP INT TERM
read -r _
for _ in 1 2 3 4 5; do
    found=$(grep -ls "$1=" /proc/[0-9]*/environ)
    [ -n "$found" ] || exit 0
    for file in $found; do file=${file#/proc/}; kill -KILL "${file%/environ}"; done
done"""


class Group:
    """A child process and its descendants, which all die with this process.

    On Linux the child gets a parent-death signal, which its own children do not inherit.

    For those (a router's models, or a server behind a wrapper script) we hold both ends of a pipe, each set to raise
    SIGKILL in the whole group when the other closes. The kernel closes them when we end.

    `timeout`, `setsid` and the like leave the group. But all descendants inherit a variable that marks them, and a
    small shell waits on one more pipe to kill whatever has that mark.
    """

    def __init__(self, popen: Callable[..., "subprocess.Popen[bytes]"]) -> None:
        mark = MARK + secrets.token_hex(16)
        self.process = popen({mark: "1"}, start_new_session=True, preexec_fn=_parent_death_signal())
        self._sweeper: subprocess.Popen[bytes] | None = None
        self._descendants: list[psutil.Process] = []  # as last seen, for those that cleared their environment
        self._closed = False
        self._lifeline: tuple[int, ...] = ()
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                self._lifeline = os.pipe()
                for end in self._lifeline:
                    fcntl.fcntl(end, fcntl.F_SETOWN, -self.process.pid)
                    fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
                    fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
                self._sweeper = _sweeper(mark)

    def interrupt(self) -> None:
        self._note_descendants()
        self.process.terminate()  # a router stops its children itself

    def kill(self) -> None:
        if not self._closed:
            self._note_descendants()
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
            for process in self._descendants:
                with contextlib.suppress(psutil.Error):
                    process.kill()

    def close(self) -> None:
        self.kill()
        self._closed = True
        for end in self._lifeline:
            os.close(end)
        if self._sweeper:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._sweeper.communicate(timeout=_SWEEP_SECONDS)

    def _note_descendants(self) -> None:
        if self.process.returncode is None:
            with contextlib.suppress(psutil.Error):
                self._descendants += psutil.Process(self.process.pid).children(recursive=True)


def _sweeper(mark: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", _SWEEP, "llamadial-sweeper", mark],
        env={"PATH": f"{os.defpath}:{os.environ.get('PATH', '')}"},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _parent_death_signal() -> Callable[[], None] | None:
    """Return the function that the child runs between fork and exec. It takes no lock, which a thread may hold."""
    if sys.platform != "linux":
        return None
    prctl, parent, kill = ctypes.CDLL(None).prctl, os.getpid(), int(signal.SIGKILL)

    def arm() -> None:
        prctl(_PR_SET_PDEATHSIG, kill)
        if os.getppid() != parent:
            os._exit(1)

    return arm
