"""The card that answers “why was that reply slow?” for each recent request."""

from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from llamadial.server.diagnose.breakdown import OUTCOMES, TITLES, Breakdown, Phase, breakdown_of, time_text
from llamadial.server.facts import Timeline
from llamadial.service.servers.observation import Observation
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import column, described, label, row
from llamadial.ui.widgets.table import Column, Table

_ROWS_IN_VIEW = 6
_TIP = "The predicted time for reading its new text and writing its reply, with nothing else in the way"


class PhaseBar(QWidget):
    """A bar for the time taken, with a mark at the predicted time. Both are fractions of its width."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(60, 14)
        self._taken, self._predicted = 0.0, 0.0

    def show_phase(self, phase: Phase, longest: float) -> None:
        self._taken, self._predicted = phase.seconds / longest, (phase.predicted_seconds or 0) / longest
        self.update()

    @qt_override
    def paintEvent(self, event: QPaintEvent) -> None:
        colors, width, middle = theme.colors(), self.width() - 2, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, fraction in (colors.raised, 1), (colors.muted, self._taken):
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(QRectF(0, middle - 3, max(width * fraction, 2), 6), 3, 3)
            if self._predicted:
                painter.fillRect(QRectF(width * self._predicted, middle - 7, 2, 14), QColor(colors.text))


class RequestsCard(QFrame):
    """A table of recent requests, and the phases of one: the latest, until the user chooses another."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.table = Table[Breakdown](
            "Recent requests",
            [
                Column("Request", lambda one: one.title, 70),
                Column("Took", lambda one: _cell_text(one.seconds), 70, right=True),
                Column("Predicted", lambda one: _cell_text(one.predicted_seconds), 80, tip=lambda _: _TIP, right=True),
                Column("Longest part", _longest_text, tone=_tone),
            ],
            lambda one: one.number,
        )
        described(self.table, "Recent requests", "Choose a request to see where its time went")
        self.table.verticalHeader().setDefaultSectionSize(height := self.fontMetrics().height() + 8)
        self.table.setFixedHeight(self.table.horizontalHeader().sizeHint().height() + _ROWS_IN_VIEW * height + 4)
        self.table.selected.connect(self._show_chosen)
        self.summary, self.unknown, self.note = label(wrap=True), label(role="muted", wrap=True), label(role="muted")
        self.rows: list[tuple[QLabel, PhaseBar, QLabel, QLabel]] = []
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(12)
        for place in range(len(TITLES)):
            bar = described(PhaseBar(), "Time taken", "The time that this part took. The mark is the prediction.")
            self.rows.append(parts := (label(), bar, label(), label(role="muted")))
            parts[2].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for across, part in enumerate(parts):
                grid.addWidget(part, place, across)
        detail = column(self.summary, grid, self.unknown, None)
        heading = row(label("Why was that reply slow?", "heading"), None, self.note)
        self.setLayout(column(heading, row((column(self.table, None), 2), (detail, 3), spacing=16), margin=12))
        self._watch: Observation | None = None
        # Cached by request number, since a prediction takes a millisecond.
        self._known: dict[int, tuple[Timeline, Breakdown]] = {}

    def show_requests(self, watch: Observation) -> None:
        self.setVisible(bool(watch.facts.timelines))
        before, self._known = self._known if watch is self._watch else {}, {}
        for number, timeline in watch.facts.timelines.items():
            known = before.get(number)
            if not known or known[0] != timeline:
                known = replace(timeline), breakdown_of(timeline, watch.facts, watch.launch_of(timeline.model))
            self._known[number] = known
        rows = [breakdown for _, breakdown in reversed(self._known.values())]
        following = watch is not self._watch or self.table.current() in self.table.rows[:1]
        self._watch = watch
        if rows == self.table.rows:
            return
        self.table.show_rows(rows)
        self.table.setColumnWidth(0, 150 if watch.facts.router else 70)
        self.table.setColumnHidden(2, not any(one.predicted_seconds for one in rows))
        self.note.setText(f"The last {len(rows)} requests" if len(rows) > 1 else "")
        if following or self.table.current() is None:
            self.table.select(lambda _: True)

    def _show_chosen(self) -> None:
        if not (chosen := self.table.current()):
            return
        self.summary.setText(f"Request {chosen.title}: {chosen.summary}")
        self.unknown.setText(" ".join(chosen.unknown))
        longest = max((max(one.seconds, one.predicted_seconds or 0) for one in chosen.phases), default=0) or 1
        for place, parts in enumerate(self.rows):
            for part in parts:
                part.setVisible(place < len(chosen.phases))
        for phase, (title, bar, taken, detail) in zip(chosen.phases, self.rows, strict=False):
            title.setText(TITLES[phase.kind])
            bar.show_phase(phase, longest)
            taken.setText(time_text(phase.seconds))
            detail.setText(" · ".join(filter(None, [phase.detail, phase.prediction_text])))


def _cell_text(seconds: float | None) -> str:
    return time_text(seconds) if seconds else "–"


def _longest_text(breakdown: Breakdown) -> str:
    """Return the title of the longest phase or, if the request did not finish as usual, its outcome."""
    if breakdown.outcome != "finished" or not breakdown.longest:
        return OUTCOMES[breakdown.outcome]
    return TITLES[breakdown.longest.kind]


def _tone(breakdown: Breakdown) -> theme.Tone | None:
    return "warning" if breakdown.outcome in ("cut", "failed") else None
