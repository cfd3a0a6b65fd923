"""The switches that keep servers running: at login, after a crash, and asleep when idle. Each applies at once."""

import asyncio

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from llamadial.app.presets import library
from llamadial.app.presets.sets import load_sets
from llamadial.service import install
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import check_box, column, combo, label, number_box, row
from llamadial.ui.widgets.notices import Banner
from llamadial.ui.workspace import Workspace


class StayingCard(QFrame):
    def __init__(self, workspace: Workspace, banner: Banner) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._computer, self._banner, self.tasks = workspace.computer, banner, Tasks(self, banner.say)
        tip = "Run Llamadial’s service from login, with no window. It starts again the servers that you left running."
        self.service = check_box("Come back after a reboot", tip)
        self.service.clicked.connect(lambda on: self.tasks.run(self._install(on)))
        tip = "Start this window’s servers again if they crash. Those that you leave running always are."
        self.restart = check_box("Restart after a crash", tip)
        self.restart.clicked.connect(lambda on: self.tasks.run(self._computer.change_settings(restart_after_crash=on)))
        self.login = combo("Start at login", "Launch this set or preset at every login, even if you have stopped it.")
        self.login.setSizeAdjustPolicy(self.login.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.login.setMinimumContentsLength(14)
        self.login.activated.connect(lambda: self.tasks.run(self._start_at_login()))
        tip = "Free a server’s VRAM when no request has come for this long. It applies from the next launch."
        self.sleep = number_box("Sleep when idle for", tip, 0, 0, 1440, " min")
        self.sleep.setSpecialValueText("Never")
        self.sleep.setKeyboardTracking(False)
        self.sleep.valueChanged.connect(lambda minutes: self.tasks.run(self._set_sleep(minutes), "sleep"))
        fields = (row(label(field.accessibleName()), field) for field in (self.login, self.sleep))
        self.setLayout(column(row(self.service, self.restart, None, *fields, spacing=18), margin=10))
        workspace.presets_changed.connect(lambda: self.tasks.run(self._read(), "read"))

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self.tasks.run(self._read(), "read")

    async def _read(self) -> None:
        kept, presets = await asyncio.to_thread(load_sets), await asyncio.to_thread(library.own_presets)
        names = list(dict.fromkeys([*kept.sets, *(preset.name for preset in presets), *filter(None, [kept.at_login])]))
        self.service.setChecked(await asyncio.to_thread(install.is_installed))
        self.login.clear()
        self.login.addItems(["Nothing", *names])
        self.login.setCurrentIndex([None, *names].index(kept.at_login))
        self.restart.setChecked(self._computer.settings.restart_after_crash)
        with QSignalBlocker(self.sleep):
            self.sleep.setValue(-(-(self._computer.settings.sleep_after_seconds or 0) // 60))

    async def _install(self, wanted: bool) -> None:
        try:
            self._banner.say(await asyncio.to_thread(install.install if wanted else install.remove), "info")
        finally:
            await self._read()

    async def _start_at_login(self) -> None:
        try:
            await asyncio.to_thread(
                install.start_at_login, self.login.currentText() if self.login.currentIndex() else None
            )
        finally:
            await self._read()

    async def _set_sleep(self, minutes: int) -> None:
        await self._computer.change_settings(sleep_after_seconds=minutes * 60 or None)
