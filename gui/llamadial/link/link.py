"""A client's end of a connection to the service. It has threads of its own, so any thread or loop may use it."""

import contextlib
import itertools
import logging
import queue
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import IO, Any, ParamSpec, TypeVar

from llamadial.errors import UserError
from llamadial.link import messages
from llamadial.link.messages import Call, Cancel, Item, Next, Note, Result

P = ParamSpec("P")
R = TypeVar("R")
log = logging.getLogger(__name__)
_CLEAN_UP_SECONDS = 30  # that a cancelled call is given to stop what it started


class Lost(UserError):
    def __init__(self, message: str = "Llamadial’s service has ended, and its servers with it.") -> None:
        super().__init__(message)


def read_message(source: IO[bytes], kind: Any) -> Any:
    """Block until the next message has come. Raises `Lost` at the end of the stream, or `Damaged`."""
    header = source.read(messages.HEADER_BYTES)
    if len(header) < messages.HEADER_BYTES or len(body := source.read(size := messages.body_size(header))) < size:
        raise Lost
    return messages.decode(body, kind)


@dataclass
class _Pending:
    kind: Any
    on_item: Callable[[int, Any], object] | None
    outcome: Future[Any] = field(default_factory=Future)


class Link:
    """Make it after the greeting. `hang_up` must end the stream, so that a read of `source` returns."""

    def __init__(self, source: IO[bytes], send: Callable[[bytes], object], hang_up: Callable[[], object]) -> None:
        self._source, self._hang_up = source, hang_up
        self._ids, self._lock = itertools.count(1), threading.Lock()
        self._pending: dict[int, _Pending] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._loss: UserError | None = None
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        threading.Thread(target=self._write, args=(send,), daemon=True).start()

    @property
    def is_open(self) -> bool:
        return self._loss is None

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._hang_up()
        self._reader.join()

    def ask(self, operation: Callable[P, Awaitable[R]], *arguments: P.args, **_: P.kwargs) -> R:
        """Call an operation, with its arguments by position, and block until it returns."""
        result: R = self._submit(operation, arguments)[1].result()
        return result

    async def call(self, operation: Callable[P, Awaitable[R]], *arguments: P.args, **_: P.kwargs) -> R:
        """Await an operation. Cancelling this cancels it, and waits while it cleans up."""
        result: R = await self._await(*self._submit(operation, arguments))
        return result

    async def follow(
        self,
        operation: Callable[P, AsyncIterator[R]],
        listener: Callable[[R], object],
        *arguments: P.args,
        **_: P.kwargs,
    ) -> None:
        """Like `call`, for an operation that yields. The listener gets each value on the caller's loop."""
        import asyncio  # slow to import, and `ask` needs none of it

        loop, following = asyncio.get_running_loop(), True

        def deliver(call: int, value: R) -> None:
            self._send(Next(call))
            if following:
                listener(value)

        try:
            await self._await(
                *self._submit(operation, arguments, lambda *item: loop.call_soon_threadsafe(deliver, *item))
            )
        finally:
            following = False

    async def _await(self, call: int, outcome: Future[Any]) -> Any:
        import asyncio

        waiting = asyncio.wrap_future(outcome)
        waiting.add_done_callback(lambda done: done.cancelled() or done.exception())  # marks it as retrieved
        try:
            return await asyncio.shield(waiting)
        except asyncio.CancelledError:
            self._send(Cancel(call))
            await asyncio.wait([waiting], timeout=_CLEAN_UP_SECONDS)
            raise

    def _submit(
        self,
        operation: Callable[..., Any],
        arguments: tuple[Any, ...],
        on_item: Callable[[int, Any], object] | None = None,
    ) -> tuple[int, Future[Any]]:
        call, pending = next(self._ids), _Pending(messages.result_type(operation), on_item)
        data = messages.encode(Call(call, messages.name_of(operation), list(arguments)))
        with self._lock:
            if self._loss:
                raise self._loss
            self._pending[call] = pending
        self._outbox.put(data)
        return call, pending.outcome

    def _send(self, message: Next | Cancel) -> None:
        self._outbox.put(messages.encode(message))

    def _write(self, send: Callable[[bytes], object]) -> None:
        with contextlib.suppress(OSError, ValueError):  # the reader notices too
            while data := self._outbox.get():
                send(data)

    def _read(self) -> None:
        loss: UserError = Lost()
        try:
            while True:
                self._take(read_message(self._source, Item | Result | Note))
        except messages.Damaged as error:
            loss = Lost(f"The connection to Llamadial’s service was ended. {error}")
        except (Lost, OSError):
            pass
        finally:
            with self._lock:
                self._loss = loss
            self._outbox.put(None)
            with contextlib.suppress(OSError), self._source:
                self._hang_up()
            for pending in self._pending.values():
                pending.outcome.set_exception(loss)

    def _take(self, message: Item | Result | Note) -> None:
        if isinstance(message, Note):
            log.warning("%s", message.text)
        elif (pending := self._pending.get(message.id)) is None:
            return
        elif isinstance(message, Item):
            if pending.on_item:
                value = messages.typed(message.value, pending.kind)
                with contextlib.suppress(RuntimeError):  # the caller's loop is closed
                    pending.on_item(message.id, value)
        elif message.problem is not None:
            self._pending.pop(message.id).outcome.set_exception(UserError(message.problem))
        else:
            value = None if pending.on_item else messages.typed(message.value, pending.kind)
            self._pending.pop(message.id).outcome.set_result(value)
