"""`llamadial connect`: the settings that point a client program at a server. No file is changed."""

import argparse
import asyncio
import contextlib
import sys
from dataclasses import replace

from llamadial.app.presets.sets import set_named
from llamadial.base import host
from llamadial.cli.launching import launch_from
from llamadial.cli.output import keep_output_private, print_json
from llamadial.cli.serving import NONE_RUNNING, add_server_options, ready, running_server
from llamadial.errors import UserError
from llamadial.link import client
from llamadial.service.beside import detect_beside_running
from llamadial.service.mirror import Servers, connected
from llamadial.service.reaching import forwarded, opening, over_the_network
from llamadial.service.servers.connect import (
    HIDDEN_KEY,
    ORIGINS_HINT,
    only,
    planned_connection,
    server_connection,
    set_connection,
)
from llamadial.zoo.exporters.clients import CLIENT_TOOLS, Connection


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", choices=list(CLIENT_TOOLS), metavar="TOOL", help=", ".join(CLIENT_TOOLS))
    add_server_options(parser)
    parser.usage = "%(prog)s TOOL [NAME|FILE|SET] [options] [-- FLAGS]"
    parser.add_argument("--show-key", action="store_true", help=f"print the API key instead of {HIDDEN_KEY}")
    tip = "with --on, give that PC’s own network address instead of a forward over SSH"
    parser.add_argument("--direct", action="store_true", help=tip)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    tool, server = CLIENT_TOOLS[args.tool], asyncio.run(_reachable_connection(args))
    warnings = tool.warnings(server)
    if server.has_key and args.show_key:
        keep_output_private()
    elif server.has_key:
        server = server.with_keys_as(HIDDEN_KEY)
        warnings.append(f"Put your key in the place of {HIDDEN_KEY}, or give --show-key.")
    files = tool.write(server)
    if args.json:
        facts = {
            "base_url": server.base_url,
            "model": server.model,
            "api_key": server.api_key,
            "context": server.context,
        }
        print_json(facts | {"files": [file._asdict() for file in files], "warnings": warnings})
        return
    for file in files:  # only the settings go to standard output, so that it can be saved as a file
        print(file.where, file=sys.stderr, flush=True)
        print(file.text, end="", flush=True)
    for warning in warnings:
        print(f"llamadial: {warning}", file=sys.stderr)
    print(ORIGINS_HINT, file=sys.stderr)


async def _reachable_connection(args: argparse.Namespace) -> Connection:
    if not args.direct:
        connection = await forwarded(await _connection(args))
        if host.other() and not args.json:
            print(
                f"The address leads to {host.name()} over SSH. --direct gives one that needs no Llamadial.",
                file=sys.stderr,
            )
        return connection
    async with connected() as servers:
        if not (server := await running_server(args, servers)):
            raise UserError("--direct needs a server that is running.")
        if opening((await ready(server)).flags, server.api_key):
            raise UserError(
                f"“{server.title}” must listen on the network, with a key. Start it with "
                "“-- --host 0.0.0.0 --api-key KEY”, or save its set with --public and --api-key."
            )
        return await over_the_network(await server_connection(server, args.model), server.flags)


async def _connection(args: argparse.Namespace) -> Connection:
    """Return the connection settings of the running server or, if it is not running, of the launch as it would start.

    Only --url starts the service.
    """
    if args.preset and not (args.flags or args.url) and (found := set_named(args.preset)):
        target = await asyncio.to_thread(detect_beside_running)
        async with connected() if target.neighbours else contextlib.nullcontext(Servers()) as servers:
            return only(await set_connection(*found, target, servers.running), args.model)
    if args.url or await asyncio.to_thread(client.running):
        async with connected() as servers:
            if server := await running_server(args, servers):
                connection = await server_connection(await ready(server), args.model)
                return replace(connection, api_key=args.api_key) if args.api_key else connection
    if not (args.preset or args.flags):
        raise UserError(NONE_RUNNING)
    return planned_connection(*await launch_from(args, fetch=False))
