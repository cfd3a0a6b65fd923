"""A strip that shows where each layer is placed: a filled cell is on a card, and a hollow one is in RAM."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from llamadial.fit.result import HOST, LayerPlace
from llamadial.hardware.machine import Machine
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.tune.paint import LEFT, small_font, small_height
from llamadial.ui.widgets.basics import described

_TIP = (
    "One cell for each layer, and a last one for the output. Filled cells are on a card, hollow ones in RAM, and "
    "half-filled ones are divided by -ot. A line marks where the next card begins. Set by -ngl, -ncmoe and -ts."
)


class LayerStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[str, list[int | None]]] = []
        self._layers: Sequence[LayerPlace] = ()
        self._divided: list[bool] = []
        self._machine = Machine()
        described(self, "Layer placement", _TIP)
        self.setFixedHeight(2 * (small_height(self) + 3))  # also without experts, so that nothing below it moves

    def show_layers(self, machine: Machine, layers: Sequence[LayerPlace]) -> None:
        if (machine, layers) == (self._machine, self._layers):
            return
        self._layers = layers
        self._machine, self._divided = machine, [layer.divided for layer in layers]
        self.rows = [("Layers", [layer.device for layer in layers])]
        if any(layer.experts is not None for layer in layers):
            self.rows.append(("Experts", [layer.experts for layer in layers]))
        self.setAccessibleDescription(". ".join(f"{name}: {self._summary(places)}" for name, places in self.rows))
        self.update()

    def _summary(self, places: list[int | None]) -> str:
        """Return how many cells each device has: the cards in their order along the strip, and then RAM."""
        counts = Counter(place for place in places if place is not None)
        return ", ".join(f"{counts[one]} {self._name(one)}" for one in sorted(counts, key=lambda one: one == HOST))

    def _name(self, device: int) -> str:
        return "in RAM" if device == HOST else f"on {self._machine.card(device)}"

    @qt_override
    def paintEvent(self, event: QPaintEvent) -> None:
        colors, line = theme.colors(), small_height(self) + 3
        with QPainter(self) as painter:
            painter.setFont(small_font(self))
            metrics = painter.fontMetrics()
            left = metrics.horizontalAdvance("Experts") + 10
            widest = ", ".join(f"00 {self._name(device)}" for device in (HOST, *range(len(self._machine.gpus))))
            right = min(metrics.horizontalAdvance(widest) + 10, self.width() * 2 // 5)
            pitch = (self.width() - left - right) / max(len(self._divided), 1)
            for index, (name, places) in enumerate(self.rows):
                y = index * line
                painter.setPen(QColor(colors.muted))
                painter.drawText(QRectF(0, y, left, line), LEFT, name)
                summary = metrics.elidedText(self._summary(places), Qt.TextElideMode.ElideRight, right - 8)
                painter.drawText(QRectF(self.width() - right + 8, y, right, line), LEFT, summary)
                painter.setPen(QColor(colors.disabled))
                ink, card = QColor(colors.weights), None
                width, height = max(int(pitch) - 2, 2), line - 6
                for layer, place in enumerate(places):
                    x, divided = round(left + layer * pitch), self._divided[layer] and index == len(self.rows) - 1
                    if place is not None and (place == HOST or divided):
                        painter.drawRect(x, y + 3, width - 1, height - 1)
                    if place is not None and (place != HOST or divided):
                        skipped = height // 2 if divided else 0
                        painter.fillRect(x, y + 3 + skipped, width, height - skipped, ink)
                    if place is not None and place != HOST:
                        if card not in (None, place):
                            painter.fillRect(x - 2, y, 2, line, QColor(colors.text))
                        card = place
