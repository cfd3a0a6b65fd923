"""The fit map, which plots context against placement. Colour shows speed, and hatching shows what does not fit."""

from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QKeyEvent, QLinearGradient, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from llamadial.base.units import tokens_text
from llamadial.fit.solver.sweep import EXPERTS, Axis, MapRow
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.tune.paint import CENTER, LEFT, RIGHT, Backdrop, hatch, small_height
from llamadial.ui.widgets.basics import described

_ANCHORS = (10, 78, 62), (22, 150, 112), (160, 232, 176)  # greens, as for all that fits, from slow to fast
_SHADES = 64
_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_TIP = (
    "Every mix of context (-c) and placement (-ncmoe, or -ngl for a dense model). Green fits, and brighter is "
    "faster. Dotted amber is tight, and hatched does not fit. Drag the point, or move it with the arrow keys."
)


def _shade(share: float) -> QColor:
    position = share * (len(_ANCHORS) - 1)
    index = min(int(position), len(_ANCHORS) - 2)
    mixed = (low + (high - low) * (position - index) for low, high in zip(*_ANCHORS[index : index + 2], strict=True))
    return QColor(*map(round, mixed))


@cache
def _color_table() -> list[int]:
    """Return the shades, and after them no colour."""
    return [*(_shade(index / (_SHADES - 1)).rgba() for index in range(_SHADES)), 0]


class FitMap(QWidget):
    """The map with a point that can be dragged. `moved` carries the context and the placement under the point."""

    moved = Signal(int, int)
    released = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[MapRow] = ()
        self._contexts = self._placements = Axis("", (0,))
        self._point = 0, 0
        self.dragging = False
        self._range: tuple[float, float] | None = None
        self._image = QImage()
        self._backdrop = Backdrop(self, self._paint_map)
        described(self, "Fit map", _TIP)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(110)

    def show_rows(self, contexts: Axis, placements: Axis, rows: Sequence[MapRow]) -> None:
        self._contexts, self._placements, self.rows = contexts, placements, rows
        speeds = [
            speed
            for row in rows
            for speed, verdict in zip(row.speeds or (), row.verdicts, strict=False)
            if verdict == "fits"
        ]
        self._range = (min(speeds), max(speeds)) if speeds else None
        self._image = self._draw_cells()
        self.update()

    def show_point(self, context: int, placement: int) -> None:
        if (context, placement) != self._point:
            self.update(self._around_point())
            self._point = context, placement
            self.update(self._around_point())

    def _around_point(self) -> QRect:
        return QRect(-12, -12, 24, 24).translated(self.position_of(*self._cell()).toPoint())

    def _draw_cells(self) -> QImage:
        """Return the map at one pixel a cell, as indices into `_color_table`."""
        low, high = self._range or (0, 0)
        scale = (_SHADES - 1) / max(high - low, 1e-9)
        cells = bytearray()
        for row in reversed(self.rows):
            for column, verdict in enumerate(row.verdicts):
                if verdict == "fits":
                    cells.append(round((row.speeds[column] - low) * scale) if row.speeds else _SHADES // 2)
                else:
                    cells.append(_SHADES)
        width = len(self._contexts.values)
        image = QImage(bytes(cells), width, len(self.rows), width, QImage.Format.Format_Indexed8).copy()
        image.setColorTable(_color_table())
        return image

    def _area(self) -> QRectF:
        line = small_height(self)
        return QRectF(self.rect()).adjusted(line + 26, 8, -4.5 * line, -line - 4)

    def position_of(self, column: float, row: float) -> QPointF:
        """Return the pixel position of a cell's centre."""
        area = self._area()
        return QPointF(
            area.left() + (column + 0.5) * area.width() / len(self._contexts.values),
            area.bottom() - (row + 0.5) * area.height() / len(self._placements.values),
        )

    def _cell(self) -> tuple[int, int]:
        return self._contexts.nearest(self._point[0]), self._placements.nearest(self._point[1])

    def _move_to(self, column: int, row: int) -> None:
        contexts, placements = self._contexts.values, self._placements.values
        point = contexts[min(max(column, 0), len(contexts) - 1)], placements[min(max(row, 0), len(placements) - 1)]
        if self.rows and point != self._point:
            self.moved.emit(*point)

    @qt_override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._area().contains(event.position()):
            self.dragging = True
            self.mouseMoveEvent(event)

    @qt_override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            area, at = self._area(), event.position()
            column = (at.x() - area.left()) / area.width() * len(self._contexts.values)
            self._move_to(int(column), int((area.bottom() - at.y()) / area.height() * len(self._placements.values)))

    @qt_override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.dragging = False
        self.released.emit()

    @qt_override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _KEYS.get(event.key()):
            column, row = self._cell()
            self._move_to(column + step[0], row + step[1])
            self.released.emit()
        else:
            super().keyPressEvent(event)

    @qt_override
    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.rows:
            return
        with QPainter(self) as painter:
            self._backdrop.draw(painter, (self._image.cacheKey(), self.hasFocus()))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for color, width in ("#14161c", 5), ("white", 2.5):
                painter.setPen(QPen(QColor(color), width))
                painter.drawEllipse(self.position_of(*self._cell()), 6, 6)

    def _paint_map(self, painter: QPainter) -> None:
        colors, area = theme.colors(), self._area()
        painter.fillRect(area, hatch(colors.outline))
        self._paint_tight(painter)
        painter.drawImage(area, self._image)
        painter.setPen(QColor(colors.accent if self.hasFocus() else colors.outline))
        painter.drawRect(area)
        painter.setPen(QColor(colors.muted))
        self._paint_axes(painter)
        self._paint_scale(painter)

    def _paint_tight(self, painter: QPainter) -> None:
        dotted = QBrush(QColor(theme.colors().warning), Qt.BrushStyle.Dense4Pattern)
        for index, row in enumerate(self.rows):
            if "tight" in row.verdicts:
                first, count = row.verdicts.index("tight"), row.verdicts.count("tight")
                corners = self.position_of(first - 0.5, index + 0.5), self.position_of(first + count - 0.5, index - 0.5)
                painter.fillRect(QRectF(*corners).normalized(), dotted)

    def _paint_axes(self, painter: QPainter) -> None:
        area, line, taken = self._area(), small_height(self), 0.0
        for column, context in enumerate(self._contexts.values):
            if context.bit_count() == 1 and context >= 4096 and (x := self.position_of(column, 0).x()) - 18 > taken:
                painter.drawText(QRectF(x - 25, area.bottom() + 3, 50, line), CENTER, tokens_text(context))
                taken = x + 18
        last = len(self.rows) - 1
        for row in {0, last // 2, last}:
            y = min(max(self.position_of(0, row).y() - line / 2, 0), area.bottom() - line + 2)
            painter.drawText(QRectF(0, y, area.left() - 5, line), RIGHT, str(self._placements.values[row]))
        painter.save()
        painter.rotate(-90)
        title = "Experts on CPU" if self._placements.flag == EXPERTS else "GPU layers"
        painter.drawText(QRectF(-area.bottom(), 0, area.height(), line), CENTER, title)
        painter.restore()

    def _paint_scale(self, painter: QPainter) -> None:
        if self._range:
            area, line = self._area(), small_height(self)
            bar = QRectF(area.right() + 12, area.top(), 8, area.height())
            gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
            for index, anchor in enumerate(_ANCHORS):
                gradient.setColorAt(index / (len(_ANCHORS) - 1), QColor(*anchor))
            painter.fillRect(bar, gradient)
            low, high = self._range
            for y, text in (
                (bar.top(), f"{high:.0f}"),
                (bar.center().y() - line / 2, "tok/s"),
                (bar.bottom() - line, f"{low:.0f}"),
            ):
                painter.drawText(QRectF(bar.right() + 5, y, 4 * line, line), LEFT, text)
