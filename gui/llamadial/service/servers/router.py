"""Router mode: several presets behind one address, and a stable name for whichever of them is in use."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from llamadial import paths
from llamadial.app.host.builds.discovery import NO_BUILD
from llamadial.app.launch import Launch, Target, assemble, prepare_router
from llamadial.app.presets import library
from llamadial.base.files import write_atomic
from llamadial.config.config import Config, Value
from llamadial.config.groups import DEFAULT_HOST
from llamadial.errors import UserError
from llamadial.fit.findings import Finding
from llamadial.fit.neighbour import Neighbour, free_port
from llamadial.server.api import router
from llamadial.server.api.snapshots import make_folder
from llamadial.server.log.failure import logged_failure
from llamadial.service.servers.launcher import Launcher, Place
from llamadial.service.servers.observer import first_of
from llamadial.service.servers.routing import KEPT, LOCAL_ORIGINS, RouterPlan, Routing, model_id
from llamadial.service.servers.session import Session

TITLE = "Router"


def kept_plan() -> RouterPlan:
    return KEPT.load().plan


def keep_plan(plan: RouterPlan) -> None:
    with KEPT.edit() as kept:
        kept.plan = plan


def work_out(plan: RouterPlan, target: Target) -> Routing:
    """Reads the presets and their models, so it blocks. Raises `UserError` for what the router would not start with."""
    _check_names(plan)
    if (build := target.build) is None:
        raise UserError(NO_BUILD)
    if not build.engine.accepts("models-preset"):
        raise UserError(f"The build “{build.name}” has no router mode. Choose a newer upstream build.")
    launches = {}
    for name in plan.presets:
        launch = launches[name] = assemble(library.config_of(library.find_preset(name)), target)
        if unknown := [flag for flag in launch.config.flags if not build.engine.accepts(flag)]:
            raise UserError(f"“{name}” needs --{unknown[0].lstrip('-')}, which the build “{build.name}” lacks.")
    port = free_port(plan.port, target.neighbours)
    flags: dict[str, Value] = {
        "models-preset": str(paths.home() / "router" / f"models-{port}.ini"),
        "models-max": plan.models_max,
        "host": "0.0.0.0" if plan.public else DEFAULT_HOST,
        "port": port,
        "api-key": plan.api_key or None,
        "cors-origins": (plan.origins or LOCAL_ORIGINS) if build.engine.accepts("cors-origins") else None,
    }
    command = prepare_router(Config({}, _shared_env(launches)).with_flags(flags), build)
    routing = Routing(command.config, build, plan, launches)
    routing.ini()
    return routing


async def start_among(
    launcher: Launcher, plan: RouterPlan, target: Target, place: Place | None = None
) -> Session | None:
    """As `Launcher.start`. The router loads a model when a client first asks for it."""

    def among(neighbours: tuple[Neighbour, ...]) -> Routing:
        routing = work_out(plan, replace(target, neighbours=neighbours))
        _write(routing)
        return routing

    return await launcher.start(TITLE, Config(), among, place)


async def start(session: Session, routing: Routing) -> None:
    """Returns once the router answers or has failed."""
    await asyncio.to_thread(_write, routing)
    await session.start(routing, TITLE)
    await session.wait_ready()


async def swap(session: Session, routing: Routing, name: str) -> Routing:
    """Put another of its presets behind the alias of the running router. `load` then spares a client the wait."""
    running, routing = (
        session.command is routing,
        replace(routing, plan=msgspec.structs.replace(routing.plan, target=name)),
    )
    await asyncio.to_thread(_write, routing)
    if session.client and running:
        ids = {model.id for model in await router.list_models(session.client, reload=True)}
        if routing.models.keys() <= ids and model_id(name) not in ids:
            session.command, session.telemetry.routed = routing, routing.models
            return routing
    await start(session, routing)  # an older build reads its presets only at the start
    return routing


async def load(session: Session, model: str) -> None:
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
        await asyncio.sleep(0.3)  # the child's last words may still be on their way
        with contextlib.suppress(UserError):
            if loaded.running:  # the router can miss its child's death, and then calls it loading until told otherwise
                await client.post("/models/unload", {"model": name})
        cause = failure()
        raise UserError(f"“{model}” did not load. {cause.message if cause else 'The log has its last words.'}")


def _write(routing: Routing) -> None:
    for launch in routing.launches.values():
        make_folder(launch.config)
    write_atomic(Path(routing.config.get("models-preset")), routing.ini())


def _check_names(plan: RouterPlan) -> None:
    if not plan.presets:
        raise UserError("Choose at least one preset for the router.")
    if plan.alias and plan.alias != model_id(plan.alias):
        raise UserError(f"The stable name may hold letters, digits and . + - _ only, such as “{model_id(plan.alias)}”.")
    names: Sequence[str] = [*plan.presets, plan.alias] if plan.alias else plan.presets
    taken: dict[str, str] = {}
    for name in names:
        if model_id(name) in taken:
            raise UserError(f"Clients could not tell “{taken[model_id(name)]}” from “{name}”. Rename one of them.")
        taken[model_id(name)] = name


def _shared_env(launches: dict[str, Launch]) -> dict[str, str]:
    """A router's models all inherit its own variables."""
    (first, wanted), *rest = ((name, dict(launch.env)) for name, launch in launches.items())
    for name, env in rest:
        if different := sorted(key for key in wanted | env if wanted.get(key) != env.get(key)):
            raise UserError(f"“{first}” and “{name}” differ in {different[0]}, and a router’s models share variables.")
    return wanted
