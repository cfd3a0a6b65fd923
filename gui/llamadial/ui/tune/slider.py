"""A slider whose track shows the verdict at every stop: solid fits, dashed is tight, thin and dotted is over."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSlider

from llamadial.fit.result import Verdict
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.tune.paint import CENTER, Backdrop, small_height

_RADIUS = 9
_MIDDLE = _RADIUS + 3
_STROKES: dict[Verdict, tuple[int, list[float]]] = {
    "fits": (6, []),
    "tight": (6, [0.8, 0.35]),
    "over": (3, [1, 1]),
    "invalid": (2, [1, 3]),
}


class VerdictSlider(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.verdicts: Sequence[Verdict] = ()
        self.bands: Sequence[str] = ()
        self._marks: dict[int, str] = {}
        self._backdrop = Backdrop(self, self._paint_marks)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setPageStep(4)
        self.setFixedHeight(2 * _MIDDLE + small_height(self))

    def show_bands(self, bands: Sequence[str]) -> None:
        """Show a word for each stop under the marks. Neighbouring stops with the same word share one band."""
        if bands != self.bands:
            self.bands = bands
            self.setFixedHeight(2 * _MIDDLE + 2 * small_height(self) + 2)
            self.update()

    def show_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        if verdicts != self.verdicts:
            self.verdicts = verdicts
            with QSignalBlocker(self):
                self.setMaximum(len(verdicts) - 1)
            self.update()

    def show_stop(self, marks: dict[int, str], current: int) -> None:
        """Move the handle to `current`, and label the stops in `marks`.

        Of two labels that overlap, the earlier is drawn.
        """
        if (marks, current) != (self._marks, self.value()):
            self._marks = marks
            with QSignalBlocker(self):
                self.setValue(current)
            self.update()

    def x_of(self, stop: float) -> float:
        share = min(max(stop / max(self.maximum(), 1), 0), 1)
        return _MIDDLE + share * (self.width() - 2 * _MIDDLE)

    @qt_override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    @qt_override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setValue(round((event.position().x() - _MIDDLE) / (self.width() - 2 * _MIDDLE) * self.maximum()))

    @qt_override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    @qt_override
    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()  # scrolling the page must not change a setting

    @qt_override
    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme.colors()
        with QPainter(self) as painter:
            self._backdrop.draw(painter, (self._marks, self.bands, self.maximum()))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            start = 0
            for verdict, run in groupby(self.verdicts):
                end = start + len(list(run))
                width, dashes = _STROKES[verdict]
                pen = QPen(QColor(colors.tone(theme.VERDICT_TONE[verdict])), width, c=Qt.PenCapStyle.FlatCap)
                if dashes:
                    pen.setDashPattern(dashes)
                painter.setPen(pen)
                painter.drawLine(QPointF(self.x_of(start - 0.5), _MIDDLE), QPointF(self.x_of(end - 0.5), _MIDDLE))
                start = end
            painter.setPen(
                QPen(QColor(colors.accent if self.hasFocus() else colors.muted), 3 if self.hasFocus() else 2)
            )
            painter.setBrush(QColor("white"))
            painter.drawEllipse(QPointF(self.x_of(self.value()), _MIDDLE), _RADIUS - 1, _RADIUS - 1)

    def _paint_marks(self, painter: QPainter) -> None:
        painter.setPen(QColor(theme.colors().muted))
        taken: list[QRectF] = []
        for stop, text in self._marks.items():
            x, width = self.x_of(stop), painter.fontMetrics().horizontalAdvance(text) + 10
            box = QRectF(min(max(x - width / 2, 0), self.width() - width), 2 * _MIDDLE - 1, width, small_height(self))
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                painter.drawLine(QPointF(x, _MIDDLE + 6), QPointF(x, _MIDDLE + 9))
                painter.drawText(box, CENTER, text)
        start, line = 0, small_height(self)
        for word, run in groupby(self.bands):
            end = start + len(list(run))
            left, right = self.x_of(start - 0.5), self.x_of(end - 0.5)
            box, start = QRectF(left + 1, 2 * _MIDDLE + line + 1, right - left - 2, line), end
            painter.fillRect(box, QColor(theme.colors().raised))
            texts = (
                text for text in (f"{word} loss", word) if painter.fontMetrics().horizontalAdvance(text) < box.width()
            )
            painter.drawText(box, CENTER, next(texts, ""))
