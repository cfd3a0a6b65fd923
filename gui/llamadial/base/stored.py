"""Versioned JSON documents in the user's folder, and the bundled YAML tables."""

import contextlib
import json
import logging
import stat
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import yaml

from llamadial import paths
from llamadial.base import host
from llamadial.base.files import as_user_error, is_file, locked, read_text, reason, write_atomic
from llamadial.errors import UserError

T = TypeVar("T")
log = logging.getLogger(__name__)
_MAX_BYTES = 64 * 2**20
_DAMAGE = msgspec.DecodeError, ValueError, RecursionError


class TooNew(UserError):
    """A file that a later release wrote."""


def resource(name: str, kind: type[T]) -> T:
    """Load a table from `resources/`, checked against its type."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return msgspec.convert(yaml.load((paths.RESOURCES / name).read_bytes(), loader), kind)


@dataclass(frozen=True)
class StoredFile(Generic[T]):
    """One JSON file under `paths.home()`, holding a struct whose fields all have defaults.

    To change the format, append a step to `upgrades`: the format's version is one more than their number.
    A damaged file is set aside, and a file from a newer release is never overwritten. Both are logged as warnings,
    which the window and the command line show.

    The file is the host's, unless `of_host` is false: that is for what belongs to the user rather than to a PC.
    """

    name: str
    kind: type[T]
    upgrades: tuple[Callable[[dict[str, Any]], dict[str, Any]], ...] = ()
    of_host: bool = True

    @property
    def path(self) -> Path:
        return paths.home() / self.name

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def load(self) -> T:
        """Return the stored value, or defaults if the file is unusable. Raises `UserError` if its folder is."""
        if not (self._is_elsewhere() or self._exists()):
            return self.kind()
        try:
            return self.read()
        except host.OutOfTouch:
            raise
        except UserError as error:
            log.warning("%s Using defaults instead.", error)
            return self.kind()

    @contextlib.contextmanager
    def edit(self) -> Iterator[T]:
        """Read, change and save under a lock, so that two instances lose none of each other's changes."""
        if self._is_elsewhere():
            value = self._from_host(before := _stored_text(self.name))
            yield value
            _store(self.name, self._encoded(value), before)
            return
        with locked(self.path):
            value = self.read()
            yield value
            self.write(value)

    def write(self, value: T) -> None:
        if self._is_elsewhere():
            _store(self.name, self._encoded(value), None)
        else:
            write_atomic(self.path, self._encoded(value), private=True)  # several can hold keys

    def read(self) -> T:
        """Return the stored value. Raises `TooNew`, or another `UserError` for a file that cannot be read."""
        if self._is_elsewhere():
            return self._from_host(_stored_text(self.name))
        if not self._exists():
            return self.kind()
        try:
            return self._decoded(read_text(self.path, _MAX_BYTES), str(self.path))
        except _DAMAGE as error:
            self._set_aside(error)
            return self.kind()

    def _encoded(self, value: T) -> bytes:
        """By Python's JSON, which unlike msgspec's can hold a path that is not UTF-8."""
        text = json.dumps({"version": self.version, **msgspec.to_builtins(value)}, indent=2, ensure_ascii=False)
        return text.encode(errors="backslashreplace")

    def _decoded(self, text: str, title: str) -> T:
        fields = msgspec.convert(json.loads(text), dict[str, Any])
        version = msgspec.convert(fields.pop("version", None), int)
        if version > self.version:
            raise TooNew(f"{title} was written by a newer Llamadial, so it is left as it is.")
        for upgrade in self.upgrades[version - 1 :]:
            fields = upgrade(fields)
        return msgspec.convert(fields, self.kind)

    def _is_elsewhere(self) -> bool:
        return self.of_host and host.other() is not None

    def _from_host(self, text: str) -> T:
        """A damaged file is left for the host to set aside when it next reads it."""
        try:
            return self._decoded(text, f"{self.name} on {host.name()}") if text else self.kind()
        except _DAMAGE as error:
            raise UserError(f"{self.name} on {host.name()} is damaged ({error}).") from error

    def _exists(self) -> bool:
        try:
            return stat.S_ISREG(self.path.stat().st_mode)
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError as error:
            raise as_user_error(error) from error

    def _set_aside(self, error: Exception) -> None:
        kept = self.path.with_name(f"{self.path.name}.damaged-{time.time_ns()}")
        try:
            self.path.rename(kept)
        except OSError as failure:
            raise UserError(f"{self.path} is damaged ({error}) and cannot be moved: {reason(failure)}.") from failure
        log.warning("%s was damaged (%s). It is kept as %s, and defaults are used.", self.path.name, error, kept)


@host.on_host
def _stored_text(name: str) -> str:
    return read_text(path, _MAX_BYTES) if is_file(path := paths.home() / name) else ""


@host.on_host
def _store(name: str, content: bytes, expected: str | None) -> None:
    """Write a file, unless it has changed since it held the `expected` text."""
    with locked(path := paths.home() / name):
        if expected is not None and _stored_text(name) != expected:
            raise UserError(f"{name} was changed by another Llamadial meanwhile. Try again.")
        write_atomic(path, content, private=True)
