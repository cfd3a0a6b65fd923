"""A running router's models: listing, loading and unloading them. Nothing here loads one unasked."""

import asyncio
from dataclasses import dataclass

import msgspec

from llamadial.config.argv import parse
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.server.api.client import Client

_POLL_SECONDS = 0.15
# Only these states end by themselves. Waiting out any other, such as one that a newer build adds, could take for ever.
_UNDER_WAY = ("downloading", "downloaded", "loading")


class _Status(msgspec.Struct):
    value: str
    args: list[str] = []
    failed: bool = False


class _Entry(msgspec.Struct):
    id: str
    status: _Status
    aliases: list[str] = []


@dataclass(frozen=True)
class RoutedModel:
    id: str
    aliases: tuple[str, ...]
    state: str  # unloaded, incomplete, downloading, downloaded, loading, loaded, sleeping or failed
    config: Config  # as the router starts it

    @property
    def running(self) -> bool:
        return self.ready or self.state in _UNDER_WAY

    @property
    def ready(self) -> bool:
        return self.state in ("loaded", "sleeping")


async def list_models(client: Client, reload: bool = False) -> list[RoutedModel]:
    """Return the router's models.

    With `reload`, it first reads its preset file again and unloads the models that changed. Older builds ignore that.
    """
    reply = await (client.get("/models", 60, reload="1") if reload else client.get("/models"))
    try:
        entries = msgspec.convert(reply["data"], list[_Entry])
    except (KeyError, TypeError, msgspec.ValidationError):
        raise UserError(f"The server at {client.url} is not a router.") from None
    return [
        RoutedModel(e.id, tuple(e.aliases), "failed" if e.status.failed else e.status.value, _config(e.status.args))
        for e in entries
    ]


async def find_model(client: Client, name: str) -> RoutedModel:
    """Return the model that has this id or alias."""
    models = await list_models(client)
    found = next((model for model in models if name == model.id or name in model.aliases), None)
    if found is None:
        raise UserError(f"The router has no model “{name}”. It has: {', '.join(m.id for m in models) or 'none'}.")
    return found


async def load(client: Client, name: str) -> RoutedModel:
    """Load a model, and return once it is ready or has failed. At `--models-max`, the router unloads another."""
    model = await find_model(client, name)
    if model.state == "incomplete":
        raise UserError(f"The router's download of “{model.id}” never finished. Download the model again.")
    if not model.running:
        await client.post("/models/load", {"model": model.id}, 60)
    while (model := await find_model(client, name)).running and not model.ready:
        await asyncio.sleep(_POLL_SECONDS)
    return model


async def unload(client: Client, name: str) -> None:
    model = await find_model(client, name)
    if model.running:
        await client.post("/models/unload", {"model": model.id}, 60)
    while (await find_model(client, name)).running:
        await asyncio.sleep(_POLL_SECONDS)


def _config(args: list[str]) -> Config:
    return parse(args[1:]).config
