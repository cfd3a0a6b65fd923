"""Checks before a launch: the files, the port, and settings that reach the server from elsewhere."""

import contextlib
import errno
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
import psutil

from llamadial.base.files import is_file
from llamadial.base.host import on_host
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.config.groups import REPOS
from llamadial.config.paths import inputs_of
from llamadial.errors import UserError
from llamadial.fit.findings import Finding, Fix
from llamadial.server.api.client import is_local
from llamadial.server.api.snapshots import make_folder
from llamadial.server.process.child import ignored_variables


@on_host
def obstacle(config: Config) -> Finding | None:
    """Return what would make the launch fail, or None. Also creates the folder of --slot-save-path.

    A port in use counts, since the server that has it would answer in place of ours.
    """
    # llama-server would download it without asking, and obey its preset.ini
    for repo in config.only(REPOS).flags.values():
        return Finding("missing-file", "error", f"{repo} is not on this PC. Download it first.")
    for _, path in inputs_of(config):
        if not os.path.exists(path):  # noqa: PTH110
            return Finding("missing-file", "error", f"The file {path} is missing.")
    try:
        make_folder(config)
    except UserError as error:
        return Finding("missing-file", "error", str(error))
    address = Address.of(config)
    host, port = address.hosts[0], address.port
    if not 0 <= port <= 65535:
        return Finding("bad-value", "error", f"{port} is not a port. Choose one from 1 to 65535.")
    if not address.fixed_port or config.enabled("reuse-port") or _is_free(host, port):
        return None
    owner = "another program, or is reserved"
    with contextlib.suppress(psutil.Error):
        owner = f"{psutil.Process(pid).name()} (process {pid})" if (pid := _listener_on(port)) else owner
    free = next((other for other in range(max(port + 1, 1024), 65536)[:50] if _is_free(host, other)), None)
    fix = Fix(f"Use port {free}", {"port": free}) if free else None
    return Finding("port-in-use", "error", f"Port {port} is in use by {owner}.", fix)


def _is_free(host: str, port: int) -> bool:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            if os.name != "nt":  # on Windows it would let us bind to a port that is taken
                trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            trial.bind((host, port))
    except (OSError, TypeError) as error:
        # llama-server reports other errors itself
        return getattr(error, "errno", None) not in (errno.EADDRINUSE, errno.EACCES)
    return True


@on_host
def process_at(url: str) -> int | None:
    """Return the id of the process that listens at a loopback URL, if the system tells."""
    port = urlsplit(url).port
    return _listener_on(port) if port and is_local(url) else None


def port_of(pid: int | None) -> int | None:
    """Return the TCP port on which a process, or one that it started, listens."""
    with contextlib.suppress(psutil.Error, OSError):
        for process in (server := psutil.Process(pid), *server.children(recursive=True)) if pid else ():
            for one in process.net_connections("tcp"):
                if one.status == psutil.CONN_LISTEN:
                    return one.laddr[1]
    return None


def _listener_on(port: int) -> int | None:
    try:
        sockets = psutil.net_connections("tcp")
    except (psutil.Error, OSError):
        return None
    return next((one.pid for one in sockets if one.status == psutil.CONN_LISTEN and one.laddr[1:] == (port,)), None)


def influences(reads_ini: bool) -> Iterator[Finding]:
    """Yield a finding for each outside setting, a variable or config.ini, that makes this command behave differently
    elsewhere."""
    if names := ignored_variables():
        message = f"{', '.join(names)} in your environment was not passed on, so that only the command shown applies."
        yield Finding("variables-ignored", "info", message)
    folders = platformdirs.user_config_path(roaming=True), Path(os.environ.get("PROGRAMDATA", "/etc"))
    for file in (folder / "llama.cpp" / "config.ini" for folder in folders if reads_ini):
        if is_file(file):
            message = f"This build also reads {file}. What is set there and not in the command is not in the estimate."
            yield Finding("config-file", "warning", message)
