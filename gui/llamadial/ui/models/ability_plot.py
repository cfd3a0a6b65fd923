"""Ability against the time of a reply, for every model that runs."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from llamadial.app.advise.picks import Pick, wait_text
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import described, shortened, tooltip

_CENTER, _RIGHT = Qt.AlignmentFlag.AlignCenter, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_TICKS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 3600)  # seconds
_POINTS_STEP = 20
_REACH = 14  # the pointer is on a dot within this many pixels
_TIP = "Higher is abler, and further left is faster. Rings are the picks. None beats those on the line at both."


class AbilityPlot(QWidget):
    """The plot of models. `chosen` carries the `Pick` that was clicked; the list beside it is the keyboard's way to
    choose.
    """

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._dots: list[tuple[Pick, float, float]] = []  # each pick with its seconds and its ability
        self._marked: Pick | None = None
        self._empty = ""
        described(self, "Ability against time", _TIP)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(260, 130)

    def show_models(self, models: Sequence[Pick]) -> None:
        self._dots = [(one, one.seconds, one.ability.mid) for one in models if one.seconds and one.ability]
        self._empty = (
            "A card’s speed is unknown, so there are no times to plot." if models and not models[0].speeds else ""
        )
        self.update()

    def mark(self, pick: Pick | None) -> None:
        self._marked = pick
        self.update()

    def positions(self) -> list[tuple[Pick, QPointF]]:
        return [(pick, QPointF(self._x(seconds), self._y(points))) for pick, seconds, points in self._dots]

    def _area(self) -> QRectF:
        left = self.fontMetrics().horizontalAdvance("100 points") + 10
        return QRectF(self.rect()).adjusted(left, self.fontMetrics().height() / 2, -4, -self.fontMetrics().height() - 6)

    def _x(self, seconds: float) -> float:
        """Return the pixel position of a time on the logarithmic x axis."""
        times, area = [seconds for _, seconds, _ in self._dots], self._area()
        least, most = min(times) / 1.25, max(times) * 1.35
        return area.left() + area.width() * math.log(seconds / least) / math.log(most / least)

    def _y(self, points: float) -> float:
        area = self._area()
        return area.bottom() - area.height() * points / 100

    def _near(self, at: QPointF) -> Pick | None:
        away = [((position - at).manhattanLength(), pick) for pick, position in self.positions()]
        distance, pick = min(away, key=lambda row: row[0], default=(_REACH, None))
        return pick if distance < _REACH else None

    @qt_override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pick = self._near(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if pick else Qt.CursorShape.ArrowCursor)
        text = tooltip(f"{pick.name}\n{pick.points_text}\n{pick.time_text}" if pick else _TIP)
        if text != self.toolTip():
            self.setToolTip(text)
            QToolTip.showText(event.globalPosition().toPoint(), text if pick else "", self)

    @qt_override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if pick := self._near(event.position()):
            self.chosen.emit(pick)

    @qt_override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self._dots:
                painter.setPen(QColor(theme.colors().muted))
                painter.drawText(self.rect(), _CENTER, self._empty)
                return
            self._paint_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_dots(painter)
            self._paint_names(painter)

    def _paint_axes(self, painter: QPainter) -> None:
        area, line, colors = self._area(), self.fontMetrics().height(), theme.colors()
        step = _POINTS_STEP if area.height() > 6 * line else 50
        for points in range(0, 101, step):
            y = self._y(points)
            painter.setPen(QColor(colors.border))
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
            painter.setPen(QColor(colors.muted))
            painter.drawText(QRectF(0, y - line / 2, area.left() - 8, line), _RIGHT, f"{points} points")
        painter.drawText(QRectF(area.left() + 4, area.top() + 2, area.width(), line), "↑ ability")
        painter.drawText(
            QRectF(area.left(), area.bottom() - line - 2, area.width(), line), _RIGHT, "time for a reply →"
        )
        for seconds in _TICKS:
            if area.left() + 16 < (x := self._x(seconds)) < area.right() - 16:
                painter.drawText(QRectF(x - 30, area.bottom() + 6, 60, line), _CENTER, wait_text(seconds))

    def _paint_dots(self, painter: QPainter) -> None:
        colors, placed, frontier = theme.colors(), self.positions(), list[QPointF]()
        for at in sorted((at for _, at in placed), key=lambda at: at.x()):
            if not frontier or at.y() < frontier[-1].y():
                frontier.append(at)
        painter.setPen(QPen(QColor(colors.outline), 1.5))
        painter.drawPolyline(frontier)
        for pick, at in sorted(placed, key=lambda dot: (dot[0] is self._marked, bool(dot[0].label))):
            marked = pick is self._marked
            if pick.label or marked:
                painter.setPen(QPen(QColor(colors.accent if pick.label else colors.text), 2))
                painter.setBrush(QColor(colors.selection if marked else colors.surface))
                painter.drawEllipse(at, 6, 6)
            else:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colors.disabled))
                painter.drawEllipse(at, 3.2, 3.2)

    def _paint_names(self, painter: QPainter) -> None:
        """Label the picks and the marked model, each at the position that stays inside the plot and covers least."""
        placed, line, bounds = self.positions(), self.fontMetrics().height(), QRectF(self.rect())
        taken = [QRectF(-6, -6, 12, 12).translated(at) for pick, at in placed if pick.label]
        painter.setPen(QColor(theme.colors().text))
        for pick, at in placed:
            if pick.label or pick is self._marked:
                name = shortened(pick.name, 32)
                width = painter.fontMetrics().horizontalAdvance(name) + 2
                offsets = [(x, y) for y in (-line - 6, 7) for x in (-width / 2, -width, 0)] + [(10, -line / 2)]
                box = min(
                    (QRectF(at.x() + x, at.y() + y, width, line) for x, y in offsets),
                    key=lambda box: (
                        not bounds.contains(box) or box.left() < self._area().left(),
                        sum(map(box.intersects, taken)),
                        sum(box.contains(other) for _, other in placed),
                    ),
                )
                taken.append(box)
                painter.fillRect(box.adjusted(0, 2, 0, -2), QColor(theme.colors().surface))  # over the grid's lines
                painter.drawText(box, _CENTER, name)
