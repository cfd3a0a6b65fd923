"""The model menu, which searches the library and the catalogue, and has entries for opening any other model."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget, QWidgetAction

from llamadial.app.host.models.choices import ModelChoice, matching, model_choices
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import add_action, column, holder, line_edit

_LISTED = 12


class ModelMenu(QMenu):
    def __init__(
        self, parent: QWidget, open_model: Callable[[dict[str, str]], object], **others: Callable[[], object]
    ) -> None:
        """Build the menu. `others` maps the text of each entry below the models to its action."""
        super().__init__(parent)
        self._open, self.tasks = open_model, Tasks(self)
        self._choices: list[ModelChoice] = []
        self.found: list[QAction] = []
        self.search = line_edit("Search models", "Your models first, then some to try.", "Search models")
        self.search.setMinimumWidth(380)
        top = QWidgetAction(self)
        top.setDefaultWidget(frame := holder(column(self.search, margin=6)))
        frame.setFocusProxy(self.search)
        self.addAction(top)
        self._end = self.addSeparator()
        for text, act in others.items():
            add_action(self, text, act)
        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(self._open_first)
        self.aboutToShow.connect(self._begin)

    def _begin(self) -> None:
        async def read() -> None:
            self._choices = await asyncio.to_thread(model_choices)
            self._list()

        self.search.clear()
        self.search.setFocus()
        self.tasks.run(read(), "read")

    def _list(self) -> None:
        for action in self.found:
            self.removeAction(action)
            action.deleteLater()
        chosen = matching(self._choices, self.search.text())[:_LISTED]
        self.found = [
            add_action(self, f"{one.name[:70]}\t{one.note}", partial(self._open, one.flags)) for one in chosen
        ]
        self.insertActions(self._end, self.found)

    def _open_first(self) -> None:
        if self.found:
            self.close()
            self.found[0].trigger()
