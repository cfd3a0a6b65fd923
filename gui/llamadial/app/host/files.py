"""Lists the host's folders, for choosing a file on a PC whose own file dialog cannot be shown.

All of these functions block.
"""

import contextlib
import os
from pathlib import Path

import msgspec

from llamadial import paths
from llamadial.base import origin
from llamadial.base.files import is_file, is_folder
from llamadial.base.host import on_host
from llamadial.errors import UserError

MOST_ENTRIES = 20_000


class FolderEntry(msgspec.Struct, frozen=True, array_like=True):
    name: str
    size: int | None  # None for a folder


class Folder(msgspec.Struct, frozen=True):
    path: Path
    entries: list[FolderEntry]  # the folders first
    file: str | None = None  # the file in it that was asked for, if the path was a file's


@on_host
def folder_at(text: str) -> Folder:
    """List a folder, or the one that a file is in. `~` and an empty text stand for the user's home folder."""
    path = _absolute(text or "~")
    file = path.name if is_file(path) else None
    entries: list[FolderEntry] = []
    with os.scandir(path := existing_folder(str(path.parent if file else path))) as listing:
        for entry in listing:
            with contextlib.suppress(OSError):  # a broken link
                entries.append(FolderEntry(entry.name, None if entry.is_dir() else entry.stat().st_size))
    entries.sort(key=lambda one: (one.size is not None, one.name.startswith("."), one.name.casefold()))
    return Folder(path, entries[:MOST_ENTRIES], file)


@on_host
def existing_folder(text: str) -> Path:
    if not is_folder(path := _absolute(text)):
        raise UserError(f"{text} is not a folder.")
    return path


@on_host
def is_host_file(text: str) -> bool:
    return is_file(origin.absolute(text))


def _absolute(text: str) -> Path:
    return Path(os.path.abspath(origin.absolute(str(paths.expanded(text)))))  # noqa: PTH100 (links stay as they are)
