"""The list of kept results, where a tick puts one into the comparison."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from llamadial.app.host.benchmarks import Result
from llamadial.server.api.benchmark import figure
from llamadial.ui import theme
from llamadial.ui.measure.benchmark_comparison import LETTERS
from llamadial.ui.widgets.basics import described, tooltip


class ResultList(QListWidget):
    compared_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        described(self, "Kept results", f"Tick up to {len(LETTERS)} results to compare them with the oldest.")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(20, 20))
        self.setUniformItemSizes(True)
        self.results: list[Result] = []  # the latest first
        self._ticked: list[str] = []  # ids, in the order of ticking
        self.itemChanged.connect(self._toggled)

    def current(self) -> Result | None:
        return self.results[self.currentRow()] if self.currentRow() >= 0 else None

    def compared(self) -> list[Result]:
        return [result for result in reversed(self.results) if result.id in self._ticked]

    def show_results(self, results: Sequence[Result], ticked: Sequence[Result] | None = None) -> None:
        self.results = list(results)
        self._ticked = self._ticked if ticked is None else [result.id for result in ticked]
        self.clear()
        for result in results:
            speed = figure(result.points[0].decode_tps.median) if result.runs else "unknown"
            together = f" in {result.slots} slots" if result.slots > 1 else ""
            early = "" if result.complete else ", partial"
            item = QListWidgetItem(f"{result.title}\n{speed} tok/s{together} · {result.when}{early}")
            item.setToolTip(tooltip(f"{result.title}\n{result.setting}"))
            item.setSizeHint(QSize(0, 2 * self.fontMetrics().height() + 14))
            self.addItem(item)
        self.setCurrentRow(0)
        self._mark()

    def _toggled(self, item: QListWidgetItem) -> None:
        changed = self.results[self.row(item)].id
        others = [result.id for result in self.compared() if result.id != changed]
        others.sort(key=self._ticked.index)
        self._ticked = [*others, changed][-len(LETTERS) :] if item.checkState() == Qt.CheckState.Checked else others
        self.setCurrentItem(item)
        self._mark()

    def _mark(self) -> None:
        places = {result.id: index for index, result in enumerate(self.compared())}
        icons = {None: _badge(None)} | {index: _badge(index) for index in places.values()}
        self.blockSignals(True)
        for row, result in enumerate(self.results):
            self.item(row).setCheckState(Qt.CheckState.Checked if result.id in places else Qt.CheckState.Unchecked)
            self.item(row).setIcon(icons[places.get(result.id)])
        self.blockSignals(False)
        self.compared_changed.emit()


def _badge(index: int | None) -> QIcon:
    """Return the icon with the letter and the colour that a result has in the table and the plots."""
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    if index is not None:
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colors().series(index)))
            painter.drawEllipse(pixmap.rect())
            font = painter.font()
            font.setPixelSize(38)
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(Qt.GlobalColor.white)
            painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, LETTERS[index])
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
