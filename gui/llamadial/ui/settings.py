"""The settings dialog."""

import asyncio

from PySide6.QtWidgets import QFormLayout, QWidget

from llamadial import __version__, paths
from llamadial.app.presets import library
from llamadial.app.presets.sets import SETS
from llamadial.service.install import start_at_login
from llamadial.ui import theme
from llamadial.ui.bench.calibration import CalibrationDialog
from llamadial.ui.builds.dialog import BuildsDialog
from llamadial.ui.first_run.dialog import FirstRunDialog
from llamadial.ui.widgets.basics import Button, check_box, combo, label, number_box, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.workspace import Workspace

_THEMES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


class SettingsDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("Settings", parent)
        self._workspace, settings = workspace, workspace.computer.settings
        self.theme = combo("Theme", "The window's colours.", _THEMES.values())
        self.theme.setCurrentText(_THEMES[settings.theme])
        tip = "With less than this left on a card, the verdict is “tight”, and “Fit it for me” keeps it free."
        self.margin = number_box("Memory to keep spare", tip, settings.margin_mib, 0, 65536, " MiB", step=128)
        tip = "It decides the speed of whatever runs on the CPU. At zero, Llamadial measures it."
        self.bandwidth = number_box("RAM bandwidth", tip, round(settings.ram_bandwidth or 0), 0, 4096, " GB/s")
        self.bandwidth.setSpecialValueText("Measure it")
        tip = "Free the VRAM when no request has come for this long; the next one loads again (--sleep-idle-seconds)."
        self.sleep = number_box("Sleep when idle for", tip, (settings.sleep_after_seconds or 0) // 60, 0, 1440, " min")
        self.sleep.setSpecialValueText("Never")
        tip = "Start a server again if it crashes, waiting longer after each crash."
        self.restart = check_box("Restart a server after a crash", tip, settings.restart_after_crash)
        tip = "Start presets from the tray, and keep a running server going when the window is closed."
        self.tray = check_box("Show an icon in the tray", tip, settings.tray)
        tip = "Open Llamadial in the tray when you log in, and launch this set or preset."
        self.login = combo("Start at login", tip, ["Nothing"])
        self.login.setSizeAdjustPolicy(self.login.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._at_login: str | None = None
        self.tasks.run(self._list_startable())
        form = QFormLayout(verticalSpacing=8)
        for field in self.theme, self.margin, self.bandwidth, self.sleep, self.login:
            form.addRow(field.accessibleName(), field)
        tip = "See which benchmarks and requests have corrected the predicted speeds, and take any of them back"
        self.calibration = Button("Measured speeds…", tip, lambda: CalibrationDialog(workspace, self).open())
        form.addRow("Calibration", row(self.calibration, None))
        for box in self.restart, self.tray:
            form.addRow(box)
        about = label(f"Llamadial {__version__} keeps its presets and settings in {paths.home()}", "muted", wrap=True)
        builds = Button(
            "llama.cpp builds…", "Install, update or add builds", lambda: BuildsDialog(workspace, self).open()
        )
        guide = Button(
            "Guided set-up…", "Choose a model that suits this PC", lambda: FirstRunDialog(workspace, self).open()
        )
        save = Button("Save", "Keep these settings", lambda: self.tasks.run(self._save()), role="primary")
        self.lay_out(form, about, buttons=(save,), aside=(builds, guide))
        self.setMinimumWidth(520)

    async def _list_startable(self) -> None:
        kept, presets = await asyncio.to_thread(SETS.load), await asyncio.to_thread(library.own_presets)
        names = list(dict.fromkeys([*kept.sets, *(preset.name for preset in presets), *filter(None, [kept.at_login])]))
        self.login.addItems(names)
        self.login.setCurrentIndex([None, *names].index(kept.at_login))
        self._at_login = kept.at_login

    async def _save(self) -> None:
        if (name := self.login.currentText() if self.login.currentIndex() else None) != self._at_login:
            await asyncio.to_thread(start_at_login, name)
        choice = list(_THEMES)[self.theme.currentIndex()]
        theme.apply(choice)
        await self._workspace.computer.change_settings(
            theme=choice,
            margin_mib=self.margin.value(),
            ram_bandwidth=self.bandwidth.value() or None,
            sleep_after_seconds=self.sleep.value() * 60 or None,
            restart_after_crash=self.restart.isChecked(),
            tray=self.tray.isChecked(),
        )
        self.accept()
