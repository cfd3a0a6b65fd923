"""“How fast will it be on my PC?”: the speed probe, for the model that is being tuned."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from llamadial.base import host
from llamadial.config.config import Config
from llamadial.fit.speed import Speed
from llamadial.server.api.benchmark import figure
from llamadial.service.measure.probe import ProbeResult
from llamadial.service.measure.probing import speed_probe
from llamadial.ui.measure.runner import Runner
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import ElidedLabel, column, holder
from llamadial.ui.widgets.notices import Banner, EmptyState
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace

_ABOUT = (
    "The probe needs no download. It times a few made-up layers with the model’s real shapes on your own llama.cpp, "
    "and scales that up. The result corrects the predicted speed of every model, and so the picks too."
)
_Row = tuple[str, str, str]


class ProbeTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.subject = workspace, ElidedLabel(role="heading")
        self.runner = Runner(workspace, speed_probe, self._arguments, self._finished, "Run the probe", self.subject)
        self.tasks = self.runner.tasks
        columns: list[Column[_Row]] = [
            Column("Tokens a second", lambda one: one[0]),
            Column("Reads", lambda one: one[1], 220, right=True),
            Column("Writes", lambda one: one[2], 220, right=True),
        ]
        self.verdict, self.table = Banner(), Table("Probed speeds", columns)
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState(f"How fast will it be on {host.name()}?", _ABOUT))
        self._body.addWidget(holder(column(self.verdict, (self.table, 1))))
        self.setLayout(column(self.runner, (self._body, 1)))

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        if not self.tasks.busy("run"):
            self.subject.setText(f"{self._workspace.tuner.document.variant.layout.name}, as it is set in Tune")

    def _arguments(self) -> tuple[Config, str | None, int]:
        build = self._workspace.computer.build
        return self._workspace.tuner.config, build.name if build else None, 0

    def _finished(self, result: ProbeResult) -> None:
        rows = [
            (f"{result.model} on llama.cpp {result.build}", _range(result.prefill_tps), _range(result.decode_tps)),
            (
                "As predicted from the hardware alone",
                _range(result.unprobed_prefill_tps),
                _range(result.unprobed_decode_tps),
            ),
        ]
        for one in result.placements:
            title = f"Its slice of {result.slice_blocks} layers, {one.placement}"
            rows.append((title, figure(one.prefill_tps), figure(one.decode_tps)))
        self.table.show_rows(rows)
        too_large = [] if result.fits else ["The whole model does not fit with these settings."]
        self.verdict.say(" ".join([*result.notes, *too_large]), "good" if result.calibration else "warning")
        self._body.setCurrentIndex(1)
        self._workspace.tasks.run(self._workspace.computer.refresh_builds())  # this also loads the new calibration


def _range(speed: Speed | None) -> str:
    return f"{figure(speed.mid)} ({figure(speed.low)} to {figure(speed.high)})" if speed else "unknown"
