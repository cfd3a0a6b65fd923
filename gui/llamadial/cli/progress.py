"""A job's progress on standard error: one line that rewrites itself on a terminal, and a few lines in a log."""

import contextlib
import shutil
import sys
import time
from collections.abc import Iterator

from llamadial.base.jobs import Job, Progress


@contextlib.contextmanager
def shown_job() -> Iterator[Job]:
    live, stage, shown_at = sys.stderr.isatty(), "", 0.0

    def show(progress: Progress) -> None:
        nonlocal stage, shown_at
        if progress.stage == stage and time.monotonic() - shown_at < (0.2 if live else 5):
            return
        stage, shown_at = progress.stage, time.monotonic()
        width = shutil.get_terminal_size().columns - 1
        amounts = f": {progress.amounts}" if progress.amounts else ""
        line = "\r" + (stage[: max(width - len(amounts), 0)] + amounts).ljust(width) if live else f"{stage}{amounts}\n"
        print(line, end="", file=sys.stderr, flush=True)

    try:
        yield Job(show)
    finally:
        if live and stage:
            print(file=sys.stderr)
