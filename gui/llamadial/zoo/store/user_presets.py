"""The user's presets, one file each in `presets/`. What is replaced or deleted goes to `trash/`.

A preset's local part is a file in `private/` with a random name, which the preset mentions. It is written first and
never changed, so a save that is cut short at any point leaves the old preset whole.
"""

import itertools
import os
import re
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from llamadial import paths
from llamadial.base.files import as_user_error, decode, is_file, legible, locked, read_text, reason, write_atomic
from llamadial.base.host import on_host
from llamadial.base.jobs import Job
from llamadial.base.stored import StoredFile, TooNew
from llamadial.errors import UserError
from llamadial.zoo.format.listing import MINE, Entry, Listing, preset_files, read_folder
from llamadial.zoo.format.preset import Local, Preset, dump_preset, load_with_key
from llamadial.zoo.format.preset_text import MAX_BYTES

_KEY = re.compile(r"[0-9a-f]{32}")


class NameTaken(UserError):
    pass


@dataclass(frozen=True)
class Trashed:
    path: Path
    name: str
    time: float


def folder() -> Path:
    return paths.home() / "presets"


@on_host
def listing(job: Job | None = None) -> Listing:
    try:
        os.scandir(folder()).close()
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:  # or it would seem empty
        raise as_user_error(error) from error
    return read_folder(folder(), MINE, read, job)


@on_host
def read(path: Path) -> Preset:
    """Read a file of the store, with its local part."""
    preset, key = load_with_key(read_text(path, MAX_BYTES, strict=True))
    if not key or not _KEY.fullmatch(key):
        return preset
    try:
        local = _private(key).read()  # without it the preset would run with no key
    except TooNew:
        local = _private(key).load()
    return msgspec.structs.replace(preset, local=local)


@on_host
def find(name: str) -> Entry | None:
    """Return the preset of this name, in any letter case. The files that `save` would have chosen are tried first."""
    for path in itertools.takewhile(is_file, _candidates(name)):
        try:
            if (preset := read(path)).name.casefold() == name.casefold():
                return Entry(preset, MINE, path)
        except UserError:
            continue
    return next((entry for entry in listing().entries if entry.preset.name.casefold() == name.casefold()), None)


@on_host
def save(preset: Preset, replace: bool = False) -> Entry:
    """Save a preset. Raises `NameTaken` if there is one of that name, unless it is to be replaced."""
    preset = msgspec.structs.replace(preset, name=clean_name(preset.name))
    with _lock():
        old = find(preset.name)
        if old and not replace:
            raise NameTaken(f"There is already a preset named “{old.preset.name}”.")
        return _write(preset, old.path if old and old.path else _free_path(preset.name), keep_old=old is not None)


@on_host
def add(presets: list[Preset], job: Job | None = None) -> list[Entry]:
    """Save each under its own name, or with a number if that is taken. If one is unfit to save, none is."""
    for preset in presets:
        load_with_key(dump_preset(preset))
    with _lock():
        taken, entries = _names(job), []
        for preset in presets:
            name = _numbered(clean_name(preset.name), taken)
            taken.add(name.casefold())
            entries.append(_write(msgspec.structs.replace(preset, name=name), _free_path(name), keep_old=False))
        return entries


def update(path: Path, change: Callable[[Preset], Preset]) -> Entry:
    """Change a preset as it is on disk now. If it was edited by hand, that text is kept in the trash."""
    with _lock():
        text = read_text(path, MAX_BYTES, strict=True)
        as_written, key = load_with_key(text)
        if key and _KEY.fullmatch(key):
            _private(key).read()  # a later release's cannot be carried over, and its keys and consents would be lost
        return _write(change(read(path)), path, keep_old=text != dump_preset(as_written, key))


@on_host
def rename(path: Path, name: str) -> Entry:
    name = clean_name(name)

    def renamed(preset: Preset) -> Preset:
        if (other := find(name)) and other.path != path:
            raise NameTaken(f"There is already a preset named “{other.preset.name}”.")
        return msgspec.structs.replace(preset, name=name)

    with _lock():
        preset = update(path, renamed).preset
        return Entry(preset, MINE, path if path.stem == slug(name) else _move(path, _free_path(name)))


@on_host
def delete(path: Path) -> Path:
    """Move a preset to the trash, and return its path there."""
    with _lock():
        return _move(path, _trash_path(path))


@on_host
def trash() -> list[Trashed]:
    """Return the presets in the trash, newest first."""
    found = []
    for path in preset_files(paths.home() / "trash"):
        if stamp := re.fullmatch(r"([0-9]{1,20})-(.*)", path.stem):
            try:
                name = read(path).name
            except UserError:
                name = stamp[2]
            found.append(Trashed(path, name, int(stamp[1]) / 1e9))
    return sorted(found, key=lambda item: -item.time)


@on_host
def restore(trashed: Path) -> Entry:
    """Bring a preset back. If its name has been taken since, it gets a number."""
    with _lock():
        preset = read(trashed)
        name = free_name(preset.name)
        path = _move(trashed, _free_path(name))
        return Entry(preset, MINE, path) if name == preset.name else rename(path, name)


@on_host
def empty_trash() -> None:
    """Delete for good what is in the trash, and every local part that no preset mentions any more."""
    with _lock():
        try:
            texts = (decode(path.read_bytes()) for path in preset_files(folder()))
            mentioned = {key for text in texts for key in _KEY.findall(text)}
            unused = [path for path in (paths.home() / "private").glob("*.json") if path.stem not in mentioned]
            for path in *(item.path for item in trash()), *unused:
                path.unlink()
        except OSError as error:
            raise UserError(f"Cannot empty the trash: {reason(error)}.") from error


@on_host
def free_name(name: str) -> str:
    return _numbered(name, _names())


def _names(job: Job | None = None) -> set[str]:
    return {entry.preset.name.casefold() for entry in listing(job).entries}


def _numbered(name: str, taken: set[str]) -> str:
    numbered = (f"{name[:190]} ({number})" for number in itertools.count(2))
    return next(one for one in itertools.chain([name], numbered) if one.casefold() not in taken)


def clean_name(name: str) -> str:
    if not 0 < len(name := " ".join(legible(name).split())) <= 200:
        raise UserError("A preset needs a name, of at most 200 characters.")
    return name


def slug(name: str) -> str:
    """Return a file name for a preset that every system accepts."""
    stem = "-".join(re.findall(r"\w+(?:\.\w+)*", name.casefold())).encode()[:120].decode(errors="ignore") or "preset"
    return f"preset-{stem}" if re.match(r"(con|prn|aux|nul|com\d|lpt\d)($|\.)", stem) else stem


def _write(preset: Preset, path: Path, keep_old: bool) -> Entry:
    key = None if preset.local is None else secrets.token_hex(16)
    text = dump_preset(preset, key)
    load_with_key(text)  # never write what could not be opened again
    if key:
        _private(key).write(preset.local or Local())
    if keep_old:
        write_atomic(_trash_path(path), read_text(path, MAX_BYTES, strict=True))
    write_atomic(path, text)
    return Entry(read(path), MINE, path)


def _private(key: str) -> StoredFile[Local]:
    return StoredFile(f"private/{key}.json", Local)


def _lock() -> AbstractContextManager[None]:
    return locked(folder())


def _candidates(name: str) -> Iterator[Path]:
    stem = slug(name)
    return (folder() / f"{stem}{f'-{number}' if number > 1 else ''}.yaml" for number in itertools.count(1))


def _free_path(name: str) -> Path:
    return next(path for path in _candidates(name) if not path.exists())


def _trash_path(path: Path) -> Path:
    return paths.home() / "trash" / f"{time.time_ns()}-{path.stem[:130]}.yaml"


def _move(path: Path, target: Path) -> Path:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        return path.rename(target)
    except OSError as error:
        raise UserError(f"Cannot move {path}: {reason(error)}.") from error
