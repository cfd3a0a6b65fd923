"""Runs a script on another PC through the system's `ssh`, and explains a failure in a sentence.

These functions block.
"""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping
from typing import IO

from llamadial.base import origin
from llamadial.base.files import reason
from llamadial.errors import UserError
from llamadial.link.hosts import KnownHost
from llamadial.link.prompts import Prompts

PATIENCE_SECONDS = 12.0  # for a login and its first answer, without the time that the user takes to type
_OPTIONS = (
    *("-T", "-a", "-x", "-C"),  # no terminal, agent or display for the host; compression
    *("-o", "ConnectTimeout=8", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none"),
    *("-o", "ServerAliveInterval=5"),  # for a shared master connection, which outlives our own heartbeat
    *("-o", "LogLevel=ERROR"),  # a quieter config would hide the warning of a changed key
)
_LOGGED_IN = b"llamadial-logged-in\n"
_MOST_CHATTER_BYTES = 2**16  # the most that the login shell's start-up files may print
_KEY_CHANGED = "HOST IDENTIFICATION HAS CHANGED"
_FAILURES = {
    _KEY_CHANGED: "The host key of {name} has changed, so nothing was sent to it. If you know why, such as a "
    "reinstall, remove the old key with “ssh-keygen -R”.",
    "Host key verification failed": "The host key of {name} is not known yet. Log in once with “ssh {destination}”, "
    "and check the key that it shows.",
    "Permission denied (": "{name} refused the login. Check that “ssh {destination}” works.",
    "Too many authentication failures": "{name} refused the login. Check that “ssh {destination}” works.",
    "Could not resolve hostname": "{name} cannot be reached: the name in “{destination}” is not known.",
    "Connection refused": "{name} cannot be reached: it refused the connection, so its SSH server may be off.",
    "timed out": "{name} cannot be reached: it does not answer, so it may be off or asleep.",
    "No route to host": "{name} cannot be reached: there is no route to it, so it may be off or asleep.",
    "Network is unreachable": "{name} cannot be reached: this PC has no network that leads to it.",
}


class Refused(UserError):
    """A login failed in a way that retrying will not fix."""


class Login:
    """One ssh process, which runs a one-line sh script with these arguments. `variables` are set for ssh itself."""

    def __init__(self, host: KnownHost, script: str, *arguments: str, variables: Mapping[str, str] = {}) -> None:
        self.host = host
        self._said: deque[str] = deque(maxlen=30)
        self._key_changed = self.is_late = False
        # The login shell only has to split plain quoted words, which fish and csh do as sh does.
        command = shlex.join(["sh", "-c", f"echo; echo {_LOGGED_IN.decode().strip()}; {script}", "sh", *arguments])
        words = [*_ssh_command(), *_OPTIONS, "--", host.destination, command]
        try:
            self._process = subprocess.Popen(
                words,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**origin.variables(), **variables},
                start_new_session=True,  # so that Ctrl+C reaches only us, and we can still tell the host
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise Refused(f"Cannot run {words[0]}: {reason(error)}. Install OpenSSH’s client.") from error
        assert self._process.stdin and self._process.stdout
        self.source: IO[bytes] = self._process.stdout
        self._sink = self._process.stdin
        self._listener = threading.Thread(target=self._listen, args=(self._process.stderr,), daemon=True)
        self._listener.start()

    def send(self, data: bytes) -> None:
        self._sink.write(data)
        self._sink.flush()

    def hang_up(self) -> None:
        """End ssh, which makes a read of `source` return. The reader must close `source` itself."""
        self._kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            self._sink.close()

    @contextlib.contextmanager
    def within(self, seconds: float, prompts: Prompts | None = None) -> Iterator[None]:
        """End ssh if the block takes longer than `seconds`, not counting prompts, or if the user declines a prompt."""
        done = threading.Event()

        def watch() -> None:
            deadline = time.monotonic() + seconds
            while not done.wait(0.1):
                if prompts and prompts.is_asking:
                    deadline = time.monotonic() + seconds
                elif time.monotonic() > deadline or (prompts and prompts.declined):
                    self.is_late = True
                    return self._kill()
            return None

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def await_shell(self, prompts: Prompts | None) -> None:
        """Return once the script has begun. Raises `UserError` if the login fails."""
        left = _MOST_CHATTER_BYTES
        while (line := self.source.readline(left)) and line != _LOGGED_IN:
            left -= len(line)
        if line and not self._key_changed:
            return
        if not left:
            raise Refused(
                f"The login shell of {self.host.name} prints too much. Keep it quiet when it has no terminal."
            )
        if not line:
            self.status()
        if prompts and prompts.declined:
            raise Refused(f"The login to {self.host.name} was cancelled.")
        said = _KEY_CHANGED if self._key_changed else " ".join(self._said) + (" timed out" if self.is_late else "")
        for sign, sentence in _FAILURES.items():
            if sign in said:
                kind = UserError if "cannot be reached" in sentence else Refused
                raise kind(sentence.format(name=self.host.name, destination=self.host.destination))
        raise UserError(f"{self.host.name} cannot be reached over SSH. {self.last_words()}".strip())

    def status(self) -> int | None:
        """Wait briefly for ssh to end, and return the script's exit status if it has."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._listener.join(0.5)
        return self._process.returncode

    def last_words(self) -> str:
        if self.is_late:
            return "It did not answer in time."
        return self._said[-1].removeprefix("llamadial: ") if self._said else ""

    def has_said(self, text: str) -> bool:
        return any(text in line for line in list(self._said))

    def _kill(self) -> None:
        """Kill ssh and its children, such as a jump host's ssh, which would keep the streams open."""
        if sys.platform != "win32" and self._process.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    def _listen(self, errors: IO[bytes]) -> None:
        with errors:
            while data := errors.readline(500):
                line = "".join(filter(str.isprintable, data.decode(errors="replace"))).strip()
                self._said += [line] if line else []
                if _KEY_CHANGED in line:  # checked here too, since the user's config may tell ssh to ignore it
                    self._key_changed = True
                    self._kill()


def _ssh_command() -> list[str]:
    """Return the command that runs ssh. LLAMADIAL_SSH is split into words as a shell would, but no shell runs it."""
    text = origin.variables().get("LLAMADIAL_SSH", "").strip() or "ssh"
    if os.path.isfile(text):  # noqa: PTH113 (which may have spaces)
        return [text]
    try:
        return shlex.split(text.replace("\\", "\\\\") if sys.platform == "win32" else text)
    except ValueError as error:
        raise Refused(f"LLAMADIAL_SSH is not a command: {str(error).lower()}.") from error
