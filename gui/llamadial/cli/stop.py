"""`llamadial stop`: end a server, a set or all of them, whoever started them."""

import argparse

from llamadial.app.host.kept import forget_named
from llamadial.cli.output import print_json
from llamadial.errors import UserError
from llamadial.link import client
from llamadial.service.servers.operations import stop_named


def configure(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("name", nargs="?", metavar="NAME", help="a server or a set, as “llamadial status” names it")
    choice.add_argument("--all", action="store_true", help="every server")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    link = client.linked("replace")
    stopped = link.ask(stop_named, args.name) if link else forget_named(args.name)
    if args.name is not None and not stopped:
        raise UserError(f"No server or set named “{args.name}” is running. “llamadial status” shows them.")
    if args.json:
        print_json({"stopped": stopped})
    else:
        print("\n".join(f"Stopped {name}." for name in stopped) or "No server is running.")
