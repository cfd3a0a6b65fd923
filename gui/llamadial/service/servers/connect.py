"""What a client program must be told of a server, whether that is running or only prepared."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from llamadial.app.launch import Launch, Target
from llamadial.app.presets.on_demand import routing_of
from llamadial.app.presets.routing import Routing, model_id
from llamadial.app.presets.sets import PresetSet
from llamadial.app.presets.together import price_set
from llamadial.config.address import Address
from llamadial.errors import UserError
from llamadial.server.api.chat import Chat
from llamadial.server.keys import api_key_of
from llamadial.service.servers.active_model import ActiveModel, active_model_of
from llamadial.service.servers.status import Status
from llamadial.zoo.exporters.clients import Connection
from llamadial.zoo.exporters.subject import Subject

HIDDEN_KEY = "YOUR_API_KEY"
ORIGINS_HINT = (
    "Llamadial admits only this PC’s own web pages. Name any other origin in --cors-origins: a browser extension as "
    "chrome-extension://ID, a site as https://chat.example. The newest builds also need it for a page on another "
    "local port, for a reverse proxy and for Docker’s host.docker.internal."
)


async def live_connection(active: ActiveModel) -> Connection:
    """Return the connection settings of a running model, with the context size that its server reports."""
    client, told = active.client, await Chat(active.client, active.model).properties()
    own_name = PureWindowsPath(told.model_alias).name.removesuffix(".gguf")
    name = own_name if active.title == client.url and own_name else active.title
    subject = Subject(name, active.config, slot_context=told.slot_context, vision=told.vision)
    connection = Connection.of(replace(subject, address=client.url, api_key=client.api_key))
    return replace(connection, model=active.model) if active.model else connection


def planned_connection(launch: Launch, title: str) -> Connection:
    """Return the connection settings of a launch that has not started. This blocks."""
    config, context = launch.config, launch.estimate.shape.n_ctx_slot
    subject = Subject(title, config, slot_context=context, vision=launch.scenario.projector is not None)
    return Connection.of(replace(subject, address=Address.of(config).url, api_key=api_key_of(config)))


def routed_connection(routing: Routing, server: Status | None = None) -> Connection:
    """Return the connection settings of every model of an on-demand set, loaded or not. This blocks.

    The model behind the stable name comes first.
    """
    address = (server and server.url) or Address.of(routing.config).url
    key = server.api_key if server else api_key_of(routing.config)
    names = sorted(routing.launches, key=lambda name: name != routing.aliased)
    members = (planned_connection(routing.launches[name], name) for name in names)
    return Connection.joined(
        [
            replace(one, address=address, api_key=key, model=routing.id_of(name))
            for name, one in zip(names, members, strict=True)
        ]
    )


async def server_connection(server: Status, model: str | None = None) -> Connection:
    """Return the connection settings of a running server.

    For an on-demand set, they cover all its models unless one is named.
    """
    if (routing := server.routing) is None:
        return await live_connection(await active_model_of(server, model))
    return only(await asyncio.to_thread(routed_connection, routing, server), model)


async def connection_with_its_set(server: Status, running: Sequence[Status]) -> Connection:
    """Return the connection settings of a running server, together with those of the ready servers of the same set."""
    others = (one for one in running if one is not server and server.set_name and one.set_name == server.set_name)
    return Connection.joined(
        [
            member
            for one in (server, *others)
            if one.state == "ready"
            for member in (await server_connection(one)).members
        ]
    )


async def set_connection(name: str, members: PresetSet, target: Target, running: Sequence[Status]) -> Connection:
    """Return the connection settings of a set, as it runs or as it would start.

    `running` are the servers that are among the target's neighbours.
    """
    ready = {one.title: one for one in running if one.state == "ready"}
    if members.on_demand:
        if name in ready:
            return await server_connection(ready[name])
        return await asyncio.to_thread(lambda: routed_connection(routing_of(name, members, target)))
    launches = (await asyncio.to_thread(price_set, members.presets, target)).launches
    return Connection.joined(
        [
            await (
                server_connection(ready[title])
                if title in ready
                else asyncio.to_thread(planned_connection, launch, title)
            )
            for title, launch in launches.items()
        ]
    )


def only(connection: Connection, model: str | None) -> Connection:
    """Return only the member whose model id or name is `model`, or the whole connection if that is None."""
    if model is None:
        return connection
    for member in connection.members:
        if model in (member.model, member.name, model_id(member.name)):
            return replace(member, others=())
    raise UserError(f"There is no model “{model}”. There is: {', '.join(one.model for one in connection.members)}.")
