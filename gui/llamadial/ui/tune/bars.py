"""The estimated memory as stacked bars, one for each card and one for RAM."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from llamadial.base.units import size_text
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.tune.paint import LEFT, RIGHT, hatch, small_font, small_height
from llamadial.ui.widgets.basics import described

_BAR, _GAP = 14, 5
_TIP = (
    "Weights are the model itself. Cache holds the conversations, and grows with the context (-c). Compute is scratch "
    "space, and grows with the micro-batch (-ub). Overhead is what the driver keeps. Saved prompts are the "
    "checkpoints and the prompt cache (--cache-ram), which fill RAM as the server is used."
)


@dataclass(frozen=True)
class Bar:
    title: str
    parts: list[tuple[str, str, float]]  # label, name of the colour, MiB
    total: float | None
    spare: float | None
    growth: float = 0

    @property
    def used(self) -> float:
        return sum(mib for _, _, mib in self.parts)

    def summary(self) -> str:
        if self.total is None or self.spare is None:
            return f"{self.used:,.0f} MiB"
        rest = f"{size_text(abs(self.spare))} {'spare' if self.spare >= 0 else 'over'}"
        return f"{self.total - self.spare:,.0f} of {self.total:,.0f} MiB · {rest}"


def bars_of(scenario: Scenario, estimate: Estimate) -> list[Bar]:
    machine, neighbours, bars = scenario.machine, scenario.neighbours, []
    for index, (gpu, use, spare) in enumerate(zip(machine.gpus, estimate.gpus, estimate.gpu_spare_mib, strict=True)):
        parts = [
            ("Weights", "weights", use.weights_mib),
            ("Cache", "cache", use.cache_mib),
            ("Compute", "compute", use.compute_mib),
            ("Vision", "projector", use.projector_mib),
            ("Draft", "draft", use.draft_mib),
            ("Overhead", "overhead", use.overhead_mib),
            *((one.name[:40], "neighbour", one.gpu_mib(machine)[index]) for one in neighbours),
            ("Other programs", "other", scenario.held_by_programs(index)),
        ]
        bars.append(Bar(f"{machine.card(index)} · {machine.device(index)}", parts, gpu.total_mib, spare))
    host = estimate.host
    parts = [
        ("Weights", "weights", host.weights_mib),
        ("Cache", "cache", host.cache_mib),
        ("Compute", "compute", host.compute_mib),
    ]
    if machine.ram_mib is not None and estimate.host_spare_mib is not None:
        lent = machine.ram_mib - machine.ram_busy_mib - host.need_mib - estimate.host_spare_mib
        parts.append(("Lent to the GPU", "overhead", max(lent, 0)))
    parts += [(one.name[:40], "neighbour", one.host_mib) for one in neighbours]
    parts.append(("Other programs", "other", machine.ram_busy_mib - sum(one.host_mib for one in neighbours)))
    return [*bars, Bar("RAM", parts, machine.ram_mib, estimate.host_spare_mib, host.growth_mib)]


class MemoryBars(QWidget):
    def __init__(self, spare_lines: int = 0) -> None:
        """`spare_lines` are kept free for legends that wrap, so that what lies below the bars stays in its place."""
        super().__init__()
        self._spare_lines = spare_lines
        self.bars: list[Bar] = []
        self._legends: list[list[tuple[QRectF, str, str]]] = []
        described(self, "Estimated memory", _TIP)

    def show_bars(self, bars: list[Bar]) -> None:
        self.bars = bars
        if self._is_compact:
            described(self, self.accessibleName(), "\n".join([*map(_parts_text, bars), "", _TIP]))
        self.setAccessibleDescription(". ".join(f"{bar.title}: {bar.summary()}" for bar in bars))
        self._arrange()

    @property
    def _is_compact(self) -> bool:
        """Return whether several cards share one legend of their totals, to leave room for the tabs and the advice."""
        return len(self.bars) > 2

    @qt_override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Wrap each bar's legend into lines, and set the widget's height to hold them."""
        line, metrics = small_height(self) + 2, QFontMetrics(small_font(self))
        self._legends = []
        parts = [[*bar.parts, ("Saved prompts, up to", "", bar.growth)] for bar in self.bars]
        if self._is_compact:
            sums = [(same[0][0], same[0][1], sum(mib for *_, mib in same)) for same in zip(*parts[:-1], strict=True)]
            parts = [*([] for _ in parts[2:]), sums, parts[-1]]
        for listed in parts:
            x, y, legend = 0.0, 0.0, []
            for name, color, mib in listed:
                if mib >= 0.5:
                    text = f"{name} {size_text(mib)}"
                    width = metrics.horizontalAdvance(text) + 26
                    if x and x + width - 12 > self.width():
                        x, y = 0, y + line
                    legend.append((QRectF(x, y, width, line), text, color))
                    x += width
            self._legends.append(legend)
        wrapped = sum(legend[-1][0].top() for legend in self._legends if legend)
        unused = 0 if self._is_compact else max(self._spare_lines * line - wrapped, 0)
        self.setFixedHeight(int(max(sum(self._height(legend) for legend in self._legends) + unused - 4, 0)))
        self.update()

    def _height(self, legend: list[tuple[QRectF, str, str]]) -> float:
        return (
            self.fontMetrics().height()
            + _BAR
            + 6
            + (legend[-1][0].bottom() + (0 if self._is_compact else _GAP) if legend else 0)
        )

    @qt_override
    def paintEvent(self, event: QPaintEvent) -> None:
        colors, line = theme.colors(), self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for bar, legend in zip(self.bars, self._legends, strict=True):
                heading, summary = QRectF(0, 0, self.width(), line), bar.summary()
                room = self.width() - self.fontMetrics().horizontalAdvance(summary) - 12
                painter.setFont(self.font())
                painter.setPen(QColor(colors.text))
                painter.drawText(
                    heading, LEFT, self.fontMetrics().elidedText(bar.title, Qt.TextElideMode.ElideRight, room)
                )
                painter.setPen(QColor(colors.error if (bar.spare or 0) < 0 else colors.muted))
                painter.drawText(heading, RIGHT, summary)
                _paint_bar(painter, bar, QRectF(0, line + 3, self.width(), _BAR))
                painter.setFont(small_font(self))
                painter.setPen(QColor(colors.muted))
                for place, text, color in legend:
                    box = place.translated(0, line + _BAR + 6)
                    swatch = QRectF(box.x(), box.center().y() - 4, 8, 8)
                    painter.fillRect(swatch, QColor(getattr(colors, color)) if color else _growth_color())
                    painter.drawText(box.adjusted(12, 0, 0, 0), LEFT, text)
                painter.translate(0, self._height(legend))


def _parts_text(bar: Bar) -> str:
    return f"{bar.title}: " + ", ".join(f"{name} {size_text(mib)}" for name, _, mib in bar.parts if mib >= 0.5)


def _growth_color() -> QColor:
    color = QColor(theme.colors().cache)
    color.setAlpha(70)
    return color


def _paint_bar(painter: QPainter, bar: Bar, box: QRectF) -> None:
    """Paint one bar. If its parts exceed the capacity, scale it to the parts and hatch the excess."""
    colors = theme.colors()
    scale = box.width() / max(bar.total or bar.used + bar.growth, bar.used, 1)
    outline = QPainterPath()
    outline.addRoundedRect(box, 5, 5)
    painter.save()
    painter.setClipPath(outline)
    painter.fillRect(box, QColor(colors.raised))
    x = 0.0
    for color, mib in [
        *((QColor(getattr(colors, name)), mib) for _, name, mib in bar.parts),
        (_growth_color(), bar.growth),
    ]:
        width = mib * scale
        painter.fillRect(QRectF(x, box.y(), width - 1 if width > 3 else width, box.height()), color)
        x += width
    painter.restore()
    if bar.total is not None and bar.used > bar.total:
        edge = bar.total * scale
        past = QRectF(edge, box.y(), box.width() - edge, box.height())
        wash = QColor(colors.error_wash)
        wash.setAlpha(150)
        painter.fillRect(past, wash)
        painter.fillRect(past, hatch(colors.error))
        painter.setPen(QPen(QColor(colors.error), 2))
        painter.drawLine(int(edge), int(box.top() - 2), int(edge), int(box.bottom() + 2))
