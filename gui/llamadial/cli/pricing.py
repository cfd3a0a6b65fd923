"""What the commands that price flags share: their options, and the launch that those describe."""

import argparse
from dataclasses import replace

from llamadial.app.launch import Launch, assemble
from llamadial.cli.machine_options import add_machine_options, target_from
from llamadial.config.config import Config
from llamadial.errors import UserError


def add_pricing_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--margin", type=int, metavar="MIB", help="to keep spare on each card (default: your setting)")
    add("--depth", default="0", metavar="N", help="tokens in the context, for the speed (default: 0)")
    add("--beside", action="append", metavar="NAME|FILE", help="leave room for a preset, set or model; repeat it")
    add("--check", action="store_true", help="correct the estimate by a dry run of your build")
    add("--json", action="store_true", help="print JSON")
    add_machine_options(parser)


def priced_launch(args: argparse.Namespace, config: Config) -> Launch:
    if args.margin is not None and not 0 <= args.margin < 2**31:
        raise UserError("--margin takes a number of MiB, 0 or more.")
    if not config.effective().names_model:
        raise UserError("Give llama-server's flags after --, with the model among them: -- -m MODEL.gguf -c 32768")
    if args.beside:
        from llamadial.app.presets.together import leaving_room  # these are slow to import
        from llamadial.service.beside import detect_beside_running

        target = leaving_room(args.beside, target_from(args, detect_beside_running))
    else:
        target = target_from(args)
    launch = assemble(config, target)
    return launch if args.margin is None else launch.with_scenario(replace(launch.scenario, margin_mib=args.margin))
