"""`llamadial zoo`: browse, re-fit, share and check presets, and subscribe to other people's."""

import argparse
import asyncio
import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

import msgspec

from llamadial.app.advise import refit
from llamadial.app.host.builds.discovery import known_builds
from llamadial.app.presets import library, locate
from llamadial.app.presets.filters import Filter, Order
from llamadial.app.presets.rating import Judge, Purpose, Rating, other_engines
from llamadial.app.presets.sets import deletion_notice
from llamadial.base.files import write_atomic
from llamadial.cli import zoo_sources
from llamadial.cli.machine_options import add_machine_options, target_from
from llamadial.cli.output import check_output, print_json, table_lines
from llamadial.errors import UserError
from llamadial.fit.speed.turn import seconds_text
from llamadial.zoo.diff import Change, changes, settings_of
from llamadial.zoo.format import wording
from llamadial.zoo.format.identity import FLAGS
from llamadial.zoo.format.listing import MINE
from llamadial.zoo.format.preset import dump_preset, json_schema
from llamadial.zoo.lint import check
from llamadial.zoo.share import share
from llamadial.zoo.store import user_presets
from llamadial.zoo.store.private import screened

log = logging.getLogger(__name__)
Args = argparse.Namespace


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(handler: Callable[[Args], int | None], *operands: str, json: bool = False) -> argparse.ArgumentParser:
        one = actions.add_parser(handler.__name__.strip("_"), help=handler.__doc__, description=handler.__doc__)
        one.set_defaults(handler=handler)
        for operand in operands:
            one.add_argument(operand, metavar=operand.upper())
        if json:
            one.add_argument("--json", action="store_true", help="print JSON")
        return one

    listing = action(_list, json=True)
    listing.add_argument("words", nargs="*", metavar="WORD", help="search the names, models, hardware, flags and notes")
    listing.add_argument("--model", default="", help="only for this model")
    listing.add_argument("--card", default="", help="only those tuned on this card")
    listing.add_argument("--max-vram", type=float, metavar="MIB", help="only those tuned on at most this much VRAM")
    listing.add_argument("--tuned-with", default="", choices=list(wording.BACKENDS), help="only for this backend")
    listing.add_argument("--from", dest="origin", default="", help="only from Mine, Bundled or a source")
    listing.add_argument("--for", dest="purpose", choices=get_args(Purpose), help="only those for this use")
    listing.add_argument("--fits", action="store_true", help="only those that fit the machine")
    listing.add_argument("--sort", choices=get_args(Order), default="match", help="turn: by seconds a turn")
    add_machine_options(listing)
    action(_show, "preset")
    action(_diff, "preset", "other", json=True)
    fitting = action(_refit, "preset", json=True)
    fitting.add_argument("--shorten", action="store_true", help="shorten the context if no placement holds it")
    fitting.add_argument("--dry-run", action="store_true", help="show the changes without saving")
    add_machine_options(fitting)
    action(_locate, "preset", "file").add_argument("--role", choices=list(FLAGS), default="model")
    action(_allow, "preset").add_argument(
        "names", nargs="+", metavar="NAME", help="a flag without dashes, or a variable"
    )
    action(_rename, "preset", "name")
    action(_delete, "preset")
    action(_restore, "preset")
    sharing = action(_share, "preset")
    sharing.add_argument("--markdown", action="store_true", help="as a forum post")
    sharing.add_argument("-o", "--output", type=Path, metavar="FILE", help="instead of printing it")
    sharing.add_argument("--force", action="store_true", help="replace the output if it exists")
    action(_check, "folder", json=True)
    action(_schema)
    zoo_sources.configure(action)


def run(args: Args) -> int | None:
    status: int | None = args.handler(args)
    return status


def _list(args: Args) -> None:
    """list the presets, those that suit this machine first"""
    everything = library.all_presets()
    wanted = Filter(" ".join(args.words), args.model, args.card, args.max_vram, args.tuned_with, args.origin)
    wanted = replace(wanted, purpose=args.purpose, fitting=args.fits, order=args.sort)
    ratings = wanted.apply(_judge(args).ranked(everything.entries))
    for file, problem in everything.problems.items():
        log.warning("%s: %s", file, wording.printable(problem))
    if args.json:
        print_json({"presets": [_as_json(rating) for rating in ratings]})
        return
    rows = []
    for rating in ratings:
        verdict = ("~" if rating.caveat and rating.verdict else "") + (rating.verdict or "unknown")
        needs = [role for role in rating.missing if role != "model" or not rating.substitute]
        notes = [f"needs {need}" for need in (*needs, rating.missing_fork) if need]
        notes += [f"re-fit uses your {rating.substitute.name}"] if rating.substitute else []
        turn = seconds_text(rating.seconds[wanted.use]) if wanted.use in rating.seconds else ""
        rows.append([verdict, turn, rating.preset.name, rating.entry.origin, ", ".join(notes)])
    for line in table_lines(rows, right={1}):
        print(wording.printable(line))


def _show(args: Args) -> None:
    """print a preset"""
    print(dump_preset(library.find_preset(args.preset)), end="")


def _diff(args: Args) -> None:
    """show how two presets differ"""
    found = changes(*(settings_of(library.find_preset(name)) for name in (args.preset, args.other)))
    if args.json:
        print_json({"changes": list(map(asdict, found))})
    else:
        print(_changes_text(found))


def _refit(args: Args) -> None:
    """place a preset on this machine's cards, and save that as a new one"""
    result = refit.refit(library.find_preset(args.preset), _judge(args), args.shorten)
    solution = result.solution
    saved = refit.keep(result).preset.name if solution.fits and not args.dry_run else None
    if args.json:
        outcome = {"fits": solution.fits, "verdict": solution.estimate.verdict, "explanation": solution.explanation}
        smaller = result.smaller and result.smaller.scenario.model.quant
        print_json(
            {**outcome, "saved_as": saved, "changes": list(map(asdict, result.changes)), "smaller_quant": smaller}
        )
    else:
        print(solution.explanation, _changes_text(result.changes), sep="\n")
        print(f"Saved as “{saved}”." if saved else "Nothing was saved.")


def _locate(args: Args) -> None:
    """say which file on this PC a preset's model is"""
    entry = library.find_entry(args.preset)
    if args.role not in entry.preset.files:
        raise UserError(f"“{entry.preset.name}” has no {args.role}.")
    if args.role == "model":
        library.relocate(entry, Path(args.file))
    else:
        locate.assign(entry.preset, args.role, Path(args.file))


def _allow(args: Args) -> None:
    """consent to flags or variables that were held back"""
    entry = library.find_entry(args.preset)
    held = {one.name.lstrip("-"): one for one in screened(entry.preset)[1]}
    if others := [name for name in args.names if name not in held]:
        raise UserError(f"{others[0]} is not held back. These are: {', '.join(held) or 'none'}.")
    print(f"Saved as “{library.allow(entry, (held[name] for name in args.names)).preset.name}”.")


def _rename(args: Args) -> None:
    """rename one of your presets"""
    from llamadial.service.renaming import rename_preset  # slow to import

    rename_preset(_own_preset_path(args.preset), args.name)


def _delete(args: Args) -> None:
    """move one of your presets to the trash"""
    path = _own_preset_path(args.preset)
    notice = deletion_notice(user_presets.read(path).name)
    user_presets.delete(path)
    if notice:
        print(notice)


def _restore(args: Args) -> None:
    """bring back the last deleted or replaced preset of this name"""
    trashed = next((item for item in user_presets.trash() if item.name.casefold() == args.preset.casefold()), None)
    if trashed is None:
        raise UserError(f"The trash has no preset named “{args.preset}”.")
    print(f"Restored as “{user_presets.restore(trashed.path).preset.name}”.")


def _share(args: Args) -> None:
    """print a preset without keys, paths and names"""
    check_output(args)
    shared = share(library.find_preset(args.preset))
    text = shared.markdown if args.markdown else shared.yaml
    if shared.removed:
        log.warning("Left out: %s.", ", ".join(shared.removed))
    if args.output:
        write_atomic(args.output, text)
    else:
        print(text, end="")


def _check(args: Args) -> int:
    """validate a folder of presets, or one file"""
    count, problems = check(Path(args.folder))
    errors = sum(problem.severity == "error" for problem in problems)
    if args.json:
        print_json({"files": count, "errors": errors, "problems": list(map(asdict, problems))})
    else:
        for problem in problems:
            print(wording.printable(f"{problem.file}: {problem.severity}: {problem.message}"))
        print(f"Files: {count}, errors: {errors}, warnings: {len(problems) - errors}.")
    return 2 if errors else 0


def _schema(args: Args) -> None:
    """print the format's JSON Schema"""
    print_json(json_schema())


def _judge(args: Args) -> Judge:
    machine, engine = (target := target_from(args)).machine, target.engine
    builds = [] if args.gpu else known_builds()
    default = builds[0].name if builds else "default"
    return Judge(machine, {default: engine, **(asyncio.run(other_engines(default)) if builds[1:] else {})})


def _own_preset_path(name: str) -> Path:
    entry = library.find_entry(name)
    if entry.origin != MINE or entry.path is None:
        raise UserError(f"“{entry.preset.name}” is not one of your own presets.")
    return entry.path


def _as_json(rating: Rating) -> dict[str, Any]:
    preset, spare = rating.preset, rating.estimate.spare_mib if rating.estimate else None
    return {
        "name": preset.name,
        "from": rating.entry.origin,
        "verdict": rating.verdict,
        "approximate": rating.caveat or None,
        "spare_mib": None if spare is None else round(spare, 2),
        "decode_tps": rating.speed and rating.speed.as_json(),
        "uses": rating.purposes,
        "turn_seconds": {use: round(seconds, 2) for use, seconds in rating.seconds.items()},
        "quality": rating.quality and rating.quality.as_json(),
        "missing": rating.missing,
        "missing_fork": rating.missing_fork,
        "held_back": [held.name for held in screened(preset)[1]],
        **{
            part: msgspec.to_builtins(getattr(preset, part)) for part in ("model", "hardware", "source", "measurements")
        },
    }


def _changes_text(found: list[Change]) -> str:
    lines = (f"{change.name}: {change.before or '(not set)'} -> {change.after or '(not set)'}" for change in found)
    return "\n".join(map(wording.printable, lines)) or "No differences."
