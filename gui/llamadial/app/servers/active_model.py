"""The model that answers requests now, however its server came to run."""

import asyncio
import contextlib
from dataclasses import dataclass
from pathlib import Path

import psutil

from llamadial.app.machine import this_machine
from llamadial.app.scenario import scenario_for
from llamadial.app.servers.session import Session
from llamadial.config.argv import parse
from llamadial.config.config import Config
from llamadial.config.paths import with_paths
from llamadial.errors import UserError
from llamadial.fit.scenario import Scenario
from llamadial.server.api import router
from llamadial.server.api.client import Client
from llamadial.server.facts import Facts


@dataclass(frozen=True)
class ActiveModel:
    title: str
    client: Client
    facts: Facts
    config: Config  # empty when it cannot be known
    model: str | None = None  # its id under a router
    scenario: Scenario | None = None  # known only for what we launched


async def active_model_of(session: Session, model: str | None = None) -> ActiveModel:
    """Under a router, the named model, or else the one that was loaded last. This never loads one."""
    client, facts = session.client, session.facts
    if session.state != "ready" or client is None:
        raise UserError("No server is ready. Launch one, or attach to one by its address.")
    if launch := session.launch:
        return ActiveModel(session.title, client, facts, launch.config, scenario=launch.scenario)
    if not (facts.router or session.command):
        title = Path(facts.load.model).stem if facts.load.model else session.title
        return ActiveModel(title, client, facts, await asyncio.to_thread(flags_of, session.telemetry.pid))
    ready = [one for one in await router.list_models(client) if one.ready and model in (None, one.id, *one.aliases)]
    if not ready:
        raise UserError(f"The router has not loaded {f'“{model}”' if model else 'a model'}. Load it first.")
    order = list(facts.children)
    chosen = max(ready, key=lambda one: order.index(one.id) if one.id in order else -1)
    config, scenario = chosen.config.with_flags({"host": None, "port": None, "alias": None, "tags": None}), None
    if session.command and (build := session.command.build):
        machine = await asyncio.to_thread(this_machine, build, session.samples[-1])
        with contextlib.suppress(UserError):
            scenario = await asyncio.to_thread(scenario_for, config, machine, build.engine)
    title = chosen.config.get("tags") or chosen.id
    return ActiveModel(title, client, facts.children.get(chosen.id, facts), config, chosen.id, scenario)


def flags_of(pid: int | None) -> Config:
    """Of a server on this PC that somebody else started, where the system tells."""
    with contextlib.suppress(psutil.Error, OSError):
        if pid is not None:
            process = psutil.Process(pid)
            config = parse(process.cmdline()[1:]).config
            if config.names_model:  # and so not a proxy before it
                return with_paths(config, lambda _, path: str(Path(process.cwd(), path)))
    return Config()
