"""Finds the command, loads only its module, and turns bad input into exit status 2."""

import argparse
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence

from llamadial import __version__
from llamadial.errors import UserError

COMMANDS = {
    "fit": "price llama-server flags on this or another machine",
    "solve": "keep the flags and choose the placement",
    "plan": "find the best settings and quant for a use",
    "run": "launch a preset in the foreground",
    "log": "read the runtime shape and findings from a server log",
    "import": "import configurations from a file, a URL or standard input",
    "export": "write a preset as a script, unit, Compose file or client settings",
    "zoo": "list, check and subscribe to presets",
    "bench": "measure a server's speed",
    "selftest": "check that a server does what clients and agents need",
    "connect": "print the settings that point a client program at a server",
    "tune": "try real launches to find the fastest settings",
    "models": "list, inspect and download models",
    "engine": "list, install and update llama.cpp builds",
}


def main(words: Sequence[str]) -> int:
    """Run one command. Whatever follows `--` reaches it untouched, as `args.flags`."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    logging.basicConfig(format="llamadial: %(message)s")
    split = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(
        prog="llamadial",
        usage="llamadial [FILE] | COMMAND ...",
        description="Tune, launch, watch and share llama-server configurations. "
        "Without a command, opens the window, on a model or preset if one is given.",
    )
    parser.add_argument("--version", action="version", version=f"llamadial {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="llamadial", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in words[:1]:
            module = importlib.import_module(f"llamadial.cli.{'import_' if name == 'import' else name}")
            module.configure(command)
    args = parser.parse_args(words[:split], argparse.Namespace(flags=list(words[split + 1 :])))
    try:
        return int(module.run(args) or 0)
    except UserError as error:
        print(f"llamadial: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
