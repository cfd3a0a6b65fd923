"""Router mode: several presets behind one address, and a stable name for whichever of them is in use."""

import asyncio
import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from llamadial import paths
from llamadial.app.launch import Command, Launch, Target, assemble, prepare_router
from llamadial.app.presets import library
from llamadial.app.servers.observer import first_of
from llamadial.app.servers.session import Session
from llamadial.base.files import write_atomic
from llamadial.base.stored import StoredFile
from llamadial.base.units import size_text
from llamadial.config import groups
from llamadial.config.config import Config, Value
from llamadial.config.groups import DEFAULT_HOST, DEFAULT_PORT
from llamadial.errors import UserError
from llamadial.fit.findings import Finding
from llamadial.hardware.machine import Machine
from llamadial.server.api import router
from llamadial.server.api.snapshots import make_folder
from llamadial.server.builds.probe import Build
from llamadial.server.log.failure import logged_failure
from llamadial.zoo.exporters import models_ini

TITLE = "Router"
_ROUTERS_OWN = groups.ADDRESS | groups.ROUTER | groups.CREDENTIALS - {"hf-token"} | {"alias", "tags"}


class RouterPlan(msgspec.Struct):
    presets: list[str] = []  # the user's own, by name
    alias: str = "default"  # none if empty
    target: str | None = None  # the preset behind the alias; the first unless it is one of `presets`
    models_max: int = 1
    port: int = DEFAULT_PORT
    public: bool = False  # listen on every interface
    api_key: str = ""

    @property
    def aliased(self) -> str | None:
        if not (self.alias and self.presets):
            return None
        return self.target if self.target in self.presets else self.presets[0]


class _Kept(msgspec.Struct):
    plan: RouterPlan = msgspec.field(default_factory=RouterPlan)


_KEPT = StoredFile("router.json", _Kept)


@dataclass(frozen=True)
class Routing:
    """A plan, worked out for one build and machine."""

    plan: RouterPlan
    command: Command
    launches: dict[str, Launch]  # by preset name

    def preset_named(self, model: str) -> str | None:
        return next((name for name in self.launches if model_id(name) == model), None)

    def serves(self, model: str) -> bool:
        """A router also lists whatever is in llama.cpp's download cache."""
        return model == self.plan.alias or self.preset_named(model) is not None

    def ini(self) -> str:
        """The model behind the alias has the alias as its section, so one reload swaps it with no gap for clients."""
        sections, build = [], self.command.build
        for name, launch in self.launches.items():
            flags = dict(launch.config.without(_ROUTERS_OWN).flags)
            section = model_id(name)
            if name == self.plan.aliased:  # the tag makes the router see a change between two equal presets
                section, flags = self.plan.alias, flags | {"alias": section, "tags": section}
                flags = {flag: value for flag, value in flags.items() if not build or build.engine.accepts(flag)}
            try:
                sections.append(models_ini.section(section, Config(flags), build.engine.flags if build else ()))
            except UserError as error:
                raise UserError(f"“{name}” cannot be routed. {error}") from error
        return "\n".join(sections)

    def findings(self) -> Iterator[Finding]:
        """Each preset was fitted to have the cards to itself."""
        launches, count = list(self.launches.values()), self.plan.models_max
        for index, gpu in enumerate(launches[0].scenario.machine.gpus):
            needs = sorted((one.estimate.gpus[index].need_mib for one in launches), reverse=True)[:count]
            if (over := sum(needs) + gpu.busy_mib - gpu.total_mib) > 0:
                who = f"The {len(needs)} largest together" if needs[1:] else "The largest of these presets"
                yield Finding("router-over", "warning", f"{who} would overfill the {gpu.name} by {size_text(over)}.")
        if self.plan.public and not self.plan.api_key:
            yield Finding("router-open", "warning", "Without an API key, anyone on your network can use the router.")


def model_id(name: str) -> str:
    """What clients call a preset: the router gives `,` and `:` meanings of their own."""
    return re.sub(r"[^\w.+-]+", "-", name).strip("-.") or "model"


def kept_plan() -> RouterPlan:
    return _KEPT.load().plan


def keep_plan(plan: RouterPlan) -> None:
    with _KEPT.edit() as kept:
        kept.plan = plan


def work_out(plan: RouterPlan, build: Build, machine: Machine) -> Routing:
    """Reads the presets and their models, so it blocks. Raises `UserError` for what the router would not start with."""
    _check_names(plan)
    if not build.engine.accepts("models-preset"):
        raise UserError(f"The build “{build.name}” has no router mode. Choose a newer upstream build.")
    launches = {}
    for name in plan.presets:
        launch = launches[name] = assemble(library.config_of(library.find_preset(name)), Target(machine, build))
        if unknown := [flag for flag in launch.config.flags if not build.engine.accepts(flag)]:
            raise UserError(f"“{name}” needs --{unknown[0].lstrip('-')}, which the build “{build.name}” lacks.")
    flags: dict[str, Value] = {
        "models-preset": str(_ini_path(plan)),
        "models-max": plan.models_max,
        "host": "0.0.0.0" if plan.public else DEFAULT_HOST,
        "port": plan.port,
        "api-key": plan.api_key or None,
    }
    routing = Routing(plan, prepare_router(Config({}, _shared_env(launches)).with_flags(flags), build), launches)
    routing.ini()
    return routing


async def start(session: Session, routing: Routing) -> None:
    """Returns once the router answers or has failed. It loads a model when a client first asks for it."""
    await asyncio.to_thread(_write, routing)
    await session.start(routing.command, TITLE)
    await session.wait_ready()


async def swap(session: Session, routing: Routing, name: str) -> Routing:
    """Put another of its presets behind the alias of the running router. `load` then spares a client the wait."""
    routing = Routing(msgspec.structs.replace(routing.plan, target=name), routing.command, routing.launches)
    await asyncio.to_thread(_write, routing)
    if session.client and session.command is routing.command:
        wanted = {routing.plan.alias, *(model_id(other) for other in routing.launches if other != name)}
        ids = {model.id for model in await router.list_models(session.client, reload=True)}
        if wanted <= ids and model_id(name) not in ids:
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


def _ini_path(plan: RouterPlan) -> Path:
    return paths.home() / "router" / f"models-{plan.port}.ini"


def _write(routing: Routing) -> None:
    for launch in routing.launches.values():
        make_folder(launch.config)
    write_atomic(_ini_path(routing.plan), routing.ini())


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
