"""`llamadial set`: save, price, start and export several presets as one."""

import argparse
import asyncio
import logging
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec

from llamadial.app.host.kept import StartRequest
from llamadial.app.launch.assessment import assess
from llamadial.app.presets import sets as store
from llamadial.app.presets.elsewhere import bring_over
from llamadial.app.presets.on_demand import priced_set, with_api_key_if_needed
from llamadial.app.presets.routing import Routing
from llamadial.app.presets.set_exporting import export_set
from llamadial.app.presets.sets import OnDemand, PresetSet
from llamadial.base.units import size_text
from llamadial.cli.foreground import serve_in_foreground
from llamadial.cli.machine_options import add_machine_options, target_from
from llamadial.cli.output import check_output, keep_output_private, print_json, table_lines
from llamadial.cli.report import report_json
from llamadial.errors import UserError
from llamadial.fit.result import HOST
from llamadial.service import install
from llamadial.service.beside import detect_beside_running
from llamadial.service.mirror import Server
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
    add = saving.add_argument_group(
        "on demand", "All behind one address, each loaded when it is asked for."
    ).add_argument
    add("--on-demand", action="store_true", help="instead of running together, each on its own port")
    add("--port", type=int, metavar="N", help=f"default: {OnDemand().port}")
    tip = f"free a model’s VRAM after this long unused; 0 for never (default: {store.USUAL_IDLE_SECONDS})"
    add("--idle", type=int, dest="idle_seconds", metavar="SECONDS", help=tip)
    add("--alias", metavar="NAME", help=f"the stable name of its first chat model (default: {OnDemand().alias})")
    add("--api-key", metavar="KEY", help="default: the key of its presets, if they have one")
    add("--public", action="store_true", default=None, help="listen on every interface")
    add("--origins", metavar="ORIGIN", help="the web pages that may call it (default: this PC’s own)")
    add("--models-max", type=int, metavar="N", help="loaded at once (default: as many as fit together)")
    exporting.add_argument("-f", "--format", choices=list(FORMS), required=True)
    exporting.add_argument("-o", "--output", type=Path, metavar="FILE", help="instead of printing")
    exporting.add_argument("--force", action="store_true", help="replace the output if it exists")
    for one in listing, fitting, saving:
        one.add_argument("--json", action="store_true", help="print JSON")
    for one in fitting, exporting:
        add_machine_options(one)
    action(_run)
    action(_remove)


def run(args: Args) -> int:
    return int(args.handler(args) or 0)


def _list(args: Args) -> None:
    """list your sets"""
    sets = store.load_sets().sets
    if args.json:
        print_json([_as_json(name, members) for name, members in sets.items()])
    else:
        lines = (
            f"{name}{f' (on demand, port {one.on_demand.port})' if one.on_demand else ''}: {', '.join(one.presets)}"
            for name, one in sets.items()
        )
        print("\n".join(lines) or "You have no sets. Make one with “llamadial set save SET PRESET…”.")


def _save(args: Args) -> None:
    """make a set of your presets"""
    given = {name: value for name in OnDemand.__struct_fields__ if (value := getattr(args, name, None)) is not None}
    if given and not args.on_demand:
        raise UserError("The options for one address go with --on-demand. Together, each preset has its own.")
    before = (kept := store.load_sets()).sets.get(kept.named(args.name) or "")
    earlier = msgspec.structs.asdict(before.on_demand) if before and before.on_demand else {}
    try:
        served = msgspec.convert(earlier | given, OnDemand) if args.on_demand else None
    except msgspec.ValidationError as error:
        raise UserError("--port takes 0 to 65535, --idle a number of seconds, and --models-max 1 or more.") from error
    bring_over(args.presets)
    asked = PresetSet(tuple(args.presets), served)
    name = store.save_set(args.name, members := with_api_key_if_needed(asked), args.force)
    if members != asked:
        log.warning(
            "This build lets any web page in, so the set has an API key. “llamadial connect --show-key” prints it."
        )
    print_json(_as_json(*store.find_set(name))) if args.json else print(f"Saved “{name}”.")


def _fit(args: Args) -> None:
    """say whether a set's presets fit together"""
    (name, members), target = store.find_set(args.name), target_from(args, detect_beside_running)
    priced = priced_set(name, members, target)
    routing = priced if isinstance(priced, Routing) else None
    worst = priced.worst
    ports = {title: (routing or launch).port for title, launch in priced.launches.items()}
    if args.json:
        presets = [
            {"name": title, "port": ports[title], **report_json(assess(one))} for title, one in priced.launches.items()
        ]
        left_out = [{"name": title, "problem": why} for title, why in priced.left_out.items()]
        verdict = {"verdict": worst.verdict, "spare_mib": worst.spare_mib and round(worst.spare_mib, 2)}
        print_json(verdict | {"presets": presets, "left_out": left_out, "at_once": routing and routing.at_once})
        return
    where, spare = "in RAM" if worst.limit == HOST else f"on GPU {worst.limit}", worst.spare_mib
    left = "" if spare is None else f": {size_text(abs(spare))} {'missing' if spare < 0 else 'spare'} {where}"
    at_once = f" {routing.at_once_text}" if routing else ""
    print(f"{'Does not fit' if worst.verdict == 'over' else worst.verdict.capitalize()}{left}.{at_once}\n")
    rows = []
    for title, launch in priced.launches.items():
        cards = [f"{size_text(use.need_mib)} on GPU {card}" for card, use in enumerate(launch.estimate.gpus)]
        needs = ", ".join([*cards, f"{size_text(launch.estimate.host.need_mib)} in RAM"])
        rows.append((title, f"port {ports[title] or 'any'}", needs))
    print(*table_lines(rows), *priced.left_out.values(), sep="\n")


def _export(args: Args) -> None:
    """write a set for llama-swap or Docker Compose"""
    check_output(args)
    result = export_set(args.format, *store.find_set(args.name), target_from(args, detect_beside_running))
    for warning in result.warnings:
        log.warning("%s", warning)
    if args.output:
        result.save(args.output)
    else:
        if result.private:
            keep_output_private()
        sys.stdout.write(result.text)


def _run(args: Args) -> int:
    """launch a set in the foreground"""
    return asyncio.run(serve_in_foreground(StartRequest(store.find_set(args.name)[0]), _reporter))


def _remove(args: Args) -> None:
    """forget a set; its presets stay"""
    install.remove_set(args.name)


def _as_json(name: str, members: PresetSet) -> dict[str, object]:
    served = members.on_demand
    about = {"port": served and served.port, "idle_seconds": served and served.idle_seconds}
    return {"name": name, "presets": members.presets, "on_demand": served is not None, **about}


def _reporter(server: Server) -> Callable[[], None]:
    """Return a function that prints each state and each finding of the server once."""
    told: set[str] = set()

    def report() -> None:
        state = f"ready at {server.url}" if server.state == "ready" else server.state
        lines = {server.state: state} | {one.id: f"{one.severity}: {one.message}" for one in server.findings}
        for key in (key for key in lines if key not in told):
            print(f"{server.title}: {lines[key]}", flush=True)
        told.clear()
        told.update(lines)

    return report
