"""`llamadial selftest`: ask a server whether it does what clients need."""

import argparse
import asyncio
import sys

from llamadial.base.units import parse_tokens
from llamadial.cli.output import print_json
from llamadial.cli.serving import add_server_options, ready_server
from llamadial.server.diagnose.from_log import fix_text
from llamadial.server.selftest.context import USUAL_DEPTH
from llamadial.server.selftest.outcome import CheckResult
from llamadial.service.servers.active_model import active_model_of
from llamadial.service.servers.selftest import CHECKS, DEEP_CHECK, Check, SelfTest
from llamadial.zoo.format.wording import printable


def configure(parser: argparse.ArgumentParser) -> None:
    add_server_options(parser)
    tip = "the most tokens that the deep check reads; 0 leaves it out (default: %(default)s)"
    parser.add_argument("--depth", default=str(USUAL_DEPTH), metavar="N", help=tip)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    test = asyncio.run(_run(args, parse_tokens(args.depth)))
    if args.json:
        checks = [_as_json(check, outcome) for check, outcome in test.outcomes.items()]
        print_json({"title": test.active.title, "sound": test.sound, "summary": test.summary(), "checks": checks})
    else:
        print(test.summary())
    return int(not test.sound)


async def _run(args: argparse.Namespace, depth: int) -> SelfTest:
    async with ready_server(args) as (_, server):
        test = await SelfTest.prepare(await active_model_of(server, args.model), depth)

        def report() -> None:
            if test.outcomes and not args.json:  # each change is emitted after one more result
                print(_as_text(*[*test.outcomes.items()][-1]), flush=True)
            if test.current == DEEP_CHECK and test.outcomes[CHECKS[-2]].status != "skip":
                print(test.forecast(), file=sys.stderr)

        test.changed.subscribe(report)
        await test.run()
    return test


def _as_json(check: Check, outcome: CheckResult) -> dict[str, object]:
    fix = outcome.fix and outcome.fix.as_json()
    return {"id": check.id, "status": outcome.status, "cause": outcome.cause, "message": outcome.message, "fix": fix}


def _as_text(check: Check, outcome: CheckResult) -> str:
    status = {"setup": "FAIL", "model": "weak", None: outcome.status}[outcome.cause]
    fix = f"\n      {fix_text(outcome.fix)}" if outcome.fix else ""
    return f"{status}  {check.title}: {printable(outcome.message)}{fix}"
