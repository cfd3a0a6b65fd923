"""The service's socket, which only its user can use.

On Linux it is a socket file in a private folder. Elsewhere it is a loopback port, and both ends authenticate with
secrets from a private file. Either file is removed when the service exits cleanly, so one that remains indicates a
crash.
"""

import contextlib
import os
import secrets
import socket
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec

from llamadial import paths
from llamadial.base.files import write_atomic

USES_SOCKET_FILE = sys.platform == "linux"


class Secrets(msgspec.Struct, frozen=True):
    port: int = 0
    client: str = ""
    service: str = ""


def folder() -> Path:
    return paths.home() / "service"


def path() -> Path:
    return folder() / "socket"


def make_folder() -> None:
    folder().mkdir(parents=True, exist_ok=True)
    folder().chmod(0o700)


def listen() -> tuple[socket.socket, Secrets]:
    """Create the service's listening socket, and return it with its secrets.

    Only the holder of the service's lock may call this.
    """
    path().unlink(missing_ok=True)
    if USES_SOCKET_FILE:
        with _short_path() as name:
            listener = socket.create_server(name, family=socket.AF_UNIX)
        path().chmod(0o600)
        return listener, Secrets()
    listener = socket.create_server(("127.0.0.1", 0))
    made = Secrets(listener.getsockname()[1], secrets.token_hex(16), secrets.token_hex(16))
    write_atomic(path(), msgspec.json.encode(made))
    return listener, made


def connect() -> tuple[socket.socket, Secrets] | None:
    """Return a connection to the service and its secrets, or None if no service is listening."""
    with contextlib.suppress(OSError, msgspec.DecodeError), contextlib.ExitStack() as on_failure:
        connection = on_failure.enter_context(socket.socket(socket.AF_UNIX if USES_SOCKET_FILE else socket.AF_INET))
        if USES_SOCKET_FILE:
            known = Secrets()
            with _short_path() as name:
                connection.connect(name)
        else:
            known = msgspec.json.decode(path().read_bytes(), type=Secrets)
            connection.connect(("127.0.0.1", known.port))
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        on_failure.pop_all()
        return connection, known
    return None


@contextlib.contextmanager
def _short_path() -> Iterator[str]:
    """Yield a short path to the socket, through a descriptor of its folder, since a socket's path is limited to 108
    bytes.
    """
    descriptor = os.open(folder(), os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/{path().name}"
    finally:
        os.close(descriptor)
