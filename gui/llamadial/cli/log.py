"""`llamadial log`: the runtime shape, the recent requests and the findings in a server's log."""

import argparse
import sys
from pathlib import Path

from llamadial.base.files import reason
from llamadial.cli.output import print_json
from llamadial.cli.runtime import facts_json, print_facts, print_request
from llamadial.errors import UserError
from llamadial.server.diagnose.breakdown import breakdowns
from llamadial.server.diagnose.from_log import diagnose, unfinished
from llamadial.server.log.parser import NOT_A_LOG, read_log


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file", nargs="?", metavar="FILE", help="a llama-server log of any length, or - for standard input"
    )
    source.add_argument("--server", metavar="NAME", help="print the log of a server that Llamadial runs")
    view = parser.add_mutually_exclusive_group()
    view.add_argument("--follow", action="store_true", help="with --server, go on printing until it stops")
    view.add_argument("--request", type=int, metavar="N", help="tell only where the time of request N went")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    if args.server is not None:
        from llamadial.cli.server_log import print_server_log  # slow to import

        print_server_log(args.server, args.follow, args.json, args.request)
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
    if not facts.is_log:
        raise UserError(NOT_A_LOG)
    findings, recent = [*diagnose(facts), *unfinished(facts)], breakdowns(facts)
    if args.request is not None:
        print_request(recent, args.request, args.json)
    elif args.json:
        print_json(facts_json(facts, findings, recent))
    else:
        print_facts(facts, findings, recent=recent)
        if not findings:
            whole = facts.serving.load.model and facts.serving.ready
            print("The log shows nothing wrong." if whole else "These lines show nothing wrong; the whole log may.")
