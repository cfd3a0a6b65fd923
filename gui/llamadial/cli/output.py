"""Where commands put their results."""

import argparse
import json
import os

from llamadial.errors import UserError


def check_output(args: argparse.Namespace) -> None:
    if args.output and os.path.lexists(args.output) and not args.force:
        raise UserError(f"{args.output} exists. Give --force to replace it.")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
