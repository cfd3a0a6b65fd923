"""`llamadial --on NAME COMMAND`: the same command, with another PC as the host."""

import contextlib
import getpass
import sys
from collections.abc import Callable, Iterator, Sequence

from llamadial.base import host
from llamadial.cli.progress import shown_job
from llamadial.errors import UserError
from llamadial.link.hosts import KnownHost, find_host
from llamadial.link.prompts import Prompter, is_about_host_key
from llamadial.link.remote import NeedsInstall, Reconnecting, Remote

_SAVE_PRESETS = {"import", "plan", "tune", "zoo"}
_PRINT_ADDRESSES = {"start", "status"}


def run_on(name: str, words: Sequence[str], run: Callable[[Sequence[str]], int]) -> int:
    """Run a command with the named PC as the host, and return its exit status.

    `run` is the function that runs a command line.
    """
    own = list(words[: words.index("--")] if "--" in words else words)
    if not own or own[0].startswith("-") or {"-h", "--help"} & set(own):
        return run(words)
    if own[0] == "host" or own[:2] in (["service", "run"], ["service", "relay"]):
        raise UserError(f"“{' '.join(own[:2])}” is about this PC, so it does not go with --on.")
    with chosen(name, connect=own[:2] != ["service", "stop"]):
        try:
            status = run(_from_its_home(words, len(own)))
        except UserError as error:
            raise UserError(host.with_commands_on(host.name(), str(error))) from error
        if own[0] in _SAVE_PRESETS:
            from llamadial.app.presets.elsewhere import note_presets_of_host  # slow to import

            note_presets_of_host()
        if own[0] in _PRINT_ADDRESSES and "--json" not in own and not status:
            sys.stdout.flush()
            hint = f"“llamadial --on {host.name()} connect TOOL” gives one that works here."
            print(f"Addresses are {host.name()}’s own. {hint}", file=sys.stderr)
        return status


@contextlib.contextmanager
def chosen(name: str, connect: bool = True) -> Iterator[None]:
    """Make the named PC the host for the block."""
    remote = Reconnecting(find_host(name), _prompter())
    try:
        if connect:
            _connect(remote)
        host.choose(remote)
        yield
    finally:
        host.choose(None)
        remote.close()


def install(known: KnownHost) -> None:
    from llamadial.link.provision import install_on  # slow to import

    with shown_job() as job:
        install_on(known, job, _prompter())


def _connect(remote: Remote) -> None:
    try:
        remote.connect()
    except NeedsInstall as error:
        if not _is_interactive():
            raise
        print(f"{error.what} Install this version there, for your user? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise
        install(remote.host)
        remote.host = find_host(remote.name)
        remote.connect()


def _from_its_home(words: Sequence[str], flags_start: int) -> list[str]:
    """Return the words with `~/` expanded to the host's home folder, in GGUF paths and in llama-server's flags."""
    from llamadial.app.host.files import existing_folder

    return [
        f"{existing_folder('~')}{word[1:]}"
        if word.startswith("~/") and (index > flags_start or word.lower().endswith(".gguf"))
        else word
        for index, word in enumerate(words)
    ]


def _is_interactive() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def _prompter() -> Prompter | None:
    """Return the function that asks ssh's questions at the terminal.

    Without a terminal, return None, which leaves any SSH_ASKPASS in use.
    """
    return _ask_at_terminal if _is_interactive() else None


def _ask_at_terminal(question: str) -> str | None:
    question = "".join(letter for letter in question if letter.isprintable() or letter == "\n")
    try:
        if not is_about_host_key(question):
            return getpass.getpass(question)
        print(question, end="", file=sys.stderr, flush=True)
        return input()
    except EOFError:
        return None
