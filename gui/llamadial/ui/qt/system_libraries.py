"""Why Qt could not start, in words that a user can act on. This module must load without Qt."""

import ctypes
import shutil
import sys

import msgspec

from llamadial.base.stored import resource


class _Table(msgspec.Struct):
    managers: dict[str, str]
    libraries: dict[str, list[str]]


def explanation(qt_says: str) -> str:
    table = resource("qt_libraries.yaml", _Table)
    missing = [name for name in table.libraries if not _loads(name)] if sys.platform == "linux" else []
    if not missing and "platform plugin" in qt_says:
        return "There is no display to open a window on. “llamadial --help” lists what works without one."
    if not missing:
        return f"Qt could not start: {qt_says}"
    text = f"The window needs system libraries that are missing: {', '.join(missing)}."
    for index, (manager, command) in enumerate(table.managers.items()):
        if shutil.which(manager):
            packages = dict.fromkeys(table.libraries[name][index] for name in missing)
            return f"{text} Install them with:\n\n    {command} {' '.join(packages)}\n"
    return text


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True
