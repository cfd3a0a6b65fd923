"""Shared code of the commands that query a running server: finding it, or launching it for the purpose."""

import argparse
import contextlib
import os
import sys
from collections.abc import AsyncIterator

from llamadial.cli.launching import add_launch_options, request_from
from llamadial.errors import UserError
from llamadial.service.mirror import Server, Servers, connected
from llamadial.service.servers import operations

ONE_OR_THE_OTHER = "Give either a running server, as in --url 8080, or a preset, model or flags to launch."
NONE_RUNNING = "No server of Llamadial’s is running. Give --url 8080, or a preset, model or flags."


def add_server_options(parser: argparse.ArgumentParser) -> None:
    add_launch_options(parser)
    add = parser.add_argument
    add("--url", metavar="ADDRESS", help="a running server, such as 8080 or host:8080, instead of a preset")
    add("--api-key", metavar="KEY", help="its key (default: LLAMA_API_KEY)")
    add("--model", metavar="NAME", help="which of a router’s models")


async def running_server(args: argparse.Namespace, servers: Servers) -> Server | None:
    """Return the server at --url, the named one if it is running, or with no name the one that was started last."""
    if args.url and (args.preset or args.flags):
        raise UserError(ONE_OR_THE_OTHER)
    if args.url:
        return await servers.attach(args.url, args.api_key or os.environ.get("LLAMA_API_KEY"))
    if args.flags:
        return None
    found = [one for one in servers.running if not args.preset or one.title.casefold() == args.preset.casefold()]
    if not (found or args.preset):
        raise UserError(NONE_RUNNING)
    return found[-1] if found else None


async def ready(server: Server) -> Server:
    if not await server.wait_ready():
        raise UserError(server.failure.message if server.failure else "The server has stopped.")
    return server


@contextlib.asynccontextmanager
async def ready_server(args: argparse.Namespace) -> AsyncIterator[tuple[Servers, Server]]:
    """Yield the servers and the ready one that the arguments name.

    If it is not running, it is launched and stopped afterwards.
    """
    async with connected() as servers:
        if not (server := await running_server(args, servers)):
            request = await request_from(args)
            print(f"Loading {request.name}", file=sys.stderr)
            ((server, _),) = await servers.start(request)
        await (await servers.service()).call(operations.look, server.id)
        yield servers, await ready(server)
