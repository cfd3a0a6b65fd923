"""Reading a folder of presets, where one bad file does not spoil the rest."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from llamadial import paths
from llamadial.base.files import is_file, read_text, reason
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.zoo.format.preset import Preset, load_preset
from llamadial.zoo.format.preset_text import MAX_BYTES

MINE, BUNDLED = "Mine", "Bundled"
MAX_FILES = 20_000


@dataclass(frozen=True)
class Entry:
    preset: Preset
    origin: str  # Mine, Bundled or a source's name
    path: Path | None = None  # None for a source's, which are kept in one file


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)  # by file


_known: dict[Path, dict[Path, tuple[tuple[int, ...], Entry]]] = {}  # by folder: each file as it was last read


def bundled(job: Job | None = None) -> Listing:
    return read_folder(paths.BUNDLED_PRESETS, BUNDLED, read_stranger, job)


def read_stranger(path: Path) -> Preset:
    return load_preset(read_text(path, MAX_BYTES, strict=True))


def read_folder(folder: Path, origin: str, read: Callable[[Path], Preset], job: Job | None = None) -> Listing:
    """Read every preset in a folder. Files that have not changed since the last call are not read again."""
    listing, before, now = Listing(), _known.get(folder, {}), {}
    for path in preset_files(folder):
        if job:
            job.report("Reading presets")
        try:
            status = path.stat()
            stamp = status.st_mtime_ns, status.st_size, status.st_ino
            unchanged = path in before and before[path][0] == stamp
            now[path] = before[path] if unchanged else (stamp, Entry(read(path), origin, path))
            listing.entries.append(now[path][1])
        except (UserError, OSError) as error:
            problem = f"It cannot be read: {reason(error)}." if isinstance(error, OSError) else str(error)
            listing.problems[path.relative_to(folder).as_posix()] = problem
    _known[folder] = now
    return listing


def preset_files(folder: Path) -> list[Path]:
    """Return the YAML files at any depth, leaving out hidden files and folders such as `.github`."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        wanted = (name for name in sorted(names) if name.lower().endswith((".yaml", ".yml")) and name[0] != ".")
        found += filter(is_file, map(Path(parent).joinpath, wanted))
        if len(found) > MAX_FILES:
            raise UserError(f"{folder} holds more than the limit of {MAX_FILES:,} presets.")
    return found
