"""The Trade-offs tab, which plots the plan's options, explains the selected one and applies it."""

from functools import partial
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QWidget

from llamadial.app.advise.plan import PlanOption
from llamadial.fit.solver.choice import Label
from llamadial.fit.speed.turn import seconds_text
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.tune.download_offer import offer_download
from llamadial.ui.tune.trade_plot import TradePlot
from llamadial.ui.widgets.basics import Button, ElidedLabel, column, label, row, tooltip
from llamadial.ui.workspace import Workspace


class TradeOffs(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._wanted = workspace, ""
        self.tasks = Tasks(self)
        self.plot, self._group = TradePlot(), QButtonGroup(self)
        self.buttons = {
            name: Button(name, f"Show the option “{name}”", partial(self._choose, name), role="flat")
            for name in get_args(Label)
        }
        for button in self.buttons.values():
            button.setCheckable(True)
            self._group.addButton(button)
        self.figures, self.explanation = ElidedLabel(role="heading"), label(role="muted", wrap=True)
        self.explanation.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.explanation.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.explanation.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        self.apply = Button("Apply", "Take these settings. One undo takes them back.", self._apply)
        choices = row(*self.buttons.values(), None, self.apply, spacing=2)
        words = column(choices, self.figures, (self.explanation, 1), spacing=3)
        self.setLayout(row((self.plot, 4), (words, 5), spacing=14))
        self.plot.chosen.connect(lambda index: self._choose(self._options[index].label))
        workspace.advised.connect(self._refresh)
        self._refresh()

    @property
    def _options(self) -> tuple[PlanOption, ...]:
        plan = self._workspace.tuner.planner.plan
        return plan.options if plan else ()

    @property
    def option(self) -> PlanOption | None:
        return next((one for one in self._options if one.label == self._wanted), next(iter(self._options), None))

    def _choose(self, name: str) -> None:
        self._wanted = name
        self._refresh()

    def _refresh(self) -> None:
        tuner, option = self._workspace.tuner, self.option
        planner, labels = tuner.planner, [one.label for one in self._options]
        for name, button in self.buttons.items():
            button.setVisible(name in labels)
        self.plot.show_plan(planner.plan, labels.index(option.label) if option else 0)
        self.figures.setEnabled(planner.is_current)
        self.apply.setVisible(option is not None)
        if option is None:
            self.figures.setText("No plan" if planner.problem else "Planning…")
            self.explanation.setText(planner.problem)
            return
        self.buttons[option.label].setChecked(True)
        self.figures.setText(_heading(option) if planner.is_current else "Planning…")
        self.figures.setToolTip(tooltip(f"{planner.turn.sentence}\n{option.point.quality.meaning}"))
        self.explanation.setText(text := f"{option.explanation}\n{option.speeds}".strip())
        self.explanation.setToolTip(tooltip(text))
        applied = planner.is_current and option.launch.config == tuner.launch.config
        self.apply.setText("In use" if applied else "Apply…" if option.download else "Apply")
        self.apply.setEnabled(planner.is_current and option.point.fits and not applied)

    def _apply(self) -> None:
        async def run(option: PlanOption) -> None:
            solved = await self._workspace.tuner.apply(option)
            self._choose("")  # go back to the first option, which now describes the applied quant
            if not solved.fits:
                self._workspace.noticed.emit(solved.explanation, "warning")
            elif option.download:
                offer_download(self._workspace, self)

        if self.option:
            self.buttons[self._options[0].label].setFocus()  # since Apply is about to be disabled
            self.tasks.run(run(self.option), "apply")


def _heading(option: PlanOption) -> str:
    """Return an option's time and loss. It names the reply's length, which on other pages varies with the model."""
    work = f"a {option.turn.written:,}-token reply" if option.turn.written else "a request"
    time = f"{seconds_text(option.seconds)} for {work}" if option.seconds else "Unknown time"
    return f"{time}, {option.point.quality.word} loss"
