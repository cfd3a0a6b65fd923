"""Several named builds side by side: adding, changing and removing them."""

import asyncio
import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import psutil

from llamadial import paths
from llamadial.app.host.builds.discovery import known_builds, server_in
from llamadial.app.host.builds.installed import INSTALLS, Installed, installed, link_installed, root, unlink_unused
from llamadial.app.host.settings import SETTINGS, NamedBuild
from llamadial.base.files import reason
from llamadial.base.host import on_host
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.server.builds.probe import Build, Device, probe
from llamadial.zoo.store.private import masked

_FOUND = ("PATH", "LLAMADIAL_SERVER")  # the names of builds that are not in the settings


@dataclass(frozen=True)
class BuildEntry:
    named: NamedBuild
    installed: Installed | None = None
    build: Build | None = None
    problem: str | None = None  # why it does not run

    @property
    def saved(self) -> bool:
        return self.named.name not in _FOUND

    @property
    def version(self) -> str | None:
        """Return its version. An installed build's comes from our record, since conda-forge's do not know their own
        number.
        """
        return self.installed.current.version if self.installed else self.build.version if self.build else None

    @property
    def shown_env(self) -> Mapping[str, str]:
        """Return its environment variables, with stars for keys."""
        return masked(Config(env=self.named.env)).env

    @property
    def previous_version(self) -> str | None:
        return self.installed.previous.version if self.installed and self.installed.previous else None

    @property
    def fork(self) -> str | None:
        return self.build.engine.fork if self.build else self.named.fork

    @property
    def devices(self) -> tuple[Device, ...]:
        return self.build.devices if self.build else ()


@on_host
async def entries() -> list[BuildEntry]:
    """Return an entry for every known build, with the default first. Each build is probed."""
    ours, found = await asyncio.to_thread(installed), []
    for named in await asyncio.to_thread(known_builds):
        try:
            found.append(
                BuildEntry(named, ours.get(named.name), await probe(named.name, named.path, named.env, named.fork))
            )
        except UserError as error:
            found.append(BuildEntry(named, ours.get(named.name), problem=str(error)))
    return found


@on_host
def install_record(name: str) -> Installed:
    if found := installed().get(name):
        return found
    if name in [build.name for build in known_builds()]:
        raise UserError(f"“{name}” was not installed by Llamadial, so its versions are yours to manage.")
    raise _unknown_build_error(name)


@on_host
async def save(named: NamedBuild, replacing: str | None = None) -> Build:
    """Add a build, or change the one named `replacing`, once it has been seen to run."""
    typed = named.path.strip().strip('"')
    path = server_in(typed) or typed  # the user may give the binary's folder instead
    build = await probe(checked_name(named.name), path, named.env, named.fork)
    await asyncio.to_thread(_save, NamedBuild(build.name, str(build.path), named.env, named.fork), replacing)
    return build


@on_host
def make_default(name: str) -> None:
    if name not in [build.name for build in known_builds()]:
        raise _unknown_build_error(name)
    with SETTINGS.edit() as settings:
        settings.default_build = name


@on_host
def go_back(name: str) -> Installed:
    """Swap a build with the version before its last update, and return the new record. Doing it again undoes it."""
    now = install_record(name)
    if now.previous is None or not Path(now.previous.path).is_file():
        raise UserError(f"“{name}” has no earlier version to go back to.")
    with install_lock():
        record(name, swapped := msgspec.structs.replace(now, current=now.previous, previous=now.current))
    return swapped


@on_host
def remove(name: str) -> None:
    """Forget a build. Its files are deleted only if we installed them."""
    with install_lock():
        with SETTINGS.edit() as settings:
            if name not in [build.name for build in settings.builds]:
                raise _unknown_build_error(name)
            settings.builds = [build for build in settings.builds if build.name != name]
            settings.default_build = None if settings.default_build == name else settings.default_build
        with INSTALLS.edit() as installs:
            installs.builds.pop(name, None)
        sweep()


def record(name: str, now: Installed) -> str:
    """Make `now.current` the version that the build of this name runs, and return the build's stable path."""
    with INSTALLS.edit() as installs, SETTINGS.edit() as settings:
        installs.builds[name] = now
        if all(build.name != name for build in settings.builds):
            settings.builds.append(NamedBuild(name, now.current.path))
    link_installed()
    return next(build.path for build in SETTINGS.load().builds if build.name == name)


def new_folder(backend: str) -> Path:
    """Create an empty folder to install into, record it as ours, and return it."""
    with INSTALLS.edit() as installs:
        try:
            root().mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix=f"{backend}-", dir=root()))
        except OSError as error:
            raise UserError(f"Cannot install into {root()}: {reason(error)}.") from error
        installs.folders.add(folder.name)
    return folder


def sweep() -> None:
    """Delete our folders that no build points at and no process runs from: old versions, and the remains of killed
    installs.
    """
    named = [Path(build.path) for build in known_builds()]
    unlink_unused(named)
    running = [Path(program) for process in psutil.process_iter(["exe"]) if (program := process.info["exe"])]
    with INSTALLS.edit() as installs:
        used = [*installs.binaries(), *named, *(Path(os.path.realpath(path)) for path in named), *running]
        for folder in root().glob("*"):
            if folder.name in installs.folders and not any(folder.name in path.parts for path in used):
                shutil.rmtree(folder, ignore_errors=True)
        installs.folders &= {folder.name for folder in root().glob("*")}


@contextlib.contextmanager
def install_lock() -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(paths.home() / "install.lock", blocking=False)
    try:
        paths.home().mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise UserError("llama.cpp is being installed already. Wait for that to finish.") from error
    except OSError as error:
        raise UserError(f"Cannot write to {paths.home()}: {reason(error)}.") from error
    try:
        yield
    finally:
        lock.release()


def checked_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= 60 or not name.isprintable() or name in _FOUND:
        raise UserError("A build’s name has 1 to 60 characters, and is neither PATH nor LLAMADIAL_SERVER.")
    return name


def parse_env(text: str) -> dict[str, str]:
    """Return the variables in a text that has one `NAME=value` on each line."""
    env = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        if not (match := re.fullmatch(r"(?:export |set )?([A-Za-z_][A-Za-z0-9_]*) ?= ?([\"']?)([^\0]*)\2", line)):
            raise UserError(f"“{line[:60]}” is not an environment variable. Write it like NAME=value.")
        env[match[1]] = match[3]
    return env


def _save(named: NamedBuild, replacing: str | None) -> None:
    with INSTALLS.edit() as installs, SETTINGS.edit() as settings:
        names = [build.name for build in settings.builds]
        if named.name in names and named.name != replacing:
            raise UserError(f"There is already a build named “{named.name}”. Choose another name.")
        place = names.index(replacing) if replacing in names else len(names)
        settings.builds[place : place + 1] = [named]
        if replacing and settings.default_build == replacing:
            settings.default_build = named.name
        if replacing in installs.builds:
            installs.builds[named.name] = installs.builds.pop(replacing)


def _unknown_build_error(name: str) -> UserError:
    return UserError(f"No saved build is named “{name}”.")
