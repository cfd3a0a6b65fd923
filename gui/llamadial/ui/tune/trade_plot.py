"""The plot of seconds per turn against quality loss: a plan's options, its Pareto frontier and the current settings."""

import math
from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from llamadial.app.advise.plan import Plan
from llamadial.fit.quality import WORDS
from llamadial.fit.solver.point import Point
from llamadial.fit.speed.turn import seconds_text
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.tune.paint import CENTER, LEFT, RIGHT, Backdrop, small_font, small_height
from llamadial.ui.widgets.basics import described

_LEAST_LOSS, _MOST_LOSS = 0.002, 0.8  # the ends of the y axis, chosen to make the named bands about equally high
_REACH = 18  # pixels from a point within which a click chooses it
_TIP = (
    "Further left is faster, and lower is closer to the unquantised model. Rings are the options; click one. Dots are "
    "other settings that nothing beats on both. The cross is what you have now."
)


class TradePlot(QWidget):
    """The plot. `chosen` carries the index of the option that was clicked."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._plan: Plan | None = None
        self._selected, self._quickest, self._slowest = 0, 1.0, 2.0
        self.now: Point | None = None
        self._backdrop = Backdrop(self, self._paint_plan)
        described(self, "Trade-offs", _TIP)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(220, 100)

    def show_plan(self, plan: Plan | None, selected: int) -> None:
        self._plan, self._selected = plan, selected
        times = [one.point.seconds for one in plan.options if math.isfinite(one.point.seconds)] if plan else []
        self._quickest, self._slowest = min(times, default=1) / 1.35, max(times, default=1) * 1.6
        self.update()

    def show_now(self, point: Point) -> None:
        self.now = point if math.isfinite(point.seconds) else None
        self.update()

    def position_of(self, point: Point) -> QPointF:
        """Return a point's pixel position.

        Both axes are logarithmic, and a value beyond an axis is drawn at its end.
        """
        return QPointF(self._x(point.seconds), self._y(point.quality.loss))

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(
            self.fontMetrics().horizontalAdvance("noticeable") + 6, 2, -2, -small_height(self) - 4
        )

    def _x(self, seconds: float) -> float:
        share, area = _share(seconds, self._quickest, self._slowest), self._area()
        return area.left() + 8 + share * (area.width() - 16)

    def _y(self, loss: float) -> float:
        share, area = _share(loss, _LEAST_LOSS, _MOST_LOSS), self._area()
        return area.bottom() - 8 - share * (area.height() - 16)

    def _option_near(self, at: QPointF) -> int | None:
        options = self._plan.options if self._plan else ()
        away = [(self.position_of(one.point) - at).manhattanLength() for one in options]
        return away.index(min(away)) if min(away, default=_REACH) < _REACH else None

    @qt_override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._option_near(event.position())) is not None:
            self.chosen.emit(index)

    @qt_override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._backdrop.draw(painter, (id(self._plan), self._selected))
            painter.setFont(small_font(self))
            if self._plan and self.now:
                self._paint_cross(painter, self.now)
            for index, (text, box) in enumerate(self.labels().items()):
                painter.setPen(QColor(theme.colors().text if index == self._selected else theme.colors().muted))
                painter.fillRect(box.adjusted(0, 2, 0, -2), QColor(theme.colors().surface))  # over the grid's lines
                painter.drawText(box, LEFT, text)

    def labels(self) -> dict[str, QRectF]:
        """Return the box of each option's name and then of the cross's, placed clear of the marks and of each other."""
        if not self._plan:
            return {}
        named: dict[str, QPointF] = {one.label: self.position_of(one.point) for one in self._plan.options}
        marks = list(named.values())
        if now := self.now:
            marks.append(at := self.position_of(now))
            if not now.fits:
                named["now, tight" if now.estimate.verdict == "tight" else "now, too large"] = at
            elif self._option_near(at) is None:  # otherwise that option's label names the spot
                named["now"] = at
        taken, dots, boxes = [QRectF(-7, -7, 14, 14).translated(at) for at in marks], self._dots(), {}
        for text, at in named.items():
            boxes[text] = self._place_for(text, at, taken, dots)
            taken.append(boxes[text])
        return boxes

    def _dots(self) -> list[QPointF]:
        frontier = self._plan.frontier if self._plan else ()
        return [self.position_of(one) for one in frontier if self._quickest < one.seconds < self._slowest]

    def _paint_cross(self, painter: QPainter, now: Point) -> None:
        at, colors = self.position_of(now), theme.colors()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colors.text if now.fits else colors.tone("error")), 2))
        for arm in QPointF(5, 0), QPointF(0, 5):
            painter.drawLine(at - arm, at + arm)

    def _paint_plan(self, painter: QPainter) -> None:
        colors = theme.colors()
        self._paint_axes(painter)
        if not self._plan:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        dots = self._dots()
        painter.setPen(QPen(QColor(colors.outline), 1.5))
        painter.drawPolyline(dots)
        painter.setBrush(QColor(colors.muted))
        painter.setPen(Qt.PenStyle.NoPen)
        for dot in dots:
            painter.drawEllipse(dot, 2.5, 2.5)
        for index, option in enumerate(self._plan.options):
            selected = index == self._selected
            painter.setPen(QPen(QColor(colors.accent), 2))
            painter.setBrush(QColor(colors.selection if selected else colors.surface))
            painter.drawEllipse(self.position_of(option.point), 8 if selected else 5, 8 if selected else 5)

    def _place_for(self, text: str, at: QPointF, taken: Sequence[QRectF], dots: Sequence[QPointF]) -> QRectF:
        """Return the box for a point's label: the position that stays inside the plot and covers least.

        Ties go to above and right of the point, where the frontier leaves room.
        """
        width, line = QFontMetrics(small_font(self)).horizontalAdvance(text) + 2, small_height(self)
        offsets = (
            (8, -line - 2),
            (10, -line / 2),
            (-width - 8, 2),
            (-width / 2, -line - 8),
            (-width / 2, 8),
            (-width + 8, -line - 8),
            (-width - 10, -line / 2),
            (8, 2),
            (-8, -line - 8),
        )

        area = self._area()

        def clash(box: QRectF) -> tuple[int, ...]:
            return not area.contains(box), sum(map(box.intersects, taken)), sum(map(box.contains, dots))

        return min((QRectF(at.x() + x, at.y() + y, width, line) for x, y in offsets), key=clash)

    def _paint_axes(self, painter: QPainter) -> None:
        area, line, colors = self._area(), small_height(self), theme.colors()
        edges = [area.bottom(), *(self._y(below) for below in WORDS.values() if below < _MOST_LOSS), area.top()]
        for word, (bottom, top) in zip(WORDS, pairwise(edges), strict=True):
            painter.setPen(QColor(colors.border))
            painter.drawLine(QPointF(area.left(), bottom), QPointF(area.right(), bottom))
            painter.setPen(QColor(colors.muted))
            painter.drawText(QRectF(0, top, area.left() - 6, bottom - top), RIGHT, word)
        painter.drawText(QRectF(0, area.bottom() + 3, area.left() - 6, line), RIGHT, "a reply")
        painter.drawText(QRectF(area.left(), area.top(), area.width(), line), RIGHT, "↑ loss of quality")
        if self._plan and not self._plan.options[0].point.speeds:
            for side, text in (LEFT, "faster"), (RIGHT, "slower"):
                painter.drawText(QRectF(area.left(), area.bottom() + 3, area.width(), line), side, text)
            return
        taken = area.left() - 8
        for seconds in sorted(one.point.seconds for one in self._plan.options) if self._plan else ():
            text = seconds_text(seconds) if math.isfinite(seconds) else ""
            width, x = painter.fontMetrics().horizontalAdvance(text) + 6, self._x(seconds)
            if x - width / 2 > taken:
                painter.drawText(QRectF(x - width / 2, area.bottom() + 3, width, line), CENTER, text)
                taken = x + width / 2


def _share(value: float, least: float, most: float) -> float:
    return math.log(min(max(value, least), most) / least) / math.log(most / least)
