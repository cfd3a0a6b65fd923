"""The application's lifetime.

It opens where the user left off, and stops its servers on quitting unless they are kept.
"""

import asyncio
import contextlib
import logging
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import qasync
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from llamadial.base import host
from llamadial.base.background import finish_all
from llamadial.base.events import Event
from llamadial.editor.last_state import last_state_file
from llamadial.errors import UserError
from llamadial.link import client, hosts
from llamadial.ui import pages, theme
from llamadial.ui.models.machine_menu import log_in
from llamadial.ui.qt.garbage import Collector
from llamadial.ui.qt.instance import Instance
from llamadial.ui.reports import Reporter
from llamadial.ui.server.question import ask_to_quit
from llamadial.ui.tray import Tray
from llamadial.ui.window import Window
from llamadial.ui.workspace import Workspace

if TYPE_CHECKING:
    from llamadial.link.remote import Remote

log = logging.getLogger(__name__)
_SAVE_AFTER_MS = 2000


class Application:
    """Owns the window and the tray.

    Create it inside the running loop, await `begin()`, and once `finished` is set, await `end()`.
    """

    def __init__(self) -> None:
        self.finished = asyncio.Event()
        self.window_replaced: Event[[]] = Event()
        self._switching: asyncio.Task[None] | None = None
        self._open_window()

    def _open_window(self, geometry: bytes = b"", page: str = "") -> None:
        self._last = last_state_file().load()
        self._last.page = page or self._last.page
        self.workspace = Workspace()
        self.workspace.host_chosen.connect(self._choose_host)
        theme.apply(self.workspace.computer.settings.theme)
        self.window = Window(self.workspace, page or ("Tune" if self._last.page else "Models"))
        self.window.restoreGeometry(geometry or self._last.geometry)
        self.window.closed.connect(self._window_closed)
        self.window.may_close = self._may_close
        self.window.show()
        self._saving = QTimer(self.window, singleShot=True, interval=_SAVE_AFTER_MS)
        self._saving.timeout.connect(lambda: self.window.tasks.run(self._save()))
        self._tray: Tray | None = None

    async def begin(self, file: str = "") -> None:
        workspace, last = self.workspace, self._last
        self.window.restoring = True
        await workspace.app.begin(last)
        for signal_ in workspace.changed, workspace.pins_changed, workspace.attached_changed:
            signal_.connect(self._saving.start)
        if file:
            self.window.open_file(Path(file))
        elif last.page in pages.PAGES and self.window.page_name == "Tune":
            self.window.show_page(last.page)
        self.window.restoring = False
        self._saving.start()  # starting up may have changed something, such as giving the model a key
        self._tray = Tray(workspace, self.window, self.quit)

    def started_again(self, file: str) -> None:
        self.window.come_forward()
        if file:
            self.window.open_file(Path(file))
        else:
            self.window.tasks.run(self.return_to_host())

    async def return_to_host(self) -> None:
        """Log in to the remote host that the window showed last, or that `--on` has named."""
        if (name := (await asyncio.to_thread(hosts.HOSTS.load)).shown) and name != host.name():
            await self._note_host()  # forget it first, so that a cancelled login is not retried at every start
            log_in(self.workspace, name, self.window)

    def _choose_host(self, remote: "Remote | None") -> None:
        if not self._switching or self._switching.done():
            self._switching = asyncio.ensure_future(self._switch(remote))

    async def _switch(self, remote: "Remote | None") -> None:
        """Switch to another host by replacing the whole window, so that no page keeps anything of the previous host."""
        old, geometry = self.window, bytes(self.window.saveGeometry().data())
        notice = self.workspace.app.leaving_notice()
        old.setEnabled(False)
        await self._save()
        self._saving.blockSignals(True)
        await self._end_work()
        try:
            host.choose(remote)
            self._open_window(geometry, old.page_name)
        except UserError as error:  # the connection has already been lost
            notice = str(error)
            await self._end_work()
            self._open_window(geometry, old.page_name)
        self.window_replaced.emit()
        old.hide()
        old.deleteLater()
        self.window.tasks.run(self.begin())
        self.window.restoring = True
        self.window.say(notice, "info")
        await self._note_host()

    async def _end_work(self) -> None:
        """Cancel all background work and leave the host.

        A remote link is closed first, so that its downloads continue.
        """
        if remote := client.remote():
            remote.close()
        await finish_all()
        host.choose(None)

    async def _note_host(self) -> None:
        with contextlib.suppress(UserError):  # `_save` reports the same problem
            await asyncio.to_thread(hosts.note_shown, host.name() if host.other() else None)

    async def end(self) -> None:
        self.window.hide()
        await self._save()
        if not self.workspace.app.touch.is_lost:
            await self.workspace.pool.release()
        await self._end_work()
        await asyncio.to_thread(client.close)

    def quit(self, keep: bool = False) -> None:
        """Quit and stop the window's own servers, or with `keep` leave them running."""

        async def keep_and_quit() -> None:
            await self.workspace.pool.keep(self.workspace.pool.own)
            self.finished.set()

        if keep:
            self.window.tasks.run(keep_and_quit())
        else:
            self.finished.set()

    async def _save(self) -> None:
        try:
            await self.workspace.app.remember(bytes(self.window.saveGeometry().data()), self.window.page_name)
        except UserError as error:
            self._saving.blockSignals(True)  # stop saving, so that the problem is reported only once
            log.warning("%s", error)

    def _may_close(self) -> bool:
        """Return whether the window may close now, and otherwise ask whether its own servers should keep running.

        There is no question if the tray keeps them running, or if the user is logging out.
        """
        running, app = self.workspace.pool.own, QApplication.instance()
        if (
            not running
            or (self._tray and self._tray.isVisible())
            or (isinstance(app, QApplication) and app.isSavingSession())
        ):
            return True
        ask_to_quit(running, self.quit, self.window)
        return False

    def _window_closed(self) -> None:
        if not (self._tray and self._tray.isVisible() and self.workspace.pool.running):
            self.finished.set()


def run(app: QApplication, file: str) -> int:
    app.setApplicationName("Llamadial")
    app.setDesktopFileName("llamadial")
    app.setQuitOnLastWindowClosed(False)
    instance = Instance()
    if instance.handed_over(file):
        return 0
    app.setWindowIcon(theme.icon("llamadial"))
    sys.setswitchinterval(0.001)  # so that a busy thread releases the GIL within a frame
    collector = Collector()
    collector.run_in(app)
    with Reporter() as reporter, qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        loop.set_exception_handler(_report_lost_error)
        loop.run_until_complete(_run_application(app, file, instance, reporter))
    instance.close()
    return 0


async def _run_application(app: QApplication, file: str, instance: Instance, reporter: Reporter) -> None:
    application = Application()
    reporter.window = application.window
    application.window_replaced.subscribe(lambda: setattr(reporter, "window", application.window))
    instance.listen(application.started_again)
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(application.workspace.computer.settings.theme))
    if sys.platform != "win32":
        for number in signal.SIGINT, signal.SIGTERM:
            asyncio.get_running_loop().add_signal_handler(number, application.finished.set)
    application.window.tasks.run(application.begin(file))
    if not file:
        application.window.tasks.run(application.return_to_host())
    await application.finished.wait()
    await application.end()


def _report_lost_error(loop: object, context: dict[str, object]) -> None:
    if isinstance(error := context.get("exception"), Exception) and not isinstance(error, ConnectionError):
        sys.excepthook(type(error), error, error.__traceback__)
