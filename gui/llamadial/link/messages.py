"""What a client and the service say to each other: length-prefixed MessagePack, checked against its type on arrival.

A client calls operations, which are ordinary functions marked with `operation`. Their annotations are the protocol.
"""

import hashlib
import importlib
import inspect
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgpack
import msgspec

from llamadial import __version__, paths
from llamadial.base import host
from llamadial.base.host import name_of as name_of
from llamadial.base.jobs import Job
from llamadial.base.origin import Origin
from llamadial.errors import UserError

F = TypeVar("F", bound=Callable[..., Any])
HEADER_BYTES = 4
MAX_BYTES = 32 * 2**20
# A relay's first word, before its version; it never changes, so that any version can be recognised.
BANNER = "llamadial-relay"
READY = b"ready\n"  # a relay's last line of text, after which it passes messages
Purpose = Literal["use", "replace", "stop"]
_MOST_PROBLEM_CHARACTERS = 20_000
_RANGE = "\0range"
_OPERATIONS: dict[str, Callable[..., Any]] = {}


class Damaged(UserError):
    """A message that cannot be read. The connection ends, since the next message's start is unknown."""


class Hello(msgspec.Struct, tag=True):
    """A client's first message. It and `Welcome` pass between different versions, so their fields never change."""

    version: str
    purpose: Purpose  # `replace` ends an idle service of another version, and `stop` ends any
    origin: Origin | None = None
    secret: str = ""
    relayed: bool = False  # whether this is the relay of a remote client, in which case `origin` is the relay's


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
    problem_kind: str = ""  # the name of a subclass of `UserError`


class Note(msgspec.Struct, tag=True):
    """A warning that came up during the client's call."""

    text: str


def operation(function: F) -> F:
    """Register a coroutine function or an asynchronous generator as an operation that clients can call."""
    _OPERATIONS[name_of(function)] = function
    return function


@operation
async def ping() -> None:
    """Do nothing. The reply shows that the link is alive."""


def find_operation(name: str) -> Callable[..., Any]:
    module = name.partition(":")[0]
    try:
        if module.startswith("llamadial.") and not module.startswith("llamadial.ui"):
            importlib.import_module(module)
        return _OPERATIONS.get(name) or host.MARKED[name]
    except (ImportError, KeyError, ValueError):
        raise UserError(f"The service has no operation “{name[:80]}”.") from None


def arguments_for(function: Callable[..., Any], values: Sequence[Any], job: Job | None = None) -> list[Any]:
    """Return a call's values converted to the function's parameter types.

    A `Job` parameter gets `job` instead of the client's.
    """
    parameters = inspect.signature(function).parameters.values()
    if len(values) > len(parameters):
        raise UserError(f"Too many arguments for {function.__name__}.")
    pairs = zip(values, (parameter.annotation for parameter in parameters), strict=False)
    return [job if kind in (Job, Job | None) else typed(value, kind) for value, kind in pairs]


def job_among(arguments: Sequence[Any]) -> Job | None:
    return next((one for one in arguments if isinstance(one, Job)), None)


def problem_of(result: Result) -> UserError:
    """Return the error as the subclass that was raised, if this process has it, but with only its message."""
    kinds = [UserError]
    for kind in kinds:
        kinds += kind.__subclasses__()
    kind = next((one for one in kinds if name_of(one) == result.problem_kind), UserError)
    error = kind.__new__(kind)
    error.args = ((result.problem or "")[:_MOST_PROBLEM_CHARACTERS],)
    return error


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
    """Return a message as length-prefixed bytes.

    This uses msgpack, since msgspec cannot encode a path that is not UTF-8.
    """
    body: bytes = msgpack.packb(plain(message), unicode_errors="surrogatepass")
    return _checked_size(len(body)).to_bytes(HEADER_BYTES, "big") + body


def body_size(header: bytes) -> int:
    return _checked_size(int.from_bytes(header, "big"))


def decode(body: bytes, kind: Any) -> Any:
    try:
        value = msgpack.unpackb(
            body, use_list=False, strict_map_key=False, object_hook=_decode_range, unicode_errors="surrogatepass"
        )
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise Damaged("A message was damaged.") from error
    return typed(value, kind)


@cache
def version() -> str:
    """Return the release's number with a digest of its code and tables, since a git clone changes between releases."""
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
        return value.as_posix()
    if isinstance(value, Job):
        return None
    if isinstance(value, deque | Iterator):
        return list(value)
    if isinstance(value, range):  # a GGUF array of which only the length was read
        return {_RANGE: len(value)}
    raise NotImplementedError


def _decode_range(fields: dict[Any, Any]) -> object:
    return range(fields[_RANGE]) if _RANGE in fields else fields


def _typed_hook(kind: Any, value: Any) -> object:
    if kind is Path:
        return host.path(value)
    if get_origin(kind) in (deque, Iterable):
        return deque(typed(value, list[get_args(kind)[0]]))  # type: ignore[misc]
    raise NotImplementedError
