"""What a client and the service say to each other: length-prefixed MessagePack, checked against its type on arrival.

A client calls operations, which are ordinary functions marked with `operation`. Their annotations are the protocol.
"""

import hashlib
import importlib
import inspect
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgpack
import msgspec

from llamadial import __version__, paths
from llamadial.base.origin import Origin
from llamadial.errors import UserError

F = TypeVar("F", bound=Callable[..., Any])
HEADER_BYTES = 4
MAX_BYTES = 32 * 2**20
Wish = Literal["use", "replace", "stop"]
_RANGE = "\0range"
_OPERATIONS: dict[str, Callable[..., Any]] = {}


class Damaged(UserError):
    """A message that cannot be read. The connection ends, since the next message's start is unknown."""


class Hello(msgspec.Struct, tag=True):
    """A client's first message. It and `Welcome` pass between different versions, so their fields never change."""

    version: str
    wish: Wish  # `replace` ends an idle service of another version, and `stop` ends any
    origin: Origin | None = None  # None from another PC, whose folder and variables mean nothing here
    secret: str = ""


class Welcome(msgspec.Struct, tag=True):
    version: str
    busy_with: list[str]
    secret: str = ""


class Call(msgspec.Struct, tag=True):
    id: int
    operation: str
    arguments: list[Any]


class Next(msgspec.Struct, tag=True):
    """The client has taken an `Item`. The service sends no more until then, so a slow client costs it no memory."""

    id: int


class Cancel(msgspec.Struct, tag=True):
    id: int


class Item(msgspec.Struct, tag=True):
    """One of the values that an operation yields."""

    id: int
    value: Any


class Result(msgspec.Struct, tag=True):
    id: int
    value: Any = None
    problem: str | None = None


class Note(msgspec.Struct, tag=True):
    """A warning that came up during the client's call."""

    text: str


def operation(function: F) -> F:
    """Let clients call this coroutine function, or follow this asynchronous generator."""
    _OPERATIONS[name_of(function)] = function
    return function


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__qualname__}"


def find_operation(name: str) -> Callable[..., Any]:
    module = name.partition(":")[0]
    try:
        if module.startswith("llamadial.") and not module.startswith("llamadial.ui"):
            importlib.import_module(module)
        return _OPERATIONS[name]
    except (ImportError, KeyError, ValueError):
        raise UserError(f"The service has no operation “{name[:80]}”.") from None


def arguments_for(function: Callable[..., Any], values: Sequence[Any]) -> list[Any]:
    parameters = inspect.signature(function).parameters.values()
    if len(values) > len(parameters):
        raise UserError(f"Too many arguments for {function.__name__}.")
    return [typed(value, parameter.annotation) for value, parameter in zip(values, parameters, strict=False)]


def result_type(function: Callable[..., Any]) -> Any:
    """Return the type that an operation returns or yields."""
    annotation = function.__annotations__["return"]
    return get_args(annotation)[0] if inspect.isasyncgenfunction(function) else annotation


def plain(value: object) -> Any:
    """Return the value as dicts, lists and scalars."""
    return msgspec.to_builtins(value, builtin_types=(bytes,), enc_hook=_plain_hook)


def typed(value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind, builtin_types=(bytes,), dec_hook=_typed_hook)
    except msgspec.ValidationError as error:
        raise Damaged(f"A message was not of the expected form: {error}.") from error


def encode(message: object) -> bytes:
    """Unlike msgspec's own encoder, msgpack can carry a path that is not UTF-8."""
    body: bytes = msgpack.packb(plain(message), unicode_errors="surrogatepass")
    return _checked_size(len(body)).to_bytes(HEADER_BYTES, "big") + body


def body_size(header: bytes) -> int:
    return _checked_size(int.from_bytes(header, "big"))


def decode(body: bytes, kind: Any) -> Any:
    try:
        value = msgpack.unpackb(
            body, use_list=False, strict_map_key=False, object_hook=_ranged, unicode_errors="surrogatepass"
        )
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise Damaged("A message was damaged.") from error
    return typed(value, kind)


@cache
def version() -> str:
    """Return the release's number with a digest of its code and tables, since a clone changes between releases."""
    digest, package = hashlib.sha256(), Path(__file__).parents[1]
    for file in *sorted(package.rglob("*.py"), key=Path.as_posix), *sorted(paths.RESOURCES.glob("*.yaml")):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__}+{digest.hexdigest()[:8]}"


def _checked_size(size: int) -> int:
    if size > MAX_BYTES:
        raise Damaged(f"A message was larger than the limit of {MAX_BYTES // 2**20} MiB.")
    return size


def _plain_hook(value: object) -> object:
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, deque):
        return list(value)
    if isinstance(value, range):  # a header's array that was only counted
        return {_RANGE: len(value)}
    raise NotImplementedError


def _ranged(fields: dict[Any, Any]) -> object:
    return range(fields[_RANGE]) if _RANGE in fields else fields


def _typed_hook(kind: Any, value: Any) -> object:
    if kind is Path:
        return Path(value)
    if get_origin(kind) is deque:
        return deque(typed(value, list[get_args(kind)[0]]))  # type: ignore[misc]
    raise NotImplementedError
