"""The text field in which a flag's value is typed."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

from llamadial.ui.qt.overrides import qt_override


class ValueEdit(QLineEdit):
    """A text field that leaves the Undo and Redo keys to the page, except while it holds uncommitted typing."""

    @qt_override
    def event(self, event: QEvent) -> bool:
        keys = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
        claiming = event.type() == QEvent.Type.ShortcutOverride and not self.isModified()
        if claiming and isinstance(event, QKeyEvent) and any(map(event.matches, keys)):
            event.ignore()
            return False
        return super().event(event)
