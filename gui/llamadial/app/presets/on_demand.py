"""Builds the `Routing` of a set that runs on demand. All of these functions block."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from llamadial import paths
from llamadial.app.launch import Launch, Target, prepare, prepare_router
from llamadial.app.presets import library
from llamadial.app.presets.launching import launch_of
from llamadial.app.presets.routing import Routing, model_id
from llamadial.app.presets.sets import OnDemand, PresetSet
from llamadial.app.presets.together import PricedSet, member_preset, price_set
from llamadial.base.host import on_host
from llamadial.config.config import Config, Value
from llamadial.config.groups import DEFAULT_HOST
from llamadial.errors import UserError
from llamadial.fit.compat.access import can_limit_origins, has_key, new_key
from llamadial.fit.neighbour import free_port
from llamadial.server.builds.probe import Build
from llamadial.server.keys import api_keys_of

_TLS = ("ssl-key-file", "ssl-cert-file")


@on_host
def routing_of(name: str, members: PresetSet, target: Target) -> Routing:
    """Return the router command for an on-demand set. A set that is already running keeps its port.

    Raises `UserError` if the router would not start with it.
    """
    settings = members.on_demand or OnDemand()
    _check_names(members.presets, settings.alias)
    own = next((one for one in target.neighbours if one.name == name), None)
    target = replace(target, neighbours=tuple(one for one in target.neighbours if one is not own))
    launches, left_out = {}, {}
    for preset in members.presets:
        try:
            launches[preset] = _member(preset, settings, target)
        except UserError as error:
            left_out[preset] = str(error)
    if not launches:
        raise UserError(" ".join(left_out.values()))
    build = _shared_build(launches)
    port = (own and own.port) or (settings.port and free_port(settings.port, target.neighbours))
    flags: dict[str, Value] = {
        "models-preset": str(paths.home() / "router" / f"{model_id(name)[:80]}-{port}.ini"),
        "host": "0.0.0.0" if settings.public else DEFAULT_HOST,
        "port": port,
        "api-key": settings.api_key or _shared_keys(launches) or None,
        "cors-origins": settings.origins
        if settings.origins and (not build or can_limit_origins(build.engine))
        else None,
        **next((tls for launch in launches.values() if (tls := launch.config.only(_TLS).flags)), {}),
    }
    routing = Routing(Config({}, _shared_env(launches)), build, settings, launches, left_out)
    command = prepare_router(routing.config.with_flags({**flags, "models-max": routing.at_once}), build, target.engine)
    routing = replace(routing, config=command.config)
    routing.ini()
    return routing


def priced_set(name: str, members: PresetSet, target: Target) -> PricedSet | Routing:
    return routing_of(name, members, target) if members.on_demand else price_set(members.presets, target)


@on_host
def with_api_key_if_needed(members: PresetSet) -> PresetSet:
    """Give a new on-demand set an API key, if its build has no other way to keep web pages out."""
    if members.on_demand and not members.on_demand.api_key:
        with contextlib.suppress(UserError, IndexError):  # saving or starting it says what is wrong
            presets = list(map(member_preset, members.presets))
            build = asyncio.run(library.build_of(presets[0]))
            if (
                build
                and not can_limit_origins(build.engine)
                and not any(has_key(library.config_for_tuning(p)) for p in presets)
            ):
                return PresetSet(members.presets, msgspec.structs.replace(members.on_demand, api_key=new_key()))
    return members


def _member(name: str, settings: OnDemand, target: Target) -> Launch:
    preset = member_preset(name)
    if target.build:
        library.config_of(preset)  # this raises an error that names any missing file
    launch = launch_of(preset, target)
    launch = prepare(launch.scenario, launch.asked, launch.build, settings.idle_seconds or launch.sleep_after)
    if (build := launch.build) and (
        unknown := [flag for flag in launch.config.flags if not build.engine.accepts(flag)]
    ):
        raise UserError(f"“{name}” needs --{unknown[0].lstrip('-')}, which the build “{build.name}” lacks.")
    return launch


def _check_names(presets: Sequence[str], alias: str) -> None:
    if not presets:
        raise UserError("Choose at least one preset for the set.")
    if alias and alias != model_id(alias):
        raise UserError(f"The stable name may hold letters, digits and . + - _ only, such as “{model_id(alias)}”.")
    taken: dict[str, str] = {}
    for name in [*presets, alias] if alias else presets:
        if model_id(name) in taken:
            raise UserError(f"Clients could not tell “{taken[model_id(name)]}” from “{name}”. Rename one of them.")
        taken[model_id(name)] = name


def _shared_build(launches: dict[str, Launch]) -> Build | None:
    """Return the build that all members share, since a router starts its models with its own binary.

    Raises `UserError` if they differ, or if the build has no router.
    """
    (first, build), *rest = ((name, launch.build) for name, launch in launches.items())
    for name, other in rest:
        if build and other and build.path != other.path:
            raise UserError(
                f"“{first}” uses the build “{build.name}” and “{name}” uses “{other.name}”, but a set on demand "
                "has one build for all. Run them together instead."
            )
    if build and not build.engine.accepts("models-preset"):
        raise UserError(f"The build “{build.name}” cannot load models on demand. Choose a newer upstream build.")
    return build


def _shared_env(launches: dict[str, Launch]) -> dict[str, str]:
    """Return the variables that all members share, since a router's models inherit its own.

    Raises `UserError` if they differ.
    """
    (first, wanted), *rest = ((name, dict(launch.env)) for name, launch in launches.items())
    for name, env in rest:
        if different := sorted(key for key in wanted | env if wanted.get(key) != env.get(key)):
            raise UserError(f"“{first}” and “{name}” differ in {different[0]}, and a router’s models share variables.")
    return wanted


def _shared_keys(launches: dict[str, Launch]) -> str:
    """Return the API keys that every preset with a key accepts, since a router checks one list for all its models."""
    locked = {name: api_keys_of(launch.config) for name, launch in launches.items() if has_key(launch.config)}
    shared = [key for key in next(iter(locked.values()), []) if all(key in keys for keys in locked.values())]
    if locked and not shared:
        names = " and ".join(f"“{name}”" for name in locked)
        raise UserError(f"No API key could be found that opens {names}. Give the set a key of its own (--api-key).")
    return ",".join(shared)
