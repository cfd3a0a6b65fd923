"""Shows a configuration in each format, to copy or to save."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from llamadial.app.launch import Target
from llamadial.app.presets.exporting import Export, export
from llamadial.config.config import Config
from llamadial.server.builds.probe import Build
from llamadial.ui.widgets.basics import Button, code_box, column, copy_button, described, label, row, tooltip
from llamadial.ui.widgets.dialogs import Dialog, pick_file, pick_save_file
from llamadial.ui.workspace import Workspace
from llamadial.zoo.exporters import FORMATS, usual_format


class ExportDialog(Dialog):
    def __init__(
        self,
        workspace: Workspace,
        name: str,
        config: Config,
        parent: QWidget | None = None,
        form: str = "",
        build: Build | None = None,
        warnings: Sequence[str] = (),
    ) -> None:
        form = form or usual_format()
        super().__init__(f"Export {name}", parent)
        build = build or workspace.computer.build
        self._target = Target(workspace.tuner.machine, build)
        self._name, self._config, self._warnings = name, config, warnings
        self._export: Export | None = None
        self.forms = described(QListWidget(), "Format", "What to write it as")
        self.forms.setFixedWidth(self.fontMetrics().averageCharWidth() * 26)
        for one in FORMATS.values():
            item = QListWidgetItem(one.label, self.forms)
            item.setToolTip(tooltip(one.summary))
            item.setSizeHint(QSize(0, self.fontMetrics().height() + 16))
        self._summary = label(role="muted", wrap=True)
        self.text = code_box("The export", "Exactly what is copied or saved")
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.merge = Button("Add to a models.ini…", "Its other sections and comments stay", self._pick_ini, "plus")
        self.copy = copy_button("Copy", "Put this text on the clipboard", lambda: self._export_now().text)
        self.save = Button("Save as…", "Write this text to a file", self._pick, "save", "primary")
        content = row(self.forms, (column(self._summary, (self.text, 1)), 1), spacing=12)
        self.lay_out((content, 1), buttons=(self.copy, self.save), aside=(self.merge,))
        self.close_button.setText("Close")
        self.resize(880, 560)
        self.forms.currentRowChanged.connect(lambda index: self.tasks.run(self._show(list(FORMATS)[index]), "show"))
        self.choose(form)

    def choose(self, form: str) -> None:
        self.forms.setCurrentRow(list(FORMATS).index(form))

    def write_to(self, path: Path, force: bool = True) -> None:
        async def write(result: Export) -> None:
            await asyncio.to_thread(result.save, path, force)
            self.banner.say(f"Saved in {path}.", "good")

        self.tasks.run(write(self._export_now()))

    def _export_now(self) -> Export:
        assert self._export, "the buttons are disabled until there is one"
        return self._export

    async def _show(self, form: str) -> None:
        self._summary.setText(FORMATS[form].summary)
        self.merge.setVisible(form == "ini")
        self._take(None)
        self._take(await asyncio.to_thread(export, form, self._name, self._config, self._target))

    def _take(self, result: Export | None) -> None:
        self._export = result
        self.text.setPlainText(result.text if result else "")
        self.banner.say(" ".join([*self._warnings, *result.warnings]) if result else "", "warning")
        for button in self.merge, self.copy, self.save:
            button.setEnabled(result is not None)

    def _pick(self) -> None:
        pick_save_file(self, "Save the export", self._export_now().filename, self.write_to)

    def _pick_ini(self) -> None:
        kinds = "INI files (*.ini);;All files (*)"
        pick_file(self, "The router's models.ini", kinds, lambda path: self.write_to(path, force=False))
