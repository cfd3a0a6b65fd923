"""`llamadial set`: save, price, start and export several presets as one."""

import argparse
import asyncio
import logging
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from llamadial.app.launch.assessment import assess
from llamadial.app.presets import sets as store
from llamadial.base.units import size_text
from llamadial.cli.machine_options import add_machine_options, target_from
from llamadial.cli.output import check_output, print_json, stop_signals
from llamadial.cli.report import report_json
from llamadial.fit.result import HOST
from llamadial.hardware.monitor import Monitor
from llamadial.service.install import start_at_login
from llamadial.service.servers.launcher import Launcher
from llamadial.service.servers.neighbours import without_running
from llamadial.service.servers.observer import first_of
from llamadial.service.servers.pool import Pool
from llamadial.service.servers.session import Session
from llamadial.service.servers.set_exporting import export_set
from llamadial.service.servers.set_pricing import price_set
from llamadial.service.servers.sets import start_set
from llamadial.zoo.exporters.together import FORMS

log = logging.getLogger(__name__)
Args = argparse.Namespace


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(handler: Callable[[Args], int | None], named: bool = True) -> argparse.ArgumentParser:
        one = actions.add_parser(handler.__name__.strip("_"), help=handler.__doc__, description=handler.__doc__)
        one.set_defaults(handler=handler)
        if named:
            one.add_argument("name", metavar="SET")
        return one

    listing, saving, fitting, exporting = action(_list, named=False), action(_save), action(_fit), action(_export)
    saving.add_argument("presets", nargs="+", metavar="PRESET", help="your own, in the order in which they start")
    saving.add_argument("--force", action="store_true", help="replace a set of that name")
    exporting.add_argument("-f", "--format", choices=list(FORMS), required=True)
    exporting.add_argument("-o", "--output", type=Path, metavar="FILE", help="instead of printing")
    exporting.add_argument("--force", action="store_true", help="replace the output if it exists")
    for one in listing, fitting:
        one.add_argument("--json", action="store_true", help="print JSON")
    for one in fitting, exporting:
        add_machine_options(one)
    action(_run)
    action(_remove)


def run(args: Args) -> int:
    return int(args.handler(args) or 0)


def _list(args: Args) -> None:
    """list your sets"""
    sets = store.SETS.load().sets
    if args.json:
        print_json([{"name": name, "presets": presets} for name, presets in sets.items()])
    else:
        lines = (f"{name}: {', '.join(presets)}" for name, presets in sets.items())
        print("\n".join(lines) or "You have no sets. Make one with “llamadial set save SET PRESET…”.")


def _save(args: Args) -> None:
    """make a set of your presets"""
    print(f"Saved “{store.save_set(args.name, args.presets, args.force)}”.")


def _fit(args: Args) -> None:
    """say whether a set's presets fit together"""
    presets = store.find_set(args.name)[1]
    priced = price_set(presets, without_running(presets, target_from(args)))
    worst, spare = priced.worst, priced.worst.spare_mib
    if args.json:
        members = [
            {"name": title, "port": launch.port, **report_json(assess(launch))}
            for title, launch in priced.launches.items()
        ]
        print_json({"verdict": worst.verdict, "spare_mib": spare and round(spare, 2), "presets": members})
        return
    where = "in RAM" if worst.limit == HOST else f"on GPU {worst.limit}"
    left = "" if spare is None else f": {size_text(abs(spare))} {'missing' if spare < 0 else 'spare'} {where}"
    print(f"{'Does not fit' if worst.verdict == 'over' else worst.verdict.capitalize()}{left}.\n")
    for title, launch in priced.launches.items():
        cards = [f"{size_text(use.need_mib)} on GPU {card}" for card, use in enumerate(launch.estimate.gpus)]
        needs = ", ".join([*cards, f"{size_text(launch.estimate.host.need_mib)} in RAM"])
        print(f"{title:<{max(map(len, priced.launches))}}  port {launch.port or 'any':<5}  {needs}")


def _export(args: Args) -> None:
    """write a set for llama-swap or Docker Compose"""
    check_output(args)
    name, presets = store.find_set(args.name)
    result = export_set(args.format, name, presets, without_running(presets, target_from(args)))
    for warning in result.warnings:
        log.warning("%s", warning)
    if args.output:
        result.save(args.output)
    else:
        sys.stdout.write(result.text)


def _run(args: Args) -> int:
    """launch a set in the foreground"""
    return asyncio.run(_serve(store.find_set(args.name)[1]))


def _remove(args: Args) -> None:
    """forget a set; its presets stay"""
    if store.SETS.load().at_login == store.find_set(args.name)[0]:
        start_at_login(None)
    store.remove_set(args.name)


async def _serve(presets: list[str]) -> int:
    """Until it is interrupted, or no server is left. The status is 1 if any has failed."""
    pool, interrupted, told = Pool(Monitor()), asyncio.Event(), dict[str, set[str]]()

    def report() -> None:
        for one in pool.sessions:
            state = f"ready at {one.url}" if one.state == "ready" else one.state
            lines = {one.state: state} | {it.id: f"{it.severity}: {it.message}" for it in one.findings}
            for key in (key for key in lines if key not in told.get(one.title, ())):
                print(f"{one.title}: {lines[key]}", flush=True)
            told[one.title] = set(lines)

    async def ended(session: Session) -> None:
        await session.until(lambda: not session.stoppable)

    async def serve() -> None:
        await asyncio.gather(*map(ended, await start_set(presets, pool, Launcher(pool))))

    pool.changed.subscribe(report)
    with stop_signals(partial(asyncio.get_running_loop().call_soon_threadsafe, interrupted.set)):
        try:
            await first_of(interrupted.wait(), serve())
        finally:
            await pool.stop()
    return int(any(one.state == "failed" for one in pool.sessions))
