"""A process group that the kernel kills when this process ends, however it ends."""

import contextlib
import ctypes
import fcntl
import os
import signal
import subprocess
import sys
from collections.abc import Callable

assert sys.platform != "win32"
_PR_SET_PDEATHSIG = 1


class Group:
    """On Linux the child gets a parent-death signal, which its own children do not inherit.

    For those (a router's models, or a server behind a wrapper script) we hold both ends of a pipe, each set to raise
    SIGKILL in the whole group when the other closes. The kernel closes them when we end.
    """

    def __init__(self, popen: Callable[..., "subprocess.Popen[bytes]"]) -> None:
        self.process = popen(start_new_session=True, preexec_fn=_parent_death_signal())
        self._closed = False
        self._lifeline: tuple[int, ...] = ()
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                self._lifeline = os.pipe()
                for end in self._lifeline:
                    fcntl.fcntl(end, fcntl.F_SETOWN, -self.process.pid)
                    fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
                    fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)

    def interrupt(self) -> None:
        self.process.terminate()  # a router stops its children itself

    def kill(self) -> None:
        if not self._closed:
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._closed = True
        for end in self._lifeline:
            os.close(end)


def _parent_death_signal() -> Callable[[], None] | None:
    """What the child runs between fork and exec. It takes no lock, since another thread may have held it."""
    if sys.platform != "linux":
        return None
    prctl, parent, kill = ctypes.CDLL(None).prctl, os.getpid(), int(signal.SIGKILL)

    def arm() -> None:
        prctl(_PR_SET_PDEATHSIG, kill)
        if os.getppid() != parent:
            os._exit(1)

    return arm
