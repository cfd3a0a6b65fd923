"""Starts servers. Only this module decides a launch's build, port and neighbours, and keeps one from starting twice."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Literal

import msgspec

from llamadial.app.host.builds.discovery import NO_BUILD, open_build
from llamadial.app.host.kept import KeptServer, StartRequest, worth_keeping
from llamadial.app.launch import Command, Launch, assemble
from llamadial.app.launch.dry_run import Unchecked, check
from llamadial.app.presets import library
from llamadial.app.presets.on_demand import routing_of
from llamadial.app.presets.routing import Routing
from llamadial.app.presets.sets import set_named
from llamadial.app.presets.together import member_preset
from llamadial.base import origin
from llamadial.base.host import lasting
from llamadial.config import groups
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.config.paths import with_paths
from llamadial.errors import UserError
from llamadial.fit.findings import Finding
from llamadial.fit.neighbour import Neighbour
from llamadial.fit.result import DryRun, Estimate
from llamadial.link.messages import operation
from llamadial.server import preflight
from llamadial.service.servers import kept
from llamadial.service.servers.pool import CALLER, Caller, Pool
from llamadial.service.servers.router import write_files
from llamadial.service.servers.session import Session


class Placing(msgspec.Struct, frozen=True):
    """Where a launch goes among the running servers, as a user has chosen it."""

    instead_of: int | None = None  # the id of the server to replace; None to run beside them all
    room_for: tuple[Neighbour, ...] = ()  # presets that are not running yet, to leave memory for
    dry_runs: tuple[DryRun, ...] = ()  # the dry runs that have already been made for this model


class Started(msgspec.Struct, frozen=True):
    id: int
    run: int  # the server's `Status.run` after this start
    outcome: Literal["started", "was running"] = "started"


class Forecast(msgspec.Struct, frozen=True):
    """The predicted result of starting a server."""

    estimate: Estimate | None  # None for a set on demand
    port: int | None
    obstacle: str  # why it could not start, or ""


@operation
@lasting
async def start(request: StartRequest, placing: Placing | None = None) -> AsyncIterator[Started]:
    """Start a request's servers, and yield each once its process exists or has failed.

    A set's members load one after another.
    """
    caller = CALLER.get()
    requests = await members_of(request)
    for member in requests:
        session, outcome = await start_one(caller.pool, member, caller, placing, as_state=bool(member.set_name))
        yield Started(session.id, session.run, outcome)
        # The user has stopped it.
        if member is not requests[-1] and not await session.wait_ready() and session.state == "stopped":
            return


@operation
async def forecast(request: StartRequest, placing: Placing) -> Forecast:
    pool = CALLER.get().pool
    replaced = pool.find(placing.instead_of)
    command = await command_for(pool, await named(request), placing, replaced)
    estimate = command.estimate if isinstance(command, Launch) else None
    return Forecast(estimate, command.port, await _obstacle(command, [replaced] if replaced else []))


@operation
async def make_way_for(name: str) -> None:
    """Stop all servers that are not in this set.

    If a member could not start even then, stop nothing and raise `UserError`.
    """
    pool, requests = CALLER.get().pool, await members_of(StartRequest(name))
    names = {request.name for request in requests}
    ending = [one for one in pool.running if one.title not in names]
    for request in requests if ending else ():
        if all(one.title != request.name for one in pool.running):
            try:
                why = await _obstacle(await command_for(pool, request, Placing(), None, ending), ending)
            except UserError as error:
                why = str(error)
            if why:
                raise UserError(f"Nothing was stopped, since “{request.name}” could not start. {why}")
    await kept.forget([one.title for one in ending])
    await pool.stop(ending)


async def members_of(request: StartRequest) -> list[StartRequest]:
    """Return a request for each preset of a set that runs together, and otherwise the one request."""
    found = None if request.config or request.set_name else await asyncio.to_thread(set_named, request.name)
    if found and not found[1].on_demand:
        return [StartRequest(name, build=request.build, set_name=found[0]) for name in found[1].presets]
    return [await named(request)]


async def start_one(
    pool: Pool, request: StartRequest, owner: Caller | None, placing: Placing | None = None, as_state: bool = False
) -> tuple[Session, Literal["started", "was running"]]:
    """Start one server unless it is already running, and return its session and which of the two it was.

    With `as_state`, a request that cannot be made into a command gives a failed session instead of raising.
    """
    async with pool.starting:
        replaced = pool.find(placing.instead_of) if placing else None
        if same := _already_running(pool, request, replaced, placing is not None):
            same.set_name = request.set_name or same.set_name
            return same, "was running"
        try:
            command = await command_for(pool, request, placing or Placing(), replaced)
        except UserError as error:
            if not as_state:
                raise
            session = _session_for(pool, request, owner, None)
            await session.refuse(request.name, Finding("member-missing", "error", str(error)))
            return session, "started"
        if replaced and replaced.stoppable and (why := await _obstacle(command, [replaced])):
            raise UserError(f"“{replaced.title}” keeps running, since “{request.name}” could not start. {why}")
        if isinstance(command, Routing):
            await asyncio.to_thread(write_files, command)
        title = _free_title(pool, request.name, replaced)
        stays = bool(replaced and replaced.kept and replaced.title == title)
        if replaced and replaced.kept and not stays:
            await kept.forget([replaced.title])
        session = _session_for(pool, msgspec.structs.replace(request, name=title), None if stays else owner, replaced)
        await session.start(command, title)
    if stays:
        await kept.remember([session])
    return session, "started"


async def named(request: StartRequest) -> StartRequest:
    """Return the request with the name as it is stored, and with paths that do not depend on the client's folder."""
    if config := request.config:
        fetched = config.only(groups.REPOS).flags  # with a repository flag, a path names a file in that repository
        config = config if fetched else with_paths(config, lambda _, path: origin.absolute(path))
        return msgspec.structs.replace(request, config=config)
    if request.set_name:
        return request
    found = await asyncio.to_thread(set_named, request.name)
    name = found[0] if found else (await asyncio.to_thread(library.find_preset, request.name)).name
    return msgspec.structs.replace(request, name=name)


def _already_running(pool: Pool, request: StartRequest, replaced: Session | None, placed: bool) -> Session | None:
    """Return the running server that already is what was asked for, if there is one.

    Unless the user has `placed` the launch, raise `UserError` if one has the same name, port and model but other flags.
    """
    config = request.config
    for session in (one for one in pool.running if one is not replaced and one.title == request.name):
        if config is None:
            return session
        port = Address.of(config.effective()).port
        if port and session.launch and Address.of(session.launch.asked).port == port:
            if session.runs(config):
                return session
            if session.has_model_of(config) and not placed:
                raise UserError(
                    f"“{session.title}” is already running, with other flags. Stop it, or give another --port."
                )
    return None


async def command_for(
    pool: Pool, request: StartRequest, placing: Placing, replaced: Session | None, ending: Sequence[Session] = ()
) -> Command:
    """Return what would run for a request, beside the servers that are neither `replaced` nor `ending`."""
    config, preset = request.config, None
    found = None if config or request.set_name else await asyncio.to_thread(set_named, request.name)
    if not (config or found):
        preset = await asyncio.to_thread(member_preset if request.set_name else library.find_preset, request.name)
        config = await asyncio.to_thread(library.config_of, preset)
    build = await (library.build_of(preset) if preset and not request.build else open_build(request.build))
    if build is None:
        raise UserError(NO_BUILD)
    target, gone = await pool.target(build, replaced), {one.title for one in ending}
    target = replace(
        target, neighbours=(*(one for one in target.neighbours if one.name not in gone), *placing.room_for)
    )
    if found:
        name, members = found
        if request.port and members.on_demand:
            served = msgspec.structs.replace(members.on_demand, port=request.port)
            members = msgspec.structs.replace(members, on_demand=served)
        return await asyncio.to_thread(routing_of, name, members, target)
    assert config
    launch = await asyncio.to_thread(
        assemble, config.with_flags({"port": request.port}) if request.port else config, target
    )
    return launch.with_scenario(replace(launch.scenario, dry_runs=placing.dry_runs)) if placing.dry_runs else launch


def _session_for(pool: Pool, request: StartRequest, owner: Caller | None, replaced: Session | None) -> Session:
    """Return the session to start a request in: the replaced one, a failed one of the same name, or a new one."""
    earlier = (one for one in pool.sessions if one.title == request.name and one.source == "launched")
    session = replaced or next((one for one in earlier if not one.stoppable), None) or pool.new(owner)
    session.set_name = request.set_name or (session.set_name if session.title == request.name else "")
    session.owner, session.asked = owner, KeptServer(request, worth_keeping(origin.Origin.here()))
    return session


def _free_title(pool: Pool, title: str, replaced: Session | None) -> str:
    taken = {one.title for one in pool.running if one is not replaced}
    return next(one for one in (f"{title} ({n})" if n > 1 else title for n in count(1)) if one not in taken)


async def _obstacle(command: Command, replaced: Sequence[Session]) -> str:
    """Return why a command would fail, as far as can be told while the servers that it replaces still run."""
    freed = {session.port for session in replaced}
    config: Config = (
        command.config.with_flags({"port": 0}) if command.port and command.port in freed else command.config
    )
    if found := await asyncio.to_thread(preflight.obstacle, config.without(groups.ROUTER)):
        return found.message
    if not isinstance(command, Launch):
        return ""
    if failing := [link.problem for link in command.scenario.machine.links if link.problem]:
        return " ".join(failing)
    with contextlib.suppress(Unchecked):
        command = command if command.estimate.problem else await check(command)
    return command.estimate.problem
