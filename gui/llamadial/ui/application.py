"""The window's life: opening where the user left off, and ending with no server left behind."""

import asyncio
import logging
import signal
import sys
from pathlib import Path

import qasync
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from llamadial.app.presets.sets import SETS, presets_in
from llamadial.base.background import finish_all
from llamadial.editor.last_state import LAST_STATE
from llamadial.errors import UserError
from llamadial.service.servers.sets import start_set
from llamadial.ui import pages, theme
from llamadial.ui.qt.garbage import Collector
from llamadial.ui.qt.instance import Instance
from llamadial.ui.reports import Reporter
from llamadial.ui.server.leftovers import offer_to_stop
from llamadial.ui.server.question import QuitDialog
from llamadial.ui.tray import Tray
from llamadial.ui.window import Window
from llamadial.ui.workspace import Workspace

log = logging.getLogger(__name__)
_SAVE_AFTER_MS = 2000


class Application:
    """Make it inside the running loop, then await `begin()`; once `finished` is set, await `end()`."""

    def __init__(self, at_login: bool = False) -> None:
        self._at_login = at_login
        self.finished = asyncio.Event()
        self._last = LAST_STATE.load()
        self.workspace = Workspace()
        theme.apply(self.workspace.computer.settings.theme)
        self.window = Window(self.workspace)
        self.window.restoreGeometry(self._last.geometry)
        self.window.closed.connect(self._window_closed)
        self.window.may_close = self._may_close
        self.window.setVisible(not at_login)
        self._saving = QTimer(self.window, singleShot=True, interval=_SAVE_AFTER_MS)
        self._saving.timeout.connect(lambda: self.window.tasks.run(self._save()))
        self._tray: Tray | None = None

    async def begin(self, file: str = "") -> None:
        workspace, last = self.workspace, self._last
        self.window.restoring = True
        await workspace.app.begin(last)
        workspace.changed.connect(self._saving.start)
        if file:
            self.window.open_file(Path(file))
        elif last.page in pages.PAGES and self.window.page_name == "Tune":
            self.window.show_page(last.page)
        self.window.restoring = False
        self._tray = Tray(workspace, self.window)
        await offer_to_stop(workspace, self.window.banner)
        if self._at_login:
            await self._start_unseen()

    def started_again(self, file: str) -> None:
        self.window.come_forward()
        if file:
            self.window.open_file(Path(file))

    async def end(self) -> None:
        self.window.hide()
        await finish_all()
        await self._save()
        await self.workspace.pool.stop()

    async def _start_unseen(self) -> None:
        """In the tray, or else minimised. The window comes forward if something does not start."""
        app, started = self.workspace.app, False
        app.pool.hide(True)
        if not (self._tray and self._tray.isVisible()):
            self.window.showMinimized()
        try:
            if name := (await asyncio.to_thread(SETS.load)).at_login:
                sessions = await start_set(await asyncio.to_thread(presets_in, name), app.pool, app.launcher)
                started = all(session.state == "ready" for session in sessions)
        finally:
            if not (started or self.finished.is_set()):
                self.window.come_forward()

    async def _save(self) -> None:
        try:
            await self.workspace.app.remember(bytes(self.window.saveGeometry().data()), self.window.page_name)
        except UserError as error:
            self._saving.blockSignals(True)  # once is enough to say so
            log.warning("%s", error)

    def _may_close(self) -> bool:
        """With no tray to go on in, servers end with the window, so the user is asked. Logging out is not held up."""
        running, app = self.workspace.pool.running, QApplication.instance()
        if (
            not running
            or (self._tray and self._tray.isVisible())
            or (isinstance(app, QApplication) and app.isSavingSession())
        ):
            return True
        if not self.window.findChild(QuitDialog):
            QuitDialog(running, self.finished.set, self.window).open()
        return False

    def _window_closed(self) -> None:
        if not (self._tray and self._tray.isVisible() and self.workspace.pool.running):
            self.finished.set()


def run(app: QApplication, file: str, at_login: bool = False) -> int:
    app.setApplicationName("Llamadial")
    app.setDesktopFileName("llamadial")
    app.setQuitOnLastWindowClosed(False)
    instance = Instance()
    if instance.handed_over(file):
        return 0
    app.setWindowIcon(theme.icon("llamadial"))
    sys.setswitchinterval(0.001)  # so that a busy thread gives the interpreter back within a frame
    collector = Collector()
    collector.run_in(app)
    with Reporter() as reporter, qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        loop.set_exception_handler(_report_lost_error)
        loop.run_until_complete(_live(app, file, at_login, instance, reporter))
    instance.close()
    return 0


async def _live(app: QApplication, file: str, at_login: bool, instance: Instance, reporter: Reporter) -> None:
    application = Application(at_login)
    reporter.window = application.window
    instance.listen(application.started_again)
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(application.workspace.computer.settings.theme))
    if sys.platform != "win32":
        for number in signal.SIGINT, signal.SIGTERM:
            asyncio.get_running_loop().add_signal_handler(number, application.finished.set)
    application.window.tasks.run(application.begin(file))
    await application.finished.wait()
    await application.end()


def _report_lost_error(loop: object, context: dict[str, object]) -> None:
    if isinstance(error := context.get("exception"), Exception) and not isinstance(error, ConnectionError):
        sys.excepthook(type(error), error, error.__traceback__)
