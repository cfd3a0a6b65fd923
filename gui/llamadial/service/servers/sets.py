"""Starting several presets as one."""

import asyncio
from collections.abc import Sequence
from functools import partial

from llamadial.app.host.builds.discovery import NO_BUILD
from llamadial.app.host.machine import this_machine
from llamadial.app.launch import Launch, Target, assemble
from llamadial.app.presets import library
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.neighbour import Neighbour
from llamadial.server.builds.probe import Build
from llamadial.service.servers.launcher import Launcher, obstacle
from llamadial.service.servers.neighbours import planned
from llamadial.service.servers.pool import Pool
from llamadial.service.servers.session import Session


async def start_set(presets: Sequence[str], pool: Pool, launcher: Launcher, alone: bool = False) -> list[Session]:
    """Each in turn, once the one before has loaded or failed. One that runs already is left as it is.

    With `alone`, all other servers are stopped first, unless one of the presets could not start.
    """
    members: dict[str, tuple[Config, Build]] = {}
    for name in presets:
        preset = await asyncio.to_thread(library.find_preset, name)
        if (build := await library.build_of(preset)) is None:
            raise UserError(NO_BUILD)
        members[preset.name] = await asyncio.to_thread(library.config_of, preset), build
    ending = [one for one in pool.running if alone and one.title not in members]
    neighbours = tuple(one for one in pool.neighbours() if not alone or one.name in members)
    waiting = {title: member for title, member in members.items() if all(one.title != title for one in pool.running)}
    for title, (config, build) in waiting.items() if ending else ():
        launch = await asyncio.to_thread(_launch, pool, config, build, neighbours)
        if why := await obstacle(launch, ending):
            raise UserError(f"Nothing was stopped, since “{title}” could not start. {why}")
        neighbours += (planned(title, launch),)
    await asyncio.gather(*map(pool.close, ending))
    for title, (config, build) in waiting.items():
        session = await launcher.start(title, config, partial(_launch, pool, config, build), pool.vacant(title))
        if session and not await session.wait_ready() and session.state == "stopped":  # by the user
            break
    return [one for one in pool.sessions if one.title in members]


def _launch(pool: Pool, config: Config, build: Build, neighbours: tuple[Neighbour, ...]) -> Launch:
    return assemble(config, Target(this_machine(build, pool.monitor.sample(*pool.pids)), build, neighbours=neighbours))
