"""The pane that lists the configurations found in a text, how each was read, and which of its flags need consent."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QListWidget, QListWidgetItem, QWidget

from llamadial.ui.importing.consent import ConsentList
from llamadial.ui.widgets.basics import ElidedLabel, Item, column, described, holder, scrolled
from llamadial.ui.widgets.foreign_text import foreign_text, give_way, section
from llamadial.ui.widgets.notices import Banner
from llamadial.zoo.format import wording
from llamadial.zoo.importers import Imported
from llamadial.zoo.trust import Held

Choice = tuple[Imported, list[Held]]  # a configuration, and the held-back flags that the user has allowed
_LISTED_ROWS = 4
_SHOWN_PROBLEMS = 8


class FoundPane(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._choices: list[Choice] = []
        self.consent: ConsentList | None = None
        self.title = ElidedLabel(role="title")
        self.names = described(QListWidget(), "Configurations", "Tick those to add; select one to look it over")
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.names.currentRowChanged.connect(self._show_current)
        self.names.itemChanged.connect(self.changed)
        self._details = scrolled(column())
        self.setLayout(column(self.title, self.names, (self._details, 1)))

    def offer(self, found: Sequence[Imported]) -> None:
        self.names.clear()
        self._choices = [(one, []) for one in found]
        for one in found:
            item = QListWidgetItem(wording.printable(one.name))
            item.setCheckState(Qt.CheckState.Checked)
            self.names.addItem(item)
        self.title.setText(found[0].name if len(found) == 1 else f"{len(found):,} configurations")
        self.names.setVisible(len(found) > 1)
        self.names.setFixedHeight(min(len(found), _LISTED_ROWS) * max(self.names.sizeHintForRow(0), 0) + 6)
        self.names.setCurrentRow(0)
        self.changed.emit()

    def current(self) -> Choice:
        return self._choices[self.names.currentRow()]

    def ticked(self) -> list[Choice]:
        states = (self.names.item(index).checkState() for index in range(self.names.count()))
        return [choice for choice, state in zip(self._choices, states, strict=False) if state == Qt.CheckState.Checked]

    def _show_current(self, index: int) -> None:
        if index >= 0:
            content = holder(self._details_of(*self._choices[index]))
            content.setProperty("role", "scrolled")
            self._details.setWidget(content)

    def _details_of(self, one: Imported, allowed: list[Held]) -> QLayout:
        items: list[Item] = list(map(_warning, one.unresolved[:_SHOWN_PROBLEMS]))
        if one.unresolved[_SHOWN_PROBLEMS:]:
            items.append(_warning(f"{len(one.unresolved) - _SHOWN_PROBLEMS:,} more things could not be worked out."))
        self.consent = None
        if one.held_back:
            self.consent = consent = ConsentList(one.held_back, allowed)

            def note() -> None:
                allowed[:] = consent.allowed()

            consent.changed.connect(note)
            items.append(section("Held back, unless you tick it", consent))
        if one.repairs:
            items.append(section("Repaired", foreign_text("\n".join(f"• {repair}" for repair in one.repairs))))
        items.append(section("Settings", foreign_text(wording.settings(one.config) or "None", "mono")))
        layout = column(*items, None, spacing=12)
        layout.setContentsMargins(0, 0, 4, 0)
        return layout


def _warning(text: str) -> Banner:
    banner = Banner()
    give_way(banner.message)
    banner.say(text, "warning")
    return banner
