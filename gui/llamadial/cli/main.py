"""Finds the command, loads only its module, and turns bad input into exit status 2."""

import argparse
import contextlib
import importlib
import io
import logging
import sys
from collections.abc import Callable, Sequence

from llamadial import __version__
from llamadial.base.files import as_user_error
from llamadial.cli.output import PlainStream, discard
from llamadial.errors import UserError

COMMANDS = {
    "fit": "price llama-server flags on this or another machine",
    "solve": "keep the flags and choose the placement",
    "plan": "find the best settings and quant for a use",
    "start": "launch a preset, a model or a set, and leave it running",
    "status": "list the running servers and the cards",
    "stop": "end a server, a set or all of them",
    "run": "launch a preset in the foreground",
    "set": "save, price, run and export several presets as one",
    "autostart": "choose the preset or set that starts at login",
    "log": "read the runtime shape and findings from a log, or follow a server’s",
    "import": "import configurations from a file, a URL or standard input",
    "export": "write a preset as a script, unit, Compose file or client settings",
    "zoo": "list, check and subscribe to presets",
    "probe": "measure how fast a model will be here, before its download",
    "bench": "measure a server's speed",
    "quality": "measure how far a quant or a preset is from a reference",
    "blind": "compare two presets’ answers to your own prompts, unnamed",
    "selftest": "check that a server does what clients and agents need",
    "connect": "print the settings that point a client program at a server",
    "tune": "try real launches to find the fastest settings",
    "calibration": "list or forget the measurements that correct predicted speeds",
    "models": "recommend, list, inspect and download models",
    "whatif": "say what another card, a second card or more RAM would buy",
    "worker": "share this PC’s cards over RPC, or list other PCs’ workers",
    "engine": "list, install, update and compare llama.cpp builds",
    "settings": "print or change the settings",
    "host": "add, list or remove your other PCs, for --on",
    "service": "run, stop or install the process that owns the servers",
}


def main(words: Sequence[str]) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    with contextlib.redirect_stdout(PlainStream(sys.stdout)), contextlib.redirect_stderr(PlainStream(sys.stderr)):
        logging.basicConfig(format="llamadial: %(message)s")
        return exit_status_of(lambda: _run(words))


def exit_status_of(work: Callable[[], int]) -> int:
    """Run `work` and return its exit status. Bad input or a system error prints a sentence and gives status 2."""
    try:
        try:
            return work()
        finally:
            # Only if already imported, since it is slow to import.
            if client := sys.modules.get("llamadial.link.client"):
                client.close()
            _flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        return 0
    except (UserError, OSError) as error:
        with contextlib.suppress(OSError):
            print(f"llamadial: {as_user_error(error) if isinstance(error, OSError) else error}", file=sys.stderr)
        return 2


def _flush() -> None:
    """Flush standard output while a failure can still be reported.

    After a failure the rest is discarded, or it would fail again as Python exits.
    """
    try:
        sys.stdout.flush()
    except OSError:
        discard(sys.stdout.fileno())
        raise


def unknown_word(word: str) -> str:
    import difflib

    nearest = difflib.get_close_matches(word.lower(), COMMANDS, 1, 0.5)
    hint = f"Did you mean “{nearest[0]}”?" if nearest else "“llamadial --help” lists the commands."
    return f"There is no command “{word[:80]}”. {hint}"


def _run(words: Sequence[str]) -> int:
    """Run one command. Whatever follows `--` reaches it untouched, as `args.flags`."""
    if words and words[0].partition("=")[0] == "--on":
        from llamadial.cli.on_host import run_on  # slow to import

        name, *rest = [*words[0].split("=", 1)[1:], *words[1:]] or [""]
        return run_on(name, rest, _run)
    if words and words[0] not in COMMANDS and not words[0].startswith("-"):
        raise UserError(unknown_word(words[0]))
    split = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(
        prog="llamadial",
        usage="llamadial [--on NAME] [FILE | COMMAND ...]",
        description="Tune, launch, watch and share llama-server configurations. "
        "Without a command, opens the window, on a model or preset if one is given.",
    )
    parser.add_argument("--version", action="version", version=f"llamadial {__version__}")
    parser.add_argument("--on", metavar="NAME", help="do it on another PC of yours, which “host add” has named")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="llamadial", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in words[:1]:
            module = importlib.import_module(f"llamadial.cli.{'import_' if name == 'import' else name}")
            module.configure(command)
    args = parser.parse_args(words[:split], argparse.Namespace(flags=list(words[split + 1 :])))
    return int(module.run(args) or 0)
