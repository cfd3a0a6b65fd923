"""One llama-server binary: what it accepts, and which cards it sees."""

import asyncio
import contextlib
import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

import msgspec

from llamadial import paths
from llamadial.base.files import reason, write_atomic
from llamadial.errors import UserError
from llamadial.fit.engine import Engine
from llamadial.server.builds.help import HelpEntry, engine_of, read_help, read_version
from llamadial.server.process.child import capture
from llamadial.server.process.exits import exit_cause

UNIFIED, _SERVE = "llama", "serve"
_LISTS_SERVE = re.compile(rf" +{_SERVE} +HTTP.*")  # app/llama.cpp
_DEVICE = re.compile(r"\s+(\S+): (.*) \((\d+) MiB, (\d+) MiB free\)")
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

    @property
    def title(self) -> str:
        """With its version if it states one."""
        return "llama.cpp" if self.version.startswith(_LIKE) else f"llama.cpp {self.version}".strip()

    @property
    def command(self) -> list[str]:
        """The words that start its server, before any flag."""
        return [str(self.path), *[_SERVE] * self.unified]


def unprobed_command(program: str) -> list[str]:
    """`Build.command` for a program on another machine, of which only the name is known."""
    return [program, *[_SERVE] * (PureWindowsPath(program).stem.lower() == UNIFIED)]


async def probe(name: str, path: str | Path, env: Mapping[str, str] = {}, fork: str | None = None) -> Build:
    """Raises `UserError` for a file that is missing, cannot run or is not llama-server."""
    build = Build(name, paths.expanded(path).absolute(), dict(env))
    lines = await _self_description(build)
    entries, (claimed, commit) = read_help(lines), read_version(lines)
    engine = engine_of(entries, claimed, fork)
    version = f"b{claimed}" if claimed == engine.number else commit if engine.fork else f"{_LIKE}{engine.number}"
    build = replace(build, version=version, engine=engine, help=entries, unified=_is_unified(lines))
    return replace(build, devices=await list_devices(build))


async def list_devices(build: Build) -> tuple[Device, ...]:
    """Its cards, with their free memory now. This briefly takes a little VRAM."""
    listing = not build.engine.flags or "--list-devices" in build.engine.flags
    _, lines = await capture([*build.command, "--list-devices"], build.env) if listing else (0, [])
    found = (match for line in lines if (match := _DEVICE.fullmatch(line)))
    return tuple(Device(m[1], m[2].strip(), int(m[3]), int(m[4])) for m in found if int(m[3]))  # BLAS has no memory


async def _self_description(build: Build) -> list[str]:
    """The output of `--version` and `--help`, which is kept until the binary or a library beside it changes."""
    kept = await asyncio.to_thread(_cache_file, build)
    with contextlib.suppress(OSError, msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(kept.read_bytes(), type=list[str])
    status, lines = await capture([*build.command, "--help"], build.env)
    if _is_unified(lines):
        build = replace(build, unified=True)
        status, its_own = await capture([*build.command, "--help"], build.env)
        lines += its_own
    if not {"--ctx-size", "--port"} <= {flag for entry in read_help(lines) for flag in entry.spellings}:
        if status:
            raise UserError(f"{build.path} cannot run: {exit_cause(status, lines)}")
        raise UserError(f"{build.path} is not llama-server: its --help lacks that program's flags.")
    lines = (await capture([*build.command, "--version"], build.env))[1] + lines
    with contextlib.suppress(UserError):
        await asyncio.to_thread(write_atomic, kept, msgspec.json.encode(lines))
    return lines


def _is_unified(lines: list[str]) -> bool:
    return any(map(_LISTS_SERVE.fullmatch, lines))


def _cache_file(build: Build) -> Path:
    try:
        real = build.path.resolve(strict=True)
        files = [real, *sorted(real.parent.glob("*llama*"))]
        stamps = [(str(file), (stat := os.lstat(file)).st_size, stat.st_mtime_ns) for file in files]
    except OSError as error:
        raise UserError(f"Cannot start {build.path}: {reason(error)}.") from error
    key = hashlib.sha256(ascii((stamps, sorted(build.env.items()))).encode()).hexdigest()[:24]
    return paths.cache() / "help-1" / f"{key}.json"
