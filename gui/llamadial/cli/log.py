"""`llamadial log`: the runtime shape and findings from a server log."""

import argparse
import sys
from pathlib import Path

from llamadial.base.files import reason
from llamadial.cli.output import print_json
from llamadial.cli.runtime import facts_json, print_facts
from llamadial.errors import UserError
from llamadial.server.diagnose.from_log import diagnose, unfinished
from llamadial.server.facts import Facts
from llamadial.server.log.parser import NOT_A_LOG, read_log


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file", nargs="?", metavar="FILE", help="a llama-server log of any length, or - for standard input"
    )
    source.add_argument("--server", metavar="NAME", help="print the log of a server that Llamadial runs")
    parser.add_argument("--follow", action="store_true", help="with --server, go on printing until it stops")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    if args.server is not None:
        from llamadial.cli.server_log import print_server_log  # slow to import

        print_server_log(args.server, args.follow, args.json)
    elif args.follow:
        raise UserError("--follow goes with --server.")
    else:
        _explain_file(args)


def _explain_file(args: argparse.Namespace) -> None:
    try:
        if args.file == "-":
            facts = read_log(sys.stdin.buffer)
        else:
            with Path(args.file).open("rb") as file:
                facts = read_log(file)
    except OSError as error:
        raise UserError(f"Cannot read {args.file}: {reason(error)}.") from error
    if facts == Facts():
        raise UserError(NOT_A_LOG)
    findings = [*diagnose(facts), *unfinished(facts)]
    if args.json:
        print_json(facts_json(facts, findings))
    else:
        print_facts(facts, findings)
        if not findings:
            print("The log shows nothing wrong.")
