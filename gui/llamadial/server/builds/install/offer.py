"""A build that a source can install."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from llamadial.base.jobs import Job


def build_number(version: str) -> int:
    """Return the number in a version such as b11434, or 0 for any other kind of version."""
    return int(match[1]) if (match := re.fullmatch(r"b([0-9]{1,9})", version)) else 0


@dataclass(frozen=True)
class Offer:
    version: str  # such as b11434
    backend: str
    size: int  # bytes to download
    install: Callable[[Path, Job], Awaitable[Path]]  # installs into an empty folder, and returns the server's path
