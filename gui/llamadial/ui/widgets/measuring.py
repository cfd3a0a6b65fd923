"""What the tabs that measure share: a captioned field, the progress of a long run, and points with their spread."""

from collections.abc import Sequence

from PySide6.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from llamadial.server.api.benchmark import Spread
from llamadial.ui.widgets.basics import ElidedLabel, Item, column, label, row
from llamadial.ui.widgets.plot import Ink, Plot, set_points

_STEPS = 1000


def captioned(caption: str, field: Item) -> QVBoxLayout:
    return column(label(caption, "muted"), field, spacing=3)


class RunBar(QWidget):
    """The progress of a long measurement. It is hidden until there is some."""

    def __init__(self) -> None:
        super().__init__()
        self.stage, self.note, self.bar = ElidedLabel(), label(role="muted"), QProgressBar(maximum=_STEPS)
        self.bar.setAccessibleName("Progress")
        self.setLayout(column(row((self.stage, 1), self.note), self.bar, spacing=4))
        self.hide()

    def show_progress(self, stage: str, done: float, note: str) -> None:
        self.stage.setText(stage)
        self.note.setText(note)
        self.bar.setValue(round(done * _STEPS))
        self.show()


def draw_spreads(plot: Plot, ink: Ink, x: Sequence[float], spreads: Sequence[Spread], joined: bool = True) -> None:
    """Draw a dot at each median, on a vertical line from the lowest run to the highest."""
    ends = [value for spread in spreads for value in (spread.low, spread.high, None)]
    set_points(plot.line(ink), [one for one in x for _ in range(3)], ends)
    gap = [] if joined else [None]
    medians = [value for spread in spreads for value in (spread.median, *gap)]
    set_points(plot.line(ink, dots=True), [one for one in x for _ in range(1 + len(gap))], medians)
