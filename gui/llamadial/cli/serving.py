"""What the commands that ask a running server share: finding it, or launching it for the purpose."""

import argparse
import contextlib
import os
import sys
from collections.abc import AsyncIterator

from llamadial.cli.launching import add_launch_options, launch_from
from llamadial.errors import UserError
from llamadial.hardware.monitor import Monitor
from llamadial.service.servers.reaching import running_servers
from llamadial.service.servers.session import Session
from llamadial.zoo.format.wording import printable

ONE_OR_THE_OTHER = "Give either a running server, as in --url 8080, or a preset, model or flags to launch."
Address = tuple[str, str | None]  # and its key


def add_server_options(parser: argparse.ArgumentParser) -> None:
    add_launch_options(parser)
    add = parser.add_argument
    add("--url", metavar="ADDRESS", help="a running server, such as 8080 or host:8080, instead of a preset")
    add("--api-key", metavar="KEY", help="its key (default: LLAMA_API_KEY)")
    add("--model", metavar="NAME", help="which of a router’s loaded models")


def running_server(args: argparse.Namespace) -> Address | None:
    """The one at --url, the named preset's if it is running, or with no name the latest that Llamadial started."""
    if args.url and (args.preset or args.flags):
        raise UserError(ONE_OR_THE_OTHER)
    if args.url:
        return args.url, args.api_key or os.environ.get("LLAMA_API_KEY")
    for title, url, key in () if args.flags else running_servers():
        if (args.preset or title).casefold() == title.casefold():
            return url, args.api_key or key
    if not (args.preset or args.flags):
        raise UserError("No server of Llamadial’s is running. Give --url 8080, or a preset, model or flags.")
    return None


@contextlib.asynccontextmanager
async def ready_session(args: argparse.Namespace, running: Address | None) -> AsyncIterator[Session]:
    """Without a running server, one is launched, and stopped afterwards."""
    session = Session(Monitor())
    try:
        if running:
            await session.attach(*running)
        else:
            launch, title = await launch_from(args, session.monitor)
            print(f"Loading {printable(title)}", file=sys.stderr)
            await session.start(launch, title)
        if not await session.wait_ready():
            raise UserError(session.failure.message if session.failure else "The server has stopped.")
        yield session
    finally:
        await session.stop()
