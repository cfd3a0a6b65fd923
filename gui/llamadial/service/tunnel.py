"""Carries TCP connections from a loopback port of this PC to a server on a host, inside the link to its service.

So the host opens no port, its sshd need not allow forwarding, and a port here stays open while the link is remade.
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
_MOST_UNREAD_BYTES = 2**26  # past which a program that does not read its reply is cut off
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
    """Return the URL of the same server at another address. Whatever the host has sent, it is a web address."""
    parts = urlsplit(url)
    return f"{'https' if parts.scheme == 'https' else 'http'}://{host}:{port}{parts.path if parts.netloc else ''}"


@operation
async def receive(key: int, endpoint: Endpoint) -> AsyncIterator[bytes]:
    """Connect to the server, yield nothing to say so, and then yield what it sends."""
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
    """Pass data on to the server. No data means that there will be no more."""
    if writer := _open.get((CALLER.get(), key)):
        writer.write(data) if data else writer.write_eof()
        await writer.drain()


async def listen(port: int, endpoint: Endpoint, reach: Callable[[], Awaitable[Link]]) -> asyncio.Server:
    """Open a loopback port that leads to the endpoint. `reach` is asked for the link at each connection."""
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
    """Return whether the server was reached."""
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
