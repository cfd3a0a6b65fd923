"""Choosing a file or a folder on the host. For another PC, the system's own dialog would show the wrong files."""

import asyncio
import re
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from PySide6.QtWidgets import QWidget

from llamadial.app.host.files import Folder, FolderEntry, folder_at
from llamadial.base import host
from llamadial.base.files import legible
from llamadial.base.units import MIB, size_text
from llamadial.ui.widgets import dialogs
from llamadial.ui.widgets.basics import Button, check_box, line_edit, row
from llamadial.ui.widgets.table import Column, Table


def pick_host_file(
    parent: QWidget, title: str, kinds: str, on_chosen: Callable[[Path], object], near: str = ""
) -> None:
    """Let the user choose a file on the host, and call `on_chosen` with it.

    The dialog opens in the folder of `near`.
    """
    folder = str(host.path(near).parent) if near else ""
    if host.other():
        HostFileDialog(parent, title, kinds, on_chosen, folder).open()
    else:
        dialogs.pick_file(parent, title, kinds, on_chosen, folder)


def pick_host_folder(parent: QWidget, title: str, on_chosen: Callable[[Path], object]) -> None:
    if host.other():
        HostFileDialog(parent, title, None, on_chosen).open()
    else:
        dialogs.pick_folder(parent, title, on_chosen)


class HostFileDialog(dialogs.Dialog):
    """A file dialog for a remote host. `kinds` is a filter as Qt's file dialog takes it, or None to choose a folder."""

    def __init__(
        self, parent: QWidget, title: str, kinds: str | None, on_chosen: Callable[[Path], object], near: str = ""
    ) -> None:
        super().__init__(f"{title} on {host.name()}", parent)
        self._wants_folder, self._on_chosen = kinds is None, on_chosen
        self._patterns = re.findall(r"\*[.\w]*", (kinds or "").partition(";;")[0]) or ["*"]
        self._folder: Folder | None = None
        self.place = line_edit("Path", f"A folder or a file on {host.name()}. Press Enter to go there.")
        self.up = Button(
            "", "Go to the folder above", lambda: self.go(str(self._folder.path.parent) if self._folder else ""), "up"
        )
        self.everything = check_box("Show all files", "Also hidden files, and those of other kinds")
        columns: list[Column[FolderEntry]] = [
            Column("Name", lambda one: legible(one.name) + ("/" if one.size is None else "")),
            Column("Size", lambda one: "folder" if one.size is None else size_text(one.size / MIB), 110, right=True),
        ]
        self.table = Table("Files", columns, lambda one: one.name)
        caption = "Choose this folder" if self._wants_folder else "Open"
        self.choose = Button(caption, "Use what is shown", self._choose, role="primary")
        self.lay_out(row(self.up, (self.place, 1)), (self.table, 1), buttons=(self.choose,), aside=(self.everything,))
        self.choose.setDefault(False)  # Enter goes to the path that was typed, or into the row
        self.resize(680, 480)
        self.place.returnPressed.connect(lambda: self.go(self.place.text().strip()))
        self.table.activated.connect(self._enter)
        self.table.selected.connect(self._refresh)
        self.everything.toggled.connect(self._show)
        self._refresh()
        self.go(near if near.startswith("/") else "")

    def go(self, text: str) -> None:
        async def go() -> None:
            self._folder = folder = await asyncio.to_thread(folder_at, text)
            self.banner.say("")
            self.place.setText(str(folder.path))
            self._show()
            self.table.clearSelection()
            if folder.file and not self._wants_folder:
                self._finish(folder.path / folder.file)

        self.tasks.run(go(), "go")

    def _show(self) -> None:
        entries = self._folder.entries if self._folder else []
        self.table.show_rows([one for one in entries if self.everything.isChecked() or self._is_usual(one)])
        self._refresh()

    def _is_usual(self, entry: FolderEntry) -> bool:
        name = entry.name.lower()
        return not name.startswith(".") and (entry.size is None or any(fnmatch(name, one) for one in self._patterns))

    def _refresh(self) -> None:
        self.choose.setEnabled(bool(self._folder) and (self._wants_folder or self.table.current() is not None))

    def _enter(self) -> None:
        if self._folder and (entry := self.table.current()):
            self.go(str(self._folder.path / entry.name))

    def _choose(self) -> None:
        if not (self._wants_folder and self._folder):
            self._enter()
        elif (entry := self.table.current()) and entry.size is None:
            self._finish(self._folder.path / entry.name)
        else:
            self._finish(self._folder.path)

    def _finish(self, path: Path) -> None:
        self.accept()
        self._on_chosen(path)
