"""The button that says which machine the models are judged for."""

from PySide6.QtWidgets import QMenu

from llamadial.base import host
from llamadial.ui.models.machine_menu import add_machines
from llamadial.ui.widgets.basics import Button
from llamadial.ui.widgets.wording import machine_text
from llamadial.ui.workspace import Workspace


class MachineButton(Button):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(host.title(), "The machine: this PC, another of yours, or a hypothetical one.", role="flat")
        self._workspace, menu = workspace, QMenu(self)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(lambda: add_machines(menu, workspace, self, workspace.advisor.machine.hypothetical))
        self.setMenu(menu)
        workspace.machine_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if (machine := self._workspace.advisor.machine).ram_mib:
            self.setText(f"{machine_text(machine)}, {machine.ram_mib / 1024:.0f} GiB of RAM")
