"""What a service does as it starts: it restores the kept servers, and launches the preset or set chosen for login."""

import asyncio
import contextlib

import psutil

from llamadial.app.host.kept import KEPT, StartRequest, restored
from llamadial.app.presets.renaming import finish_rename
from llamadial.app.presets.sets import load_sets
from llamadial.base.origin import Origin, on_behalf_of
from llamadial.errors import UserError
from llamadial.link.messages import operation
from llamadial.service.servers import kept
from llamadial.service.servers.pool import CALLER
from llamadial.service.servers.starting import members_of, start_one

_CLOCK_SECONDS = 30  # how much the reported boot time can drift without a reboot


async def restore() -> None:
    """Start the kept servers again. After a reboot, do so only if the user has asked for that.

    One that cannot start stays listed as failed.
    """
    with contextlib.suppress(UserError):
        await asyncio.to_thread(finish_rename)
    stored = await asyncio.to_thread(KEPT.load)
    if abs(stored.boot_time - psutil.boot_time()) > _CLOCK_SECONDS and not stored.after_reboot:
        await kept.forget([one.request.name for one in stored.servers])
        return
    for one in stored.servers:
        if one in (await asyncio.to_thread(KEPT.load)).servers:  # unless it was stopped while the others loaded
            await _start_to_stay(one.request, one.origin)


@operation
async def start_login_choice() -> None:
    if name := (await asyncio.to_thread(load_sets)).at_login:
        stored = await asyncio.to_thread(KEPT.load)
        for request in await members_of(StartRequest(name)):
            await _start_to_stay(request, stored.login_origin)


async def _start_to_stay(request: StartRequest, origin: Origin | None) -> None:
    with on_behalf_of(restored(origin, Origin.here()) if origin else Origin.here()):
        session, _ = await start_one(CALLER.get().pool, request, None, as_state=True)
    if await session.wait_ready():
        await kept.keep([session])
