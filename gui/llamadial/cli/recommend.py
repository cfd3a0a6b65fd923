"""`llamadial models recommend`: the best models for a machine and a use."""

import argparse
from typing import Any

from llamadial.app.advise.picks import Advice, Pick, wait_text
from llamadial.app.advise.preview import Preview
from llamadial.app.advise.recommend import recommend
from llamadial.app.advise.survey import survey
from llamadial.base.units import MIB, parse_tokens, size_text, tokens_text
from llamadial.cli.machine_options import add_machine_options, target_from
from llamadial.cli.output import print_json, table_lines
from llamadial.config.argv import command_text
from llamadial.fit.speed.turn import USES


def add_use_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--for", dest="use", choices=USES, default="chat", help="the use (default: chat)")


def add_job_options(parser: argparse.ArgumentParser) -> None:
    add_use_option(parser)
    parser.add_argument("--context", metavar="N", help="tokens that a conversation holds (default: the use's)")
    add_machine_options(parser)


def context_from(args: argparse.Namespace) -> int | None:
    return None if args.context is None else parse_tokens(args.context)


def run(args: argparse.Namespace) -> None:
    tokens, target = context_from(args), target_from(args)
    advice = recommend(survey(target.machine, target.engine), args.use, tokens, args.all)
    if args.json:
        about = {"use": advice.use, "context": advice.tokens, "notes": advice.notes}
        print_json({**about, "models": [pick_json(pick) for pick in advice.models]})
    else:
        print(*_paragraphs(advice), sep="\n\n")


def preview_json(size: int, found: Preview | None) -> dict[str, Any]:
    speed = found.speed if found and found.runs else None
    return {
        "size_mib": round(size / MIB, 2),
        "verdict": found and found.verdict,
        "placement": found and found.place,
        "n_ctx_slot": found and found.context,
        "decode_tps": speed and speed.as_json(),
    }


def pick_json(pick: Pick) -> dict[str, Any]:
    return {
        "name": pick.name,
        "label": pick.label,
        "reason": pick.reason or None,
        "spec": pick.spec,
        "quant": pick.quant,
        "path": pick.path,
        **preview_json(pick.size, pick.preview),
        "download_mib": round(pick.missing / MIB),
        "ability": pick.ability and pick.ability.as_json(),
        "effort": pick.effort,
        "turn": {"read": pick.turn.read, "written": pick.turn.written, "depth": pick.turn.depth, "basis": pick.basis},
        "turn_seconds": pick.seconds and round(pick.seconds, 3),
        "least_build": pick.least_build,
        "problem": pick.obstacle or None,
        "provenance": pick.provenance or None,
        "approximate": pick.approximate,
        "explanation": pick.preview.explanation,
        "args": pick.args,
    }


def pick_text(pick: Pick, heading: str) -> str:
    lines = [
        pick.reason,
        f"{pick.ability_text}: {pick.points_text}.",
        f"{pick.time_text}. {pick.manner_text}.",
        pick.turn_text,
        f"{pick.file_text}. {pick.preview.explanation}",
        pick.warning,
        command_text(["llama-server", *pick.args]),
    ]
    return "\n  ".join([f"{heading}: {pick.name}", *filter(None, lines)])


def table_text(picks: list[Pick]) -> str:
    rows = [["Model", "Quant", "Ability", "Effort", "Reply", "Download", ""]]
    for pick in picks:
        ability, reply = pick.ability.text if pick.ability else "not rated", pick.seconds and wait_text(pick.seconds)
        download = size_text(pick.missing / MIB) if pick.missing else "none"
        rows.append([pick.name, pick.quant, ability, pick.effort or "", reply or "unknown", download, pick.warning])
    return "\n".join(table_lines(rows, right=(4, 5)))


def _paragraphs(advice: Advice) -> list[str]:
    heading = f"For {advice.use}, with at least {tokens_text(advice.tokens)} tokens a conversation. {advice.scores_age}"
    picks = [pick_text(pick, pick.label or "") for pick in advice.picks]
    return [heading, *picks, *([table_text(list(advice.others))] if advice.others else []), *advice.notes]
