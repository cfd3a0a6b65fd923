"""This process's link to the host's service, which is either the local one or a remote PC's.

All of these functions block.
"""

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from llamadial import paths
from llamadial.base import host, origin
from llamadial.errors import UserError
from llamadial.link import local_socket, messages
from llamadial.link.link import Link, Lost, read_message
from llamadial.link.messages import Hello, Purpose, Welcome

if TYPE_CHECKING:
    from llamadial.link.remote import Remote

T = TypeVar("T")
_PATIENCE_SECONDS = 30
_MAX_LOG_BYTES = 2**20
_lock = threading.RLock()
_link: Link | None = None


class OtherVersion(UserError):
    def __init__(self, welcome: Welcome) -> None:
        super().__init__(
            f"The service of another Llamadial ({welcome.version}; this is {messages.version()}) is running "
            f"{', '.join(f'“{name}”' for name in welcome.busy_with)}. End it with “llamadial service stop”. "
            "Servers that were told to stay come back with the next start."
        )


def remote() -> "Remote | None":
    """Return the host if it is another PC."""
    return cast("Remote | None", host.other())


def running() -> Link | None:
    """Return the link if a service of this version is running. The service's own code gets None."""
    if origin.is_served():
        return None
    with contextlib.suppress(OtherVersion):
        return linked("use")
    return None


def linked_or_restarted(purpose: Purpose = "use") -> Link | None:
    """Return the link like `linked`, but restart a service that was killed, so that its kept servers are restored."""
    return linked(purpose) or (started() if local_socket.path().exists() and not _is_listening() else None)


def started() -> Link:
    """Return the link, after starting the service if none is running or an idle one has another version."""
    with _lock:
        return _once_started(lambda: linked("replace"))


def relayed() -> socket.socket:
    """Start the service like `started`, but return a raw connection for the relay of a remote client."""
    return _once_started(lambda: _greet("replace", relayed=True))


def _once_started(reach: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    has_ended: Callable[[], bool] | None = None
    while not (reached := reach()):
        if time.monotonic() > deadline:
            raise UserError(f"Llamadial’s service does not answer. Its log is {log_file()}.")
        if has_ended is None or has_ended():  # also when another client's service won the race but has since ended
            has_ended = spawn()
        time.sleep(0.02)
    return reached


def stop_service() -> bool:
    """End the service, whatever its version, and wait until its servers are gone. Return whether one was running."""
    if other := remote():
        return other.stop_service()
    was_running = _is_listening()
    close()
    with contextlib.suppress(OtherVersion):
        _greet("stop")
    return was_running


def close() -> None:
    """Close the link to this PC's service. That stops the servers that this process started and did not ask to keep."""
    global _link
    with _lock:
        if _link:
            _link.close()
        _link = None


def program() -> list[str]:
    """Return the command that starts this Llamadial. On Windows it opens no console."""
    python, frozen = Path(sys.executable), getattr(sys, "frozen", False)
    windowed = python.with_name("llamadial-gui.exe" if frozen else "pythonw.exe")
    return [str(windowed if windowed.is_file() else python), *([] if frozen else ["-P", "-m", "llamadial"])]


def log_file() -> Path:
    return local_socket.folder() / "log.txt"


def spawn() -> Callable[[], bool]:
    """Start a service that outlives this process.

    Return a function that says whether it has ended, and raises if it failed.
    """
    local_socket.make_folder()
    with log_file().open("ab") as log:
        if log.tell() > _MAX_LOG_BYTES:
            log.truncate(0)
        process = subprocess.Popen(
            [*program(), "service", "run", "--until-idle"],
            env={**os.environ, "LLAMADIAL_HOME": str(paths.home()), "PYINSTALLER_RESET_ENVIRONMENT": "1"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    threading.Thread(target=process.wait, daemon=True).start()

    def has_ended() -> bool:
        if process.returncode:
            last_words = log_file().read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise UserError(f"Llamadial’s service could not start. {last_words.removeprefix('llamadial: ')}".strip())
        return process.returncode is not None

    return has_ended


def linked(purpose: Purpose) -> Link | None:
    """Return the link if a service of this version is running.

    A busy service of another version raises `OtherVersion`.
    """
    global _link
    if other := remote():
        return other.link
    with _lock:
        if not (_link and _link.is_open):
            connection = _greet(purpose)
            _link = _link_over(connection) if connection else None
        return _link


def _link_over(connection: socket.socket) -> Link:
    def hang_up() -> None:
        with connection:
            connection.shutdown(socket.SHUT_RDWR)

    return Link(connection.makefile("rb"), connection.sendall, hang_up)


def _is_listening() -> bool:
    if reached := local_socket.connect():
        reached[0].close()
    return reached is not None


def _greet(purpose: Purpose, relayed: bool = False) -> socket.socket | None:
    """Connect to the service and exchange greetings. Return None if there is no service to use, or it has been told to
    end.

    Raises `OtherVersion` if a service of another version is busy.
    """
    if not (reached := local_socket.connect()):
        return None
    connection, known = reached
    with contextlib.ExitStack() as on_failure, contextlib.suppress(ConnectionError, Lost, messages.Damaged):
        on_failure.enter_context(connection).settimeout(_PATIENCE_SECONDS)
        source = on_failure.enter_context(connection.makefile("rb"))
        try:
            connection.sendall(
                messages.encode(Hello(messages.version(), purpose, origin.Origin.here(), known.client, relayed))
            )
            welcome: Welcome = read_message(source, Welcome)
            if not secrets.compare_digest(welcome.secret.encode(), known.service.encode()):
                return None
            if purpose == "stop" or welcome.version != messages.version():
                if purpose != "stop" and welcome.busy_with:
                    raise OtherVersion(welcome)
                source.read(1)  # returns once the service closes the connection, which is the last step of its exit
                return None
        except TimeoutError:
            raise UserError(f"Llamadial’s service does not answer. Its log is {log_file()}.") from None
        connection.settimeout(None)
        on_failure.pop_all()
        source.close()
        return connection
    return None
