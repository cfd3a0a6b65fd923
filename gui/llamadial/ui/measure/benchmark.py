"""Run a benchmark of the running server, and compare it with earlier ones."""

import asyncio

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from llamadial.app.host.benchmarks import Result, forget_result, keep_result, kept_results
from llamadial.errors import UserError
from llamadial.server.api.benchmark import Workload, parse_depths
from llamadial.service.measure.benchmark import BenchmarkProgress, benchmark, forecast_of
from llamadial.ui.measure.benchmark_comparison import Comparison
from llamadial.ui.measure.benchmark_history import ResultList
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, ElidedLabel, card, check_box, column, holder, line_edit, number_box, row
from llamadial.ui.widgets.measuring import RunBar, captioned
from llamadial.ui.widgets.notices import EmptyState, Toast
from llamadial.ui.widgets.token_box import TokenBox
from llamadial.ui.workspace import Workspace

_ABOUT = (
    "A benchmark sends long prompts to the running server and times reading and writing. The result is kept with its "
    "settings, goes into the preset that you launched, and makes the speed estimate match the PC."
)


class BenchTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.banner, self.progress = Toast(self), RunBar()
        self.tasks = Tasks(self, self.banner.say)
        self._benchmark: BenchmarkProgress | None = None
        self.history, self.comparison = ResultList(), Comparison()
        self.history.compared_changed.connect(self._compare)
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState("No results yet", _ABOUT))
        self._body.addWidget(self._results_view())
        self.setLayout(column(self._controls(), (self._body, 1)))
        workspace.session_changed.connect(self._enable)
        self.history.currentRowChanged.connect(self._enable)
        self._enable()
        self.tasks.run(self._read())

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._enable()

    def _controls(self) -> QWidget:
        tip = "Prompt lengths in tokens, such as 1k, 4k, 16k. “full” fills a slot (-c), as does any longer one."
        self.depths = line_edit("Prompt lengths", tip)
        self.depths.setText("1k, 4k, 16k")
        self.depths.setFixedWidth(170)
        tip = "Tokens generated in each run. A short reply can hide a card that is spilling into system memory."
        self.tokens = TokenBox("Reply length", tip, Workload.tokens, 8, 16384, 64)
        self.repeats = number_box("Runs of each", "More runs show the spread better.", Workload.repeats, 1, 100)
        tip = "Give every slot (-np) a prompt at the same time, to see each one’s speed and whether all of them hold."
        self.together = check_box("All slots at once", tip)
        self.together.setMinimumHeight(self.repeats.sizeHint().height())
        self.hint = ElidedLabel(role="muted")
        for signal in (
            self.depths.textChanged,
            self.tokens.valueChanged,
            self.repeats.valueChanged,
            self.together.toggled,
        ):
            signal.connect(self._enable)
        self.run = Button("Run benchmark", "Measure the running server", self._start, "play", "primary")
        self.stop = Button("Stop", "Stop measuring, and keep the runs so far", lambda: self.tasks.cancel("run"), "stop")
        self.depths.returnPressed.connect(self.run.click)
        fields = [captioned(field.accessibleName(), field) for field in (self.depths, self.tokens, self.repeats)]
        line = row(*fields, captioned("Conversations", self.together), None, self.run, self.stop, spacing=14)
        return card(line, self.hint, self.progress)

    def _workload(self) -> Workload:
        depths = parse_depths(self.depths.text())
        return Workload(depths, self.tokens.value(), self.repeats.value(), self.together.isChecked())

    def _forecast(self) -> str:
        try:
            return forecast_of(self._workspace.session, self._workload())
        except UserError as error:
            return str(error)

    def _results_view(self) -> QWidget:
        tip = "Open the selected result’s settings in Tune, to launch or save them"
        self.use = Button("Open in Tune", tip, lambda: self.tasks.run(self._open()), "tune")
        self.delete = Button("", "Delete the selected result", lambda: self.tasks.run(self._delete()), "trash")
        side = holder(column((self.history, 1), row((self.use, 1), self.delete)))
        side.setFixedWidth(300)
        return holder(row(side, (self.comparison, 1)))

    def _enable(self) -> None:
        session, busy, chosen = self._workspace.session, self._benchmark is not None, self.history.current()
        ready = session.state == "ready" and session.url is not None
        name = session.telemetry.model or session.title
        if not ready:
            self.hint.setText("Launch a server, or attach to one, to measure it.")
        elif session.embeds:
            self.hint.setText(f"{name} writes no replies to time.")
        elif self.isVisible() and not busy:
            self.hint.setText(f"Measures {name}. {self._forecast()}")
        self.run.setEnabled(ready and not session.embeds)
        for widget in self.run, self.hint:
            widget.setVisible(not busy)
        for field in self.depths, self.tokens, self.repeats, self.together:
            field.setEnabled(not busy)
        self.stop.setVisible(busy)
        self.use.setEnabled(bool(chosen and chosen.flags))
        self.delete.setEnabled(chosen is not None and not busy)

    def _start(self) -> None:
        if self._benchmark is None:
            self.tasks.run(self._run(), "run")

    async def _run(self) -> None:
        workload = self._workload()
        server, pool = self._workspace.session, self._workspace.pool
        self.banner.hide()
        self._follow(BenchmarkProgress("Warming up", 0, None, None))
        self._enable()
        self.stop.setFocus()
        try:
            await (await pool.service()).follow(
                benchmark, self._follow, server.id, workload, server.telemetry.model or None
            )
            preset = self._benchmark and self._benchmark.preset
        finally:
            self._benchmark = None
            self.progress.hide()
            self._enable()
        self._workspace.tuner.reprice()
        if preset:
            self.banner.say(f"The result is now part of the preset “{preset}”.", "good")
            self._workspace.app.presets_changed.emit()

    def _follow(self, progress: BenchmarkProgress) -> None:
        self._benchmark, known = progress, self.history.results
        self.progress.show_progress(progress.stage, progress.done, f"{progress.done:.0%}")
        if (result := progress.result) and not (known and known[0] == result):
            earlier = [other for other in known if other.id != result.id]
            is_new = len(earlier) == len(known)
            self._show([result, *earlier], [*earlier[:1], result] if is_new else None)

    def _show(self, results: list[Result], ticked: list[Result] | None = None) -> None:
        self.history.show_results(results, ticked)
        self._body.setCurrentIndex(1 if results else 0)
        self._enable()

    def _compare(self) -> None:
        self.comparison.show_results(self.history.compared())

    async def _read(self) -> None:
        results = await asyncio.to_thread(kept_results)
        self._show(results, results[:2])

    async def _open(self) -> None:
        if result := self.history.current():
            await self._workspace.app.open(result.reusable, result.title)

    async def _delete(self) -> None:
        async def undo(result: Result) -> None:
            await asyncio.to_thread(keep_result, result, calibration)
            self._workspace.tuner.reprice()
            self.banner.hide()
            await self._read()

        if gone := self.history.current():
            calibration = await asyncio.to_thread(forget_result, gone)
            self._workspace.tuner.reprice()
            self._show([result for result in self.history.results if result is not gone])
            taught = ", and what it taught the speed estimate" if calibration else ""
            self.banner.say(
                f"Deleted the result of {gone.when}{taught}.", "info", ("Undo", lambda: self.tasks.run(undo(gone)))
            )
