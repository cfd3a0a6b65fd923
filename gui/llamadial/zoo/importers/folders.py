"""Paths as a script means them, whichever system it was written for."""

import ntpath
import posixpath
import re


def is_absolute(path: str) -> bool:
    return bool(re.match(r"[/\\~]|[A-Za-z]:", path))


def joined(folder: str, path: str) -> str:
    """Return `path` joined to `folder`. One that is absolute, or whose start is unknown, is returned as it is."""
    if not folder or is_absolute(path) or path.startswith("\0"):
        return path
    system = ntpath if re.search(r"^[A-Za-z]:|\\", folder) else posixpath
    whole: str = system.join(folder, path)
    # A step up is kept, since the folder may be a link or a gap.
    return whole if ".." in whole or "\0" in whole else str(system.normpath(whole))
