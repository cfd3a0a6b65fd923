"""What `llamadial status` prints. This module imports little, so that the command answers at once."""

from typing import TYPE_CHECKING

import msgspec

from llamadial.hardware.sample import Sample
from llamadial.link.messages import operation

if TYPE_CHECKING:
    from llamadial.service.servers.session import Session


class ModelLine(msgspec.Struct):
    name: str
    state: str  # unloaded, loading, loaded or sleeping


class ServerLine(msgspec.Struct):
    id: int | None  # None for a kept server that is still waiting to be restored
    name: str
    state: str
    url: str | None = None
    pid: int | None = None
    set: str | None = None
    kept: bool = True
    sleeping: bool = False
    vram_mib: float | None = None
    problem: str | None = None
    models: list[ModelLine] = []


class Overview(msgspec.Struct):
    servers: list[ServerLine]
    sample: Sample
    service_pid: int | None = None


@operation
async def overview() -> Overview:
    import asyncio
    import os

    from llamadial.app.host.kept import KEPT
    from llamadial.service.servers.pool import CALLER

    pool = CALLER.get().pool
    sample = await asyncio.to_thread(pool.monitor.sample, *pool.pids)
    sessions = [one for one in pool.sessions if one.source == "launched"]
    own = [await asyncio.to_thread(pool.monitor.sample, one.pid) if one.pid else None for one in sessions]
    kept = (one.request for one in (await asyncio.to_thread(KEPT.load)).servers if not pool.named(one.request.name))
    waiting = [ServerLine(None, one.name, "starting", set=one.set_name or None) for one in kept]
    return Overview([*map(_line, sessions, own), *waiting], sample, os.getpid())


def _line(session: "Session", sample: Sample | None) -> ServerLine:
    held = [gpu.server_mib for gpu in (sample.gpus if sample else ()) if gpu.server_mib is not None]
    has_ended = session.state == "ready" and not session.pid  # and its memory is still being freed
    return ServerLine(
        id=session.id,
        name=session.title,
        state="stopping" if has_ended else session.state,
        url=session.url,
        pid=session.pid,
        set=session.set_name or None,
        kept=session.kept,
        sleeping=session.asleep,
        vram_mib=sum(held) if held else None,
        problem=session.failure.message if session.failure else None,
        models=[ModelLine(name, session.model_state(name)) for name in session.telemetry.routed],
    )
