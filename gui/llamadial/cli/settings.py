"""`llamadial settings`: print or change the settings that the window has in its dialog."""

import argparse
import json

from llamadial.app.host.setting_texts import NAMES, change_setting, shown_settings
from llamadial.cli.output import print_json, table_lines
from llamadial.errors import UserError


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", nargs="?", metavar="NAME", help=", ".join(NAMES))
    add("values", nargs="*", metavar="VALUE", help="its new value, several for a list, or “default”")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--add", nargs="*", metavar="VALUE", help="add the values to a list, such as model_folders")
    choice.add_argument("--remove", nargs="*", metavar="VALUE", help="take the values out of a list")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    name = args.name and args.name.replace("-", "_").lower()
    if name and name not in NAMES:
        raise UserError(f"There is no setting “{args.name}”. There is: {', '.join(NAMES)}.")
    if values := [*args.values, *(args.add or args.remove or ())]:
        if not name:
            raise UserError("Name the setting first, as in “llamadial settings model_folders --add FOLDER”.")
        change_setting(name, values, "add" if args.add is not None else "remove" if args.remove is not None else "set")
    shown = {key: value for key, value in shown_settings().items() if name in (None, key)}
    if args.json:
        print_json(shown)
    elif name:
        print("\n".join(_texts(shown[name])))
    else:
        print("\n".join(table_lines([(key, ", ".join(_texts(value))) for key, value in shown.items()])))


def _texts(value: object) -> list[str]:
    if isinstance(value, list):
        return list(map(str, value))
    return ["none" if value is None else value if isinstance(value, str) else json.dumps(value)]
