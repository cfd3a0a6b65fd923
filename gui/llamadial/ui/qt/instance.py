"""Allows one window for each settings folder. A second instance hands its file to the first and exits."""

import hashlib
import time
from collections.abc import Callable

from PySide6.QtCore import QDir, QLockFile
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from llamadial import paths

_PATIENCE_SECONDS = 5  # how long to wait for the first instance, which may still be starting


class Instance:
    def __init__(self) -> None:
        self._name = f"llamadial-{hashlib.sha256(bytes(paths.home())).hexdigest()[:16]}"
        self._lock = QLockFile(QDir.temp().filePath(f"{self._name}.lock"))
        self._lock.setStaleLockTime(0)  # stale only when its process is gone
        self._server = QLocalServer()

    def handed_over(self, file: str) -> bool:
        """Send the file to a running instance, and return whether one took it."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._lock.tryLock(0) and self._lock.error() == QLockFile.LockError.LockFailedError:
            socket = QLocalSocket()
            socket.connectToServer(self._name)
            if socket.waitForConnected(500):
                socket.write(file.encode(errors="surrogatepass") + b"\0")
                socket.waitForBytesWritten(1000)
                return True
            if time.monotonic() > deadline:
                break
            time.sleep(0.1)
        return False

    def listen(self, on_start: Callable[[str], object]) -> None:
        def accept() -> None:
            socket, received = self._server.nextPendingConnection(), bytearray()

            def read() -> None:
                received.extend(socket.readAll().data())
                if received.endswith(b"\0"):
                    on_start(received[:-1].decode(errors="surrogatepass"))

            socket.readyRead.connect(read)
            socket.disconnected.connect(socket.deleteLater)

        QLocalServer.removeServer(self._name)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(accept)
        self._server.listen(self._name)

    def close(self) -> None:
        self._server.close()
        self._lock.unlock()
