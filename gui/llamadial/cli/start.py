"""`llamadial start`: launch a preset, a model or a set, and leave it running."""

import argparse
import asyncio
import sys

import msgspec

from llamadial.cli.launching import add_launch_options, request_from
from llamadial.cli.output import print_json
from llamadial.cli.runtime import print_findings
from llamadial.service.mirror import Server, connected
from llamadial.service.overview import overview


def configure(parser: argparse.ArgumentParser) -> None:
    add_launch_options(parser, "a preset, a GGUF model or a set; FLAGS replace the preset’s")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    return asyncio.run(_start(args))


async def _start(args: argparse.Namespace) -> int:
    """Start the servers and return the exit status.

    Each is kept only once it is ready, so Ctrl+C during its load stops it.
    """
    request = await request_from(args, sets=True)
    async with connected() as servers:
        print(f"Starting {request.name}", file=sys.stderr, flush=True)
        started = await servers.start(request)
        ready = [server for server, _ in started if await server.wait_ready()]
        await servers.keep(ready)
        if args.json:
            lines = {line.id: line for line in (await (await servers.service()).call(overview)).servers}
            listed = [
                msgspec.to_builtins(lines[one.id]) | {"findings": [finding.as_json() for finding in one.findings]}
                for one, _ in started
                if one.id in lines
            ]
            print_json({"servers": listed})
        else:
            for server, was_running in started:
                _print_outcome(server, was_running)
    return int(len(ready) < len(started))


def _print_outcome(server: Server, was_running: bool) -> None:
    if server.state == "ready":
        print(f"{server.title} is {'already running' if was_running else 'ready'} at {server.url}")
    else:
        print(f"{server.title} {'did not start' if server.failure else 'was stopped'}.")
    print_findings(server.findings)
