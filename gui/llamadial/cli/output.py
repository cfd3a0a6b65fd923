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

# Control codes, marks that reorder text, and halves of characters. A line of progress begins with a carriage return.
_OBEYED = re.compile(r"(?!\A\r|\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class PlainStream:
    """Spells out whatever a terminal would obey, since presets, models and logs carry strangers' text."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(_OBEYED.sub(lambda found: ascii(found[0])[1:-1].replace("udc", "x"), text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))


def check_output(args: argparse.Namespace) -> None:
    if args.output and os.path.lexists(args.output) and not args.force:
        raise UserError(f"{args.output} exists. Give --force to replace it.")


def keep_output_private() -> None:
    """Call before printing a key. If the shell sends the output to a file, only its owner may then read that."""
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
    """Send what is still to be written there nowhere."""
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), descriptor)


@contextlib.contextmanager
def stop_signals(on_stop: Callable[[], object]) -> Iterator[None]:
    """Call `on_stop` at SIGINT or SIGTERM. From then on, output that nobody reads is given up, or it would block us."""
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
