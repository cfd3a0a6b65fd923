"""`llamadial fit`: price llama-server flags as they are given."""

import argparse
import asyncio

from llamadial.app.launch.assessment import assess
from llamadial.app.launch.dry_run import Unchecked, check
from llamadial.base.units import parse_tokens
from llamadial.cli.output import print_json
from llamadial.cli.pricing import add_pricing_options, priced_launch
from llamadial.cli.report import report_json, report_text
from llamadial.config.argv import from_args


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "llamadial fit [MACHINE] [--depth N] [--check] [--json] -- FLAGS"
    add_pricing_options(parser)


def run(args: argparse.Namespace) -> None:
    config, depth = from_args(args.flags), parse_tokens(args.depth)
    launch, unchecked = priced_launch(args, config), ""
    if launch.given.enabled("fit"):
        launch = launch.with_flags({"fit": "off"})
    try:
        launch = asyncio.run(check(launch)) if args.check else launch
    except Unchecked as why:
        unchecked = str(why)
    if args.json:
        print_json(report_json(assess(launch, depth), unchecked))
    else:
        print(report_text(assess(launch, depth), unchecked))
