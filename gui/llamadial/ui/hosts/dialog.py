"""The dialog that lists the user's other PCs, and adds one."""

import asyncio

from PySide6.QtWidgets import QWidget

from llamadial.base import host
from llamadial.errors import UserError
from llamadial.link import hosts
from llamadial.link.hosts import KnownHost
from llamadial.service.forwards import close_forwards
from llamadial.ui.hosts.login import LoginDialog
from llamadial.ui.widgets.basics import Button, column, label, line_edit, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace

_ABOUT = (
    "Add a Linux PC that you can log in to with ssh. Once you choose it, every page is about that PC: its cards, "
    "models, downloads and servers. It opens no new port, and no password is stored."
)


class HostsDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("Your other PCs", parent)
        self._workspace, self._owner = workspace, parent
        self.destination = line_edit("SSH destination", "What you would give to ssh", "me@192.168.1.20")
        self.name = line_edit("Name", "What the machine menu calls it", "box")
        self.program = line_edit("Llamadial’s path there", "Only if it is there, and not on its PATH", "Optional")
        columns: list[Column[KnownHost]] = [
            Column("Name", lambda one: one.name, 160),
            Column("SSH destination", lambda one: one.destination),
            Column("Llamadial’s path there", lambda one: one.program or ""),
        ]
        self.table = Table("Your other PCs", columns, lambda one: one.name)
        self.add = Button("Add and connect", "Remember it, and log in", self._add, "plus", "primary")
        self.use = Button("Connect", "Make the window be about this PC", self._use)
        self.remove = Button("Remove", "Forget it. Nothing changes on that PC.", self._remove, "trash")
        fields = (
            column(label(one.accessibleName()), one, spacing=4) for one in (self.destination, self.name, self.program)
        )
        self.lay_out(
            label(_ABOUT, wrap=True), row(*fields), (self.table, 1), buttons=(self.add,), aside=(self.use, self.remove)
        )
        self.setMinimumWidth(640)
        self.table.activated.connect(self._use)
        self.table.selected.connect(self._refresh)
        self.destination.textChanged.connect(self._refresh)
        self._refresh()
        self.tasks.run(self._list())

    async def _list(self) -> None:
        self.table.show_rows(await asyncio.to_thread(hosts.known_hosts))
        if self.table.current() is None:
            self.table.selectRow(0)
        self._refresh()

    def _refresh(self) -> None:
        for part in self.table, self.use, self.remove:
            part.setVisible(bool(self.table.rows))
        chosen = self.table.current()
        self.use.setEnabled(chosen is not None and chosen.name != host.name())
        self.add.setEnabled(bool(self.destination.text().strip()))
        self.name.setPlaceholderText(hosts.usual_name(self.destination.text()))

    def _add(self) -> None:
        async def add() -> None:
            typed = self.name.text() or self.name.placeholderText(), self.destination.text()
            self._log_in(await asyncio.to_thread(hosts.add_host, *typed, self.program.text().strip() or None))

        self.tasks.run(add())

    def _use(self) -> None:
        if (chosen := self.table.current()) and self.use.isEnabled():
            self._log_in(chosen)

    def _log_in(self, chosen: KnownHost) -> None:
        self.accept()
        LoginDialog(self._workspace, chosen.name, self._owner).open()

    def _remove(self) -> None:
        async def remove(name: str) -> None:
            if name == host.name():
                raise UserError(f"The window is about {name} now. Choose This PC in the machine menu first.")
            await asyncio.to_thread(close_forwards, name)
            await asyncio.to_thread(hosts.remove_host, name)
            await self._list()

        if chosen := self.table.current():
            self.tasks.run(remove(chosen.name))
