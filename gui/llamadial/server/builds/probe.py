"""One llama-server binary: what it accepts, and which cards it sees."""

import asyncio
import contextlib
import hashlib
import mmap
import os
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

import msgspec

from llamadial import paths
from llamadial.base.files import reason, write_atomic
from llamadial.errors import UserError
from llamadial.fit import features
from llamadial.fit.engine import Engine
from llamadial.server.builds.asking import logged_devices, unlisted_flags
from llamadial.server.builds.help import HelpEntry, engine_of, read_help, read_version
from llamadial.server.process.child import capture
from llamadial.server.process.exits import exit_cause

UNIFIED, _SERVE = "llama", "serve"
_LISTS_SERVE = re.compile(rf" +{_SERVE} +HTTP.*")  # app/llama.cpp
_DEVICE = re.compile(r"\s+(\S+): (.*) \((\d+) MiB, (\d+) MiB free\)")
_LIBRARIES = re.compile(rb"ggml|libllama|llama-server-impl")
_LIKE = "like b"


@dataclass(frozen=True)
class Device:
    id: str  # such as CUDA0
    name: str
    total_mib: float
    free_mib: float


@dataclass(frozen=True)
class Build:
    name: str
    path: Path
    env: Mapping[str, str] = field(default_factory=dict, hash=False)
    version: str = ""  # a label, such as `b11434`, or `like b9222` for one that does not say
    engine: Engine = field(default_factory=Engine)
    help: tuple[HelpEntry, ...] = field(default=(), repr=False, compare=False)
    devices: tuple[Device, ...] = ()  # in llama.cpp's order
    unified: bool = False  # it is upstream's one `llama` program, of which the server is a command
    wrapped: bool = False  # it is a script or a shim, which may not hand its variables on

    @property
    def title(self) -> str:
        """The name to show, with the version if the build states one."""
        return "llama.cpp" if self.version.startswith(_LIKE) else f"llama.cpp {self.version}".strip()

    @property
    def command(self) -> list[str]:
        """The words that start its server, before any flag."""
        return [str(self.path), _SERVE] if self.unified else [str(self.path)]


def unprobed_command(program: str) -> list[str]:
    """Return `Build.command` for a program on another machine, of which only the name is known."""
    return [program, _SERVE] if PureWindowsPath(program).stem.lower() == UNIFIED else [program]


async def probe(name: str, path: str | Path, env: Mapping[str, str] = {}, fork: str | None = None) -> Build:
    """Run a binary to learn its version, flags and devices.

    Raises `UserError` for a file that is missing, cannot run or is not llama-server.
    """
    build = Build(name, paths.expanded(path).absolute(), dict(env))
    lines = await _self_description(build)
    entries, (claimed, commit) = read_help(lines), read_version(lines)
    build, engine = replace(build, unified=_is_unified(lines)), engine_of(entries, claimed, fork)
    if engine.has(features.INCOMPLETE_HELP):
        unlisted = await _cached(_cache_file(lines), lambda: unlisted_flags(build.command, build.env, engine.flags))
        engine = replace(engine, flags=engine.flags.union(unlisted))
    version = f"b{claimed}" if claimed == engine.number else commit if engine.fork else f"{_LIKE}{engine.number}"
    build = replace(build, version=version, engine=engine, help=entries)
    build = replace(build, wrapped=await asyncio.to_thread(_is_wrapper, build.path))
    return replace(build, devices=await list_devices(build))


async def list_devices(build: Build) -> tuple[Device, ...]:
    """Return its cards, with their free memory now. This briefly takes a little VRAM."""
    if not build.engine.flags or "--list-devices" in build.engine.flags:
        _, lines = await capture([*build.command, "--list-devices"], build.env)
        found = filter(None, map(_DEVICE.fullmatch, lines))
        return tuple(Device(m[1], m[2].strip(), int(m[3]), int(m[4])) for m in found if int(m[3]))  # BLAS has no memory
    if build.engine.has(features.DEVICES_ONLY_IN_LOG):
        return tuple(Device(*device) for device in await logged_devices(build.command, build.env))
    return ()


async def _self_description(build: Build) -> list[str]:
    """Return the output of `--version` and `--help`, which is kept until the program or one of its libraries changes.

    A wrapper is asked every time, since its own file does not change when the program behind it does.
    """
    if stamps := await asyncio.to_thread(_stamps, build.path):
        return await _cached(_cache_file((stamps, sorted(build.env.items()))), lambda: _run_help_and_version(build))
    return await _run_help_and_version(build)


async def _run_help_and_version(build: Build) -> list[str]:
    status, lines = await capture([*build.command, "--help"], build.env)
    if _is_unified(lines):
        build = replace(build, unified=True)
        status, its_own = await capture([*build.command, "--help"], build.env)
        lines += its_own
    if not {"--ctx-size", "--port"} <= {flag for entry in read_help(lines) for flag in entry.spellings}:
        if status:
            raise UserError(f"{build.path} cannot run: {exit_cause(status, lines)}")
        raise UserError(f"{build.path} is not llama-server: its --help lacks that program's flags.")
    return (await capture([*build.command, "--version"], build.env))[1] + lines


def _is_unified(lines: list[str]) -> bool:
    return any(map(_LISTS_SERVE.fullmatch, lines))


async def _cached(file: Path, ask: Callable[[], Awaitable[list[str]]]) -> list[str]:
    with contextlib.suppress(OSError, msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(await asyncio.to_thread(file.read_bytes), type=list[str])
    lines = await ask()
    with contextlib.suppress(UserError):
        await asyncio.to_thread(write_atomic, file, msgspec.json.encode(lines))
    return lines


def _cache_file(key: object) -> Path:
    return paths.cache() / "help-1" / f"{hashlib.sha256(ascii(key).encode()).hexdigest()[:24]}.json"


def _stamps(program: Path) -> list[tuple[str, int, int]]:
    """Return the size and time of the program and of llama.cpp's libraries near it, or nothing for a wrapper."""
    try:
        real = program.resolve(strict=True)
        files = [real, *sorted(real.parent.glob("*llama*")), *sorted(real.parent.parent.glob("lib*/*llama*"))]
        stamps = [(str(file), (stat := os.lstat(file)).st_size, stat.st_mtime_ns) for file in files]
    except OSError as error:
        raise UserError(f"Cannot start {program}: {reason(error)}.") from error
    return [] if _is_wrapper(real) else stamps


def _is_wrapper(program: Path) -> bool:
    """Return whether a program is a script or a shim. The real one names llama.cpp's libraries, or holds them."""
    try:
        with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return data[:2] == b"#!" or not _LIBRARIES.search(data)
    except (OSError, ValueError):
        return True
