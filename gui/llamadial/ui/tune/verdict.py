"""The headline: does it fit, how fast will it be, and where are those figures from?"""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.decode import Speed
from llamadial.ui import theme
from llamadial.ui.widgets.basics import ElidedLabel, column, label, row, set_tone, tooltip
from llamadial.ui.widgets.notices import ToneIcon
from llamadial.ui.widgets.wording import verdict_text

_GRADES = {
    "estimated": ("Estimated", "Worked out from the model's header by llama.cpp's rules."),
    "checked": ("Checked by your build", "Your llama.cpp reported these buffers in a dry run."),
    "measured": ("Measured overhead", "The driver's share is as an earlier launch on this card measured it."),
}
_SPEED_TIP = "Tokens a second when writing a reply, predicted from the bytes that each device reads per token."
_NO_SPEED_TIP = "The memory bandwidth of a card, or of the RAM, is not known."


class VerdictLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._icon = ToneIcon(size=32)
        self.headline, self.source = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.speed, self.range = label(role="title"), label(role="muted")
        for figure in self.speed, self.range:
            figure.setAlignment(Qt.AlignmentFlag.AlignRight)
        words, figures = column(self.headline, self.source, spacing=0), column(self.speed, self.range, spacing=0)
        self.setLayout(row(self._icon, (words, 1), figures, spacing=10))

    def show_estimate(self, scenario: Scenario, estimate: Estimate, speed: Speed | None) -> None:
        tone, machine = theme.VERDICT_TONE[estimate.verdict], scenario.machine
        self._icon.show_tone(tone)
        set_tone(self.headline, tone)
        place = (
            " in RAM" if estimate.limit == HOST else f" on {machine.device(estimate.limit)}" * (len(machine.gpus) > 1)
        )
        located = estimate.verdict != "invalid" and estimate.spare_mib is not None
        self.headline.setText(verdict_text(estimate) + place * located)
        grade, meaning = _GRADES[estimate.grade]
        notes = {
            grade: True,
            "corrected by your build": estimate.corrected and estimate.grade == "estimated",
            "a forecast of llama.cpp’s own placement": estimate.forecast,
            "approximate": bool(estimate.approximate),
            "hypothetical PC": machine.hypothetical,
        }
        self.source.setText(estimate.problem or " · ".join(note for note, holds in notes.items() if holds))
        self.source.setToolTip(tooltip(estimate.problem or "\n".join([meaning, *estimate.approximate])))
        self.speed.setText(f"≈ {_rate(speed.mid)} tok/s" if speed else "")
        unknown = "" if estimate.verdict == "invalid" else "Speed unknown"
        caveat = ", if it fitted" * (estimate.verdict == "over")
        self.range.setText(f"{_rate(speed.low)} to {_rate(speed.high)}{caveat}" if speed else unknown)
        for figure in self.speed, self.range:
            figure.setToolTip(tooltip(_SPEED_TIP if speed else _NO_SPEED_TIP))


def _rate(tps: float) -> str:
    return f"{tps:.1f}" if tps < 10 else f"{tps:,.0f}"
