"""The settings dialog."""

import asyncio

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from llamadial import __version__, paths
from llamadial.app.host.files import existing_folder
from llamadial.base import host
from llamadial.models import caches
from llamadial.ui import theme
from llamadial.ui.builds.dialog import BuildsDialog
from llamadial.ui.hosts.picker import pick_host_folder
from llamadial.ui.measure.calibration import CalibrationDialog
from llamadial.ui.widgets.basics import Button, check_box, combo, label, line_edit, number_box, row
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
        tip = "Start presets from the tray, and keep a running server going when the window is closed."
        self.tray = check_box("Show an icon in the tray", tip, settings.tray)
        form = QFormLayout(verticalSpacing=8)
        for field in self.theme, self.margin, self.bandwidth:
            form.addRow(field.accessibleName(), field)
        tip = "Where models are downloaded to. Leave it empty for the Hugging Face cache, which other programs share."
        self.folder = line_edit("Download folder", tip, "" if host.other() else str(caches.usual_hub_cache()))
        self.folder.setText(settings.download_folder or "")
        browse = Button("", "Choose the download folder", self._browse, "folder")
        form.addRow("Download folder", row((self.folder, 1), browse))
        tip = (
            "An access token from your Hugging Face account, for gated and private models. It is sent only to the hub."
        )
        self.token = line_edit("Hugging Face token", tip, "Only for gated or private models")
        self.token.setEchoMode(QLineEdit.EchoMode.Password)
        self.token.setText(settings.hf_token or "")
        form.addRow("Hugging Face token", self.token)
        tip = "See which benchmarks and requests have corrected the predicted speeds, and take any of them back"
        self.calibration = Button("Measured speeds…", tip, lambda: CalibrationDialog(workspace, self).open())
        form.addRow("Calibration", row(self.calibration, None))
        form.addRow(self.tray)
        about = label(f"Llamadial {__version__} keeps its presets and settings in {paths.home()}", "muted", wrap=True)
        if host.other():
            about.setText(f"These are the settings of {host.name()}. Only the theme and the tray are this PC’s.")
        builds = Button(
            "llama.cpp builds…", "Install, update or add builds", lambda: BuildsDialog(workspace, self).open()
        )
        save = Button("Save", "Keep these settings", lambda: self.tasks.run(self._save()), role="primary")
        self.lay_out(form, about, buttons=(save,), aside=(builds,))
        self.setMinimumWidth(580)

    def _browse(self) -> None:
        pick_host_folder(self, "Download folder", lambda folder: self.folder.setText(str(folder)))

    async def _save(self) -> None:
        settings, typed = self._workspace.computer.settings, self.folder.text().strip().strip('"')
        folder, before = typed or None, settings.download_folder
        if folder and folder != before:
            folder = str(await asyncio.to_thread(existing_folder, folder))
        left = [before] if before and before != folder else []  # keep the old folder's models in the library
        choice = list(_THEMES)[self.theme.currentIndex()]
        theme.apply(choice)
        await self._workspace.computer.change_settings(
            theme=choice,
            margin_mib=self.margin.value(),
            ram_bandwidth=self.bandwidth.value() or None,
            tray=self.tray.isChecked(),
            download_folder=folder,
            model_folders=list(dict.fromkeys([*settings.model_folders, *left])),
            hf_token=self.token.text().strip() or None,
        )
        self._workspace.app.models_changed.emit()
        self.accept()
