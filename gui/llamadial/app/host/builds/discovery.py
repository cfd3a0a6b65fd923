"""The llama.cpp builds on this machine, and which one to use."""

import contextlib
import shutil
from dataclasses import replace
from pathlib import Path

from llamadial.app.host.builds.installed import installed, link_installed
from llamadial.app.host.settings import SETTINGS, NamedBuild
from llamadial.base import origin
from llamadial.base.host import on_host
from llamadial.errors import UserError
from llamadial.server.builds.probe import UNIFIED, Build, probe

NO_BUILD = "No llama-server was found. Install one with “llamadial engine install”, or set LLAMADIAL_SERVER."
PREVIOUS = "@previous"  # appended to an installed build’s name, it means the version before its last update


@on_host
def known_builds() -> list[NamedBuild]:
    """Return the builds, with the default first.

    The default is the one chosen in the settings, else LLAMADIAL_SERVER, else the first that was added, else the one on
    PATH.
    """
    link_installed()
    settings = SETTINGS.load()
    builds = list(settings.builds)
    if named := origin.variables().get("LLAMADIAL_SERVER", "").strip('"'):
        path = server_in(origin.absolute(named)) or _which(named) or origin.absolute(named)
        same = next((build for build in builds if _same_file(build.path, path)), None)
        builds = [same or NamedBuild("LLAMADIAL_SERVER", path), *(build for build in builds if build is not same)]
    if (found := server_in(None)) and not any(_same_file(build.path, found) for build in builds):
        builds.append(NamedBuild("PATH", found))
    return sorted(builds, key=lambda build: build.name != settings.default_build)


def server_in(folder: str | None) -> str | None:
    """Return the path of `llama-server` in a folder, or on PATH if that is None.

    Failing that, return its `llama`, unless that is Meta's Python tool of the same name.
    """
    if found := _which("llama-server", folder):
        return found
    with contextlib.suppress(OSError):
        # Where pip puts that tool on Windows.
        if (found := _which(UNIFIED, folder)) and Path(found).parent.name != "Scripts":
            with Path(found).open("rb") as file:
                return None if b"python" in file.readline(256) else found
    return None


@on_host
async def open_build(name: str | None = None) -> Build | None:
    """Return the build of this name, or the default, or None if there is no build.

    An unknown name raises `UserError`.
    """
    builds = known_builds()
    kept = next((build for build in builds if build.name + PREVIOUS == name), None)
    if kept:
        return await _probe_previous_version(kept)
    if name is not None:
        names = ", ".join(build.name for build in builds)
        builds = [build for build in builds if build.name == name]
        if not builds:
            raise UserError(f"No build is named “{name}”. " + (f"There is: {names}." if names else NO_BUILD))
    return await _probe(builds[0]) if builds else None


@on_host
async def build_for(fork: str | None) -> Build | None:
    """Return the first working build of this fork, if there is one. With no fork, return the default build."""
    if fork is None:
        return await open_build()
    for named in known_builds():
        try:
            build = await _probe(named)
        except UserError:
            continue
        if build.engine.is_of(fork):
            return build
    return None


async def _probe(named: NamedBuild) -> Build:
    """Probe a build. An installed one gets the version that it was installed as, since conda-forge's do not know their
    own.
    """
    build, record = await probe(named.name, named.path, named.env, named.fork), installed().get(named.name)
    return replace(build, version=record.current.version) if record else build


async def _probe_previous_version(named: NamedBuild) -> Build:
    record = installed().get(named.name)
    if not (record and record.previous):
        why = "has not been updated yet" if record else "was not installed by Llamadial"
        raise UserError(f"“{named.name}” {why}, so no earlier version of it is kept.")
    build = await probe(named.name + PREVIOUS, record.previous.path, named.env, named.fork)
    return replace(build, version=record.previous.version)


def _which(program: str, folder: str | None = None) -> str | None:
    """Return the path of a program in the folder, or else on the PATH of the client that asked."""
    return shutil.which(program, path=folder or origin.variables().get("PATH", ""))


def _same_file(one: str, other: str) -> bool:
    return Path(one).resolve() == Path(other).resolve()
