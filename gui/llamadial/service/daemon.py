"""The service's main loop: it takes the lock, accepts clients, and exits when nothing needs it."""

import asyncio
import contextlib
import logging
import secrets

from filelock import FileLock, Timeout

from llamadial.base.background import Background
from llamadial.base.origin import Origin, on_behalf_of
from llamadial.base.scratch import sweep_scratch
from llamadial.hardware.monitor import Monitor
from llamadial.link import local_socket, messages
from llamadial.link.messages import Hello, Welcome
from llamadial.service import forwards
from llamadial.service.connection import Connection
from llamadial.service.forwards import Forwards
from llamadial.service.host_calls import lasting_work
from llamadial.service.servers import kept, orphans
from llamadial.service.servers.pool import CALLER, Caller, Pool
from llamadial.service.servers.restoring import restore, start_login_choice

log = logging.getLogger(__name__)
LINGER_SECONDS = 3.0  # how long it stays without a client or a server, so that a script's next command still finds it
_GREETING_SECONDS = 10
_HANDOVER_SECONDS = 25  # how long to wait for the previous service to stop its servers


class Service:
    """The service process. A `resident` one keeps running when it is idle. Set `ending` to make it exit."""

    def __init__(self, resident: bool = False, at_login: bool = False) -> None:
        self.ending = asyncio.Event()
        self.pool = Pool(Monitor())
        self._resident, self._at_login = resident, at_login
        self._tasks = Background()
        self._connections: set[Connection] = set()
        self._clients: set[asyncio.Task[None]] = set()
        self._secrets, self._origin = local_socket.Secrets(), Origin.here()
        self._quiet_checks = 0
        self._forwards = Forwards()

    async def run(self) -> bool:
        """Serve until it is time to exit, and return True. Return False at once if another service is running."""
        local_socket.make_folder()
        lock = FileLock(local_socket.folder() / "lock")
        if not await _acquire_lock(lock):
            return False
        forwarding = _Forwarding(logging.WARNING)
        logging.getLogger("llamadial").addHandler(forwarding)
        try:
            await self._serve()
        finally:
            logging.getLogger("llamadial").removeHandler(forwarding)
            lock.release()
            # Closed last, so that a client that asked it to stop knows that it has.
            for connection in self._connections:
                connection.close()
        return True

    async def _serve(self) -> None:
        messages.version()  # cache the version now, since the files may be updated while it runs
        await asyncio.to_thread(orphans.stop_leftovers)
        await asyncio.to_thread(sweep_scratch)
        listener, self._secrets = local_socket.listen()
        socket_file = local_socket.path()
        with on_behalf_of(self._origin):
            CALLER.set(Caller(self.pool))
            self._tasks.run(self._restore_servers())
            forwards.HELD.set(self._forwards)
            await self._forwards.restore()
        server = await asyncio.start_server(self._admit, sock=listener)
        try:
            # If its folder is deleted, no client can reach it any more.
            while socket_file.exists() and not self._is_unneeded():
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self.ending.wait(), LINGER_SECONDS / 2)
                    break
        finally:
            socket_file.unlink(missing_ok=True)
            server.close()
            self.pool.closing = True
            self._tasks.cancel()
            self._forwards.drop()
            await self.pool.stop(self.pool.sessions)
            for client in self._clients:
                client.cancel()
            await asyncio.gather(*self._clients, return_exceptions=True)

    async def _restore_servers(self) -> None:
        await restore()
        if self._at_login:
            await start_login_choice()

    def _is_unneeded(self) -> bool:
        keeps = self.pool.sessions or lasting_work() or self._forwards.held
        needed = self._resident or self._clients or keeps or self._tasks.busy()
        self._quiet_checks = 0 if needed else self._quiet_checks + 1
        return self._quiet_checks > 2

    def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._connections.add(connection := Connection(reader, writer))
        self._clients.add(task := asyncio.create_task(self._attend(connection)))
        task.add_done_callback(self._clients.discard)
        self._quiet_checks = 0

    async def _attend(self, connection: Connection) -> None:
        caller = Caller(self.pool, connection.warn)
        CALLER.set(caller)
        try:
            if hello := await self._greet(connection):
                caller.relayed = hello.relayed
                with on_behalf_of(hello.origin or self._origin):
                    await connection.serve()
        except (EOFError, ConnectionError, TimeoutError):
            pass
        except messages.Damaged as error:
            log.warning("A client was turned away. %s", error)
        finally:
            caller.gone = True
            if not self.ending.is_set():
                self._connections.discard(connection)
                connection.close()
            if caller.is_cut and not self.pool.closing:
                await kept.keep([one for one in self.pool.running if one.owner is caller])
            await self.pool.release(caller)

    async def _greet(self, connection: Connection) -> Hello | None:
        """Exchange greetings with a client.

        Return its greeting, or None if it is refused or the service is now ending.
        """
        hello: Hello = await asyncio.wait_for(connection.receive(Hello), _GREETING_SECONDS)
        if not secrets.compare_digest(hello.secret.encode(errors="replace"), self._secrets.client.encode()):
            return None
        busy_with, same = [*self.pool.busy_with, *lasting_work()], hello.version == messages.version()
        await connection.send(Welcome(messages.version(), busy_with, self._secrets.service))
        if hello.purpose == "stop" or (hello.purpose == "replace" and not same and not busy_with):
            self.ending.set()
        return hello if same and not self.ending.is_set() else None


class _Forwarding(logging.Handler):
    """Sends a logged warning to the client whose call caused it."""

    def emit(self, record: logging.LogRecord) -> None:
        if (caller := CALLER.get(None)) and not record.exc_info:
            caller.warn(record.getMessage())


async def _acquire_lock(lock: FileLock) -> bool:
    """Take the service's lock, and return whether that worked.

    Wait for a service that is ending, but not for one that listens.
    """
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_HANDOVER_SECONDS):
            while not (reached := local_socket.connect()):
                with contextlib.suppress(Timeout):
                    lock.acquire(timeout=0)
                    return True
                await asyncio.sleep(0.05)
            reached[0].close()
    return False
