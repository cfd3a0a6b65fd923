"""The folder and the variables of whoever asked for the work in hand: in the service, those of a client."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping
from contextvars import ContextVar

import msgspec


class Origin(msgspec.Struct, frozen=True):
    folder: str
    variables: dict[str, str]
    cores: tuple[int, ...] = ()  # that it may run on; empty where that is unknown
    nice: int = 0

    @classmethod
    def here(cls) -> "Origin":
        if served := _ORIGIN.get():
            return served
        try:
            own = cls(os.getcwd(), dict(os.environ))  # noqa: PTH109
        except OSError:  # the folder has been deleted
            own = cls("", dict(os.environ))
        if sys.platform == "linux":
            return msgspec.structs.replace(own, cores=tuple(sorted(os.sched_getaffinity(0))), nice=os.nice(0))
        return own


_ORIGIN: ContextVar[Origin | None] = ContextVar("origin", default=None)


@contextlib.contextmanager
def on_behalf_of(origin: Origin) -> Iterator[None]:
    """Make `origin` apply to this block, and to the tasks and threads that it starts."""
    token = _ORIGIN.set(origin)
    try:
        yield
    finally:
        _ORIGIN.reset(token)


def is_served() -> bool:
    """Whether this code runs in the service."""
    return _ORIGIN.get() is not None


def variables() -> Mapping[str, str]:
    return origin.variables if (origin := _ORIGIN.get()) else os.environ


def folder() -> str | None:
    """Return the folder that relative paths start from, or None for this process's own."""
    return origin.folder if (origin := _ORIGIN.get()) and os.path.isdir(origin.folder) else None  # noqa: PTH112


def absolute(path: str) -> str:
    return os.path.join(folder() or "", path)  # noqa: PTH118 (Path would drop a trailing slash)
