"""Large temporary files that a child process reads or writes, and that do not outlive this process."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from llamadial import paths


@contextlib.contextmanager
def scratch_file() -> Iterator[tuple[IO[bytes], Path]]:
    """Yield an empty file, and the path by which a child process opens it.

    On Linux the file has no name, so it goes with this process. llama.cpp cannot open a file that Windows is to delete
    on closing, so there `sweep_scratch` removes what a killed process has left.
    """
    if sys.platform == "linux":
        with tempfile.TemporaryFile(dir=_made_folder()) as file:
            yield file, Path(f"/proc/{os.getpid()}/fd/{file.fileno()}")
        return
    try:
        with tempfile.NamedTemporaryFile(dir=_made_folder(), delete=False) as named:
            yield named, Path(named.name)
    finally:
        sweep_scratch()


def sweep_scratch() -> None:
    """Delete the scratch files that nobody uses. Windows refuses to delete one that is open."""
    for path in _folder().glob("*"):
        with contextlib.suppress(OSError):
            path.unlink()


def free_scratch_bytes() -> int:
    return shutil.disk_usage(_made_folder()).free


def _folder() -> Path:
    return paths.cache() / "scratch"


def _made_folder() -> Path:
    _folder().mkdir(parents=True, exist_ok=True)
    return _folder()
