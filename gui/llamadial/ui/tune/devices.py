"""The check boxes that choose which cards to use (--device)."""

from PySide6.QtWidgets import QCheckBox, QWidget

from llamadial.ui.widgets.basics import column, described
from llamadial.ui.workspace import Workspace


class DeviceBoxes(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.boxes: list[QCheckBox] = []
        self._layout = column(spacing=4)
        self.setLayout(self._layout)
        workspace.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        machine, chosen = self._workspace.tuner.machine, self._workspace.tuner.config.get("device")
        names = self._workspace.tuner.launch.devices
        while len(self.boxes) < len(machine.gpus):
            self.boxes.append(box := QCheckBox())
            box.clicked.connect(self._choose)
            self._layout.addWidget(box)
        for index, box in enumerate(self.boxes):
            box.setVisible(index in names)
            if index in names:
                name = f"{machine.card(index)} · {names[index]}"
                described(box, name, "Use this card (--device).").setText(name.replace("&", "&&"))
                box.setChecked(not chosen or names[index] in chosen.split(","))

    def _choose(self) -> None:
        """Set --device from the boxes. Clear --tensor-split and --main-gpu, whose positions refer to the old list."""
        names = self._workspace.tuner.launch.devices
        used = [name for index, name in names.items() if self.boxes[index].isChecked()]
        devices = None if len(used) == len(names) else ",".join(used) or "none"
        self._workspace.tuner.edit({"device": devices, "tensor-split": None, "main-gpu": None})
