"""The port forwards that this PC's service holds, so that local programs reach a remote host's servers with no window
open.
"""

import asyncio
import contextlib
from collections.abc import Mapping
from contextvars import ContextVar
from functools import partial

from msgspec.structs import replace

from llamadial.base import host
from llamadial.base.origin import Origin, on_behalf_of
from llamadial.errors import UserError
from llamadial.link import client
from llamadial.link.hosts import HOSTS, Forward, find_host
from llamadial.link.link import Link
from llamadial.link.messages import operation
from llamadial.link.prompts import Prompts
from llamadial.link.remote import Remote
from llamadial.service.tunnel import Endpoint, listen, with_address

_PORT_OFFSET = 10000  # so that a host's 8080 is 18080 here, and leaves 8080 to this PC's own server


class Forwards:
    """The open port forwards. Each host has one link, which is reopened when a new connection finds it closed."""

    def __init__(self) -> None:
        self.held: dict[Forward, asyncio.Server] = {}
        self._remotes: dict[str, Remote] = {}
        # The origin of the last caller for each host, whose variables name the SSH agent.
        self._origins: dict[str, Origin] = {}

    async def restore(self) -> None:
        with contextlib.suppress(UserError):
            for forward in (await asyncio.to_thread(HOSTS.load)).forwards:
                with contextlib.suppress(OSError):  # `hold` then finds another port
                    await self._open(forward)

    async def hold(self, name: str, endpoint: Endpoint, asking: Mapping[str, str]) -> int:
        self._origins[name] = Origin.here()
        await self._reach(name, asking)
        wanted = Forward(name, *endpoint, 0)
        if same := next((one for one in self.held if replace(one, local_port=0) == wanted), None):
            return same.local_port
        try:
            forward = await self._open(replace(wanted, local_port=endpoint.port + _PORT_OFFSET))
        except (OSError, OverflowError):
            forward = await self._open(wanted)

        def save() -> None:
            with HOSTS.edit() as stored:
                stored.forwards = [*(one for one in stored.forwards if replace(one, local_port=0) != wanted), forward]

        await asyncio.to_thread(save)
        return forward.local_port

    def drop(self, name: str | None = None) -> None:
        """Close the forwards and the link of one host, or of all hosts if `name` is None."""
        for forward in [one for one in self.held if name in (None, one.host)]:
            self.held.pop(forward).close()
        for one in [one for one in self._remotes if name in (None, one)]:
            self._remotes.pop(one).close()

    async def _open(self, forward: Forward) -> Forward:
        endpoint = Endpoint(forward.address, forward.port)
        listener = await listen(forward.local_port, endpoint, partial(self._reach, forward.host, {}))
        self.held[forward := replace(forward, local_port=listener.sockets[0].getsockname()[1])] = listener
        return forward

    async def _reach(self, name: str, asking: Mapping[str, str]) -> Link:
        if (remote := self._remotes.get(name)) and remote.is_open:
            return remote.link
        known = await asyncio.to_thread(find_host, name)
        remote = self._remotes.setdefault(name, Remote(known))
        remote.host = known
        with on_behalf_of(self._origins.get(name) or Origin.here()):
            return await asyncio.to_thread(remote.connect, asking)


HELD: ContextVar[Forwards] = ContextVar("forwards")


@operation
async def hold(name: str, endpoint: Endpoint, asking: dict[str, str]) -> int:
    """Open a forward to a host's server, or reuse one, and return its local port.

    `asking` holds the environment variables that let ssh prompt the caller for a password.
    """
    return await HELD.get().hold(name, endpoint, asking)


@operation
async def drop(name: str) -> None:
    HELD.get().drop(name)


def lasting_url(url: str) -> str:
    """Return a URL at which this PC's programs can reach a server of the host. This blocks.

    For a remote host, it is a forward that the local service keeps open from now on.
    """
    if not (remote := client.remote()):
        return url
    with host.here(), contextlib.ExitStack() as stack:
        asking = stack.enter_context(Prompts(remote.prompter).listening()) if remote.prompter else {}
        return with_address(url, "127.0.0.1", client.started().ask(hold, remote.name, Endpoint.of(url), asking))


def close_forwards(name: str) -> None:
    """Close a host's forwards, and remove them from the stored list. This blocks."""
    with HOSTS.edit() as stored:
        stored.forwards = [one for one in stored.forwards if one.host != name]
    with host.here():
        if link := client.running():
            link.ask(drop, name)
