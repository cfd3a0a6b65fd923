"""Carries TCP connections from a loopback port of this PC to a server on a host, inside the link to its service.

The host therefore opens no port, its sshd need not allow forwarding, and the local port stays open during a reconnect.
"""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from llamadial.errors import UserError
from llamadial.link.link import Link, Lost
from llamadial.link.messages import operation
from llamadial.service.servers.observer import first_of
from llamadial.service.servers.pool import CALLER, Caller

_CHUNK_BYTES = 2**19
_MOST_UNREAD_BYTES = 2**26  # beyond this backlog, a program that is not reading its reply is disconnected
_MOST_CONNECTIONS = 64  # at once; further ones wait
_keys = itertools.count()
_open: dict[tuple[Caller, int], asyncio.StreamWriter] = {}


class Endpoint(NamedTuple):
    """Where a server listens, as its own PC sees it."""

    address: str  # a name, an IP address or a socket file
    port: int

    @classmethod
    def of(cls, url: str, socket_file: str | None = None) -> "Endpoint":
        try:
            parts = urlsplit(url)
            return cls(socket_file or parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80))
        except ValueError as error:
            raise UserError(f"“{url[:80]}” is not an address.") from error


def with_address(url: str, host: str, port: int) -> str:
    """Return the URL with another host and port. Its scheme is always http or https, whatever the remote host sent."""
    parts = urlsplit(url)
    return f"{'https' if parts.scheme == 'https' else 'http'}://{host}:{port}{parts.path if parts.netloc else ''}"


@operation
async def receive(key: int, endpoint: Endpoint) -> AsyncIterator[bytes]:
    """Connect to the server, yield empty bytes to signal that, and then yield what it sends."""
    if endpoint.address.endswith(".sock"):
        reader, writer = await asyncio.open_unix_connection(endpoint.address, limit=_CHUNK_BYTES)
    else:
        reader, writer = await asyncio.open_connection(*endpoint, limit=_CHUNK_BYTES)
    _open[CALLER.get(), key] = writer
    try:
        yield b""
        while data := await reader.read(_CHUNK_BYTES):
            yield data
    finally:
        del _open[CALLER.get(), key]
        writer.close()


@operation
async def send(key: int, data: bytes) -> None:
    """Send data to the server. Empty data closes the sending side of the connection."""
    if writer := _open.get((CALLER.get(), key)):
        writer.write(data) if data else writer.write_eof()
        await writer.drain()


async def listen(port: int, endpoint: Endpoint, reach: Callable[[], Awaitable[Link]]) -> asyncio.Server:
    """Open a loopback port that is forwarded to the endpoint. `reach` is called at each connection to get the link."""
    places = asyncio.Semaphore(_MOST_CONNECTIONS)

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(UserError, OSError, asyncio.CancelledError):
            async with places:
                # A link may have died unnoticed, as after sleep. Nothing has been sent then, so one more try is safe.
                for _ in range(2):
                    if await _carry(await reach(), endpoint, reader, writer):
                        break

    return await asyncio.start_server(attend, "127.0.0.1", port, limit=_CHUNK_BYTES)


async def _carry(link: Link, endpoint: Endpoint, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
    """Relay one connection over the link until it ends, and return whether the server was reached."""
    key, reached = next(_keys), asyncio.Event()

    def take(data: bytes) -> None:
        reached.set()
        if writer.transport.get_write_buffer_size() > _MOST_UNREAD_BYTES:
            writer.transport.abort()
        if not writer.is_closing():
            writer.write(data)

    async def pass_on() -> None:
        await reached.wait()
        while data := await reader.read(_CHUNK_BYTES):
            await link.call(send, key, data)
        await link.call(send, key, b"")
        await writer.wait_closed()

    with contextlib.suppress(Lost):
        await first_of(link.follow(receive, take, key, endpoint), pass_on())
    return reached.is_set()
