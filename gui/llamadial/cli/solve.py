"""`llamadial solve`: keep the flags, and choose the placement, the context or the quant."""

import argparse
import asyncio
from typing import Any, get_args

from llamadial.app.advise.solve import SolverGoal, solve
from llamadial.app.host.models.quants import all_variants, variant_in
from llamadial.app.launch.assessment import Assessment, assess
from llamadial.base.units import parse_tokens
from llamadial.cli.output import print_json
from llamadial.cli.pricing import add_pricing_options, priced_launch
from llamadial.cli.report import bare_args, report_json, report_text
from llamadial.config import groups
from llamadial.config.argv import command_text, from_args
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.solver.request import MIXED_TURN
from llamadial.fit.speed.turn import USES

_OPEN = ("auto", "-1")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "llamadial solve [MACHINE] [--margin MIB] [--goal GOAL] [--for USE] [--check] [--json] -- FLAGS"
    parser.add_argument(
        "--goal",
        choices=get_args(SolverGoal),
        default="speed",
        help="the fastest placement (default); or the longest context, or the best quant, at the placement in FLAGS",
    )
    parser.add_argument(
        "--min-tps", type=float, metavar="N", help="with context or quant: choose the placement, keeping this speed"
    )
    parser.add_argument("--for", dest="use", choices=USES, help="the use by which cards are ranked (default: a mix)")
    parser.add_argument("--replace", action="store_true", help="choose anew even the placement that FLAGS state")
    add_pricing_options(parser)


def run(args: argparse.Namespace) -> None:
    config, depth = from_args(args.flags), parse_tokens(args.depth)
    if args.min_tps is not None and (args.goal == "speed" or not args.min_tps > 0):
        raise UserError("--min-tps takes a positive number, and goes with --goal context or --goal quant.")
    launch = priced_launch(args, config)
    locked = given_flags(config) - (groups.PLACEMENT if args.replace else set())
    variants = [*all_variants(variant_in(launch.asked))][-1] if args.goal == "quant" else ()
    turn = USES[args.use] if args.use else MIXED_TURN
    solved = asyncio.run(solve(launch, args.goal, locked, args.min_tps, variants, args.check, turn))
    assessment, words = assess(solved.launch, depth, turn=turn), bare_args(solved.launch)
    if args.json:
        print_json(solved_json(assessment, solved.fits, solved.explanation, solved.unchecked))
    else:
        report = report_text(assessment, solved.unchecked)
        print(solved.explanation, report, command_text(["llama-server", *words]), sep="\n\n")


def given_flags(config: Config) -> set[str]:
    """Return the names of the flags that the solver must keep. `-ngl auto` and `-np -1` leave the choice open."""
    return {
        name for name, value in config.flags.items() if name not in ("n-gpu-layers", "parallel") or value not in _OPEN
    }


def solved_json(assessment: Assessment, fits: bool, explanation: str, unchecked: str) -> dict[str, Any]:
    answer = {"args": bare_args(assessment.launch), "fits": fits, "explanation": explanation}
    return report_json(assessment, unchecked) | answer
