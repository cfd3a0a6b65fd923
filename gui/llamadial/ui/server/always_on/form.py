"""The presets of a set, and how they are served."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from llamadial.app.presets.sets import OnDemand, PresetSet
from llamadial.ui.widgets.basics import Button, check_box, column, combo, described, holder, line_edit, number_box, row
from llamadial.ui.widgets.measuring import captioned

_MODES = ("Together, each on its own port", "On demand, behind one address")
_NARROW = 120  # pixels
_NAME = Qt.ItemDataRole.UserRole


class SetForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._members: list[str] = []  # in the order in which they were ticked
        self._shown = OnDemand()
        self.presets = described(QListWidget(), "Presets in the set", "They start in the order in which you tick them")
        self.presets.setUniformItemSizes(True)
        self.presets.setMinimumHeight(self.fontMetrics().height() * 4)
        self.presets.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.presets.itemChanged.connect(self._ticked)
        tip = "On demand, a model is loaded when a program asks for it, and its VRAM is freed when it is idle."
        self.mode = combo("How they run", tip, _MODES)
        self._served = self._on_demand_fields()
        self.mode.currentIndexChanged.connect(self._served.setVisible)
        self._served.hide()
        self.setLayout(column((self.presets, 1), self.mode, self._served))
        changes = [field.textChanged for field in (self.alias, self.key, self.origins)]
        changes += [field.valueChanged for field in (self.port, self.idle, self.most)]
        for signal in *changes, self.public.toggled, self.mode.currentIndexChanged:
            signal.connect(self.edited)

    def _on_demand_fields(self) -> QWidget:
        tip = "Give programs this model name once, and swap the preset behind it at any time. Leave it empty for none."
        self.alias = line_edit("Stable name", tip, "none")
        self.port = number_box("Port", "Where programs reach the set (--port).", OnDemand().port, 0, 65535)
        self.port.setSpecialValueText("Any")
        self.key = line_edit("API key", "Programs must send this key (--api-key).", "that of its presets")
        self.key.setEchoMode(QLineEdit.EchoMode.PasswordEchoOnEdit)
        tip = "Free a model’s VRAM when no request has come for this long. The next one loads it again."
        self.idle = number_box("Unload after", tip, 0, 0, 10_080, " min")
        self.idle.setSpecialValueText("Never")
        tip = "The origin whose pages may call it from a browser, such as https://chat.example, or * (--cors-origins)."
        self.origins = line_edit("Web pages allowed", tip, "this PC’s own")
        tip = "Past this number, the model used least recently is unloaded (--models-max)."
        self.most = number_box("Loaded at once", tip, 0, 0, 64)
        self.most.setSpecialValueText("What fits")
        self.public = check_box("Reachable from other computers", "Listen on every interface (--host 0.0.0.0).")
        pairs = (self.alias, self.port), (self.key, self.idle), (self.origins, self.most)
        for wide, narrow in pairs:
            narrow.setFixedSize(_NARROW, wide.sizeHint().height())
        first, second, third = (
            row((captioned(wide.accessibleName(), wide), 1), captioned(narrow.accessibleName(), narrow))
            for wide, narrow in pairs
        )
        rarely = holder(column(third, self.public))
        rarely.hide()
        self.more = Button(
            "More options", "Web pages, other computers and the number loaded at once", None, "right", "flat"
        )
        self.more.setCheckable(True)
        self.more.toggled.connect(rarely.setVisible)
        self.more.toggled.connect(lambda shown: self.more.set_icon("down" if shown else "right"))
        return holder(column(first, second, rarely, row(self.more, None)))

    def value(self) -> PresetSet:
        if not self.mode.currentIndex():
            return PresetSet(tuple(self._members))
        # If unchanged, keep the exact seconds that a command may have set.
        same_idle = self.idle.value() == _minutes(self._shown.idle_seconds)
        served = OnDemand(
            port=self.port.value(),
            idle_seconds=self._shown.idle_seconds if same_idle else self.idle.value() * 60,
            alias=self.alias.text().strip(),
            target=self._shown.target,
            models_max=self.most.value() or None,
            public=self.public.isChecked(),
            api_key=self.key.text().strip(),
            origins=self.origins.text().strip(),
        )
        return PresetSet(tuple(self._members), served)

    def show_set(self, members: PresetSet, names: Sequence[str]) -> None:
        """Fill the form from a set.

        `names` are all the user's presets, and a member that is not among them is marked as gone.
        """
        self._members, served = list(members.presets), members.on_demand or OnDemand()
        self._shown = served
        with QSignalBlocker(self):
            self.presets.clear()
            for name in dict.fromkeys([*members.presets, *names]):
                item = QListWidgetItem(name if name in names else f"{name} (gone)")
                item.setData(_NAME, name)
                item.setCheckState(Qt.CheckState.Checked if name in members.presets else Qt.CheckState.Unchecked)
                self.presets.addItem(item)
            self.mode.setCurrentIndex(int(members.on_demand is not None))
            for field, text in (self.alias, served.alias), (self.key, served.api_key), (self.origins, served.origins):
                field.setText(text)
            self.port.setValue(served.port)
            self.idle.setValue(_minutes(served.idle_seconds))
            self.most.setValue(served.models_max or 0)
            self.public.setChecked(served.public)
            self.more.setChecked(bool(served.public or served.origins or served.models_max))

    def _ticked(self, item: QListWidgetItem) -> None:
        self._members = [one for one in self._members if one != item.data(_NAME)]
        if item.checkState() == Qt.CheckState.Checked:
            self._members.append(item.data(_NAME))
        self.edited.emit()


def _minutes(seconds: int) -> int:
    return -(-seconds // 60)
