"""The headline: does it fit, how fast and how good will it be, and where are those figures from?"""

from PySide6.QtWidgets import QGridLayout, QWidget

from llamadial.base.units import rate_text, tokens_text
from llamadial.fit.quality import quality_of
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.costs import card_notes
from llamadial.fit.speed.turn import Turn, TurnSpeeds
from llamadial.ui import theme
from llamadial.ui.widgets.basics import ElidedLabel, column, label, row, set_tone, tooltip
from llamadial.ui.widgets.notices import ToneIcon
from llamadial.ui.widgets.wording import verdict_text

_GRADES = {
    "estimated": ("Estimated", "Worked out from the model's header by llama.cpp's rules."),
    "checked": ("Checked by your build", "Your llama.cpp reported these buffers in a dry run."),
    "measured": ("Measured overhead", "The driver's share is as an earlier launch on this card measured it."),
}
_SPEEDS = {"Reads": "Tokens a second when reading a prompt", "Writes": "Tokens a second when writing a reply"}


class Figure:
    """One headline figure: a label for its value, and one for a note such as its range."""

    def __init__(self) -> None:
        self.value, self.note = label(role="heading"), label(role="muted")

    def show_figure(self, value: str, note: str, tip: str) -> None:
        for part, text in (self.value, value), (self.note, note):
            part.setText(text)
            part.setToolTip(tooltip(tip))


class VerdictLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._icon = ToneIcon(size=32)
        self.headline, self.source = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.reads, self.writes, self.loss = Figure(), Figure(), Figure()
        words = column(self.headline, self.source, spacing=0)
        figures = QGridLayout()
        figures.setVerticalSpacing(0)
        figures.setHorizontalSpacing(8)
        lines = (
            (self.reads.value, self.reads.note, self.loss.value),
            (self.writes.value, self.writes.note, self.loss.note),
        )
        for line, parts in enumerate(lines):
            for place, part in enumerate(parts):
                figures.addWidget(part, line, place)
        for part in self.loss.value, self.loss.note:
            part.setIndent(8)
        for place, usual in enumerate(("Reads 0,000 tok/s", "(000–0,000)", "Noticeable loss")):
            lines[0][place].setText(usual)  # keep room for it, so that the figures stay in their places during a drag
            lines[0][place].ensurePolished()
            figures.setColumnMinimumWidth(place, lines[0][place].sizeHint().width())
        self.setLayout(row(self._icon, (words, 1), figures, spacing=10))

    def show_estimate(self, scenario: Scenario, estimate: Estimate, speeds: TurnSpeeds | None, turn: Turn) -> None:
        tone, machine = theme.VERDICT_TONE[estimate.verdict], scenario.machine
        self._icon.show_tone(tone)
        set_tone(self.headline, tone)
        place = " in RAM"
        if estimate.limit != HOST:
            place = f" on {machine.card(estimate.limit)}" if len(machine.gpus) > 1 else ""
        located = estimate.verdict in ("tight", "over") and estimate.spare_mib is not None
        self.headline.setText(verdict_text(estimate) + (place if located else ""))
        grade, meaning = _GRADES[estimate.grade]
        cards = card_notes(machine, estimate)
        notes = {
            grade: True,
            "corrected by your build": estimate.corrected and estimate.grade == "estimated",
            "a forecast of llama.cpp’s own placement": estimate.forecast,
            f"speeds at {tokens_text(round(turn.writing_depth / 1024) * 1024 or turn.writing_depth)} of context": bool(
                speeds
            ),
            "approximate": bool(estimate.approximate),
            "speed calibrated": bool(speeds and (speeds.prefill.calibrated or speeds.decode.calibrated)),
            "speed from the driver’s figures": bool(speeds and cards),
        }
        source = " · ".join(note for note, holds in notes.items() if holds)
        self.source.setText(estimate.problem or source)
        self.source.setToolTip(tooltip(estimate.problem or "\n".join([source, meaning, *estimate.approximate, *cards])))
        caveat = "If it fitted. " if estimate.verdict == "over" else ""
        for figure, speed, (name, tip) in zip(
            (self.reads, self.writes), speeds[:2] if speeds else (None, None), _SPEEDS.items(), strict=True
        ):
            if speed:
                source = "calibrated" if speed.calibrated else "predicted"
                note = f"({rate_text(speed.low)}–{rate_text(speed.high)})"
                tip = f"{caveat}{tip}, {source}, and its likely range. {turn.sentence}"
                figure.show_figure(f"{name} {rate_text(speed.mid)} tok/s", note, tip)
            else:
                figure.show_figure(f"{name} –", "" if estimate.problem else "unknown", "\n".join(cards) or tip)
        quality = quality_of(scenario.model, estimate.cache_types)
        word = quality.word.capitalize() if quality.loss else "No"
        self.loss.show_figure(f"{word} loss", "of quality", f"Loss: {quality.text}. {quality.meaning}")
