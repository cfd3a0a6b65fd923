"""The dialog that lists and restores presets that were deleted or replaced."""

import asyncio
import time
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from llamadial.ui.widgets.basics import Button, label
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace
from llamadial.zoo.store import user_presets
from llamadial.zoo.store.user_presets import Trashed


class TrashDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__("Trash", parent)
        self._workspace = workspace
        columns: list[Column[Trashed]] = [
            Column("Preset", lambda item: item.name),
            Column("Since", lambda item: time.strftime("%Y-%m-%d %H:%M", time.localtime(item.time)), 150),
        ]
        self.table = Table("Presets in the trash", columns)
        self.table.activated.connect(self._restore)
        self.restore = Button("Restore", "Bring the selected preset back", self._restore, "undo", "primary")
        self.empty = Button("Empty the trash", "Delete these, and their keys, for good", self._confirm, "trash")
        about = label("Presets that you delete or replace wait here until you empty the trash.", "muted", wrap=True)
        self.lay_out(about, (self.table, 1), buttons=(self.restore,), aside=(self.empty,))
        self.close_button.setText("Close")
        self.resize(560, 380)
        self._work(lambda: None)

    def _restore(self) -> None:
        if item := self.table.current():
            self._work(lambda: user_presets.restore(item.path))

    def _confirm(self) -> None:
        self.banner.say(
            "This cannot be undone.", "warning", ("Delete for good", lambda: self._work(user_presets.empty_trash))
        )

    def _work(self, work: Callable[[], object]) -> None:
        async def run() -> None:
            await asyncio.to_thread(work)
            self.table.show_rows(await asyncio.to_thread(user_presets.trash))
            for button in self.restore, self.empty:
                button.setEnabled(self.table.select(lambda item: True))
            self._workspace.app.presets_changed.emit()

        self.banner.say("")
        if not self.tasks.busy():
            self.tasks.run(run())
