"""Background coroutines that belong to a widget."""

from PySide6.QtCore import QObject

from llamadial.base.background import Background, ErrorHandler


class Tasks(Background):
    """The background work of one widget, which ends when the widget does."""

    def __init__(self, owner: QObject, on_error: ErrorHandler | None = None) -> None:
        super().__init__(on_error)
        owner.destroyed.connect(lambda: self._abandon())

    def _abandon(self) -> None:
        self._on_error = None
        self.cancel()
