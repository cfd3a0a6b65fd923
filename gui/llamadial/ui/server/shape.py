"""The table that compares the settings that were asked for with those that the server really uses."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from llamadial.config.config import Config
from llamadial.server.diagnose.shape import ShapeRow, compare, value_text
from llamadial.server.facts import Facts
from llamadial.ui.theme import Tone
from llamadial.ui.widgets.basics import column, label
from llamadial.ui.widgets.table import Column, Table

_ASKED = 2


class ShapeCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.heading, self.reasons = label("Settings in effect", "heading"), label(role="muted", wrap=True)
        self._loading = False
        self.table = Table[ShapeRow](
            "Settings in effect",
            [
                Column("Setting", lambda row: row.title, tip=lambda row: row.why or row.title, tone=_tone),
                Column("In the log", lambda row: row.key, 120),
                Column("Asked", lambda row: "default" if row.asked is None else value_text(row.asked), 85, right=True),
                Column("Effective", self._effective, 90, right=True),
            ],
            lambda row: row.key,
        )
        self.table.setStyleSheet("QTableView:!focus { border-color: transparent }")
        self.table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setLayout(column(self.heading, self.table, self.reasons, spacing=4, margin=12))

    def _effective(self, row: ShapeRow) -> str:
        return "…" if row.effective is None and self._loading else value_text(row.effective)

    def show_shape(self, config: Config | None, facts: Facts, model: str, loading: bool) -> None:
        self.heading.setText(f"Settings in effect for {model}" if model else "Settings in effect")
        self.table.setColumnHidden(_ASKED, config is None)
        rows = compare(config, facts)
        if (rows, loading) == (self.table.rows, self._loading):
            return
        self._loading = loading
        self.table.show_rows(rows)
        self.table.setFixedHeight(
            self.table.horizontalHeader().sizeHint().height() + self.table.verticalHeader().length() + 4
        )
        titles: dict[str, list[str]] = {}
        for row in rows:
            if row.differs:
                titles.setdefault(row.why, []).append(row.key)
        self.reasons.setText(
            "\n".join(f"{', '.join(keys)}: {why[0].lower()}{why[1:]}." for why, keys in titles.items())
        )
        self.reasons.setVisible(bool(titles))


def _tone(row: ShapeRow) -> Tone | None:
    return "warning" if row.differs and not row.expected else None
