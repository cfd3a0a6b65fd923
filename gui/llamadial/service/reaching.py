"""The addresses at which this PC's programs reach the servers of a remote host."""

import asyncio
from dataclasses import replace

from llamadial.app.host.workers.sharing import own_addresses
from llamadial.base import host, origin
from llamadial.base.host import on_host
from llamadial.config.address import Address, is_loopback, is_wildcard, url_host
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.compat.access import new_key
from llamadial.fit.findings import Fix
from llamadial.service.forwards import lasting_url
from llamadial.service.tunnel import Endpoint, with_address
from llamadial.zoo.exporters.clients import Connection


async def forwarded(connection: Connection) -> Connection:
    """Return the connection with its addresses replaced by local forwards, which this PC's service then keeps open."""
    if not host.other():
        return connection
    urls = {url: await asyncio.to_thread(lasting_url, url) for url in {one.address for one in connection.members}}
    return Connection.joined([replace(one, address=urls[one.address], others=()) for one in connection.members])


async def over_the_network(connection: Connection, flags: Config) -> Connection:
    """Return the connection with the host's own network address.

    The server must be one for which `opening` returns None.
    """
    listening = Address.of(flags).exposed[0]
    address = url_host(await asyncio.to_thread(network_address) if is_wildcard(listening) else listening)
    return Connection.joined(
        [
            replace(one, address=with_address(one.address, address, Endpoint.of(one.address).port), others=())
            for one in connection.members
        ]
    )


def opening(flags: Config, api_key: str | None) -> Fix | None:
    """Return the fix that gives a server what it lacks for use over the network, a public address or an API key, or
    None.
    """
    changes = ({} if Address.of(flags).exposed else {"host": "0.0.0.0"}) | ({} if api_key else {"api-key": new_key()})
    return Fix("Restart it on the network", changes) if changes else None


@on_host
def network_address() -> str:
    """Return this PC's address on the network: the one that SSH connected to or, if that is loopback, another of its
    own.
    """
    by_ssh = origin.variables().get("SSH_CONNECTION", "").split()[2:3]
    if found := [address for address in (*by_ssh, *own_addresses()) if not is_loopback(address)]:
        return found[0]
    raise UserError("This PC has no network address.")
