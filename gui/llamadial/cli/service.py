"""`llamadial service`: the process that owns the servers. It starts by itself when it is needed."""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

from llamadial import paths
from llamadial.cli.output import print_json, stop_signals
from llamadial.errors import UserError
from llamadial.link import client
from llamadial.link.relay import relay

_ACTIONS = {
    "run": "run it in the foreground",
    "stop": "end it and its servers; those that were told to stay come back when it next starts",
    "install": "start it at login, so that the servers that stay come back after a reboot",
    "remove": "undo install",
    "relay": "join the standard streams to it, which is what “--on” runs over SSH",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action", required=True)
    for name, summary in _ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        action.add_argument("--json", action="store_true", help="print JSON")
        if name == "run":
            action.add_argument("--until-idle", action="store_true", help="end when there is no client and no server")
            action.add_argument("--at-login", action="store_true", help="also start what “autostart” has chosen")


def run(args: argparse.Namespace) -> None:
    if args.action == "relay":
        return relay()
    from llamadial.service import install

    if args.action == "run":
        return _run(args)
    if args.action == "stop":
        message = "The service has ended." if client.stop_service() else "The service is not running."
    elif args.action == "install":
        message = install.install()
    else:
        message = install.remove()
    installed = None if args.action == "stop" and client.remote() else install.is_installed()
    print_json({"installed": installed, "message": message}) if args.json else print(message)
    return None


def _run(args: argparse.Namespace) -> None:
    import asyncio  # slow to import, and the relay needs none of it

    from llamadial.service.daemon import Service
    from llamadial.service.servers.restoring import start_login_choice

    async def serve() -> bool:
        service = Service(resident=not args.until_idle, at_login=args.at_login)
        os.environ["LLAMADIAL_HOME"] = str(paths.home())
        os.chdir(Path(sys.executable).anchor)  # so that it keeps no folder or drive in use
        with stop_signals(partial(asyncio.get_running_loop().call_soon_threadsafe, service.ending.set)):
            return await service.run()

    client.linked("replace")  # which ends an idle service of another version
    client.close()
    if asyncio.run(serve()) or args.until_idle:
        return
    if not args.at_login:
        raise UserError("The service is running already. “llamadial service stop” ends it.")
    client.started().ask(start_login_choice)
