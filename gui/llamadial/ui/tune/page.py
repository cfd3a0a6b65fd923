"""The Tune page: controls on the left, what they would cost on the right, and the command underneath."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from llamadial.base import host
from llamadial.ui.launching import launch_tuned
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.tune.choosers import Choosers
from llamadial.ui.tune.devices import DeviceBoxes
from llamadial.ui.tune.dials import Dials
from llamadial.ui.tune.fields import SECTIONS, FieldGrid, Section
from llamadial.ui.tune.place import PlaceButton
from llamadial.ui.tune.results import Results
from llamadial.ui.tune.solve_button import SolveButton
from llamadial.ui.tune.uses import UseChooser
from llamadial.ui.widgets.basics import (
    LAUNCH_KEYS,
    SAVE_KEYS,
    Button,
    add_action,
    card,
    code_box,
    column,
    copy_button,
    row,
    scrolled,
)
from llamadial.ui.workspace import Workspace

_COMMAND_LINES = 3
_EXACT = "Exactly what Launch runs, with stars for keys. Copy gives them too."
_FOR_ANOTHER_PC = "The command for the hypothetical machine. Launch works out the split again for the real one."


class TunePage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.choosers = Choosers(workspace)
        self.undo = Button("", "Undo (Ctrl+Z)", workspace.tuner.undo, "undo", "flat")
        self.redo = Button("", "Redo (Ctrl+Shift+Z)", workspace.tuner.redo, "redo", "flat")
        self.save = Button("Save", "Keep these settings as a preset in the Zoo (Ctrl+S)", self._save, "save")
        self.launch = Button(
            "Launch", "Start llama-server with these settings (Ctrl+Enter)", self._launch, "play", "primary"
        )
        self.dials = Dials(workspace)
        self.results = Results(workspace, self.dials)
        self.command = code_box("Command", _EXACT)
        self.command.document().setDocumentMargin(0)
        self.command.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        export = Button("Export", "Write these settings as a script, a service or client settings", icon="export")
        menu = QMenu(export)
        menu.aboutToShow.connect(partial(self._list_formats, menu))
        export.setMenu(menu)
        copy = copy_button("Copy", "Copy the command, with any keys in it", lambda: workspace.tuner.launch.text)
        self.place = PlaceButton(workspace)
        top = row(self.choosers, None, self.undo, self.redo, self.save, self.place, self.launch)
        bottom = row((self.command, 1), copy, export)
        middle = row(self._controls(), (scrolled(column(self.results)), 1))
        self.setLayout(column(top, (middle, 1), bottom))
        for keys, action in (
            (["Ctrl+Z"], workspace.tuner.undo),
            (["Ctrl+Shift+Z", "Ctrl+Y"], workspace.tuner.redo),
            (["Ctrl+O"], self.choosers.browse),
            (SAVE_KEYS, self._save),
            (LAUNCH_KEYS, self._launch),
            (["Ctrl+F"], self._all_flags),
        ):
            shortcut = QShortcut(self)
            shortcut.setKeys([QKeySequence(key) for key in keys])
            shortcut.activated.connect(action)
        workspace.changed.connect(self._refresh)

    def _controls(self) -> QWidget:
        workspace = self._workspace
        self.uses, self.solve = UseChooser(workspace), SolveButton(workspace)
        first, *folded = SECTIONS
        self.cache = FieldGrid(SECTIONS[first], workspace, columns=4)
        self.sections = {title: Section(title, workspace, DeviceBoxes if title == "GPUs" else None) for title in folded}
        tip = "Search every flag of the build, and set environment variables (Ctrl+F)"
        self.all_flags = Button("All flags…", tip, self._all_flags, "search", "section")
        more = column(*self.sections.values(), self.all_flags, spacing=0)
        panel = scrolled(column(card(self.uses, self.dials, self.cache, self.solve, spacing=6), (card(more, None), 1)))
        panel.setFixedWidth(max(430, self.fontMetrics().height() * 26))
        return panel

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        box = self.command  # make it a whole number of lines high, so that no line is cut off
        box.setFixedHeight(_COMMAND_LINES * box.fontMetrics().lineSpacing() + box.height() - box.viewport().height())
        self._workspace.tuner.watch(True)

    @qt_override
    def hideEvent(self, event: QHideEvent) -> None:
        self._workspace.tuner.watch(False)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        workspace = self._workspace
        self.choosers.refresh()
        self.dials.refresh()
        self.results.refresh()
        self.undo.setEnabled(bool(workspace.tuner.history.past))
        self.redo.setEnabled(bool(workspace.tuner.history.future))
        elsewhere, variant = workspace.computer.build and workspace.tuner.hypothetical_machine, workspace.tuner.variant
        absent = (variant.repo and variant.where != "disk") or workspace.tuner.config.get("spec-draft-hf")
        self.launch.setText("Download and launch" if absent else f"Launch on {host.name()}" if elsewhere else "Launch")
        self.command.setToolTip(_FOR_ANOTHER_PC if elsewhere else _EXACT)
        self.command.setPlainText(workspace.tuner.launch.shown)

    def _launch(self) -> None:
        self.launch.setFocus()  # moving the focus commits a value that is still being typed
        launch_tuned(self._workspace, self)

    def _save(self) -> None:
        from llamadial.ui.zoo.save import SaveDialog

        self.save.setFocus()
        SaveDialog(self._workspace, self).open()

    def _all_flags(self) -> None:
        from llamadial.ui.tune.all_flags import AllFlagsDialog

        AllFlagsDialog(self._workspace, self).open()

    def _list_formats(self, menu: QMenu) -> None:
        from llamadial.zoo.exporters import FORMATS

        menu.clear()
        for key, form in FORMATS.items():
            add_action(menu, form.label, partial(self._export, key))

    def _export(self, form: str) -> None:
        from llamadial.ui.exporting.dialog import ExportDialog

        ExportDialog(
            self._workspace, self._workspace.tuner.document.title, self._workspace.tuner.config, self, form
        ).open()
