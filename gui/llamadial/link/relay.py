"""`llamadial service relay`: the far end of an SSH login, which joins its standard streams to this PC's service."""

import contextlib
import os
import select

from llamadial.link import client, messages
from llamadial.link.messages import BANNER, READY

_SILENT_SECONDS = 60  # after this much silence the client is assumed to be gone, which sshd may not notice for hours


def relay() -> None:
    """Print the version, and then stop the service or relay to it, as the client's first line asks.

    A client of another version sends no line.
    """
    os.write(1, f"{BANNER} {messages.version()}\n".encode())
    purpose = b""
    while len(purpose) < 16 and not purpose.endswith(b"\n") and (letter := os.read(0, 1)):
        purpose += letter
    if purpose == b"stop\n":
        os.write(1, b"stopped\n" if client.stop_service() else b"absent\n")
    elif purpose == b"use\n":
        with client.relayed() as connection, contextlib.suppress(ConnectionError):
            os.write(1, READY)
            while ready := select.select([0, connection.fileno()], [], [], _SILENT_SECONDS)[0]:
                source, sink = (0, connection.fileno()) if 0 in ready else (connection.fileno(), 1)
                if not (data := os.read(source, 2**16)):
                    return
                while data:
                    data = data[os.write(sink, data) :]
