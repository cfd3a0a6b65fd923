"""`llamadial engine`: list, install, update, compare and name llama.cpp builds."""

import argparse
import asyncio
import sys
from typing import Any

from llamadial.app.host.builds import install, registry
from llamadial.app.host.builds.discovery import NO_BUILD, known_builds
from llamadial.app.host.builds.installed import installed
from llamadial.app.host.settings import NamedBuild
from llamadial.base import host
from llamadial.base.units import size_text
from llamadial.cli.engine_compare import compare, configure_comparison
from llamadial.cli.output import print_json
from llamadial.cli.progress import shown_job
from llamadial.config.argv import command_text
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.server.builds.install.target import BACKENDS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(action=_list)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", prog="llamadial engine")

    def action(name: str, perform: object, summary: str, named: str | None = None) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")
        added.set_defaults(action=perform)
        if named:
            added.add_argument("name", metavar="NAME", help=named)
        return added

    action("list", _list, "show each build and the cards that it sees (the default action)")
    adding = action("install", _install, "install the build that suits this machine")
    adding.add_argument("--source", choices=install.SOURCES, help="default: official, or conda-forge if that fails")
    adding.add_argument("--backend", choices=BACKENDS, help="default: the best that this machine can run")
    adding.add_argument("--version", metavar="TAG", help="such as b11434; default: the latest")
    adding.add_argument("--name", help="default: SOURCE-BACKEND")
    update = action("update", _update, "update installed builds, keeping the present version to go back to")
    update.add_argument("name", metavar="NAME", nargs="?", help="default: all that Llamadial installed")
    action("rollback", _rollback, "go back to the version before the last update", "an installed build")
    configure_comparison(action("compare", None, "time a preset on a build and on its version before the last update"))
    add = action("add", _add, "name a llama-server of your own", "what to call it")
    add.add_argument("path", metavar="PATH", help="its llama-server or llama, or their folder")
    add.add_argument("--env", action="append", default=[], metavar="NAME=VALUE", help="set for it; repeats")
    add.add_argument("--fork", help=f"such as {', '.join(features.FORKS)}, if its help does not reveal that")
    add.add_argument("--replace", action="store_true", help="change the build of that name")
    action("use", _use, "make a build the default", "a build")
    action("remove", _remove, "forget a build, and delete it if Llamadial installed it", "a build")


def run(args: argparse.Namespace) -> None:
    """Run the action. With --json, all but `compare` print the builds as they are afterwards, and any warnings."""
    if args.action is None:
        compare(args)
        return
    args.warnings = []
    said = args.action(args)
    if args.json:
        print_json({"builds": asyncio.run(_builds_json()), "warnings": args.warnings})
        return
    for warning in args.warnings:
        print(f"llamadial: {warning}", file=sys.stderr)
    print(said or "\n".join(map(_text, asyncio.run(_builds_json()))) or NO_BUILD)


def _list(args: argparse.Namespace) -> None:
    """Do nothing: `run` prints the list when an action returns no text."""


def _install(args: argparse.Namespace) -> str:
    with shown_job() as job:
        outcome = asyncio.run(install.install(job, args.source, args.backend, args.version, args.name))
    args.warnings += outcome.warnings
    said = outcome.summary + _offer(outcome)
    if (default := known_builds()[0].name) != outcome.build.name:
        return f"{said}\nThe default is still “{default}”; change it with “llamadial engine use”."
    return said


def _update(args: argparse.Namespace) -> str:
    names = [args.name] if args.name else list(installed())
    if not names:
        raise UserError("Llamadial has installed no build yet. Use “llamadial engine install”.")
    with shown_job() as job:
        outcomes = [asyncio.run(install.update(name, job)) for name in names]
    args.warnings += [warning for outcome in outcomes for warning in outcome.warnings]
    return "\n".join(outcome.summary + _offer(outcome) for outcome in outcomes)


def _offer(outcome: install.Outcome) -> str:
    if not (outcome.changed and (previous := outcome.installed.previous)):
        return ""
    command = command_text([*host.command(), "engine", "compare", outcome.build.name])
    return f"\nTo see whether it is as fast as {previous.version}, which is kept, run: {command}"


def _rollback(args: argparse.Namespace) -> str:
    return f"“{args.name}” is now {registry.go_back(args.name).current.version}."


def _add(args: argparse.Namespace) -> None:
    named = NamedBuild(args.name, args.path, registry.parse_env("\n".join(args.env)), args.fork)
    asyncio.run(registry.save(named, args.name if args.replace else None))


def _use(args: argparse.Namespace) -> str:
    registry.make_default(args.name)
    return f"“{args.name}” is now the default."


def _remove(args: argparse.Namespace) -> str:
    registry.remove(args.name)
    return f"“{args.name}” is removed."


async def _builds_json() -> list[dict[str, Any]]:
    return [
        {
            "name": status.named.name,
            "default": index == 0,
            "path": status.named.path,
            "env": status.shown_env,
            "version": status.version,
            "fork": status.fork,
            "source": status.installed and status.installed.source,
            "backend": status.installed and status.installed.backend,
            "previous_version": status.previous_version,
            "devices": [{"id": one.id, "name": one.name, "total_mib": one.total_mib} for one in status.devices],
            "problem": status.problem,
        }
        for index, status in enumerate(await registry.entries())
    ]


def _text(build: dict[str, Any]) -> str:
    cards = ", ".join(f"{one['id']} {one['name']} ({size_text(one['total_mib'])})" for one in build["devices"])
    title = "  ".join(filter(None, [build["name"], build["version"], build["fork"]]))
    details = [build["path"], build["problem"] or cards or "No GPU", *map("=".join, build["env"].items())]
    return "\n    ".join([f"{'*' if build['default'] else ' '} {title}", *details])
