"""A client's end of a connection to the service. It has threads of its own, so any thread or loop may use it."""

import contextlib
import itertools
import logging
import queue
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import IO, Any, ParamSpec, TypeVar

from llamadial.base.host import with_commands_on
from llamadial.base.jobs import Cancelled, Progress
from llamadial.errors import UserError
from llamadial.link import messages
from llamadial.link.messages import Call, Cancel, Item, Next, Note, Result

P = ParamSpec("P")
R = TypeVar("R")
log = logging.getLogger(__name__)
_CLEAN_UP_SECONDS = 30  # how long a cancelled call is given to stop what it started
_PING_SECONDS, _QUIET_SECONDS, _DEAD_SECONDS = 1.0, 3.5, 12.0


class Lost(UserError):
    def __init__(self, message: str = "Llamadial’s service has ended, and its servers with it.") -> None:
        super().__init__(message)


def read_message(source: IO[bytes], kind: Any, on_bytes: Callable[[], object] = lambda: None) -> Any:
    """Block until the next message has come. Raises `Lost` at the end of the stream, or `Damaged`."""

    def read(size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not (part := source.read(min(size - len(data), 2**14))):
                raise Lost
            data += part
            on_bytes()
        return bytes(data)

    return messages.decode(read(messages.body_size(read(messages.HEADER_BYTES))), kind)


@dataclass
class _Pending:
    kind: Any
    item_kind: Any
    on_item: Callable[[int, Any], object]
    outcome: Future[Any] = field(default_factory=Future)


class Link:
    """A connection to the service, created after the greeting. `hang_up` must end the stream, so that a read of
    `source` returns.

    A link over a network also has the other PC's `name`, the error to raise `when_cut`, and a heartbeat.
    """

    def __init__(
        self,
        source: IO[bytes],
        send: Callable[[bytes], object],
        hang_up: Callable[[], object],
        when_cut: Lost | None = None,
        name: str = "",
    ) -> None:
        self._source, self._hang_up, self._when_cut = source, hang_up, when_cut
        self._name = name
        self._heard_at = time.time()  # unlike the monotonic clock, this one runs on while a laptop sleeps
        self._ids, self._lock = itertools.count(1), threading.Lock()
        self._pending: dict[int, _Pending] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._loss: UserError | None = None
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        threading.Thread(target=self._write, args=(send,), daemon=True).start()
        if when_cut:
            threading.Thread(target=self._beat, daemon=True).start()

    @property
    def is_open(self) -> bool:
        return self._loss is None

    @property
    def is_quiet(self) -> bool:
        """Return whether the heartbeat is overdue."""
        return time.time() - self._heard_at > _QUIET_SECONDS

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._hang_up()
        self._reader.join()

    def ask(self, operation: Callable[P, Awaitable[R]], *arguments: P.args, **_: P.kwargs) -> R:
        """Call an operation, with its arguments by position, and block until it returns."""
        call, outcome = self._submit(operation, arguments)
        job = messages.job_among(arguments)
        try:
            while job and not wait([outcome], 0.1).done:
                if job.cancelled:
                    raise Cancelled
            result: R = outcome.result()
        except (Cancelled, KeyboardInterrupt):
            self._send(Cancel(call))
            wait([outcome], _QUIET_SECONDS)
            raise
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
        """Run an operation that yields, and pass each value to `listener` on the caller's loop.

        It is cancelled like `call`.
        """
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
        waiting.add_done_callback(lambda done: done.cancelled() or done.exception())  # marks an exception as retrieved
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
        call, kind, job = next(self._ids), messages.result_type(operation), messages.job_among(arguments)

        def report(call: int, progress: Progress) -> None:
            self._send(Next(call))
            if job:
                job.take(progress)

        pending = _Pending(None, kind, on_item) if on_item else _Pending(kind, Progress, report)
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

    def _beat(self) -> None:
        with contextlib.suppress(UserError):  # the link has ended
            while True:
                answer = self._submit(messages.ping, ())[1]
                while not wait([answer], _PING_SECONDS).done:
                    if time.time() - self._heard_at > _DEAD_SECONDS:
                        return self.close()
                time.sleep(_PING_SECONDS)
        return None

    def _problem(self, result: Result) -> UserError:
        result.problem = self._reworded(result.problem or "")
        return messages.problem_of(result)

    def _reworded(self, text: str) -> str:
        """Return a remote service's message with the host's name for “this PC”, and `--on` in its commands."""
        if not self._name:
            return text
        return with_commands_on(self._name, text).replace("this PC", self._name).replace("This PC", self._name)

    def _hear(self) -> None:
        self._heard_at = time.time()

    def _read(self) -> None:
        loss: UserError = self._when_cut or Lost()
        try:
            while True:
                self._take(read_message(self._source, Item | Result | Note, self._hear))
        except messages.Damaged as error:
            loss = type(loss)(f"The connection to Llamadial’s service was ended. {error}")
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
            log.warning("%s", self._reworded(message.text[:2000]))
        elif (pending := self._pending.get(message.id)) is None:
            return
        elif isinstance(message, Item):
            value = messages.typed(message.value, pending.item_kind)
            with contextlib.suppress(RuntimeError):  # the caller's loop is closed
                pending.on_item(message.id, value)
        elif message.problem is not None:
            self._pending.pop(message.id).outcome.set_exception(self._problem(message))
        else:
            value = messages.typed(message.value, pending.kind)
            self._pending.pop(message.id).outcome.set_result(value)
