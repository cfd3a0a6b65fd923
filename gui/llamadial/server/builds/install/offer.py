"""A build that a source can install."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from llamadial.base.jobs import Job


@dataclass(frozen=True)
class Offer:
    version: str  # such as b11434
    backend: str
    size: int  # bytes to download
    install: Callable[[Path, Job], Awaitable[Path]]  # into an empty folder; gives its llama-server
