"""The Auto-tune tab, which tunes what is set on the Tune page and offers the best that it finds."""

import asyncio
import math
import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from llamadial.app.host.builds.discovery import NO_BUILD
from llamadial.base import host
from llamadial.errors import UserError
from llamadial.server.api.benchmark import Workload
from llamadial.service.measure.autotune import AutotuneProgress, autotune, build_of
from llamadial.service.measure.trials import ENDINGS, Autotune, Goal, last_autotune
from llamadial.ui.measure.autotune_trials import Trials
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, ElidedLabel, card, check_box, column, combo, holder, number_box, row
from llamadial.ui.widgets.measuring import RunBar, captioned
from llamadial.ui.widgets.notices import Banner, EmptyState, Toast
from llamadial.ui.workspace import Workspace

_GOALS: dict[str, Goal] = {"The whole reply": "balanced", "Writing replies": "decode", "Reading prompts": "prefill"}
_KNOBS = {
    "experts": ("Placement", "Experts on the CPU (-ncmoe), or a dense model’s GPU layers (-ngl)"),
    "ubatch": ("Micro-batch", "How many tokens of a prompt are read at once (-ub)"),
    "threads": ("Threads", "CPU threads (-t), when any of the model is on the CPU"),
    "split": ("Split", "How several cards share the layers, and their order (-ts, -sm, -dev)"),
    "draft": ("Drafting", "Whether MTP drafts, how many tokens at a time (--spec-draft-n-max), and the draft’s cache"),
    "ram": ("RAM", "Pinning the weights in RAM (--load-mode none), and caching experts on the card (--moe-cache-mib)"),
}
_ABOUT = (
    "Auto-tune starts from what “Fit it for me” would choose, launches settings around it for real, "
    "and times each. Your context, cache and sampling stay as they are, and a gain within the noise never counts."
)


class AutotuneTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.workload: Workload | None = None  # a trial's workload; by default that of the use's turn
        self.tuning: Autotune | None = None
        self._stage: str | None = None  # None unless it is running
        self._seconds = self._deadline = 0.0
        self.banner, self.progress, self.trials = Toast(self), RunBar(), Trials()
        self.tasks = Tasks(self, self.banner.say)
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self._refresh)
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState("Let real launches decide", _ABOUT))
        self._body.addWidget(holder(column((self.trials, 1), self._footer())))
        self.setLayout(column(self._controls(), (self._body, 1)))
        workspace.changed.connect(self._describe)
        workspace.session_changed.connect(self._describe)
        self._refresh()
        self.tasks.run(self._read(), "run")

    def _controls(self) -> QWidget:
        tip = (
            "What should be fast. The whole reply is reading and writing together, for the use that you chose in Tune."
        )
        self.goal = combo("Make faster", tip, _GOALS)
        self.minutes = number_box("Time limit", "It stops earlier when nothing is left to try.", 15, 1, 1440, " min", 5)
        self.knobs = {knob: check_box(text, tip, True) for knob, (text, tip) in _KNOBS.items()}
        self.hint = ElidedLabel(role="muted")
        tip = "Launch and time settings one after another. This stops the running server."
        self.start = Button("Start auto-tune", tip, lambda: self._begin(None), "wand", "primary")
        self.stop = Button("Stop", "Stop now, and keep the best so far", lambda: self.tasks.cancel("run"), "stop")
        varied = holder(row(*self.knobs.values(), spacing=12))
        varied.setMinimumHeight(self.goal.sizeHint().height())
        self._fields = self.goal, self.minutes, varied
        fields = [
            captioned(name, field)
            for name, field in zip(("Make faster", "Time limit", "Vary"), self._fields, strict=True)
        ]
        return card(row(*fields, None, self.start, self.stop, spacing=14), self.hint, self.progress)

    def _footer(self) -> QWidget:
        self.verdict = Banner()
        self.resume = Button("Continue", "Try what is left, for the time limit above", self._resume, "play")
        tip = "Open the fastest settings in Tune, to launch or save them"
        self.use = Button("Open the best in Tune", tip, lambda: self.tasks.run(self._use()), "tune")
        self.launch = Button("Launch the best", "Start a server with the fastest settings", self._launch, "play")
        line = row((self.verdict, 1), self.resume, self.use, self.launch)
        line.setAlignment(Qt.AlignmentFlag.AlignRight)
        return holder(line)

    def _describe(self) -> None:
        workspace = self._workspace
        on_disk = workspace.tuner.variant.where == "disk"
        text = f"Tunes {workspace.tuner.document.title} as it is set in Tune."
        if workspace.session.pid:
            text += f" Starting stops {workspace.session.title}."
        self.hint.setText(
            text if on_disk else f"Open a model that is on {host.name()} in Tune first: the trials load it."
        )
        self.start.setEnabled(on_disk)

    def _refresh(self) -> None:
        running, tuning = self._stage is not None, self.tuning
        self._describe()
        for widget in self.start, self.hint:
            widget.setVisible(not running)
        for field in self._fields:
            field.setEnabled(not running)
        self.stop.setVisible(running)
        self.progress.setVisible(running)
        if self._stage is not None:
            left = max(0, self._deadline - time.monotonic())
            self.progress.show_progress(
                self._stage, 1 - left / self._seconds, f"at most {math.ceil(left / 60)} min left"
            )
        self._body.setCurrentIndex(0 if tuning is None else 1)
        if tuning is None:
            return
        self.trials.show_tuning(tuning)
        ending = "" if running else f" {ENDINGS[tuning.ending]}"
        self.verdict.say(f"{tuning.title}: {tuning.summary()}{ending}", "good" if tuning.gain else "info")
        self.resume.setVisible(not running and tuning.ending != "finished")
        self.use.setEnabled(tuning.best is not None)
        self.launch.setEnabled(tuning.best is not None)

    def _resume(self) -> None:
        self._begin(self.tuning)

    def _begin(self, earlier: Autotune | None) -> None:
        if self._stage is None:
            self.tasks.run(self._tune(earlier or self._fresh()), "run")

    def _fresh(self) -> Autotune:
        workspace = self._workspace
        knobs = tuple(knob for knob, box in self.knobs.items() if box.isChecked())
        config, build = workspace.tuner.config, workspace.computer.build.name if workspace.computer.build else None
        return Autotune(
            workspace.tuner.document.title,
            dict(config.flags),
            dict(config.env),
            build,
            _GOALS[self.goal.currentText()],
            knobs,
        )

    async def _tune(self, tuning: Autotune) -> None:
        workspace = self._workspace
        if workspace.computer.build is None:
            workspace.app.build_needed.emit()
            raise UserError(NO_BUILD)
        self.banner.hide()
        link, replaced = await workspace.pool.service(), workspace.session
        self.tuning, self._seconds = tuning, 60 * self.minutes.value()
        self._stage, self._deadline = "Planning the first trial", time.monotonic() + self._seconds
        self._clock.start()
        self._refresh()
        self.stop.setFocus()
        try:
            about = (
                self._seconds,
                self.workload,
                workspace.tuner.planner.turn,
                replaced.id if replaced.stoppable else None,
            )
            await link.follow(autotune, self._follow, tuning, *about)
        except asyncio.CancelledError:
            self.tuning.ending = "cancelled"
            raise
        finally:
            self._stage = None
            self._clock.stop()
            self._refresh()

    def _follow(self, progress: AutotuneProgress) -> None:
        self.tuning, self._stage = progress.tuning, progress.stage
        self._refresh()

    async def _read(self) -> None:
        self.tuning = await asyncio.to_thread(last_autotune)
        self._refresh()

    async def _use(self) -> None:
        if (tuning := self.tuning) and tuning.best:
            await self._workspace.app.open(tuning.config_of(tuning.best), tuning.title)

    def _launch(self) -> None:
        async def launch(tuning: Autotune) -> None:
            assert tuning.best
            config, build = tuning.config_of(tuning.best), (await build_of(tuning)).name
            await self._workspace.tuner.load(config, tuning.title)
            await self._workspace.app.start(config, tuning.title, build)

        if self.tuning:
            self.tasks.run(launch(self.tuning))
