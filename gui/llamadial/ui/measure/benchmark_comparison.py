"""Benchmark results side by side: speed against depth, and a table of the figures and of the flags that differ."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from llamadial.app.host.benchmarks import Point, Result
from llamadial.base.units import size_text, tokens_text
from llamadial.config.options import OPTIONS
from llamadial.server.api.benchmark import Spread
from llamadial.ui import theme
from llamadial.ui.widgets.basics import card, column, label, row
from llamadial.ui.widgets.measuring import draw_spreads
from llamadial.ui.widgets.plot import Plot
from llamadial.ui.widgets.table import Column, Table

LETTERS = "ABCD"
_FIGURES: tuple[tuple[str, Callable[[Point], Spread], bool], ...] = (  # each with whether more is better
    ("Writing after {}, tok/s", lambda point: point.decode_tps, True),
    ("Reading {}, tok/s", lambda point: point.prefill_tps, True),
    ("First token after {}, s", lambda point: point.first_token_seconds, False),
)


@dataclass(frozen=True)
class Line:
    title: str
    cells: Sequence[str]
    tones: Sequence[theme.Tone | None] = (None,) * len(LETTERS)


class Comparison(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plots = [Plot(f"{name} speed by prompt length", "Tokens of prompt") for name in ("Writing", "Reading")]
        titles = "Writing (decode), tok/s", "Reading (prefill), tok/s"
        cards = [card(label(title, "heading"), (plot, 1)) for title, plot in zip(titles, self.plots, strict=True)]
        self.table: Table[Line] = Table("Results side by side", [])
        self._layout = column((row(*((one, 1) for one in cards)), 5), (self.table, 6))
        self.setLayout(self._layout)

    def show_results(self, results: Sequence[Result]) -> None:
        for plot, (_, figure, _) in zip(self.plots, _FIGURES, strict=False):
            _draw(plot, results, figure)
        columns: list[Column[Line]] = [Column("Median (range)", lambda line: line.title, 190)]
        for index, result in enumerate(results):
            cell, tone = partial(_cell, index), partial(_tone, index)
            columns.append(Column(f"{LETTERS[index]}  {result.title}", cell, tone=tone))
        old, self.table = self.table, Table("Results side by side", columns)
        self.table.show_rows(list(lines(results)))
        self._layout.replaceWidget(old, self.table)
        old.hide()
        old.deleteLater()


def lines(results: Sequence[Result]) -> Iterator[Line]:
    if any(result.slots > 1 for result in results):
        yield Line("Conversations at once", [f"{result.slots}. {result.note}".strip(" .") for result in results])
    points = [{point.depth: point for point in result.points} for result in results]
    depths = sorted({depth for one in points for depth in one})
    for title, figure, more_is_better in _FIGURES:
        for depth in depths:
            spreads = [figure(one[depth]) if depth in one else None for one in points]
            yield _figure_line(title.format(tokens_text(depth)), spreads, more_is_better)
            each = [one[depth].slots if depth in one else () for one in points]
            for slot in range(max(map(len, each))):
                cells = [str(figure(one[slot])) if slot < len(one) else "–" for one in each]
                yield Line(f"    Slot {slot}", cells)
    shares = [[p.draft_acceptance for p in one.values() if p.draft_acceptance is not None] for one in points]
    if any(shares):
        yield Line("Drafts accepted", [f"{Spread.of(one).median:.0%}" if one else "–" for one in shares])
    if any(result.peak_vram_mib for result in results):
        peaks = [("unknown" if mib is None else size_text(mib) for mib in one.peak_vram_mib) for one in results]
        yield Line("Peak VRAM", [" + ".join(one) or "–" for one in peaks])
    for flag in dict.fromkeys(flag for result in results for flag in result.flags):
        values = [result.flags.get(flag, "–") for result in results]
        if len(set(values)) > 1 and (flag not in OPTIONS or OPTIONS[flag].role in ("tuning", "model")):
            yield Line(f"--{flag.lstrip('-')}", [value.replace("\\", "/").rpartition("/")[2] for value in values])
    yield Line("Measured on", [result.setting for result in results])


def _figure_line(title: str, spreads: list[Spread | None], more_is_better: bool) -> Line:
    """Return a table row of figures. The change from the first result is shown only where the ranges do not overlap."""
    first, cells, tones = spreads[0], [], list[theme.Tone | None]()
    for spread in spreads:
        change = 0.0
        if spread and first and (spread.low > first.high or spread.high < first.low):
            change = round(spread.median / first.median - 1, 2)
        cells.append(f"{spread or '–'}" + (f"  {change:+.0%}".replace("-", "−") if change else ""))
        tones.append(None if not change else "good" if (change > 0) == more_is_better else "warning")
    return Line(title, cells, tones)


def _cell(index: int, line: Line) -> str:
    return line.cells[index]


def _tone(index: int, line: Line) -> theme.Tone | None:
    return line.tones[index]


def _draw(plot: Plot, results: Sequence[Result], figure: Callable[[Point], Spread]) -> None:
    plot.clear()
    points = [result.points for result in results]
    for index, one in enumerate(points):
        ink = partial(theme.Colors.series, index=index)
        draw_spreads(plot, ink, [math.log2(point.depth) for point in one], [figure(point) for point in one])
    if depths := sorted({point.depth for one in points for point in one}):
        plot.view.getAxis("bottom").setTicks([[(math.log2(depth), tokens_text(depth)) for depth in depths]])
        plot.view.setXRange(math.log2(depths[0]) - 0.3, math.log2(depths[-1]) + 0.3)
        plot.view.setYRange(0, 1.08 * max(figure(point).high for one in points for point in one), padding=0)
