"""What the router serves, and where."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from llamadial.config.groups import DEFAULT_PORT
from llamadial.service.servers.routing import LOCAL_ORIGINS, RouterPlan
from llamadial.ui.widgets.basics import check_box, column, described, label, line_edit, number_box, row
from llamadial.ui.widgets.measuring import captioned


class RouterForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.target: str | None = None
        tip = "Tick the presets that clients may ask for. They are written to the file of --models-preset."
        self.presets = described(QListWidget(), "Presets to serve", tip)
        self.presets.setUniformItemSizes(True)
        self.presets.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        tip = "Give clients this model name once, and swap the preset behind it at any time. Leave it empty for none."
        self.alias = line_edit("Stable name", tip, "none")
        tip = "Past this number, the model used least recently is unloaded (--models-max)."
        self.most = number_box("Loaded at once", tip, 1, 1, 64)
        self.port = number_box("Port", "Where clients reach the router (--port).", DEFAULT_PORT, 1, 65535)
        self.key = line_edit("API key", "Clients must send this key (--api-key).", "none")
        self.key.setEchoMode(QLineEdit.EchoMode.PasswordEchoOnEdit)
        self.public = check_box("Reachable from other computers", "Listen on every interface (--host 0.0.0.0).")
        tip = "The origin whose pages may call it from a browser, such as https://chat.example, or * (--cors-origins)."
        self.origins = line_edit("Web pages allowed", tip, f"{LOCAL_ORIGINS} only")
        pairs = [
            row((captioned(wide.accessibleName(), wide), 3), (captioned(narrow.accessibleName(), narrow), 2))
            for wide, narrow in ((self.alias, self.most), (self.key, self.port))
        ]
        origins = captioned(self.origins.accessibleName(), self.origins)
        self.setLayout(column(label("Presets to serve", "heading"), (self.presets, 1), *pairs, origins, self.public))
        for signal in (
            self.presets.itemChanged,
            self.alias.textChanged,
            self.key.textChanged,
            self.origins.textChanged,
            self.most.valueChanged,
            self.port.valueChanged,
            self.public.toggled,
        ):
            signal.connect(self.edited)

    def plan(self) -> RouterPlan:
        items = map(self.presets.item, range(self.presets.count()))
        return RouterPlan(
            presets=[item.text() for item in items if item.checkState() == Qt.CheckState.Checked],
            alias=self.alias.text().strip(),
            target=self.target,
            models_max=self.most.value(),
            port=self.port.value(),
            public=self.public.isChecked(),
            api_key=self.key.text().strip(),
            origins=self.origins.text().strip(),
        )

    def show_plan(self, plan: RouterPlan, names: Sequence[str]) -> None:
        """`names` are all the user's presets."""
        self.blockSignals(True)
        self.presets.clear()
        for name in names:
            item = QListWidgetItem(name)
            item.setCheckState(Qt.CheckState.Checked if name in plan.presets else Qt.CheckState.Unchecked)
            self.presets.addItem(item)
        self.target = plan.target
        self.alias.setText(plan.alias)
        self.most.setValue(plan.models_max)
        self.port.setValue(plan.port)
        self.public.setChecked(plan.public)
        self.key.setText(plan.api_key)
        self.origins.setText(plan.origins)
        self.blockSignals(False)
