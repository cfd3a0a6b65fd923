"""Where commands put their results."""

import argparse
import contextlib
import json
import os
import re
import select
import signal
import stat
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Any, TextIO

from llamadial.errors import UserError

# Control codes, bidirectional marks and lone surrogates. A leading carriage return is allowed, for progress lines.
_CONTROL_CHARACTERS = re.compile(r"(?!\A\r|\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class PlainStream:
    """A stream that escapes terminal control characters, since presets, models and logs contain other people's text."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(
            _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1].replace("udc", "x"), text)
        )

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))


def check_output(args: argparse.Namespace) -> None:
    if args.output and os.path.lexists(args.output) and not args.force:
        raise UserError(f"{args.output} exists. Give --force to replace it.")


def keep_output_private() -> None:
    """If standard output is a file, make it readable only by its owner. Call this before printing a key."""
    with contextlib.suppress(OSError, ValueError):
        mode = os.fstat(sys.stdout.fileno()).st_mode
        if stat.S_ISREG(mode) and sys.platform != "win32":
            os.fchmod(sys.stdout.fileno(), stat.S_IMODE(mode) & stat.S_IRWXU)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def table_lines(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[str]:
    """Return the rows as lines of padded columns. The columns whose index is in `right` are aligned right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if index in right else str.ljust for index in range(len(widths))]
    padded = ([pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)] for row in rows)
    return ["  ".join(cells).rstrip() for cells in padded]


def discard(descriptor: int) -> None:
    """Redirect a file descriptor to the null device, so that further writes to it are dropped."""
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), descriptor)


@contextlib.contextmanager
def stop_signals(on_stop: Callable[[], object]) -> Iterator[None]:
    """Call `on_stop` at SIGINT or SIGTERM.

    From then on, output that nobody is reading is dropped, since it would block the exit.
    """
    if sys.platform == "win32":  # Ctrl+C cancels the task instead
        yield
        return

    def give_up_stalled(*_: object) -> None:
        for descriptor in {1, 2} - set(select.select([], [1, 2], [], 0)[1]):
            discard(descriptor)

    def stop(*_: object) -> None:
        on_stop()
        before.setdefault(signal.SIGALRM, signal.signal(signal.SIGALRM, give_up_stalled))
        signal.setitimer(signal.ITIMER_REAL, 0.5, 0.5)

    before: dict[signal.Signals, Any] = {}
    before |= {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        if signal.SIGALRM in before:
            with contextlib.suppress(OSError):
                sys.stdout.flush()
            signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in before.items():
            signal.signal(number, handler)
