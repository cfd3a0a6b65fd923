"""The flags of a server on this PC, as the system tells them."""

import contextlib
from pathlib import Path

import psutil

from llamadial.config.argv import parse
from llamadial.config.config import Config
from llamadial.config.paths import with_paths


def flags_of(pid: int | None) -> Config:
    """Empty if they cannot be read, or name no model, as with a proxy in front of the server. Blocks."""
    with contextlib.suppress(psutil.Error, OSError):
        if pid is not None:
            process = psutil.Process(pid)
            config = parse(process.cmdline()[1:]).config
            if config.names_model:
                return with_paths(config, lambda _, path: str(Path(process.cwd(), path)))
    return Config()
