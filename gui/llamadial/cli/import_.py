"""`llamadial import`: configurations from a file, a URL or standard input, into the zoo."""

import argparse
import sys

from llamadial.app.presets.importing import ImportedText, as_preset, open_source
from llamadial.base.files import MAX_TEXT_BYTES, decode
from llamadial.cli.output import print_json
from llamadial.config.argv import command_text, to_args
from llamadial.errors import UserError
from llamadial.zoo.importers import Imported
from llamadial.zoo.store import user_presets
from llamadial.zoo.trust import Held, with_consent


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE|URL|-", help="a script, unit, YAML, INI or post; - is standard input")
    parser.add_argument("--dry-run", action="store_true", help="show what was found, and save nothing")
    parser.add_argument("--only", metavar="NAME|NUMBER", help="take just this one of several configurations")
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        metavar="NAME",
        help="consent to a held-back flag (without dashes) or variable; repeats",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    source = ImportedText(_standard_input()) if args.source == "-" else open_source(args.source)
    found = _chosen(source.configs(), args.only)
    names = {name.lstrip("-") for listed in args.allow for name in listed.split(",")}
    if stray := names - {held.name.lstrip("-") for one in found for held in one.held_back}:
        raise UserError(f"--allow names {', '.join(sorted(stray))}, which is not held back.")
    allowed = [[held for held in one.held_back if held.name.lstrip("-") in names] for one in found]
    presets = [] if args.dry_run else [as_preset(one, source, its) for one, its in zip(found, allowed, strict=True)]
    saved = [entry.preset.name for entry in user_presets.add(presets)] if presets else [None for _ in found]
    rows = list(zip(found, allowed, saved, strict=True))
    if args.json:
        print_json({"configs": [_as_json(*row) for row in rows]})
    else:
        print("\n\n".join(_as_text(*row) for row in rows))


def _standard_input() -> str:
    data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise UserError(f"The input is larger than the limit of {MAX_TEXT_BYTES // 2**20} MiB.")
    return decode(data)


def _chosen(found: list[Imported], wanted: str | None) -> list[Imported]:
    if wanted is None:
        return found
    chosen = [one for one in found if one.name.casefold() == wanted.casefold()]
    if not (chosen := chosen or [one for number, one in enumerate(found, 1) if str(number) == wanted]):
        raise UserError(f"There is no configuration “{wanted}”. There are: {', '.join(one.name for one in found)}.")
    return chosen


def _as_json(one: Imported, allowed: list[Held], saved_as: str | None) -> dict[str, object]:
    config, waiting = with_consent(one.config, allowed), [held for held in one.held_back if held not in allowed]
    return {
        "name": one.name,
        "flags": dict(config.flags),
        "env": dict(config.env),
        "held_back": [held.name for held in waiting],
        "held_back_details": [{"name": held.name, "value": held.value, "reason": held.reason} for held in waiting],
        "unresolved": one.unresolved,
        "repairs": one.repairs,
        "saved_as": saved_as,
    }


def _as_text(one: Imported, allowed: list[Held], saved_as: str | None) -> str:
    config = with_consent(one.config, allowed)
    lines = [one.name, "  " + command_text(["llama-server", *to_args(config)], config.env)]
    lines += [f"  Repaired: {repair}" for repair in one.repairs]
    lines += [f"  Unresolved: {problem}" for problem in one.unresolved]
    for held in one.held_back:
        if held not in allowed:
            lines.append(f"  Held back: {held.text}  {held.reason} To apply it: --allow {held.name.lstrip('-')}")
    lines += [f"  Saved as “{saved_as}”."] if saved_as else []
    # Escape control characters, so that imported text cannot control the terminal.
    return "\n".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)
