"""Small things that the Tune page's hand-painted widgets share."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetrics, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from llamadial.ui import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTER = Qt.AlignmentFlag.AlignCenter


def small_font(widget: QWidget) -> QFont:
    font = QFont(widget.font())
    font.setPointSizeF(max(font.pointSizeF() - 1, 8))
    return font


def small_height(widget: QWidget) -> int:
    return QFontMetrics(small_font(widget)).height()


class Backdrop:
    """A cached picture of the part of a widget that does not change during a drag."""

    def __init__(self, widget: QWidget, paint: Callable[[QPainter], None]) -> None:
        self._widget, self._paint = widget, paint
        self._key: object = None
        self._pixmap = QPixmap()

    def draw(self, painter: QPainter, content: object) -> None:
        """Draw the cached picture, repainting it first if `content`, the size, the font or the theme has changed."""
        widget, ratio = self._widget, self._widget.devicePixelRatioF()
        if (key := (content, widget.size(), ratio, widget.font(), theme.colors())) != self._key:
            self._key, self._pixmap = key, QPixmap(widget.size() * ratio)
            self._pixmap.setDevicePixelRatio(ratio)
            self._pixmap.fill(QColor(theme.colors().surface))
            with QPainter(self._pixmap) as own:
                own.setFont(small_font(widget))
                self._paint(own)
        painter.drawPixmap(0, 0, self._pixmap)


@cache
def hatch(color: str) -> QBrush:
    """Return a brush of diagonal stripes, which mark "does not fit" without relying on colour."""
    tile = QPixmap(8, 8)
    tile.fill(Qt.GlobalColor.transparent)
    with QPainter(tile) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(color))
        for offset in -8, 0, 8:
            painter.drawLine(offset - 1, 9, offset + 9, -1)
    return QBrush(tile)
