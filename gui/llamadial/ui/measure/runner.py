"""The card from which a measurement is run: its fields, its forecast, and its progress."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from llamadial.errors import UserError
from llamadial.service.measure.progress import Progress
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, Item, card, check_box, column, holder, label, row
from llamadial.ui.widgets.measuring import RunBar
from llamadial.ui.widgets.notices import Banner
from llamadial.ui.workspace import Workspace

T = TypeVar("T")
_REST_SECONDS = 0.3  # the pause after an edit before the service is asked for a forecast


class Incomplete(UserError):
    """A field is still empty. This is shown as a hint instead of an error."""


class Runner(QWidget, Generic[T]):
    """Runs a measurement. `arguments` returns the operation's arguments except the last two; call `foresee` when they
    change.
    """

    def __init__(
        self,
        workspace: Workspace,
        operation: Callable[..., AsyncIterator[Progress[T]]],
        arguments: Callable[[], tuple[object, ...]],
        on_result: Callable[[T], object],
        start_text: str,
        *fields: Item,
    ) -> None:
        super().__init__()
        self._workspace, self._operation, self._arguments, self._on_result = workspace, operation, arguments, on_result
        self._servers: list[int] = []
        self.forecast, self.progress, self.problem = label(role="muted", wrap=True), RunBar(), Banner()
        self.tasks = Tasks(self, self.problem.say)
        tip = "Stop the running servers for the measurement, and start them again afterwards"
        self.pause = check_box("Pause running servers", tip)
        self.pause.toggled.connect(self.foresee)
        self.start = Button(start_text, "Start the measurement", self._start, "play", "primary")
        self.stop = Button("Stop", "Stop measuring", lambda: self.tasks.cancel("run"), "stop")
        self._fields = holder(column(*fields))
        last = row((self.forecast, 1), (self.progress, 1), self.pause, self.start, self.stop, spacing=14)
        last.setAlignment(self.progress, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(column(card(self._fields, last, self.problem, spacing=10)))
        workspace.session_changed.connect(self._follow_servers)
        workspace.machine_changed.connect(self.foresee)
        self._show_state(running=False)
        self._follow_servers()

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self.foresee()

    def foresee(self) -> None:
        if self.isVisible() and not self.tasks.busy("run"):
            self.tasks.run(self._foresee(), "forecast")

    async def _foresee(self) -> None:
        await asyncio.sleep(_REST_SECONDS)
        if not (self.start.isEnabled() and self.forecast.text()):
            self.forecast.setText("Working out how long it takes…")
        try:
            await self._follow(lambda progress: self._show_forecast(progress.forecast), start=False)
        except UserError as error:
            self._show_forecast(str(error) if isinstance(error, Incomplete) else "", error)

    def _show_forecast(self, text: str, obstacle: UserError | None = None) -> None:
        """Show the forecast or an obstacle.

        An obstacle's warning goes when it is cleared, but a run's error stays until the next run.
        """
        self.forecast.setText(text)
        self.start.setEnabled(obstacle is None)
        if obstacle and not text:
            self.problem.say(str(obstacle), "warning")
        elif self.problem.property("tone") == "warning":
            self.problem.hide()

    def _start(self) -> None:
        if not self.tasks.busy("run"):
            self.tasks.cancel("forecast")
            self.tasks.run(self._run(), "run")

    async def _run(self) -> None:
        def show(progress: Progress[T]) -> None:
            self.progress.show_progress(progress.stage or progress.forecast, progress.done, f"{progress.done:.0%}")
            results[:] = [] if progress.result is None else [progress.result]

        results: list[T] = []
        self.problem.hide()
        show(Progress("Starting"))
        self._show_state(running=True)
        self.stop.setFocus()
        try:
            await self._follow(show, start=True)
        finally:
            self._show_state(running=False)
        for result in results:
            self._on_result(result)

    async def _follow(self, listener: Callable[[Progress[T]], object], start: bool) -> None:
        arguments = *self._arguments(), "pause" if self.pause.isChecked() else "leave", start
        await (await self._workspace.pool.service()).follow(self._operation, listener, *arguments)

    def _show_state(self, running: bool) -> None:
        self._fields.setEnabled(not running)
        self.pause.setEnabled(not running)
        for widget in self.forecast, self.start, self.progress, self.stop:
            widget.setVisible((widget in (self.progress, self.stop)) == running)

    def _follow_servers(self) -> None:
        servers = [server.id for server in self._workspace.pool.running]
        self.pause.setVisible(bool(servers) or self.pause.isChecked())
        if servers != self._servers:
            self._servers = servers
            self.foresee()
