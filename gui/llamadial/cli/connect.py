"""`llamadial connect`: the settings that point a client program at a server. No file is changed."""

import argparse
import asyncio
import sys

from llamadial.cli.launching import launch_from
from llamadial.cli.output import print_json
from llamadial.cli.serving import add_server_options, ready_session, running_server
from llamadial.hardware.monitor import Monitor
from llamadial.service.servers.active_model import active_model_of
from llamadial.service.servers.connect import HIDDEN_KEY, live_connection, planned_connection, without_key
from llamadial.zoo.exporters.clients import CLIENT_TOOLS, Connection


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", choices=list(CLIENT_TOOLS), metavar="TOOL", help=", ".join(CLIENT_TOOLS))
    add_server_options(parser)
    parser.usage = "%(prog)s TOOL [NAME|FILE] [options] [-- FLAGS]"
    parser.add_argument("--show-key", action="store_true", help=f"print the API key instead of {HIDDEN_KEY}")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    tool, server = CLIENT_TOOLS[args.tool], asyncio.run(_connection(args))
    warnings = tool.warnings(server)
    if server.api_key and not args.show_key:
        server = without_key(server)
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
    for file in files:  # only the settings go to the output, so that it can be saved as it is
        print(file.where, file=sys.stderr, flush=True)
        print(file.text, end="", flush=True)
    for warning in warnings:
        print(f"llamadial: {warning}", file=sys.stderr)


async def _connection(args: argparse.Namespace) -> Connection:
    if running := running_server(args):
        async with ready_session(args, running) as session:
            return await live_connection(await active_model_of(session, args.model))
    return planned_connection(*await launch_from(args, Monitor(), fetch=False))
