"""The tray icon: start a preset or free the VRAM without opening the window."""

import asyncio

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from llamadial.app.presets import library
from llamadial.base.units import size_text
from llamadial.ui import theme
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import add_action
from llamadial.ui.window import Window
from llamadial.ui.workspace import Workspace

_LISTED_PRESETS = 15
_STATES = {"stopped": "No server is running", "starting": "Starting", "loading": "Loading", "ready": "Running"}


class Tray(QSystemTrayIcon):
    """Shown while the setting is on and the desktop has a tray. A click opens the window; a middle click frees VRAM."""

    def __init__(self, workspace: Workspace, window: Window) -> None:
        super().__init__(window)
        self._workspace, self._window = workspace, window
        self._tasks = Tasks(self, self._complain)
        self._names: list[str] = []
        self._shown: object = None
        self._state = workspace.session.state
        self.menu = QMenu(window)
        self.setContextMenu(self.menu)
        self.activated.connect(self._clicked)
        self.messageClicked.connect(window.come_forward)
        workspace.session_changed.connect(self._refresh)
        workspace.presets_changed.connect(self._read_presets)
        workspace.machine_changed.connect(self._follow_settings)
        self._refresh()
        self._follow_settings()
        self._read_presets()

    def _follow_settings(self) -> None:
        self.setVisible(self._workspace.computer.settings.tray and self.isSystemTrayAvailable())

    def _read_presets(self) -> None:
        async def read() -> None:
            self._names = [preset.name for preset in await asyncio.to_thread(library.own_presets)]
            self._refresh()

        self._tasks.run(read(), "presets")

    def _refresh(self) -> None:
        session = self._workspace.session
        status = _STATES.get(session.state, "Failed") + (f": {session.title}" if session.state != "stopped" else "")
        held = sum(card.server_mib or 0 for card in session.samples[-1].gpus) if session.pid and session.samples else 0
        tip = f"Llamadial\n{status}" + (f"\n{size_text(held)} of VRAM" if held else "")
        if tip != self.toolTip():
            self.setToolTip(tip)
        ours = session.stoppable
        if (shown := (status, ours, self._names)) != self._shown:
            self._shown = shown
            self._fill_menu(status, ours)
            self.setIcon(_icon(session.state))
        if session.state != self._state and self.isVisible() and not self._window.isVisible():
            if session.state == "failed" and session.failure:
                self.showMessage(session.title, session.failure.message, self.MessageIcon.Warning)
            elif session.state == "ready" and not session.title.startswith("Auto-tune"):
                self.showMessage(session.title, f"Ready at {session.url}", self.icon(), 3000)
        self._state = session.state

    def _fill_menu(self, status: str, ours: bool) -> None:
        session, menu = self._workspace.session, self.menu
        for action in menu.actions():  # one of them may be running now, so they are deleted later
            menu.removeAction(action)
            action.deleteLater()
        add_action(menu, status, lambda: self._open("Server"))
        add_action(menu, "Stop and free the VRAM", self._free).setEnabled(ours)
        menu.addSeparator()
        for name in self._names[:_LISTED_PRESETS]:
            self._add_preset(name, running=ours and name == session.title)
        if not self._names or self._names[_LISTED_PRESETS:]:
            add_action(menu, "More presets…" if self._names else "Find a preset…", lambda: self._open("Zoo"))
        menu.addSeparator()
        add_action(menu, "Open Llamadial", self._window.come_forward)
        add_action(menu, "Quit", lambda: self._tasks.run(self._quit()))

    def _add_preset(self, name: str, running: bool) -> None:
        action = add_action(self.menu, name, lambda: self._tasks.run(self._start(name), "start"), running or None)
        action.setEnabled(not running)

    async def _start(self, name: str) -> None:
        await self._workspace.app.start_preset(await asyncio.to_thread(library.find_preset, name))

    def _free(self) -> None:
        self._tasks.cancel("start")
        if self._workspace.session.source == "launched":
            self._tasks.run(self._workspace.session.stop())

    async def _quit(self) -> None:
        await self._workspace.session.stop()
        self.hide()
        self._window.closed.emit()

    def _open(self, page: str) -> None:
        self._workspace.page_requested.emit(page)
        self._window.come_forward()

    def _clicked(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == self.ActivationReason.Trigger:
            self._window.come_forward()
        elif reason == self.ActivationReason.MiddleClick:
            self._free()

    def _complain(self, message: str) -> None:
        self._workspace.noticed.emit(message, "error")
        self._window.come_forward()


def _icon(state: str) -> QIcon:
    """The app's icon with a badge: a ring while loading, a dot when running, a square after a failure."""
    pixmap = theme.icon("llamadial").pixmap(64, 64)
    if state != "stopped":
        side = pixmap.deviceIndependentSize().width()
        badge = QRectF(side * 0.56, side * 0.56, side * 0.38, side * 0.38)
        color = QColor({"ready": theme.DARK.good, "failed": theme.DARK.error}.get(state, theme.DARK.warning))
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(color, side * 0.1))
            painter.setBrush(color if state in ("ready", "failed") else QColor(Qt.GlobalColor.white))
            (painter.drawRect if state == "failed" else painter.drawEllipse)(badge)
    return QIcon(pixmap)
