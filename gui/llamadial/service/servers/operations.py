"""What clients can ask of the servers, apart from starting and watching them."""

import asyncio
import logging
from pathlib import Path

from llamadial.app.host.kept import forget_named
from llamadial.base import origin
from llamadial.errors import UserError
from llamadial.fit.neighbour import Neighbour
from llamadial.hardware.sample import Sample
from llamadial.link.messages import operation
from llamadial.server.facts import Slot
from llamadial.service.servers import kept
from llamadial.service.servers.pool import CALLER
from llamadial.service.servers.starting import Started

log = logging.getLogger(__name__)


@operation
async def stop(ids: list[int]) -> None:
    """Stop these servers and no longer restore them. An attached server is only detached from."""
    pool = CALLER.get().pool
    sessions = [session for session in pool.sessions if session.id in ids]
    await kept.forget([one.title for one in sessions if one.kept])
    await pool.stop(sessions)


@operation
async def stop_named(name: str | None) -> list[str]:
    """Stop the server or set of this name, or all servers, including any that wait to be restored.

    Return their titles.
    """
    pool, waiting = CALLER.get().pool, list[str]()
    async with pool.starting:
        try:
            waiting = await asyncio.to_thread(forget_named, name)
        except UserError as error:
            log.warning("%s So it may come back when the service is restarted.", error)
        sessions = [one for one in (pool.sessions if name is None else pool.named(name)) if one.source == "launched"]
        await stop([session.id for session in sessions])  # a set's member may be stored without the set's name
    return list(dict.fromkeys([*(one.title for one in sessions), *waiting]))


@operation
async def release() -> None:
    """Stop the caller's own servers now, as would happen when it disconnects."""
    await CALLER.get().pool.release(CALLER.get())


@operation
async def keep(ids: list[int]) -> None:
    await kept.keep([session for session in CALLER.get().pool.running if session.id in ids])


@operation
async def retitle(old: str, new: str) -> None:
    """Rename a running server after the preset that its settings were saved as, unless another server has that name."""
    pool = CALLER.get().pool
    session = next((one for one in pool.running if one.title == old and one.launch), None)
    if session and all(one is session for one in pool.named(new)):
        session.title = new
        session.notify()
        if session.kept:
            await kept.forget([old])
            await kept.remember([session])


@operation
async def attach(address: str, api_key: str | None, log: str | None) -> Started:
    """Watch a server that Llamadial did not start, by its address, its log file or both."""
    session = CALLER.get().pool.new(CALLER.get())
    await session.attach(address, api_key, Path(origin.absolute(log)) if log else None)
    return Started(session.id, session.run)


@operation
async def note_restored(id: int, model: str | None, slot: int, tokens: int) -> None:
    """Record that a slot was filled from a snapshot, since the log does not show it."""
    session = CALLER.get().pool.get(id)
    session.facts.children.get(model or "", session.facts).slots.setdefault(slot, Slot()).tokens = tokens
    session.notify()


@operation
async def look(id: int | None) -> None:
    """Record which server the caller is showing. Servers that no client shows are sampled less often."""
    CALLER.get().pool.look(CALLER.get(), id)


@operation
async def surroundings() -> tuple[Sample, tuple[Neighbour, ...]]:
    """Return a hardware sample that separates our servers from other programs, and the memory that
    each server takes.
    """
    pool = CALLER.get().pool
    return await asyncio.to_thread(pool.monitor.sample, *pool.pids), pool.neighbours()
