"""The tray icon: start a preset or free the VRAM without opening the window."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from llamadial.app.presets import library
from llamadial.app.presets.sets import PresetSet, load_sets
from llamadial.base import host
from llamadial.base.units import size_text
from llamadial.editor.sets import set_status
from llamadial.service.mirror import Server
from llamadial.ui import theme
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.server.question import ask_to_quit
from llamadial.ui.widgets.basics import add_action
from llamadial.ui.window import Window
from llamadial.ui.workspace import Workspace

_LISTED_PRESETS = 15
_NONE = "No server is running"
_STATES = {"starting": "Starting", "loading": "Loading", "ready": "Running"}


class Tray(QSystemTrayIcon):
    """The tray icon, shown if the setting is on and the desktop has a tray.

    A click opens the window, and a middle click stops all servers to free the VRAM.
    """

    def __init__(self, workspace: Workspace, window: Window, on_quit: Callable[[bool], object]) -> None:
        super().__init__(window)
        self._on_quit = on_quit
        self._workspace, self._window = workspace, window
        self._tasks = Tasks(self, self._complain)
        self._names: list[str] = []
        self._sets: dict[str, PresetSet] = {}
        self._shown: object = None
        self._states: dict[Server, str] = {}
        self.menu = QMenu(window)
        self.setContextMenu(self.menu)
        self.activated.connect(self._clicked)
        self.messageClicked.connect(window.come_forward)
        workspace.session_changed.connect(self._refresh)
        workspace.touch_changed.connect(self._refresh)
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
            self._sets = (await asyncio.to_thread(load_sets)).sets
            self._refresh()

        self._tasks.run(read(), "presets")

    def _refresh(self) -> None:
        pool, touch = self._workspace.pool, self._workspace.app.touch
        if touch.is_lost:
            self._shown = None
            self.setToolTip(f"Llamadial\n{touch.text}")
            self._fill_menu({self._workspace.session: f"Out of touch with {host.name()}"})
            self.setIcon(_icon("stopped"))
            return
        listed = [session for session in pool.sessions if session.state != "stopped"]
        lines = [
            f"{'Asleep' if session.asleep else _STATES.get(session.state, 'Failed')}: {session.title}"
            for session in listed
        ]
        held = sum(gpu.server_mib or 0 for one in listed if one.pid and one.samples for gpu in one.samples[-1].gpus)
        tip = "\n".join(
            [self._window.windowTitle(), *(lines or [_NONE]), *([f"{size_text(held)} of VRAM"] if held else [])]
        )
        if tip != self.toolTip():
            self.setToolTip(tip)
        if (shown := (listed, lines, pool.running, self._names, self._sets)) != self._shown:
            self._shown, states = shown, {session.state for session in listed}
            self._fill_menu(dict(zip(listed, lines, strict=True)))
            self.setIcon(_icon(next((one for one in ("failed", *_STATES) if one in states), "stopped")))
        for session in listed:
            if session.state != self._states.get(session) and self.isVisible() and not self._window.isVisible():
                self._announce(session)
        self._states = {session: session.state for session in listed}

    def _announce(self, session: Server) -> None:
        if session.state == "failed" and session.failure:
            self.showMessage(session.title, session.failure.message, self.MessageIcon.Warning)
        elif session.state == "ready" and not session.title.startswith("Auto-tune"):
            self.showMessage(session.title, f"Ready at {session.url}", self.icon(), 3000)

    def _fill_menu(self, lines: dict[Server, str]) -> None:
        running, menu = self._workspace.pool.running, self.menu
        for action in menu.actions():  # deleted later, since one of them may be handling this click
            menu.removeAction(action)
            action.deleteLater()
        for session, line in (lines or {self._workspace.session: _NONE}).items():
            add_action(menu, line, partial(self._show, session))
        for session in running if running[1:] else ():
            add_action(menu, f"Stop {session.title}", partial(self._stop, session))
        add_action(menu, f"Stop {'all ' if running[1:] else ''}and free the VRAM", self._free).setEnabled(bool(running))
        menu.addSeparator()
        for name, members in list(self._sets.items())[:_LISTED_PRESETS]:
            action = add_action(menu, f"{name} (set)", partial(self._start_set, name))
            action.setEnabled(set_status(name, members, self._workspace.pool).action is not None)
        for name in self._names[:_LISTED_PRESETS]:
            self._add_preset(name, running=any(name == session.title for session in running))
        if not self._names or self._names[_LISTED_PRESETS:]:
            add_action(menu, "More presets…" if self._names else "Find a preset…", lambda: self._open("Zoo"))
        menu.addSeparator()
        add_action(menu, "Open Llamadial", self._window.come_forward)
        add_action(menu, "Quit", self._ask_to_quit)

    def _add_preset(self, name: str, running: bool) -> None:
        action = add_action(self.menu, name, lambda: self._tasks.run(self._start(name), "start"), running or None)
        action.setEnabled(not running)

    def _start_set(self, name: str) -> None:
        self._tasks.run(self._workspace.app.launcher.start_set(name), "start")

    def _show(self, session: Server) -> None:
        self._workspace.pool.show(session)
        self._open("Server")

    def _stop(self, session: Server) -> None:
        self._tasks.run(self._workspace.pool.close(session))

    def _ask_to_quit(self) -> None:
        if own := self._workspace.pool.own:
            self._window.come_forward()
            ask_to_quit(own, self._on_quit, self._window)
        else:
            self._on_quit(False)

    async def _start(self, name: str) -> None:
        await self._workspace.app.start_preset(await asyncio.to_thread(library.find_preset, name))

    def _free(self) -> None:
        self._tasks.cancel("start")
        self._tasks.run(self._workspace.pool.stop_running())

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
    """Return the app's icon with a badge: a ring while loading, a dot when running, a square on failure."""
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
