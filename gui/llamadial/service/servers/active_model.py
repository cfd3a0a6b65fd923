"""The model that answers requests now, however its server came to run."""

import asyncio
import contextlib
from dataclasses import dataclass
from pathlib import Path

from llamadial.app.host.machine import this_machine
from llamadial.app.launch.scenario import scenario_for
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.scenario import Scenario
from llamadial.server import preflight
from llamadial.server.api import router
from llamadial.server.api.client import Client
from llamadial.server.command_line import flags_of
from llamadial.server.facts import Facts
from llamadial.service.servers.session import Session


@dataclass(frozen=True)
class ActiveModel:
    title: str
    client: Client
    facts: Facts
    config: Config  # empty when it cannot be known
    model: str | None = None  # its id under a router
    scenario: Scenario | None = None  # known only for what we launched
    pid: int | None = None  # of the process that holds it, where that is known


async def active_model_of(session: Session, model: str | None = None) -> ActiveModel:
    """Under a router, the named model, or else the one that was loaded or shown last. This never loads one."""
    client, facts = session.client, session.facts
    if session.state != "ready" or client is None:
        raise UserError("No server is ready. Launch one, or attach to one by its address.")
    if launch := session.launch:
        return ActiveModel(session.title, client, facts, launch.config, scenario=launch.scenario, pid=session.pid)
    if not (facts.router or session.command):
        title = Path(facts.load.model).stem if facts.load.model else session.title
        pid = session.telemetry.pid
        return ActiveModel(title, client, facts, await asyncio.to_thread(flags_of, pid), pid=pid)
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
    url = Address.of(chosen.config).url
    pid = await asyncio.to_thread(preflight.process_at, url) if session.telemetry.pid else None
    return ActiveModel(title, client, facts.children.get(chosen.id, facts), config, chosen.id, scenario, pid)
