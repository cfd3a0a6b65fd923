"""The list of flags that were held back from an imported configuration, each with its reason and a box to allow it."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from llamadial.ui.widgets.basics import check_box, column
from llamadial.ui.widgets.foreign_text import foreign_text
from llamadial.zoo.trust import Held

_OFFERED = 50
_SHORT = 48  # characters that fit beside a box


class ConsentList(QWidget):
    changed = Signal()

    def __init__(self, held: Sequence[Held], allowed: Collection[Held] = ()) -> None:
        super().__init__()
        self.boxes = {}
        layout = column(spacing=8)
        for one in held[:_OFFERED]:
            fits = len(one.text) <= _SHORT and one.text.isprintable()
            box = check_box(one.text if fits else one.label[:_SHORT], f"Allow this. {one.reason}", one in allowed)
            box.toggled.connect(self.changed)
            value = [] if fits else [foreign_text(one.value, "mono")]
            details = column(*value, foreign_text(one.reason, "muted"), spacing=2)
            details.setContentsMargins(22, 0, 0, 0)
            layout.addLayout(column(box, details, spacing=2))
            self.boxes[one] = box
        if held[_OFFERED:]:
            layout.addWidget(foreign_text(f"{len(held) - _OFFERED:,} more stay held back.", "muted"))
        self.setLayout(layout)

    def allowed(self) -> list[Held]:
        return [held for held, box in self.boxes.items() if box.isChecked()]
