"""`llamadial whatif`: what another card, a second card or more RAM would buy."""

import argparse
import asyncio
from dataclasses import replace

from llamadial.app.advise.candidates import with_usual_ram
from llamadial.app.advise.plan import PlanOption, plan
from llamadial.app.advise.survey import survey
from llamadial.app.advise.whatif import Upgrade, time_change, unplaced, whatif
from llamadial.app.launch import Target, assemble
from llamadial.cli.machine_options import gpu_option, positive, target_from
from llamadial.cli.output import print_json
from llamadial.cli.plan import given_config, option_json, option_text, request_for
from llamadial.cli.recommend import add_job_options, context_from, pick_json, pick_text, table_text
from llamadial.errors import UserError
from llamadial.fit.speed.turn import USES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "llamadial whatif [MACHINE] [--for USE] [--add-gpu GPU] [--swap-gpu GPU] [--add-ram MIB] [-- FLAGS]"
    parser.epilog = "With FLAGS, that model is planned before and after. Their placement is chosen anew both times."
    add = parser.add_argument
    add("--add-gpu", action="append", default=[], type=gpu_option, metavar="GPU", help="a further card, as for --gpu")
    add("--swap-gpu", type=gpu_option, metavar="GPU", help="a card in place of the first")
    add("--add-ram", type=positive, default=0, metavar="MIB", help="more RAM")
    add("--json", action="store_true", help="print JSON")
    add_job_options(parser)


def run(args: argparse.Namespace) -> None:
    upgrade = Upgrade(tuple(args.add_gpu), args.swap_gpu, args.add_ram)
    if upgrade == Upgrade():
        raise UserError("Name the upgrade with --add-gpu, --swap-gpu or --add-ram.")
    (_of_flags if args.flags else _of_picks)(args, target_from(args), upgrade)


def _of_picks(args: argparse.Namespace, target: Target, upgrade: Upgrade) -> None:
    outcome = whatif(survey(target.machine, target.engine), upgrade, args.use, context_from(args))
    best = {"now": outcome.now.picks[:1], "then": outcome.then.picks[:1]}
    notes = list(dict.fromkeys((*outcome.now.notes, *outcome.then.notes)))
    if args.json:
        fields = {when: pick_json(picks[0]) if picks else None for when, picks in best.items()}
        unlocked = [pick_json(pick) for pick in outcome.unlocked]
        print_json({"use": args.use, **fields, "unlocks": unlocked, "explanation": outcome.verdict, "notes": notes})
        return
    picks = [pick_text(pick, when.capitalize()) for when, found in best.items() for pick in found]
    table = f"These would run too:\n{table_text(outcome.unlocked)}" if outcome.unlocked else "It unlocks no model."
    print(f"With {upgrade.text}: {outcome.verdict}", *picks, table, *notes, sep="\n\n")


def _of_flags(args: argparse.Namespace, target: Target, upgrade: Upgrade) -> None:
    config = unplaced(given_config(args.flags))
    if not config.names_model:
        raise UserError("Give the model among the flags after --, as in: -- -m MODEL.gguf -c 32768")
    if tokens := context_from(args):
        config = config.with_flags({"ctx-size": tokens})
    if upgrade.ram_mib and target.machine.ram_mib is None:
        target = replace(target, machine=with_usual_ram(target.machine))
    before = assemble(config, target)
    after = before.with_scenario(replace(before.scenario, machine=upgrade.applied(before.scenario.machine)))
    request = request_for(before, USES[args.use])
    now, then = (asyncio.run(plan(launch, request)).options[0] for launch in (before, after))
    if args.json:
        about = {"use": args.use, "explanation": _verdict(now, then)}
        print_json({**about, "now": option_json(now), "then": option_json(then)})
    else:
        print(
            f"With {upgrade.text}: {_verdict(now, then)}",
            option_text(now, "Now"),
            option_text(then, "Then"),
            sep="\n\n",
        )


def _verdict(now: PlanOption, then: PlanOption) -> str:
    if not (now.fits and then.fits):
        return "The model would fit." if then.fits else "The model would not fit with this context."
    if not (now.seconds and then.seconds):
        return "A card’s speed is unknown, so the gain is too."
    return f"The model then {time_change(now.seconds, then.seconds) or 'replies about as fast as now'}."
