"""The main window: the rail of pages, the banner and the status line."""

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QHideEvent,
    QKeySequence,
    QShortcut,
    QShowEvent,
)
from PySide6.QtWidgets import QApplication, QFrame, QMainWindow, QStackedWidget, QToolButton, QWidget

from llamadial.app.presets import library
from llamadial.base import host
from llamadial.config.config import Config
from llamadial.editor.launcher import Clash, Place
from llamadial.errors import UserError
from llamadial.models.names import is_gguf
from llamadial.ui import pages, theme
from llamadial.ui.hosts.away import AwayBanner, AwayPage
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.server.question import ask_place
from llamadial.ui.status import StatusLine
from llamadial.ui.widgets.basics import ENTER_KEYS, column, described, holder, row
from llamadial.ui.widgets.notices import Toast
from llamadial.ui.workspace import Workspace

_FRAME = QSize(8, 40)  # room for the title bar and the borders, which are not known before the window is shown
_POLL_SECONDS = 3
_GOOD_NEWS_MS = 12_000


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, workspace: Workspace, first_page: str = "Tune") -> None:
        super().__init__()
        self.workspace, self.tasks = workspace, Tasks(self)
        self.page_name = ""
        self.restoring = False  # while set, changes of page or settings are not the user's, and dismiss no notice
        self._noticed_at: Config | None = None
        self.may_close: Callable[[], bool] = lambda: True
        workspace.app.launcher.ask = self._ask_place
        self._pages: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self.banner, self.status = Toast(self), StatusLine(workspace)
        self._fade = QTimer(self, singleShot=True, interval=_GOOD_NEWS_MS)
        self._fade.timeout.connect(self.banner.hide)
        self.away_banner, self.away_page = AwayBanner(workspace), AwayPage(workspace)
        content = column(self.away_banner, (self._stack, 1), (self.away_page, 1), margin=12)
        self.setCentralWidget(holder(row(self._make_rail(), (content, 1), spacing=0)))
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().setSizeGripEnabled(False)
        self.setWindowTitle(f"Llamadial on {host.name()}" if host.other() else "Llamadial")
        self.setAcceptDrops(True)
        self.resize(QSize(1280, 800).boundedTo(self.screen().availableSize() - _FRAME))
        workspace.page_requested.connect(self.show_page)
        workspace.touch_changed.connect(self._show_touch)
        workspace.noticed.connect(self.say)
        workspace.build_needed.connect(lambda: pages.open_builds(workspace, self))
        workspace.changed.connect(self._end_mended_notice)
        QShortcut(QKeySequence.StandardKey.Paste, self, self._import_pasted)
        self.show_page(first_page)
        self.tasks.run(self._follow_machine())

    def _make_rail(self) -> QFrame:
        self.buttons = {}
        for number, (name, (tip, _)) in enumerate(pages.PAGES.items(), 1):
            self.buttons[name] = _rail_button(name, f"{tip} (Ctrl+{number})", partial(self.show_page, name))
            self.buttons[name].setShortcut(QKeySequence(f"Ctrl+{number}"))
            self.buttons[name].setCheckable(True)
        settings = _rail_button(
            "Settings", "Theme, spare memory, tray (Ctrl+,)", partial(pages.open_settings, self.workspace, self)
        )
        settings.setShortcut(QKeySequence("Ctrl+,"))
        rail = QFrame()
        rail.setProperty("role", "rail")
        rail.setLayout(column(*self.buttons.values(), None, settings, spacing=4, margin=6))
        return rail

    def page(self, name: str) -> QWidget:
        """Return a page by name. It is built on first use, so that the window opens without loading the plots."""
        if name not in self._pages:
            self._pages[name] = pages.PAGES[name][1](self.workspace)
            self._stack.addWidget(self._pages[name])
        return self._pages[name]

    def show_page(self, name: str) -> None:
        if name != self.page_name and self.focusWidget() not in self.buttons.values():
            self._stack.setFocus()  # otherwise Qt focuses the new page's first button, and a stray key presses it
        if name != self.page_name:
            self._end_notice()
        self._stack.setCurrentWidget(self.page(name))
        self.page_name = name
        for its_name, button in self.buttons.items():
            button.setChecked(its_name == name)
        self._show_touch()

    def _show_touch(self) -> None:
        """While the host is unreachable, cover every page but Tune, since they would show old readings as live."""
        is_lost = self.workspace.app.touch.is_lost
        is_covered = is_lost and self.page_name != "Tune"
        self._stack.setHidden(is_covered)
        self.away_page.setHidden(not is_covered)
        self.away_banner.setHidden(is_covered or not is_lost)

    def say(self, text: str, tone: theme.Tone) -> None:
        """Show a notice. Good news and information fade, and any notice ends when the user changes the settings or the
        page.
        """
        # `_show_touch` already shows this
        if (remote := self.workspace.app.touch.remote) and text == remote.offline_text:
            return
        self.banner.say(text, tone)
        self._noticed_at = self.workspace.tuner.config
        self._fade.stop()
        if tone in ("good", "info"):
            self._fade.start()

    def _end_mended_notice(self) -> None:
        if self._noticed_at is not None and self._noticed_at != self.workspace.tuner.config:
            self._end_notice()

    def _end_notice(self) -> None:
        if self.restoring:
            self._noticed_at = None
        elif self.banner.button.isHidden():  # a notice with a button stays
            self._noticed_at = None
            self.banner.hide()

    def _import_pasted(self) -> None:
        if self.page_name in ("Tune", "Zoo") and (text := QGuiApplication.clipboard().text().strip()):
            pages.open_import(self.workspace, self, text=text)

    def open_file(self, path: Path) -> None:
        """Open a model or a preset for tuning.

        Any other file goes to the import dialog, which reads it or says why it cannot.
        """
        if is_gguf(path.name) and host.other():
            self.say(f"{path.name} is on this PC, and the window is about {host.name()}.", "warning")
        elif is_gguf(path.name):
            self.tasks.run(self.workspace.app.open_model({"model": str(path.absolute())}), "open")
        else:
            self.tasks.run(self._open_preset(path), "open")

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self.workspace.pool.hide(False)

    @qt_override
    def hideEvent(self, event: QHideEvent) -> None:
        self.workspace.pool.hide(True)

    @qt_override
    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.may_close())
        if event.isAccepted():
            self.closed.emit()

    @qt_override
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    @qt_override
    def dropEvent(self, event: QDropEvent) -> None:
        url = next(iter(event.mimeData().urls()), None)
        if url and url.isLocalFile():
            self.open_file(Path(url.toLocalFile()))
        elif url:
            pages.open_import(self.workspace, self, source=url.toString())
        else:
            pages.open_import(self.workspace, self, text=event.mimeData().text())

    async def _ask_place(self, clash: Clash) -> Place | None:
        self.come_forward()
        return await ask_place(QApplication.activeModalWidget() or self, clash)

    async def _open_preset(self, path: Path) -> None:
        try:
            preset = await asyncio.to_thread(library.find_preset, str(path))
            await self.workspace.app.open_preset(preset)
            if left_out := library.left_out(preset):
                self.say(" ".join(left_out), "warning")
        except UserError:
            pages.open_import(self.workspace, self, source=str(path))

    async def _follow_machine(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if (
                self.isVisible()
                and not self.isMinimized()
                and not any(one.state in ("starting", "loading") for one in self.workspace.pool.sessions)
            ):
                with contextlib.suppress(host.OutOfTouch):
                    await self.workspace.computer.refresh_machine()
                self.status.refresh()


def _rail_button(name: str, tip: str, on_click: Callable[[], object]) -> QToolButton:
    button = described(QToolButton(), name, tip)
    button.setProperty("role", "page")
    button.setText(name)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setIcon(theme.icon(name.lower()))
    button.setIconSize(QSize(22, 22))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    button.setFixedWidth(button.fontMetrics().horizontalAdvance("Settings") + 18)
    button.clicked.connect(lambda: on_click())
    for key in ENTER_KEYS:
        QShortcut(QKeySequence(key), button, button.click).setContext(Qt.ShortcutContext.WidgetShortcut)
    return button
