"""One line of a checklist, which shows its progress while it is under way."""

from PySide6.QtWidgets import QWidget

from llamadial.editor.setup import StepState
from llamadial.ui.widgets.basics import card, column, label, row
from llamadial.ui.widgets.notices import ToneIcon
from llamadial.ui.widgets.progress import JobBar


class Step(QWidget):
    def __init__(self, number: int, title: str) -> None:
        super().__init__()
        self._icon, self._number = ToneIcon(size=22), label(str(number), "muted")
        self._number.setFixedSize(22, 22)
        self._number.setIndent(7)
        self.title, self.note, self.bar = label(title, "heading"), label(role="muted", wrap=True), JobBar()
        text = column(self.title, self.note, self.bar, spacing=4)
        self.setLayout(column(card(row(column(self._icon, self._number, None, spacing=0), (text, 1), spacing=12))))
        self.show_state(StepState())

    def show_state(self, state: StepState) -> None:
        self.bar.follow(state.job)
        self.note.setText(state.note)
        self.note.setVisible(bool(state.note))
        self._icon.show_tone(state.outcome or "info")
        self._icon.setVisible(state.outcome is not None)
        self._number.setVisible(state.outcome is None)
