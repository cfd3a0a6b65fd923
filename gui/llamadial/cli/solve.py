"""`llamadial solve`: keep the flags, and choose the placement, the context or the quant."""

import argparse
import asyncio
from typing import get_args

from llamadial.app.assessment import assess
from llamadial.app.models.quants import all_variants, variant_in
from llamadial.app.solve import SolverGoal, solve
from llamadial.base.units import parse_tokens
from llamadial.cli.output import print_json
from llamadial.cli.pricing import add_pricing_options, priced_launch
from llamadial.cli.report import bare_args, report_json, report_text
from llamadial.config import groups
from llamadial.config.argv import command_text, from_args
from llamadial.errors import UserError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "llamadial solve [MACHINE] [--margin MIB] [--goal GOAL] [--check] [--json] -- FLAGS"
    parser.add_argument(
        "--goal",
        choices=get_args(SolverGoal),
        default="speed",
        help="the fastest placement (default); or the longest context, or the best quant, at the placement in FLAGS",
    )
    parser.add_argument(
        "--min-tps", type=float, metavar="N", help="with context or quant: choose the placement, keeping this speed"
    )
    parser.add_argument("--replace", action="store_true", help="choose anew even the placement that FLAGS state")
    add_pricing_options(parser)


def run(args: argparse.Namespace) -> None:
    config, depth = from_args(args.flags), parse_tokens(args.depth)
    if args.min_tps is not None and (args.goal == "speed" or not args.min_tps > 0):
        raise UserError("--min-tps takes a positive number, and goes with --goal context or --goal quant.")
    launch = priced_launch(args, config)
    locked = set(config.flags) - (groups.PLACEMENT if args.replace else set())
    if config.get("n-gpu-layers") in ("auto", "-1"):  # which asks for a choice
        locked.discard("n-gpu-layers")
    variants = [*all_variants(variant_in(launch.asked))][-1] if args.goal == "quant" else ()
    solved = asyncio.run(solve(launch, args.goal, locked, args.min_tps, variants, args.check))
    assessment, words = assess(solved.launch, depth), bare_args(solved.launch)
    if args.json:
        answer = {"args": words, "fits": solved.fits, "explanation": solved.explanation}
        print_json(report_json(assessment, solved.unchecked) | answer)
    else:
        report = report_text(assessment, solved.unchecked)
        print(solved.explanation, report, command_text(["llama-server", *words]), sep="\n\n")
