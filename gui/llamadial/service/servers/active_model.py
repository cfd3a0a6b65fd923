"""The model that is answering requests, whether its server was launched, attached to or is a router."""

import asyncio
from dataclasses import dataclass
from pathlib import PureWindowsPath

from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.scenario import Scenario
from llamadial.server import preflight
from llamadial.server.api import router
from llamadial.server.api.client import Client
from llamadial.server.facts import Facts
from llamadial.service.servers.status import Status


@dataclass(frozen=True)
class ActiveModel:
    title: str
    client: Client
    facts: Facts
    config: Config  # empty when it cannot be known
    model: str | None = None  # its id under a router
    scenario: Scenario | None = None  # known only for what we launched
    pid: int | None = None  # the process that holds the model, if that is known


async def active_model_of(server: Status, model: str | None = None) -> ActiveModel:
    """Return the model that a server is serving. Raises `UserError` if none is ready, and never loads one.

    For a router, that is the named model, or else the one that was loaded or shown last.
    """
    client, facts = await server.connect(), server.facts
    if client is None:
        raise UserError("No server is ready. Launch one, or attach to one by its address.")
    if launch := server.launch:
        return ActiveModel(server.title, client, facts, launch.config, scenario=launch.scenario, pid=server.pid)
    if not (facts.router or server.routing):
        title = PureWindowsPath(facts.load.model).stem if facts.load.model else server.title
        return ActiveModel(title, client, facts, server.flags, pid=server.telemetry.pid)
    ready = [one for one in await router.list_models(client) if one.ready and model in (None, one.id, *one.aliases)]
    if not ready:
        raise UserError(f"The router has not loaded {f'“{model}”' if model else 'a model'}. Load it first.")
    order = list(facts.children)
    chosen = max(ready, key=lambda one: order.index(one.id) if one.id in order else -1)
    config = chosen.config.with_flags({"host": None, "port": None, "alias": None, "tags": None})
    scenario = launch.scenario if (launch := server.telemetry.routed.get(chosen.id)) else None
    title, url = chosen.config.get("tags") or chosen.id, Address.of(chosen.config).url
    pid = await asyncio.to_thread(preflight.process_at, url) if server.telemetry.pid else None
    return ActiveModel(title, client, facts.children.get(chosen.id, facts), config, chosen.id, scenario, pid)
