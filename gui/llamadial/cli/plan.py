"""`llamadial plan`: keep the flags, and choose all the rest for a use."""

import argparse
import asyncio
from dataclasses import asdict, replace
from typing import Any

from llamadial.app.advise.plan import PlanOption, plan, usual_context
from llamadial.app.host.models.quants import all_variants, variant_in
from llamadial.app.host.models.sample import config_of_file
from llamadial.app.launch import Launch
from llamadial.app.launch.assessment import Assessment, assess
from llamadial.base.units import MIB, parse_tokens
from llamadial.cli.output import print_json
from llamadial.cli.pricing import add_pricing_options, priced_launch
from llamadial.cli.report import bare_args, report_text
from llamadial.cli.solve import given_flags, solved_json
from llamadial.config import groups
from llamadial.config.argv import command_text, from_args
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.compat.access import with_key_if_needed
from llamadial.fit.solver.request import PlanRequest
from llamadial.fit.speed.turn import USES, Turn

_PARTS = ("read", "written", "depth")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "llamadial plan [MACHINE] [--for USE] [--margin MIB] [--check] [--save NAME] [--json] -- FLAGS"
    parser.epilog = (
        "-c is what one conversation needs. Every other flag that you give stays. --depth also sets the turn's."
    )
    parser.add_argument("--for", dest="use", choices=USES, default="chat", help="the use (default: chat)")
    for part in "read", "written":
        parser.add_argument(f"--{part}", metavar="N", help=f"tokens {part} in a turn (default: the use's)")
    parser.add_argument("--save", metavar="NAME", help="keep the recommended option as a new preset")
    add_pricing_options(parser)
    parser.set_defaults(depth=None)


def run(args: argparse.Namespace) -> None:
    typed = {part: parse_tokens(text) for part in _PARTS if (text := getattr(args, part)) is not None}
    turn, launch = replace(USES[args.use], **typed), priced_launch(args, given_config(args.flags))
    request = request_for(launch, turn)
    tokens = request.tokens
    found = asyncio.run(plan(launch, request, [*all_variants(variant_in(launch.asked))][-1], args.check))
    depth, first = typed.get("depth", 0), found.options[0]
    saved = _save(first, args.save) if args.save is not None else None
    if args.json:
        options = [option_json(option, depth) for option in found.options]
        about = {"use": args.use, "turn": asdict(turn.within(tokens)), "context": tokens}
        print_json({**about, "options": options, "saved_as": saved})
        return
    print(f"For {args.use}, with {tokens:,} tokens a conversation. {turn.within(tokens).sentence}")
    for option in found.options:
        print(f"\n{option_text(option, option.label)}")
    print(f"\n{first.label}, in full\n{report_text(_assessment_of(first, depth), first.unchecked)}")
    if saved:
        print(f"\nSaved as “{saved}”.")


def given_config(words: list[str]) -> Config:
    """Return the flags, with what their model needs beyond llama.cpp's defaults."""
    config = from_args(words)
    return config_of_file(model).with_flags(config.flags) if (model := config.get("model")) else config


def request_for(launch: Launch, turn: Turn) -> PlanRequest:
    """Return a request that keeps the given flags. Their -c is taken as the context of one conversation."""
    trained = launch.scenario.model.n_ctx_train
    tokens = launch.given.integer("ctx-size", usual_context(turn, trained)) or trained
    return PlanRequest(turn, tokens, given_flags(launch.given) - groups.MODEL - {"ctx-size"})


def option_text(option: PlanOption, heading: str) -> str:
    command = command_text(["llama-server", *bare_args(option.launch)])
    return "\n".join([f"{heading}: {option.figures}", f"{option.explanation} {option.speeds}".strip(), command])


def _save(option: PlanOption, name: str) -> str:
    """Keep an option as a preset under a name that is free, and return that name."""
    from llamadial.app.presets import library  # slow to import
    from llamadial.zoo.store import user_presets

    if not option.fits:
        raise UserError(f"Nothing was saved. {option.explanation}")
    launch, name = option.launch, user_presets.free_name(user_presets.clean_name(name))
    config = with_key_if_needed(launch.asked, launch.scenario.engine)
    return library.save_preset(library.preset_from(name, config, launch.scenario, launch.build)).preset.name


def _assessment_of(option: PlanOption, depth: int) -> Assessment:
    """Return the assessment without `context-divided`: the plan multiplied the context for its slots."""
    assessment = assess(option.launch, depth, turn=option.turn)
    return replace(assessment, findings=[one for one in assessment.findings if one.id != "context-divided"])


def option_json(option: PlanOption, depth: int = 0) -> dict[str, Any]:
    absent = option.download
    return solved_json(_assessment_of(option, depth), option.fits, option.explanation, option.unchecked) | {
        "label": option.label,
        "turn_seconds": option.seconds and round(option.seconds, 3),
        "download": absent and {"repo": absent.repo, "size_mib": round(absent.layout.size_bytes / MIB)},
    }
