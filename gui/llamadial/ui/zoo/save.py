"""Saves the settings of the Tune page as a preset."""

import asyncio

import msgspec
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from llamadial.app.host.benchmarks import measurements_of
from llamadial.app.presets import library
from llamadial.base.units import tokens_text
from llamadial.models.quants import family_of
from llamadial.ui.widgets.basics import Button, card, column, described, label, line_edit
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.workspace import Workspace
from llamadial.zoo.format import wording
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.store import user_presets

_PRIVACY = "Keys and the model's folder are remembered only on the PC that runs it, outside the preset's file."


class SaveDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__("Save as a preset", parent)
        self._workspace = workspace
        self.name = line_edit("Name", "What the preset is called in the Zoo, and by “llamadial run”")
        self.name.setMaxLength(200)
        self.name.setText(_suggested_name(workspace))
        self.name.selectAll()
        self.notes = described(QPlainTextEdit(), "Notes", "Anything worth remembering; it goes along when you share")
        self.notes.setPlaceholderText("What it is good for, or what you tried (optional)")
        self.notes.setTabChangesFocus(True)
        self.notes.setFixedHeight(4 * self.fontMetrics().height() + 16)
        self.summary = label(" \n ", wrap=True)
        self.save = Button("Save", "Keep it in the Zoo (Enter)", self._save, "save", "primary")
        self.name.textChanged.connect(self._renamed)
        fields = (
            column(label(title, "heading"), field, spacing=4)
            for title, field in (("Name", self.name), ("Notes", self.notes))
        )
        self.lay_out(*fields, card(self.summary, label(_PRIVACY, "muted", wrap=True)), None, buttons=(self.save,))
        self.setMinimumWidth(540)
        self._prepared = self.tasks.run(self._prepare())

    async def _prepare(self) -> Preset:
        workspace, running = self._workspace, self._workspace.session.launch
        same = running and running.config == workspace.tuner.launch.config and not workspace.tuner.machine.hypothetical
        held = workspace.session.telemetry.held_mib() if same else []
        measurements = await asyncio.to_thread(measurements_of, workspace.tuner.launch.config, held)
        context = workspace.tuner.config, workspace.tuner.scenario, workspace.computer.build, measurements
        preset = await asyncio.to_thread(library.preset_from, workspace.tuner.document.name or "Preset", *context)
        if (
            old := await asyncio.to_thread(user_presets.find, workspace.tuner.document.name)
        ) and not self.notes.toPlainText():
            self.notes.setPlainText(old.preset.notes or "")
        figure = wording.headline(preset) or next(iter(measurements), None)
        measured = f"Measured: {wording.measurement(figure)}" if figure else ""
        self.summary.setText("\n".join(filter(None, (preset.model.label, wording.hardware(preset.hardware), measured))))
        return preset

    def _renamed(self, name: str) -> None:
        self.save.setEnabled(bool(name.strip()))
        self.banner.say("")

    def _save(self, replace: bool = False) -> None:
        if not self.tasks.busy("save"):
            self.tasks.run(self._write(replace), "save")

    async def _write(self, replace: bool) -> None:
        preset = await self._prepared
        notes = self.notes.toPlainText().strip() or None
        preset = msgspec.structs.replace(preset, name=self.name.text(), notes=notes)
        try:
            name = (await asyncio.to_thread(library.save_preset, preset, replace)).preset.name
        except user_presets.NameTaken as error:
            self.banner.say(
                f"{error} Replacing moves it to the trash.", "warning", ("Replace", lambda: self._save(True))
            )
            return
        self._workspace.tuner.mark_saved(name)
        self._workspace.app.presets_changed.emit()
        self._workspace.noticed.emit(f"Saved “{name}”. It is in the Zoo.", "good")
        self.accept()


def _suggested_name(workspace: Workspace) -> str:
    """Return a name for the preset: that of the preset that was loaded, or one made of model, quant and context."""
    model, context = workspace.tuner.scenario.model, workspace.tuner.launch.estimate.shape.n_ctx
    if workspace.tuner.document.name != family_of(model.name) or not context:
        return workspace.tuner.document.name
    return f"{workspace.tuner.document.name} {model.quant} at {tokens_text(context)}"
