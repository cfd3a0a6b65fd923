"""The service's end of one client's connection: it runs the client's calls, and cancels them when the client goes."""

import asyncio
import contextlib
import inspect
import logging
from typing import Any

from llamadial.base import host
from llamadial.base.files import as_user_error
from llamadial.errors import UserError
from llamadial.link import messages
from llamadial.link.messages import Call, Cancel, Item, Next, Note, Result
from llamadial.service import host_calls
from llamadial.service.servers.pool import CALLER

log = logging.getLogger(__name__)
_MOST_CALLS = 256
_MOST_UNSENT_BYTES = 2**20  # beyond this backlog, warnings to a client that is not reading are dropped


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer, self._loop = reader, writer, asyncio.get_running_loop()
        # Each call's task, and an event that is set when the client has taken its last item.
        self._calls: dict[int, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self._lasting: set[int] = set()  # the calls that continue if a remote client's link is cut

    async def receive(self, kind: Any) -> Any:
        size = messages.body_size(await self._reader.readexactly(messages.HEADER_BYTES))
        return messages.decode(await self._reader.readexactly(size), kind)

    async def send(self, message: object) -> None:
        data = messages.encode(message)
        if not self._writer.is_closing():
            self._writer.write(data)
            with contextlib.suppress(ConnectionError):  # `serve` sees the same error and handles it
                await self._writer.drain()

    def warn(self, text: str) -> None:
        """Pass a warning on to the client. Any thread may call this."""

        def write() -> None:
            if not self._writer.is_closing() and self._writer.transport.get_write_buffer_size() < _MOST_UNSENT_BYTES:
                self._writer.write(messages.encode(Note(text[:2000])))

        with contextlib.suppress(RuntimeError):  # the loop is closed
            self._loop.call_soon_threadsafe(write)

    def close(self) -> None:
        """Close the connection. Unsent data is dropped, since a client that does not read would keep it open."""
        (self._writer.transport.abort if self._writer.transport.get_write_buffer_size() else self._writer.close)()

    async def serve(self) -> None:
        """Run the client's calls until it disconnects or sends a damaged message.

        Either ends this with an exception.
        """
        try:
            while True:
                self._take(await self.receive(Call | Next | Cancel))
        except (EOFError, ConnectionError, messages.Damaged):
            self.close()
            CALLER.get().is_cut = CALLER.get().relayed
            raise
        finally:
            tasks = [task for task, _ in self._calls.values()]
            for call, (task, taken) in self._calls.items():
                taken.set() if CALLER.get().is_cut and call in self._lasting else task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _take(self, message: Call | Next | Cancel) -> None:
        if isinstance(message, Call):
            if message.id in self._calls or len(self._calls) >= _MOST_CALLS:
                raise messages.Damaged("A client made too many calls at once.")
            taken = asyncio.Event()
            task = asyncio.create_task(self._answer(message, taken))
            self._calls[message.id] = task, taken
            task.add_done_callback(lambda _: self._on_call_ended(message.id))
        elif message.id in self._calls:
            task, taken = self._calls[message.id]
            taken.set() if isinstance(message, Next) else task.cancel()

    def _on_call_ended(self, call: int) -> None:
        self._lasting.discard(call)
        if self._calls.pop(call)[0].cancelled() and not self._writer.is_closing():
            self._writer.write(messages.encode(Result(call, problem="It was cancelled.")))

    async def _answer(self, call: Call, taken: asyncio.Event) -> None:
        try:
            await self.send(Result(call.id, await self._perform(call, taken)))
        except UserError as error:
            await self.send(Result(call.id, problem=str(error), problem_kind=host.name_of(type(error))))
        except OSError as error:
            await self.send(Result(call.id, problem=str(as_user_error(error))))
        except Exception as error:
            log.exception("%s failed.", call.operation)
            await self.send(Result(call.id, problem=f"Llamadial’s service hit a bug: {error!r}."))

    async def _perform(self, call: Call, taken: asyncio.Event) -> object:
        async def send_item(value: object) -> None:
            if not CALLER.get().is_cut:
                taken.clear()
                await self.send(Item(call.id, value))
                await taken.wait()

        operation = messages.find_operation(call.operation)
        if call.operation in host.MARKED:
            return await host_calls.perform(operation, call.arguments, send_item)
        if operation in host.LASTING:
            self._lasting.add(call.id)
        arguments = messages.arguments_for(operation, call.arguments)
        if not inspect.isasyncgenfunction(operation):
            return await operation(*arguments)
        async with contextlib.aclosing(operation(*arguments)) as values:
            async for value in values:
                await send_item(value)
        return None
