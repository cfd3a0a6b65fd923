"""`llamadial host`: manage the other PCs that `--on` and the machine menu can use."""

import argparse
import sys

from llamadial.cli.on_host import chosen, install
from llamadial.cli.output import print_json, table_lines
from llamadial.errors import UserError
from llamadial.link import hosts

_ACTIONS = {
    "list": "show the hosts and their forwards (the default action)",
    "add": "add a PC by its SSH destination, and check that it answers",
    "install": "install this version of Llamadial there, for your user and without Qt",
    "disconnect": "close the forwards that “connect” has opened to it",
    "remove": "forget a host; nothing changes on that PC",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action", prog="llamadial host")
    for name, summary in _ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        action.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")
        if name != "list":
            action.add_argument("name", metavar="NAME", help="what you call it")
        if name == "add":
            action.add_argument("destination", metavar="DESTINATION", help="as for ssh: box, or me@192.168.1.20")
            action.add_argument("--program", metavar="PATH", help="Llamadial’s path on that PC")


def run(args: argparse.Namespace) -> None:
    said, problem = "", None
    if args.action == "add":
        added = hosts.add_host(args.name, args.destination, args.program)
        try:
            with chosen(added.name):
                said = f"{added.name} is added. Try “llamadial --on {added.name} status”."
        except UserError as error:
            said, problem = f"{added.name} is added, but cannot be used yet.", str(error)
            print(f"llamadial: {problem}", file=sys.stderr)
    elif args.action == "install":
        install(known := hosts.find_host(args.name))
        said = f"Llamadial is installed on {known.name}."
    elif args.action in ("disconnect", "remove"):
        from llamadial.service.forwards import close_forwards  # slow to import

        close_forwards(name := hosts.find_host(args.name).name)
        if args.action == "remove":
            hosts.remove_host(name)
        said = f"{name} is removed." if args.action == "remove" else f"No port of this PC leads to {name} now."
    listed = _hosts_json()
    if args.json:
        print_json({"hosts": listed, "problem": problem})
    else:
        print(said or "\n".join(table_lines(_rows())) or "There are no hosts. Add one with “llamadial host add”.")


def _hosts_json() -> list[dict[str, object]]:
    stored = hosts.HOSTS.load()
    return [
        {
            "name": one.name,
            "destination": one.destination,
            "program": one.program,
            "forwards": [
                {"port": to.port, "local_port": to.local_port} for to in stored.forwards if to.host == one.name
            ],
        }
        for one in stored.hosts
    ]


def _rows() -> list[tuple[str, ...]]:
    stored = hosts.HOSTS.load()
    return [
        (
            one.name,
            one.destination,
            one.program or "",
            ", ".join(
                f"127.0.0.1:{to.local_port} leads to its port {to.port}"
                for to in stored.forwards
                if to.host == one.name
            ),
        )
        for one in stored.hosts
    ]
