"""An auto-tune's trials, as a table and as a plot against the starting point."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from llamadial.server.api.benchmark import Spread
from llamadial.service.measure.trials import Autotune, Outcome, Trial, score
from llamadial.ui import theme
from llamadial.ui.widgets.basics import card, label, row
from llamadial.ui.widgets.measuring import draw_spreads
from llamadial.ui.widgets.plot import Plot, set_points
from llamadial.ui.widgets.table import Column, Table

Numbered = tuple[int, Trial]
_TONES: dict[Outcome, theme.Tone] = {"start": "info", "faster": "good", "unconfirmed": "info", "failed": "error"}


class Trials(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._tuning = Autotune()
        columns: list[Column[Numbered]] = [
            Column("#", lambda one: str(one[0]), 40, right=True),
            Column("Settings", lambda one: self._tuning.label(one[1])),
            Column("Writing, tok/s", lambda one: str(one[1].decode or "–"), 140, right=True),
            Column("Reading, tok/s", lambda one: str(one[1].prefill or "–"), 170, right=True),
            Column(
                "Outcome",
                lambda one: one[1].verdict,
                200,
                tone=lambda one: _TONES.get(one[1].outcome),
                tip=lambda one: one[1].note or one[1].verdict,
            ),
        ]
        self.table = Table("Trials", columns, lambda one: one[0])
        self.plot = Plot("Speed of each trial against the starting point", "Trial")
        legend = label("Lines span each trial’s runs. Green won; the dashes follow the best.", "muted", wrap=True)
        chart = card(label("Speed, as % of the starting point", "heading"), (self.plot, 1), legend)
        self.setLayout(row((self.table, 7), (chart, 3)))

    def show_tuning(self, tuning: Autotune) -> None:
        numbered = list(enumerate(tuning.trials, 1))
        if tuning is self._tuning and numbered == self.table.rows:
            return
        self._tuning = tuning
        self.table.show_rows(numbered)
        self.table.scrollToBottom()
        self.plot.clear()
        if tuning.leaders:
            self._draw([one for one in numbered if one[1].runs])

    def _draw(self, timed: list[Numbered]) -> None:
        tuning, count = self._tuning, len(self._tuning.trials)
        start = score(tuning.leaders[0].runs, tuning.goal, tuning.turn).median
        shares = {
            n: Spread(*(100 * one / start for one in score(trial.runs, tuning.goal, tuning.turn))) for n, trial in timed
        }
        leaders = [number for number, trial in timed if trial in tuning.leaders]
        x = [end for pair in zip(leaders, [*leaders[1:], count + 0.5], strict=True) for end in pair]
        set_points(
            self.plot.line(lambda c: c.good, dashed=True), x, [shares[n].median for n in leaders for _ in (0, 1)]
        )
        others = [number for number in shares if number not in leaders]
        inks: tuple[Callable[[theme.Colors], str], ...] = lambda c: c.other, lambda c: c.good
        for ink, numbers in zip(inks, (others, leaders), strict=True):
            draw_spreads(self.plot, ink, numbers, [shares[number] for number in numbers], joined=False)
        self.plot.view.getAxis("bottom").setTicks([[(n, str(n)) for n in range(1, count + 1, 1 + count // 12)]])
        self.plot.view.setXRange(0.5, max(count, 5) + 0.5, padding=0)
        low, high = min(one.low for one in shares.values()), max(one.high for one in shares.values())
        self.plot.view.setYRange(min(low, 90), max(high, 110))
