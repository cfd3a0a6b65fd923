"""A choice of what to measure."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox

from llamadial.app.host.kept import StartRequest
from llamadial.editor.subjects import Subjects, file_subject, preset_subjects
from llamadial.ui.hosts.picker import pick_host_file
from llamadial.ui.measure.runner import Incomplete
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import described
from llamadial.ui.widgets.dialogs import GGUF_FILES
from llamadial.ui.workspace import Workspace

_BROWSE = "Choose a GGUF file…"


class SubjectBox(QComboBox):
    """A list of the subjects that `first` returns, the user's presets and any file.

    The default is the first of `first`.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, name: str, tip: str, first: Callable[[], Subjects] = dict) -> None:
        super().__init__()
        described(self, name, tip)
        self.setPlaceholderText("Choose…")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(16)
        self.tasks, self._first = Tasks(self), first
        self._subjects, self._files = Subjects(), Subjects()
        self._chosen = ""
        self.activated.connect(self._activated)
        workspace.presets_changed.connect(self._refresh)

    def subject(self) -> StartRequest:
        if subject := self._subjects.get(self.currentText()):
            return subject
        raise Incomplete(f"Choose a preset or a model under “{self.accessibleName()}”.")

    def choose(self, text: str) -> None:
        self._chosen = text
        self._refresh()

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self.tasks.run(self._list(), "list")

    async def _list(self) -> None:
        presets, first = await preset_subjects(), self._first()
        self._subjects = first | presets | self._files
        self.clear()
        self.addItems([*self._subjects, _BROWSE])
        self.setCurrentIndex(self.findText(self._chosen) if self._chosen in self._subjects else 0 if first else -1)
        self.changed.emit()

    def _activated(self) -> None:
        if self.currentText() != _BROWSE:
            self._chosen = self.currentText()
            self.changed.emit()
            return
        self._refresh()  # show the earlier choice again, in case the dialog is cancelled
        pick_host_file(self, "Choose a model", GGUF_FILES, self._add_file)

    def _add_file(self, path: Path) -> None:
        self._files |= (added := file_subject(path))
        self.choose(next(iter(added)))
