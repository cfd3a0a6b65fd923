"""Reading text as people save it, and writing it so that a crash loses nothing."""

import codecs
import contextlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import webencodings

from llamadial.errors import UserError

MAX_TEXT_BYTES = 4 * 2**20
_PIECE_BYTES = 2**16
UNREADABLE = "\ufffd"
is_file, is_folder = os.path.isfile, os.path.isdir  # unlike those of `Path`, these never raise, whatever the name


def decode(data: bytes, encoding: str = "utf-8", errors: str = "replace") -> str:
    """Decode bytes by their byte-order mark, or else by `encoding`, and make the line ends Unix ones.

    Nothing is guessed: a byte that the encoding lacks becomes `UNREADABLE`, for the reader to report where it matters.
    """
    text: str = webencodings.decode(data, webencodings.Encoding(encoding, codecs.lookup(encoding)), errors)[0]
    return text.replace("\r\n", "\n").replace("\r", "\n")


def legible(name: str) -> str:
    """Return a file's name as text, with `UNREADABLE` for each byte that is not UTF-8."""
    return re.sub(r"[\ud800-\udfff]", UNREADABLE, name)


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            # In pieces, because one `read(limit)` first allocates that much, however small the file is.
            pieces = iter(partial(file.read, _PIECE_BYTES), b"")
            data = b"".join(islice(pieces, limit // _PIECE_BYTES + 1))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {reason(error)}.") from error
    if len(data) > limit:
        raise UserError(f"{path.name} is larger than the limit of {limit / 2**20:g} MiB.")
    return data


def read_text(path: Path, limit: int = MAX_TEXT_BYTES, strict: bool = False) -> str:
    """Read a text file. With `strict`, refuse one that is not Unicode, since saving it would lose characters."""
    data = read_bytes(path, limit)
    try:
        return decode(data, errors="strict" if strict else "replace")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"Line {line} of {path.name} is not UTF-8. Save the file as UTF-8.") from error


def write_atomic(path: Path, content: str | bytes, private: bool = False) -> None:
    """Replace the file whole or not at all.

    A new file is private to the user. An existing one keeps its mode, unless the content is `private`, as a key is.
    """
    target, draft = Path(os.path.realpath(path)), None
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=".", suffix=".tmp")
        draft = Path(name)
        with os.fdopen(handle, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if not private and target.exists():
            shutil.copymode(target, draft)
        _replace(draft, target)
    except OSError as error:
        if draft:
            with contextlib.suppress(OSError):
                draft.unlink()
        raise UserError(f"Cannot save {path}: {reason(error)}.") from error


def _replace(draft: Path, target: Path) -> None:
    """Rename the draft over the target. Retry briefly, since Windows refuses while anything reads the target."""
    for pause in 0.01, 0.05, 0.2, 0.5:
        with contextlib.suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other threads and other instances from changing `path` meanwhile. One thread may nest it.

    File locks are polled, so a process that saves again and again would always take the lock back before a waiting one
    looks. The waiting one therefore holds a second lock, which the first must pass before it can have another turn.
    """
    from filelock import FileLock, Timeout  # slow to import, and most commands only read

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{path}.lock", timeout=10, is_singleton=True)
        with contextlib.nullcontext() if lock.is_locked else FileLock(f"{path}.next.lock", timeout=10):
            lock.acquire()
    except Timeout as error:
        raise UserError(f"Cannot save {path}: another Llamadial is holding it.") from error
    except OSError as error:
        raise UserError(f"Cannot save {path}: {reason(error)}.") from error
    try:
        yield
    finally:
        lock.release()


def reason(error: OSError) -> str:
    """Return the system's own words for a failure, in a form that can follow a colon."""
    words = (error.strerror or str(error)).rstrip(".")
    return words[:1].lower() + words[1:]


def as_user_error(error: OSError) -> UserError:
    """Return a `UserError` for an `OSError` that no caller has explained."""
    what = f"Cannot use {error.filename}" if error.filename else "Cannot read or write"
    return UserError(f"{what}: {reason(error)}.")
