"""Records on disk which servers are kept running.

If that fails, as on a full disk, they still run, but are not restored after a restart of the service.
"""

import asyncio
import logging
from collections.abc import Collection, Sequence

import msgspec
import psutil

from llamadial.app.host.kept import KEPT, KeptServer
from llamadial.app.presets.routing import Routing
from llamadial.config.address import Address
from llamadial.errors import UserError
from llamadial.service.servers.session import Session

log = logging.getLogger(__name__)


async def keep(sessions: Sequence[Session]) -> None:
    """Keep these servers running after their client has gone, and restore them after a crash or a restart."""
    for session in sessions:
        session.owner = None
        session.notify()
    await remember(sessions)


async def remember(sessions: Sequence[Session]) -> None:
    await _change([one.title for one in sessions], [_record(one, one.asked) for one in sessions if one.asked])


async def forget(titles: Collection[str]) -> None:
    await _change(titles, [])


def _record(session: Session, asked: KeptServer) -> KeptServer:
    """Return the record that restores a server.

    One that was moved to a free port keeps it, since its clients use that port.
    """
    command, launch = session.command, session.launch
    own = command.settings.port if isinstance(command, Routing) else Address.of(launch.given).port if launch else None
    moved = session.port if session.port != own and not (command and Address.of(command.config).socket_file) else None
    request = msgspec.structs.replace(asked.request, name=session.title, port=moved or asked.request.port)
    return KeptServer(request, asked.origin)


async def _change(titles: Collection[str], added: Sequence[KeptServer]) -> None:
    def write() -> None:
        if added or any(one.request.name in titles for one in KEPT.load().servers):
            with KEPT.edit() as kept:
                kept.servers = [*(one for one in kept.servers if one.request.name not in titles), *added]
                kept.boot_time = psutil.boot_time()

    try:
        await asyncio.to_thread(write)
    except UserError as error:
        log.warning("%s So this will not outlast a restart of the service.", error)
