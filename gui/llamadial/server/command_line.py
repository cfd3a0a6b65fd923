"""Reads the flags of a running server on this PC from its command line."""

import contextlib
from pathlib import Path

import psutil

from llamadial.config.argv import parse
from llamadial.config.config import Config
from llamadial.config.paths import with_paths


def flags_of(pid: int | None) -> Config:
    """Return a process's flags, with absolute paths. Blocks.

    They are empty if they cannot be read or name no model, as with a proxy in front of the server.
    """
    with contextlib.suppress(psutil.Error, OSError):
        if pid is not None:
            process = psutil.Process(pid)
            config = parse(process.cmdline()[1:]).config
            if config.names_model:
                return with_paths(config, lambda _, path: str(Path(process.cwd(), path)))
    return Config()
