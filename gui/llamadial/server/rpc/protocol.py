"""Asks an RPC worker for its version and its devices' memory, after `rpc_serve_client` in ggml-rpc.cpp. It blocks.

A worker serves one client at a time. Others wait in its socket's queue, and if one of them has asked something and
left, writing the answer can end the worker by SIGPIPE. So nothing is asked before `_check_idle` has passed.
"""

import contextlib
import ipaddress
import os
import socket
import struct
import time
from collections.abc import Iterator
from dataclasses import dataclass

from llamadial.base.files import reason
from llamadial.base.units import MIB
from llamadial.config.endpoints import host_and_port
from llamadial.errors import UserError

PATIENCE_SECONDS = 2.0  # for the idle check, and again for the questions
_GET_DEVICE_MEMORY, _HELLO, _DEVICE_COUNT = 11, 14, 15
_HELLO_SIZES = (24, 0)  # the size of HELLO: transport capabilities, which older workers do not take
_MAX_DEVICES, _MAX_REPLY = 16, 256
_PINGS = 5
LOOPBACK_MEGABITS = 20_000
_RESET_ON_CLOSE = struct.pack("HH" if os.name == "nt" else "ii", 1, 0)
Address = tuple[str, int]


@dataclass(frozen=True)
class Answer:
    protocol: str  # such as 7.0.0
    devices: tuple[tuple[float, float], ...]  # the total and the free MiB of each
    round_trip_ms: float
    megabits: float | None  # of this PC's end of the link, where the system tells


class InUse(UserError):
    """A process of this PC is the worker's client, so it was not asked."""


class _UnknownReply(Exception):
    """A reply that no known worker gives."""


def ask(endpoint: str) -> Answer:
    """Return a worker's version, devices and latency. Raises `UserError`, which says what is wrong with it."""
    version = ""
    try:
        address = address_of(endpoint)
        _refuse_if_in_use(endpoint, address)
        _check_idle(address)
        with _handshake(address) as (rpc, version):
            return _answer(rpc, version)
    except socket.gaierror as error:
        raise UserError(f"The worker {endpoint} cannot be reached: no computer has that name.") from error
    except ConnectionRefusedError as error:
        raise UserError(f"The worker {endpoint} is down: nothing listens there. Start it on that PC.") from error
    except TimeoutError as error:
        _refuse_if_in_use(endpoint, address)  # a server may have come meanwhile
        why = "it stopped mid-reply" if version else "it serves another PC, has hung, is off or is behind a firewall"
        raise UserError(f"The worker {endpoint} is silent: {why}.") from error
    except (_UnknownReply, EOFError, ConnectionError) as error:
        if not version:
            raise UserError(f"What listens at {endpoint} is no RPC worker, or one of another version.") from error
        what = "gave a reply that is not understood" if isinstance(error, _UnknownReply) else "was lost mid-reply"
        raise UserError(f"The worker {endpoint}, which speaks version {version} of RPC, {what}.") from error
    except OSError as error:
        raise UserError(f"The worker {endpoint} cannot be reached: {reason(error)}.") from error


def address_of(endpoint: str) -> Address:
    host, port = host_and_port(endpoint)
    try:
        return socket.gethostbyname(host), port
    except UnicodeError as error:  # an empty or an overlong label
        raise socket.gaierror from error


def _refuse_if_in_use(endpoint: str, address: Address) -> None:
    """Raise `InUse` if any process of this PC, whoever started it, is connected to the worker."""
    import psutil  # slow to import, and most configurations name no worker

    try:
        connections = psutil.net_connections("tcp4")
    except (psutil.Error, OSError):
        return
    for connection in connections:
        if connection.status == psutil.CONN_ESTABLISHED and connection.raddr == address:
            client = "another program"
            with contextlib.suppress(psutil.Error):
                client = f"{psutil.Process(pid).name()} (process {pid})" if (pid := connection.pid) else client
            raise InUse(f"The worker {endpoint} is in use by {client}, and serves one llama-server at a time.")


def _check_idle(address: Address) -> None:
    """Connect and send nothing. An idle worker hangs up at once, and a busy one does so later, without writing."""
    with socket.create_connection(address, 1.5 * PATIENCE_SECONDS) as connection:  # Windows retries a refusal for 2 s
        connection.settimeout(PATIENCE_SECONDS)
        with contextlib.suppress(OSError):  # it has hung up already
            connection.shutdown(socket.SHUT_WR)
        with contextlib.suppress(ConnectionResetError):
            connection.recv(1)


class _Connection:
    """A connection to a worker, with one deadline for all of its calls."""

    def __init__(self, connection: socket.socket) -> None:
        self.local_host: str = connection.getsockname()[0]
        self._connection, self._deadline = connection, time.monotonic() + PATIENCE_SECONDS

    def call(self, command: int, request: bytes = b"") -> bytes:
        self._connection.sendall(struct.pack("<BQ", command, len(request)) + request)
        (size,) = struct.unpack("<Q", self._read(8))
        if size > _MAX_REPLY:
            raise _UnknownReply
        return self._read(size)

    def numbers(self, layout: str, command: int, request: bytes = b"") -> tuple[int, ...]:
        reply = self.call(command, request)
        if len(reply) != struct.calcsize(layout):
            raise _UnknownReply
        return struct.unpack(layout, reply)

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            self._connection.settimeout(max(self._deadline - time.monotonic(), 0.001))
            if not (part := self._connection.recv(size - len(data))):
                raise EOFError
            data += part
        return data


@contextlib.contextmanager
def _handshake(address: Address) -> Iterator[tuple[_Connection, str]]:
    """Yield a connection and the worker's version. It ends by a reset, which fails a late write without SIGPIPE."""
    for size in _HELLO_SIZES:
        with socket.create_connection(address, PATIENCE_SECONDS) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
            rpc = _Connection(connection)
            try:
                reply = rpc.call(_HELLO, bytes(size))
            except (EOFError, ConnectionError):
                continue
            if len(reply) >= 3:
                yield rpc, ".".join(map(str, reply[:3]))
                return
    raise _UnknownReply


def is_compatible(client: str, worker: str) -> bool:
    """Return whether a build of one RPC version accepts a worker of another, as `negotiate_hello` decides."""
    ours, theirs = ([int(part) for part in version.split(".")] for version in (client, worker))
    return ours[0] == theirs[0] and ours[1] >= theirs[1]


def _answer(rpc: _Connection, version: str) -> Answer:
    (count,) = rpc.numbers("<I", _DEVICE_COUNT)
    if not 0 < count <= _MAX_DEVICES:
        raise _UnknownReply
    sizes = [rpc.numbers("<QQ", _GET_DEVICE_MEMORY, struct.pack("<I", device)) for device in range(count)]
    trips: list[float] = []
    while len(trips) < _PINGS and sum(trips) < PATIENCE_SECONDS / 8:
        start = time.perf_counter()
        rpc.call(_DEVICE_COUNT)
        trips.append(time.perf_counter() - start)
    devices = tuple((total // MIB, min(free, total) // MIB) for free, total in sizes)
    return Answer(version, devices, round(1000 * min(trips), 3), _megabits(rpc.local_host))


def _megabits(local_host: str) -> float | None:
    import psutil

    if ipaddress.ip_address(local_host).is_loopback:
        return LOOPBACK_MEGABITS
    stats = psutil.net_if_stats()
    names = (name for name, all_of in psutil.net_if_addrs().items() if any(a.address == local_host for a in all_of))
    return next((stats[name].speed for name in names if name in stats), 0) or None
