"""A running router: loading its models, and swapping the one behind the stable name."""

import asyncio
import contextlib
from dataclasses import replace
from pathlib import Path

import msgspec

from llamadial.app.host.kept import restored
from llamadial.app.presets.routing import Routing, model_id
from llamadial.app.presets.sets import edit_sets
from llamadial.base.files import write_atomic
from llamadial.base.origin import Origin, on_behalf_of
from llamadial.errors import UserError
from llamadial.fit.findings import Finding
from llamadial.link.messages import operation
from llamadial.server.api import router
from llamadial.server.api.snapshots import make_folder
from llamadial.server.log.failure import logged_failure
from llamadial.service.servers.observer import first_of
from llamadial.service.servers.pool import CALLER


def write_files(routing: Routing) -> None:
    """Write the router's models.ini, and create the folders that its models need. This blocks."""
    for launch in routing.launches.values():
        make_folder(launch.config)
    write_atomic(Path(routing.config.get("models-preset")), routing.ini(), private=True)


@operation
async def swap(id: int, preset: str) -> None:
    """Point a running set's stable name at another of its presets, and save that choice."""
    session = CALLER.get().pool.get(id)
    if not (isinstance(session.command, Routing) and session.client and session.asked):
        raise UserError("The set is not running.")
    routing = replace(session.command, settings=msgspec.structs.replace(session.command.settings, target=preset))
    await asyncio.to_thread(write_files, routing)
    ids = {model.id for model in await router.list_models(session.client, reload=True)}
    if routing.models.keys() <= ids and model_id(preset) not in ids:
        session.command, session.telemetry.routed = routing, routing.models
        session.notify()
    else:  # an older build reads its presets only at the start
        with on_behalf_of(restored(session.asked.origin, Origin.here())):
            await session.start(routing, session.title)
        await session.wait_ready()
    await asyncio.to_thread(_keep_target, session.title, preset)


@operation
async def load(id: int, model: str) -> None:
    """Load one of a router's models now, so that no client has to wait for it."""
    session = CALLER.get().pool.get(id)
    if session.client is None:
        raise UserError("The router is not running.")
    client, children = session.client, session.facts.children
    name = (await router.find_model(client, model)).id
    earlier = children.get(name)

    def failure() -> Finding | None:
        return logged_failure(children[name]) if children.get(name, earlier) is not earlier else None

    async def given_up() -> None:
        while not (failure() and children[name].ended):
            await asyncio.sleep(0.1)

    await first_of(router.load(client, name), given_up())
    if not (loaded := await router.find_model(client, name)).ready:
        await asyncio.sleep(0.3)  # the child's last log lines may still be on their way
        with contextlib.suppress(UserError):
            if loaded.running:  # the router can miss its child's exit, and report it as loading until it is unloaded
                await client.post("/models/unload", {"model": name})
        cause = failure()
        raise UserError(f"“{model}” did not load. {cause.message if cause else 'The log has its last words.'}")


def _keep_target(name: str, preset: str) -> None:
    with edit_sets() as kept:
        if (members := kept.sets.get(name)) and members.on_demand:
            served = msgspec.structs.replace(members.on_demand, target=preset)
            kept.sets[name] = msgspec.structs.replace(members, on_demand=served)
