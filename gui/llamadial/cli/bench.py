"""`llamadial bench`: measure a running server, or one that is launched for the purpose."""

import argparse
import asyncio
import sys
from typing import Any

import msgspec

from llamadial.app.host.benchmarks import Point, Result, kept_results
from llamadial.base.units import size_text
from llamadial.cli.launching import shown_args
from llamadial.cli.measuring import stage_text
from llamadial.cli.output import print_json, table_lines
from llamadial.cli.progress import shown_job
from llamadial.cli.runtime import print_findings
from llamadial.cli.serving import ONE_OR_THE_OTHER, add_server_options, ready_server
from llamadial.errors import UserError
from llamadial.server.api.benchmark import Workload, parse_depths
from llamadial.service.measure.benchmark import BenchmarkProgress, benchmark, forecast_of


def configure(parser: argparse.ArgumentParser) -> None:
    add_server_options(parser)
    add = parser.add_argument
    add("--depths", default="1k,4k,16k", help="prompt lengths; “full” fills a slot (default: %(default)s)")
    add("--tokens", type=int, default=Workload.tokens, metavar="N", help="generated in a run (default: %(default)s)")
    add("--repeats", type=int, default=Workload.repeats, metavar="N", help="runs at each depth (default: %(default)s)")
    add("--together", action="store_true", help="load all slots at once, and report each one and their total")
    add("--list", action="store_true", help="print the kept results instead, the latest first")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    if not args.list:
        asyncio.run(_measure(args, Workload(parse_depths(args.depths), args.tokens, args.repeats, args.together)))
    elif args.json:
        print_json({"results": [_as_json(result) for result in kept_results()]})
    else:
        print("\n\n".join(map(_as_text, kept_results())) or "No benchmark has been run yet.")


async def _measure(args: argparse.Namespace, workload: Workload) -> None:
    if not (args.url or args.preset or args.flags):
        raise UserError(ONE_OR_THE_OTHER)
    async with ready_server(args) as (servers, server):
        reports: list[BenchmarkProgress] = []

        def follow(progress: BenchmarkProgress) -> None:
            reports[:] = [progress]
            job.report(stage_text(progress.stage, progress.done))

        print(f"Measuring {server.title}. {forecast_of(server, workload)}", file=sys.stderr, flush=True)
        with shown_job() as job:
            await (await servers.service()).follow(benchmark, follow, server.id, workload, args.model)
        result, preset, findings = reports[0].result, reports[0].preset, reports[0].findings
        assert result
        if args.json:
            print_json(_as_json(result) | {"preset": preset, "findings": [one.as_json() for one in findings]})
        else:
            print(_as_text(result))
            print_findings(findings)
            if preset:
                print(f"Added to the preset “{preset}”.")


def _point_json(point: Point) -> dict[str, Any]:
    return {
        "depth": point.depth,
        "runs": point.runs,
        "prefill_tps": point.prefill_tps.as_json(),
        "decode_tps": point.decode_tps.as_json(),
        "first_token_seconds": point.first_token_seconds.as_json(),
        "draft_acceptance": point.draft_acceptance,
        "slots": list(map(_point_json, point.slots)),
    }


def _as_json(result: Result) -> dict[str, Any]:
    return {
        "id": result.id,
        "time": result.time,
        "title": result.title,
        "complete": result.complete,
        "args": shown_args(result.config),
        "build": result.build,
        "hardware": msgspec.to_builtins(result.hardware),
        "tokens": result.tokens,
        "points": list(map(_point_json, result.points)),
        "note": result.note or None,
        "peak_vram_mib": result.peak_vram_mib,
    }


def _as_text(result: Result) -> str:
    rows = [("Depth", "Prefill tok/s", "Decode tok/s", "First token, s")]
    for point in result.points:
        named = {f"slot {slot}": one for slot, one in enumerate(point.slots)}
        for title, one in {f"{point.depth:,}{' each, in all' if named else ''}": point, **named}.items():
            rows.append((title, str(one.prefill_tps), str(one.decode_tps), str(one.first_token_seconds)))
    lines = [f"{result.title}: {result.setting}" + ("" if result.complete else " (stopped early)")]
    lines += table_lines(rows, right=range(4))
    lines.append(f"Medians, with the range; {result.tokens} generated tokens a run. {result.note}".strip())
    for card, mib in zip(result.hardware.gpus, result.peak_vram_mib, strict=False):
        lines.append(f"Peak VRAM on {card.name}: {'unknown' if mib is None else size_text(mib)}")
    return "\n".join(lines)
