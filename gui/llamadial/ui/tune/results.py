"""The right half of the Tune page: verdict, bars, layers, trade-offs, fit map and advice."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtWidgets import QTabWidget, QWidget

from llamadial.fit.solver import sweep
from llamadial.fit.solver.placement import Candidate
from llamadial.fit.solver.point import point_of
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.tune.bars import MemoryBars, bars_of
from llamadial.ui.tune.compare import PinnedView
from llamadial.ui.tune.dials import Dials
from llamadial.ui.tune.fit_map import FitMap
from llamadial.ui.tune.strip import LayerStrip
from llamadial.ui.tune.trade_offs import TradeOffs
from llamadial.ui.tune.verdict import VerdictLine
from llamadial.ui.widgets.basics import card, column, holder
from llamadial.ui.widgets.notices import Banner, FindingList
from llamadial.ui.workspace import Workspace

_SLICE_SECONDS = 0.008  # how long to work on the map before letting the window paint
_SKETCH_STRIDE = 4  # the quick first version of the map computes every fourth row


class Results(QWidget):
    def __init__(self, workspace: Workspace, dials: Dials) -> None:
        super().__init__()
        self._workspace, self._dials = workspace, dials
        self._map_key: object = None
        self.tasks = Tasks(self)
        self.verdict, self.bars, self.strip = VerdictLine(), MemoryBars(spare_lines=1), LayerStrip()
        self.trade_offs, self.map, self.tabs = TradeOffs(workspace), FitMap(), QTabWidget()
        self.findings, self._no_advice = FindingList(), Banner()
        self.tabs.setAccessibleName("Ways to look at the choices")
        self.add_tab(self.trade_offs, "Trade-offs", "The best settings for this use, by time and by quality")
        self.add_tab(self.map, "Fit map", "Green fits, and brighter writes faster. Drag the point.")
        self.pinned = PinnedView(workspace)
        self.add_tab(self.pinned, "Compare", "Up to four configurations or presets, of any models, side by side")
        workspace.pins_changed.connect(lambda: self.tabs.setCurrentIndex(self.tabs.count() - 1))
        tabs = card(self.tabs)
        if layout := tabs.layout():
            layout.setContentsMargins(12, 2, 12, 8)
        advice = holder(column(self.findings, self._no_advice, spacing=0))
        # Hide the advice on the Compare tab: it is about the tuned settings only, and the table needs the room.
        self.tabs.currentChanged.connect(lambda: advice.setHidden(self.pinned.isVisibleTo(self)))
        self.setLayout(column(card(self.verdict, self.bars, self.strip, spacing=6), (tabs, 1), advice))
        self.findings.fix_chosen.connect(workspace.tuner.apply_fix)
        self.map.moved.connect(self._move)
        self.map.released.connect(workspace.tuner.history.end_gesture)
        self.map.released.connect(self._advise)
        self.tabs.currentChanged.connect(self.refresh)
        workspace.advised.connect(self._advise)

    def add_tab(self, view: QWidget, name: str, tip: str) -> None:
        page = holder(column(view))
        page.setContentsMargins(0, 6, 0, 0)
        self.tabs.setTabToolTip(self.tabs.addTab(page, name), tip)

    def refresh(self) -> None:
        tuner = self._workspace.tuner
        scenario, estimate, turn = tuner.scenario, tuner.launch.estimate, tuner.planner.turn
        now = point_of(scenario, Candidate(tuner.launch.config, estimate), turn)
        self.verdict.show_estimate(scenario, estimate, now.speeds, turn.within(estimate.shape.n_ctx_slot))
        self.bars.show_bars(bars_of(scenario, estimate))
        self.strip.show_layers(scenario.machine, estimate.layers)
        self.trade_offs.plot.show_now(now)
        self.map.show_point(*self._dials.point)
        # Context and placement are the map's own axes, so changing them does not redraw it.
        rest = self._dials.swept.with_flags({sweep.CONTEXT: None} | self._dials.placements.changes(0))
        key = scenario, rest, self._dials.contexts, turn, tuner.resplits
        if key != self._map_key and self.map.isVisibleTo(self):
            self._map_key = key
            self.tasks.run(self._draw_map(), "map")

    def _advise(self) -> None:
        if self.map.dragging:  # new advice would resize the map in the middle of the drag
            return
        findings = self._workspace.tuner.findings
        self.findings.show_findings(findings)
        self._no_advice.say("" if findings else "No known problem with these settings.", "info")

    def _move(self, context: int, placement: int) -> None:
        self._workspace.tuner.edit_unlocked(
            {sweep.CONTEXT: context} | self._dials.placements.changes(placement), self.map
        )

    async def _draw_map(self) -> None:
        """Compute and show the fit map. During a drag, first show a coarse version made from a few rows.

        The work is done in short slices on the window's thread. A worker thread would take the GIL at every call into
        Qt, and make the drag stutter.
        """
        contexts, placements, tuner = self._dials.contexts, self._dials.placements, self._workspace.tuner
        about, depth = (tuner.scenario, self._dials.swept, contexts), tuner.planner.turn.writing_depth
        few = replace(placements, values=(*placements.values[:-1:_SKETCH_STRIDE], placements.values[-1]))
        rows: dict[int, sweep.MapRow] = {}
        await _collect(zip(few.values, sweep.map_rows(*about, few, depth, tuner.resplits), strict=True), rows)
        if tuner.history.in_gesture:
            self.map.show_rows(contexts, placements, [rows[one - one % _SKETCH_STRIDE] for one in placements.values])
        await _collect(sweep.rows_between(*about, placements, dict(rows), tuner.resplits), rows)
        self.map.show_rows(contexts, placements, [rows[one] for one in placements.values])


async def _collect(found: Iterable[tuple[int, sweep.MapRow]], rows: dict[int, sweep.MapRow]) -> None:
    """Put rows into `rows` as they are worked out, and let the window paint in between."""
    since = time.perf_counter()
    for placement, row in found:
        rows[placement] = row
        if time.perf_counter() - since > _SLICE_SECONDS:
            await asyncio.sleep(0)
            since = time.perf_counter()
