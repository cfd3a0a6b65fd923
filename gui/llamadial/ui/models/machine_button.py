"""The button that says which machine the models are judged for."""

from PySide6.QtWidgets import QMenu

from llamadial.ui.models.machine_dialog import MachineDialog
from llamadial.ui.widgets.basics import Button, add_action
from llamadial.ui.widgets.wording import machine_text
from llamadial.ui.workspace import Workspace


class MachineButton(Button):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("This PC", "The machine that models are judged for: this PC, or any other.", role="flat")
        self._workspace, menu = workspace, QMenu(self)
        add_action(menu, "This PC", lambda: workspace.tuner.pretend_to_be(None))
        add_action(menu, "Another machine…", lambda: MachineDialog(workspace, self).open())
        self.setMenu(menu)
        workspace.machine_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if (machine := self._workspace.advisor.machine).ram_mib:
            self.setText(f"{machine_text(machine)}, {machine.ram_mib / 1024:.0f} GiB of RAM")
