"""The host: the PC that this process's work is about. It is this PC, unless the user has chosen another over SSH.

A function that touches a PC's files, builds, cards or measurements is marked `on_host`, and then runs on that PC. Its
annotations say what travels, so they must be concrete types. Mark whole tasks: each call takes a round trip.
"""

import contextlib
import inspect
import os
import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import wraps
from pathlib import Path, PurePosixPath
from typing import Any, Protocol, Self, TypeVar, cast

from llamadial.base import origin
from llamadial.errors import UserError

F = TypeVar("F", bound=Callable[..., Any])
MARKED: dict[str, Callable[..., Any]] = {}  # by `name_of`
LASTING: set[Callable[..., Any]] = set()


class OutOfTouch(UserError):
    """The link to the host is down."""


class Host(Protocol):
    """Another PC, which runs Linux."""

    name: str
    personal_words: list[str]  # the user's and the PC's name in its destination

    def ask(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any: ...

    async def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any: ...


class HostPath(Path, PurePosixPath):
    """A path on another PC. It is spelt as on Linux, and cannot be opened here by mistake."""

    def __new__(cls, *parts: Any) -> Self:
        return PurePosixPath.__new__(cls, *parts)

    def __fspath__(self) -> str:
        raise UserError(f"{self} is on another PC, where this cannot be done.")


_chosen: Host | None = None
_HERE = ContextVar("here", default=False)


def choose(host: Host | None) -> None:
    global _chosen
    _chosen = host


def other() -> Host | None:
    """Return the host if it is another PC."""
    return None if _HERE.get() or origin.is_served() else _chosen


def name() -> str:
    """Return what a sentence calls the host."""
    return host.name if (host := other()) else "this PC"


def title() -> str:
    """Return the same for the start of a sentence or a label."""
    return host.name if (host := other()) else "This PC"


def command() -> list[str]:
    """Return the words that begin a Llamadial command about the host."""
    return ["llamadial", "--on", host.name] if (host := other()) else ["llamadial"]


def with_commands_on(name: str, text: str) -> str:
    """Add `--on` to the commands that a message suggests, which would otherwise act on this PC."""
    return re.sub(r"“llamadial (?!--on |host )", f"“llamadial --on {name} ", text)


def path(text: str) -> Path:
    """Return a path of the host's, which keeps its slashes when Windows drives Linux."""
    return HostPath(text) if other() else Path(text)


def is_windows() -> bool:
    return os.name == "nt" and not other()


def only_here(what: str) -> None:
    """Refuse something that would act on this PC while another is the host. `what` begins the sentence."""
    if host := other():
        raise UserError(f"{what} cannot be done on {host.name} from here. Do it on that PC itself.")


@contextlib.contextmanager
def here() -> Iterator[None]:
    """Make this PC the host for this block, and for the tasks and threads that it starts."""
    token = _HERE.set(True)
    try:
        yield
    finally:
        _HERE.reset(token)


def on_host(function: F) -> F:
    """Run a blocking or a coroutine function on the host. A `Job` among its arguments follows and cancels it."""
    MARKED[name_of(function)] = function

    def by_position(arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        bound = inspect.signature(function).bind(*arguments, **named)
        bound.apply_defaults()
        return tuple(bound.arguments.values())

    def blocking(*arguments: Any, **named: Any) -> Any:
        host = other()
        return host.ask(function, by_position(arguments, named)) if host else function(*arguments, **named)

    async def awaiting(*arguments: Any, **named: Any) -> Any:
        host = other()
        return await (host.call(function, by_position(arguments, named)) if host else function(*arguments, **named))

    return cast(F, wraps(function)(awaiting if inspect.iscoroutinefunction(function) else blocking))


def lasting(function: F) -> F:
    """Let a call from another PC go on when its link is cut. Put it below `on_host` or `operation`."""
    LASTING.add(function)
    return function


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__qualname__}"
