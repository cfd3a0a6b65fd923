"""A preset's differences from the current settings or from another preset."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QComboBox, QListView, QWidget

from llamadial.app.presets.rating import Rating
from llamadial.ui.widgets.basics import column, combo, label, row
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace
from llamadial.ui.zoo.rows import key_of
from llamadial.zoo.diff import Change, changes, settings_of
from llamadial.zoo.format.preset import Preset

_CURRENT = "The current settings"


class CompareView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._preset: Preset | None = None
        self._others: list[Rating] = []
        self._offered: Sequence[Rating] | None = None  # set until they have been put in the list
        self._names = QStringListModel([_CURRENT], self)
        self.other = combo("Compare with", "The settings on the Tune page, or another preset; type to jump to one")
        self.other.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.other.setModel(self._names)
        if isinstance(view := self.other.view(), QListView):
            view.setUniformItemSizes(True)
        self.other.currentIndexChanged.connect(self._compare)
        columns: list[Column[Change]] = [
            Column("Setting", lambda change: change.name),
            Column("The other", lambda change: change.before or "–"),
            Column("This preset", lambda change: change.after or "–"),
        ]
        self.table = Table("Differences", columns)
        self.summary = label(role="muted", wrap=True)
        self.setLayout(column(row(label("Compare with"), (self.other, 1)), (self.table, 1), self.summary))
        self.layout().setContentsMargins(0, 10, 0, 0)  # type: ignore[union-attr]

    def offer(self, ratings: Sequence[Rating]) -> None:
        """Set the presets to compare with. The list is filled only when it is visible, since there may be thousands."""
        self._offered = ratings
        if self.isVisible():
            self._list_offered()

    def _list_offered(self) -> None:
        if self._offered is None:
            return
        index = self.other.currentIndex()
        chosen = key_of(self._others[index - 1]) if index > 0 else None
        self._others, self._offered = sorted(self._offered, key=lambda rating: rating.preset.name.casefold()), None
        self.other.blockSignals(True)
        self._names.setStringList([_CURRENT, *(f"{one.preset.name} ({one.entry.origin})" for one in self._others)])
        self.choose(chosen)
        self.other.blockSignals(False)

    def choose(self, key: tuple[str, str] | None) -> None:
        self._list_offered()
        self.other.setCurrentIndex(next((n for n, one in enumerate(self._others, 1) if key_of(one) == key), 0))

    def show_preset(self, preset: Preset) -> None:
        self._preset = preset
        self._list_offered()
        self._compare()

    def _compare(self) -> None:
        if self._preset is None:
            return
        index = self.other.currentIndex()
        other = self._others[index - 1].preset if index > 0 else self._workspace.tuner.config
        mine = settings_of(self._preset)
        found = changes(settings_of(other), mine)
        same = len(mine.keys() - {change.name for change in found})
        self.table.show_rows(found)
        self.summary.setText(f"Different: {len(found)}. The same: {same}." if found else "No differences.")
