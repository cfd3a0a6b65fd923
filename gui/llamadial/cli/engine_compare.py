"""`llamadial engine compare`: one preset on a build and on its previous version, in turns."""

import argparse
from typing import Any

from llamadial.base import host
from llamadial.base.units import parse_tokens
from llamadial.cli.measuring import add_measuring_options, measure_in_service, subject_from
from llamadial.cli.output import print_json, table_lines
from llamadial.config.argv import command_text
from llamadial.server.api.benchmark import Workload
from llamadial.service.measure.builds import TURN_WORKLOAD, BuildComparison, BuildRuns, BuildsRequest, compare_builds


def configure_comparison(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [NAME] [-- FLAGS]"
    add = parser.add_argument
    add("name", metavar="NAME", nargs="?", help="a build (default: the default one)")
    add(
        "--preset", help="a preset or a GGUF model (default: what runs, or was benchmarked last); FLAGS replace its own"
    )
    add("--against", metavar="NAME", help="another of your builds, instead of the previous version")
    add("--depth", default=str(TURN_WORKLOAD.depths[0]), metavar="N", help="a run’s prompt (default: %(default)s)")
    add(
        "--tokens",
        type=int,
        default=TURN_WORKLOAD.tokens,
        metavar="N",
        help="generated in a run (default: %(default)s)",
    )
    add_measuring_options(parser)


def compare(args: argparse.Namespace) -> None:
    workload = Workload((parse_tokens(args.depth),), args.tokens, TURN_WORKLOAD.repeats)
    subject = subject_from(args.preset, args.flags, args.name) if args.preset or args.flags else None
    if (
        result := measure_in_service(compare_builds, args, BuildsRequest(args.name, args.against, subject, workload))
    ) is None:
        return
    if args.json:
        print_json(_as_json(result))
        return
    sides = list(zip(result.labels, (result.previous, result.present), strict=True))
    rows = [(label, str(runs.prefill or "–"), str(runs.decode or "–")) for label, runs in sides]
    print(f"{result.title}, with prompts of {result.workload.depths[-1]:,} tokens:")
    print(*table_lines([("Build", "Prefill tok/s", "Decode tok/s"), *rows], right={1, 2}), result.summary(), sep="\n")
    for check in result.newly_failed:
        print(f"{check}: {result.present.failed_checks[check]}")
    if result.can_roll_back:
        print(f"To go back, run: {command_text([*host.command(), 'engine', 'rollback', result.present.name])}")


def _as_json(result: BuildComparison) -> dict[str, Any]:
    changes = {phase: {"outcome": one.outcome, "gain": round(one.gain, 4)} for phase, one in result.changes.items()}
    return {
        "title": result.title,
        "verdict": result.verdict,
        "summary": result.summary(),
        "depth": result.workload.depths[-1],
        "previous": _runs_json(result.previous),
        "present": _runs_json(result.present),
        "prefill": changes.get("prefill"),
        "decode": changes.get("decode"),
        "newly_failed": result.newly_failed,
    }


def _runs_json(runs: BuildRuns) -> dict[str, Any]:
    return {
        "name": runs.name,
        "version": runs.version,
        "runs": len(runs.runs),
        "prefill_tps": runs.prefill and runs.prefill.as_json(),
        "decode_tps": runs.decode and runs.decode.as_json(),
        "failed_checks": [{"title": title, "message": message} for title, message in runs.failed_checks.items()],
        "problem": runs.problem,
    }
