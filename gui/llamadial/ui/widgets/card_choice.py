"""Choosing a graphics card from the bundled table."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QComboBox, QCompleter

from llamadial.hardware.cards import CARDS
from llamadial.hardware.machine import Gpu
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import described


class CardChoice(QComboBox):
    """A list of cards that is searched by any part of a name. Text that matches no card reverts to the last choice."""

    def __init__(self, name: str, tip: str, none: str = "None") -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, maxVisibleItems=20)
        described(self, name, f"{tip} Type any part of its name.")
        self.addItems([none, *(card.name for card in CARDS)])
        completer, field = self.completer(), self.lineEdit()
        assert completer and field
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        field.setAccessibleName(name)
        self.currentTextChanged.connect(self._follow)
        field.setPlaceholderText("Type any part of its name")
        field.editingFinished.connect(self._show_choice)

    @property
    def gpu(self) -> Gpu | None:
        return CARDS[self.currentIndex() - 1].gpu if self.currentIndex() > 0 else None

    @qt_override
    def focusInEvent(self, event: QFocusEvent) -> None:
        """Typing replaces the text, also after the click that brought the focus."""
        super().focusInEvent(event)
        if field := self.lineEdit():
            QTimer.singleShot(0, field, field.selectAll)

    def _follow(self, text: str) -> None:
        if (index := self.findText(text)) >= 0:
            self.setCurrentIndex(index)

    def _show_choice(self) -> None:
        self.setEditText(self.itemText(self.currentIndex()))
