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
    parser.add_argument("file", metavar="FILE", help="a llama-server log of any length, or - for standard input")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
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
