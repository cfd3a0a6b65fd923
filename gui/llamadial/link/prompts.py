"""Passes ssh's prompts to the user. ssh runs Llamadial as its SSH_ASKPASS, which asks the process that listens here.

An answer passes through memory and a loopback socket, and is never stored.
"""

import contextlib
import json
import os
import secrets
import shlex
import socket
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from llamadial.base.files import write_atomic
from llamadial.link import local_socket

VARIABLE = "LLAMADIAL_ASKPASS"  # the listener's port and secret
_MOST_BYTES = 16384
Prompter = Callable[[str], str | None]  # blocks until the user has answered; None declines


class Prompts:
    def __init__(self, prompter: Prompter) -> None:
        self.is_asking = False
        self.declined = False
        self._prompter, self._secret = prompter, secrets.token_hex(16)

    @contextlib.contextmanager
    def listening(self) -> Iterator[dict[str, str]]:
        """Listen for prompts during the block, and yield the environment variables that make ssh
        send its prompts here.
        """
        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=self._serve, args=(listener,), daemon=True).start()
            try:
                yield {
                    "SSH_ASKPASS": str(_askpass_program()),
                    "SSH_ASKPASS_REQUIRE": "force",
                    "DISPLAY": os.environ.get("DISPLAY") or ":0",  # without which OpenSSH before 8.4 does not ask
                    "PYINSTALLER_RESET_ENVIRONMENT": "1",
                    VARIABLE: f"{listener.getsockname()[1]} {self._secret}",
                }
            finally:
                with contextlib.suppress(OSError):
                    listener.shutdown(socket.SHUT_RDWR)

    def _serve(self, listener: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while True:
                connection = listener.accept()[0]
                connection.settimeout(5)
                with connection, connection.makefile("rb") as source, contextlib.suppress(OSError, ValueError):
                    secret, _, question = source.readline(_MOST_BYTES).partition(b" ")
                    if secrets.compare_digest(secret, self._secret.encode()):
                        connection.sendall(json.dumps(self._ask(str(json.loads(question)))).encode())

    def _ask(self, question: str) -> str | None:
        self.is_asking = True
        try:
            answer = None if self.declined else self._prompter(question)
            self.declined = answer is None
            return answer
        finally:
            self.is_asking = False


def is_about_host_key(question: str) -> bool:
    """Return whether a prompt asks to trust a host key. Its answer is yes or no, and need not be hidden."""
    return "(yes/no" in question or "type 'yes'" in question


def askpass(question: str) -> int:
    """Act as ssh's SSH_ASKPASS: print the user's answer, and return the exit status."""
    if os.environ.get("SSH_ASKPASS_PROMPT") == "none":  # a notice, such as to touch a security key
        return 0
    port, secret = os.environ[VARIABLE].split()
    with contextlib.suppress(OSError, ValueError), socket.create_connection(("127.0.0.1", int(port))) as connection:
        connection.sendall(f"{secret} {json.dumps(question[:2000])}\n".encode())
        with connection.makefile("rb") as source:
            if (answer := json.loads(source.read(_MOST_BYTES))) is not None:
                os.write(1, f"{answer}\n".encode())
                return 0
    return 1


def _askpass_program() -> Path:
    """Return one file that starts this Llamadial, since SSH_ASKPASS takes no arguments."""
    frozen = getattr(sys, "frozen", False)
    if sys.platform == "win32":
        folders = [sysconfig.get_path("scripts", scheme) for scheme in ("nt", "nt_user")]
        programs = [Path(folder, "llamadial.exe") for folder in ([Path(sys.executable).parent] if frozen else folders)]
        return next((one for one in programs if one.is_file()), programs[0])
    if frozen:
        return Path(sys.executable)
    local_socket.make_folder()
    script = local_socket.folder() / "askpass"
    write_atomic(script, f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m llamadial "$@"\n')
    script.chmod(0o700)
    return script
