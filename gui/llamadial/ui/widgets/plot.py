"""A pyqtgraph plot in the theme's colours. pyqtgraph is slow to import, so only pages that plot import this."""

from collections.abc import Callable, Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import column

Ink = Callable[[theme.Colors], str]


class Plot(QWidget):
    """A plot whose lines follow the theme. `view` is its `PlotWidget`; set a line's points with `set_points`."""

    def __init__(self, name: str, x_label: str = "", y_label: str = "") -> None:
        super().__init__()
        self._lines: list[tuple[pg.PlotDataItem, Ink, bool, bool]] = []
        self._labels = {"bottom": x_label, "left": y_label}
        self.setAccessibleName(name)
        self.view = pg.PlotWidget(background=None, enableMenu=False)
        self.view.setStyleSheet("background: transparent")
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setMouseEnabled(False, False)
        self.view.hideButtons()
        self.view.showGrid(y=True, alpha=0.15)
        self.setLayout(column(self.view))
        self._restyle()

    def line(self, ink: Ink, dashed: bool = False, filled: bool = False, dots: bool = False) -> pg.PlotDataItem:
        """Add a line, such as `plot.line(lambda colors: colors.series(0))`."""
        item = self.view.plot(connect="finite", antialias=True, symbol="o" if dots else None, symbolSize=7)
        self._lines.append((item, ink, dashed, filled))
        self._restyle()
        return item

    def clear(self) -> None:
        self.view.clear()
        self._lines.clear()

    @qt_override
    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._restyle()

    def _restyle(self) -> None:
        colors = theme.colors()
        for side, text in self._labels.items():
            axis = self.view.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(colors.disabled)
            axis.setTextPen(colors.muted)
            if text:
                axis.setLabel(text, color=colors.muted)
        for item, ink, dashed, filled in self._lines:
            color = QColor(ink(colors))
            style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
            item.setPen(pg.mkPen(color, width=1.6 * self.devicePixelRatioF(), style=style))
            item.setSymbolPen(color)
            item.setSymbolBrush(color)
            if filled:
                item.setFillLevel(0)
                item.setFillBrush(color.red(), color.green(), color.blue(), 40)


def set_points(line: pg.PlotDataItem, x: Sequence[float], y: Sequence[float | None]) -> None:
    """Set a line's points. An unknown value leaves a gap instead of being drawn as zero."""
    known = any(value is not None for value in y)
    line.setData(list(x) if known else [], [float("nan") if value is None else value for value in y] if known else [])
