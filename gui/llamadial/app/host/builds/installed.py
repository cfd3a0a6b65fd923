"""The record of the builds that we installed, and the stable path of each.

Every version has a folder of its own in `root`, which a later update deletes. So the settings, and with them every
launch and export, name a build through a link in `links`, which an update or a rollback points at another version.
"""

import contextlib
import itertools
import logging
import os
import re
import sys
from pathlib import Path

import msgspec

from llamadial import paths
from llamadial.app.host.settings import SETTINGS, NamedBuild
from llamadial.base.host import on_host
from llamadial.base.stored import StoredFile
from llamadial.errors import UserError

log = logging.getLogger(__name__)


class Copy(msgspec.Struct, frozen=True):
    version: str
    path: str  # the path of its llama-server


class Installed(msgspec.Struct, frozen=True):
    source: str
    backend: str
    current: Copy
    previous: Copy | None = None


class Installs(msgspec.Struct):
    builds: dict[str, Installed] = {}  # by name
    folders: set[str] = set()  # the folders in `root` that we made, which are the only ones that we may delete

    def __post_init__(self) -> None:
        ours = (path.relative_to(root()) for path in self.binaries() if path.parent.is_relative_to(root()))
        self.folders |= {path.parts[0] for path in ours}

    def binaries(self) -> list[Path]:
        return [Path(copy.path) for one in self.builds.values() for copy in (one.current, one.previous) if copy]


INSTALLS = StoredFile("engines.json", Installs)


def root() -> Path:
    return paths.home() / "engines"


def links() -> Path:
    return paths.home() / "builds"


@on_host
def installed() -> dict[str, Installed]:
    """Return the builds that we installed and that the settings still point at, by name."""
    records = INSTALLS.load().builds
    return {
        build.name: records[build.name]
        for build in SETTINGS.load().builds
        if build.name in records and _is_install(build, records[build.name])
    }


def link_installed() -> None:
    """Point each installed build's link at its current version, and make the settings name the
    build through that link.
    """
    records = installed()
    if all(_is_linked(build, records[build.name]) for build in SETTINGS.load().builds if build.name in records):
        return
    with contextlib.suppress(UserError), SETTINGS.edit() as settings:  # the folder may be read-only
        records = installed()
        for place, build in enumerate(settings.builds):
            if build.name in records and not _is_linked(build, records[build.name]):
                path = _link(build, Path(records[build.name].current.path))
                settings.builds[place] = msgspec.structs.replace(build, path=str(path))


def unlink_unused(used: list[Path]) -> None:
    """Delete the links that none of these paths goes through."""
    for link in links().glob("*"):
        if not any(path.is_relative_to(link) for path in used):
            with contextlib.suppress(OSError):
                link.readlink()  # raises for anything that is not a link
                link.unlink()


def _is_install(build: NamedBuild, record: Installed) -> bool:
    """Return whether a build in the settings still points at this installation.

    A link that is missing, or still leads to the previous version, counts too, since an interrupted change leaves it
    so.
    """
    folder = Path(build.path).parent
    if folder.parent == links() and not folder.exists():
        return True
    return any(_same_folder(build.path, copy.path) for copy in (record.current, record.previous) if copy)


def _is_linked(build: NamedBuild, record: Installed) -> bool:
    return Path(build.path).parent.parent == links() and _same_folder(build.path, record.current.path)


def _same_folder(file: str, other: str) -> bool:
    return os.path.realpath(Path(file).parent) == os.path.realpath(Path(other).parent)


def _link(build: NamedBuild, server: Path) -> Path:
    """Point the build's link at the server's folder, and return the path through it, or `server` if links fail."""
    link = Path(build.path).parent
    if link.parent != links():
        stem = re.sub(r"[^a-z0-9]+", "-", build.name.lower()).strip("-") or "build"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        link = next(links() / name for name in names if not os.path.lexists(links() / name))
    try:
        links().mkdir(exist_ok=True)
        _point(link, server.parent)
    except OSError as error:  # as on exFAT
        log.debug("Cannot make the link %s: %s", link, error)
        return server
    return link / server.name


def _point(link: Path, folder: Path) -> None:
    if sys.platform == "win32":  # a junction needs no privilege, but cannot be replaced in one step
        import _winapi

        link.unlink(missing_ok=True)
        _winapi.CreateJunction(str(folder), str(link))
    else:
        draft = link.with_name(f".{link.name}")
        draft.unlink(missing_ok=True)
        draft.symlink_to(folder)
        draft.replace(link)
