"""`llamadial autostart`: choose the preset or set that starts at login."""

import argparse

from llamadial.app.presets.elsewhere import bring_over
from llamadial.app.presets.sets import load_sets
from llamadial.service.install import start_at_login


def configure(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("name", nargs="?", metavar="PRESET|SET", help="without it, print the present choice")
    choice.add_argument("--off", action="store_true", help="start nothing at login")


def run(args: argparse.Namespace) -> None:
    bring_over([args.name] if args.name and not load_sets().named(args.name) else [])
    name = start_at_login(args.name) if args.name or args.off else load_sets().at_login
    print(f"“{name}” starts when you log in." if name else "Nothing starts when you log in.")
