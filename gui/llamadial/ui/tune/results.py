"""The right half of the Tune page: verdict, bars, layers, fit map and advice."""

import asyncio
import time

from PySide6.QtWidgets import QSizePolicy, QWidget

from llamadial.app.assessment import assess
from llamadial.app.launch import Launch
from llamadial.fit.solver import sweep
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.tune.bars import MemoryBars, bars_of
from llamadial.ui.tune.dials import Dials
from llamadial.ui.tune.fit_map import FitMap
from llamadial.ui.tune.strip import LayerStrip
from llamadial.ui.tune.verdict import VerdictLine
from llamadial.ui.widgets.basics import ElidedLabel, card, column, combo, label, row, scrolled
from llamadial.ui.widgets.notices import Banner, FindingList
from llamadial.ui.workspace import Workspace

_FILLS = {"Speed in a new chat": 0.0, "Speed when half full": 0.5, "Speed when full": 1.0}
_SLICE_SECONDS = 0.008  # of work on the map, between chances for the window to paint


class Results(QWidget):
    def __init__(self, workspace: Workspace, dials: Dials) -> None:
        super().__init__()
        self._workspace, self._dials = workspace, dials
        self._map_key: object = None
        self.tasks = Tasks(self)
        self.verdict, self.bars, self.strip = VerdictLine(), MemoryBars(), LayerStrip()
        self.map, self.findings = FitMap(), FindingList()
        self.chat_length = combo(
            "Depth", "How full the context is for the predicted speed; a longer chat is slower.", _FILLS
        )
        about_map = ElidedLabel("Brighter is faster, and hatched does not fit. Drag the point.", "muted")
        self._no_advice = Banner()
        # It keeps its height whatever it holds, or the map would move under the hand that drags it.
        advice = scrolled(column(self.findings, self._no_advice, None, spacing=0))
        advice.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        advice.setMinimumHeight(self.fontMetrics().height() * 2 + 24)
        self.setLayout(
            column(
                card(self.verdict, self.bars, self.strip, spacing=10),
                (card(row(label("Fit map", "heading"), (about_map, 1), self.chat_length), (self.map, 1), spacing=6), 5),
                (advice, 2),
            )
        )
        self.chat_length.currentIndexChanged.connect(self.refresh)
        self.findings.fix_chosen.connect(lambda fix: workspace.tuner.edit(fix.changes))
        self.map.moved.connect(self._move)
        self.map.released.connect(workspace.tuner.history.end_gesture)
        workspace.advised.connect(self._advise)

    @property
    def _fill(self) -> float:
        return _FILLS[self.chat_length.currentText()]

    def refresh(self) -> None:
        launch = self._workspace.tuner.launch
        scenario, estimate = launch.scenario, launch.estimate
        assessment = assess(launch, sweep.depth_of(estimate, self._fill), advice=False)
        self.verdict.show_estimate(scenario, estimate, assessment.decode)
        self.bars.show_bars(bars_of(scenario, estimate))
        self.strip.show_layers(scenario.machine, estimate.layers)
        self.map.show_point(*self._dials.point)
        # The map spans its own two axes, so moving along them leaves it as it is.
        rest = launch.config.with_flags({sweep.CONTEXT: None} | self._dials.placements.changes(0))
        key = launch.scenario, rest, self._dials.contexts, self._fill
        if key != self._map_key:
            self._map_key = key
            self.tasks.run(self._draw_map(launch), "map")

    def _advise(self) -> None:
        findings = self._workspace.tuner.findings
        self.findings.show_findings(findings)
        self._no_advice.say("" if findings else "No known problem with these settings.", "info")

    def _move(self, context: int, placement: int) -> None:
        self._workspace.tuner.edit_unlocked(
            {sweep.CONTEXT: context} | self._dials.placements.changes(placement), self.map
        )

    async def _draw_map(self, launch: Launch) -> None:
        """In slices on this thread: on another, it would take the interpreter from the drag at every call into Qt."""
        contexts, placements = self._dials.contexts, self._dials.placements
        rows, since = [], time.perf_counter()
        for line in sweep.map_rows(launch.scenario, launch.config, contexts, placements, self._fill):
            rows.append(line)
            if time.perf_counter() - since > _SLICE_SECONDS:
                await asyncio.sleep(0)
                since = time.perf_counter()
        self.map.show_rows(contexts, placements, rows)
