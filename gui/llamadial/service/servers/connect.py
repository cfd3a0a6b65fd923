"""What a client program must be told of a server, whether that is running or only prepared."""

from dataclasses import replace
from pathlib import PureWindowsPath

from llamadial.app.launch import Launch
from llamadial.config.address import Address
from llamadial.server.api.chat import Chat
from llamadial.server.keys import api_key_of
from llamadial.service.servers.active_model import ActiveModel
from llamadial.zoo.exporters.clients import Connection
from llamadial.zoo.exporters.subject import Subject

HIDDEN_KEY = "YOUR_API_KEY"


async def live_connection(active: ActiveModel) -> Connection:
    """With the context that the server itself states."""
    client, told = active.client, await Chat(active.client, active.model).properties()
    own_name = PureWindowsPath(told.model_alias).name.removesuffix(".gguf")
    name = own_name if active.title == client.url and own_name else active.title
    subject = Subject(name, active.config, slot_context=told.slot_context, vision=told.vision)
    connection = Connection.of(replace(subject, address=client.url, api_key=client.api_key))
    return replace(connection, model=active.model) if active.model else connection


def planned_connection(launch: Launch, title: str) -> Connection:
    """Blocks."""
    config, context = launch.config, launch.estimate.shape.n_ctx_slot
    subject = Subject(title, config, slot_context=context, vision=launch.scenario.projector is not None)
    return Connection.of(replace(subject, address=Address.of(config).url, api_key=api_key_of(config)))


def without_key(connection: Connection) -> Connection:
    return replace(connection, api_key=HIDDEN_KEY) if connection.api_key else connection
