"""The For you tab: it asks for the job, and answers with three models."""

from functools import partial
from typing import get_args

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QStackedWidget, QWidget

from llamadial.app.advise.choose import usual_tokens
from llamadial.app.advise.picks import Label, Pick, wait_text
from llamadial.base.units import tokens_text
from llamadial.editor.advisor import Advisor
from llamadial.fit.ability.abilities import MEANING
from llamadial.fit.speed.turn import Use
from llamadial.ui.models.ability_plot import AbilityPlot
from llamadial.ui.models.pick_card import PickCard, PickDialog
from llamadial.ui.models.steps import SetupView
from llamadial.ui.models.upgrade import UpgradeView
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import (
    Button,
    ElidedLabel,
    card,
    column,
    combo,
    described,
    holder,
    label,
    row,
    scrolled,
    tooltip,
)
from llamadial.ui.widgets.notices import Banner
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace

_JOBS: dict[Use, tuple[str, str]] = {
    "chat": ("Chat", "Questions and answers"),
    "agent": ("A coding agent", "A program that reads and changes your code, in many steps"),
    "documents": ("Documents", "Reading long texts, to summarise them or answer questions about them"),
}
_CONTEXTS = [None, *(2**power for power in range(13, 19))]
_CONTEXT_TIP = "How much of a conversation the model keeps in mind. A token is about three quarters of a word."
_ABSENT: dict[Label, str] = {
    "Best for this job": "No model fits.",
    "Much faster": "No other model is both twice as fast here and still of use.",
    "Strongest that runs": "The best for this job is also the strongest that runs here.",
}
_CARD_LINES = 17  # a card's height, which it keeps while it is empty so that nothing jumps


class ForYouTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.tasks, self._advisor, self._setup = Tasks(self), workspace.advisor, workspace.setup
        self.cards = {place: PickCard(place, self._setup.begin, self._tune, self._explain) for place in get_args(Label)}
        for one in self.cards.values():
            one.setMinimumHeight(_CARD_LINES * self.fontMetrics().height())
        self.notes, self.progress, self.stack = Banner(), SetupView(workspace, self._setup), QStackedWidget()
        cards = row(*((one, 1) for one in self.cards.values()), spacing=12)
        self.stack.addWidget(
            scrolled(column(self._make_question(), cards, self.notes, (self._make_rest(), 1), spacing=10))
        )
        self.stack.addWidget(self.progress)
        self.setLayout(column(self.stack))
        workspace.advice_changed.connect(self._refresh)
        workspace.setup_changed.connect(self._follow_setup)
        self._refresh()
        self._follow_setup()

    def _make_question(self) -> QWidget:
        self.jobs = {use: described(QRadioButton(text), text, tip) for use, (text, tip) in _JOBS.items()}
        self.context = combo("Context", _CONTEXT_TIP, [f"{tokens_text(count or 0)} tokens" for count in _CONTEXTS])
        self.context.setMinimumContentsLength(len("at least 64k tokens"))
        for use, button in self.jobs.items():
            button.clicked.connect(partial(self._choose_job, use))
        self.context.activated.connect(lambda index: self._advisor.ask(self._advisor.use, _CONTEXTS[index]))
        holding = row(label("that keeps in mind"), self.context)
        return holder(row(label("I want a model for", "heading"), *self.jobs.values(), holding, None, spacing=16))

    def _make_rest(self) -> QWidget:
        self.plot, self.table = AbilityPlot(), Table("Every model that runs here", _columns(), _key)
        self.table.setMinimumHeight(130)
        self.upgrade, self.age, views = UpgradeView(self._advisor), ElidedLabel(role="muted"), QStackedWidget()
        views.addWidget(holder(row((self.plot, 5), (self.table, 3), spacing=16)))
        views.addWidget(self.upgrade)
        self.every = Button("Every model that runs here", "Each at its best settings for this job", role="flat")
        self.whatif = Button("What would an upgrade buy?", "Try another card, a second card or more RAM", role="flat")
        group = QButtonGroup(self)
        for index, button in enumerate((self.every, self.whatif)):
            button.setCheckable(True)
            group.addButton(button, index)
        self.every.setChecked(True)
        group.idClicked.connect(views.setCurrentIndex)
        self.details = Button("Details…", "See the selected model, to run it or tune it", self._explain_selected)
        group.idClicked.connect(lambda index: self.details.setVisible(not index))
        self.table.activated.connect(self._explain_selected)
        self.table.selected.connect(self._follow_selection)
        self.plot.chosen.connect(lambda pick: self.table.select(lambda one: one is pick))
        return card(row(self.every, self.whatif, (self.age, 1), self.details, spacing=10), (views, 1))

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._advisor.watch(self._setup.phase == "idle")

    @qt_override
    def hideEvent(self, event: QHideEvent) -> None:
        self._advisor.watch(False)

    def _choose_job(self, use: Use) -> None:
        self._advisor.ask(use, self._advisor.tokens)

    def _refresh(self) -> None:
        advisor, advice = self._advisor, self._advisor.advice
        self.jobs[advisor.use].setChecked(True)
        self.context.setItemText(0, f"at least {tokens_text(usual_tokens(advisor.use))} tokens")
        self.context.setCurrentIndex(_CONTEXTS.index(advisor.tokens))
        picks = {pick.label: pick for pick in advice.picks} if advice else {}
        for place, one in self.cards.items():
            if place in picks:
                one.show_pick(picks[place], not advisor.machine.hypothetical)
            else:
                one.show_absence(_absence(place, advisor))
        self.notes.say(
            advisor.problem or " ".join(advice.notes if advice else ()), "error" if advisor.problem else "info"
        )
        complete = advice and advice.others is not None
        waiting = "" if advisor.problem else "Working out every model…"
        self.age.setText(f"Times are estimates. {advice.scores_age}" if advice and complete else waiting)
        self.age.setToolTip(tooltip(MEANING))
        models = sorted(advice.models, key=lambda pick: pick.rank) if advice and complete else []
        self.plot.show_models(models)
        self.table.show_rows(models)
        self.upgrade.refresh()

    def _follow_setup(self) -> None:
        busy = self._setup.phase != "idle"
        if busy != bool(self.stack.currentIndex()):
            self.stack.setCurrentIndex(int(busy))
            self._advisor.watch(not busy and self.isVisible())
        self.progress.refresh()

    def _follow_selection(self) -> None:
        self.plot.mark(self.table.current())
        self.details.setEnabled(self.table.current() is not None)

    def _tune(self, pick: Pick) -> None:
        self.tasks.run(self._advisor.tune(pick), "tune")

    def _explain(self, pick: Pick) -> None:
        PickDialog(pick, not self._advisor.machine.hypothetical, self._setup.begin, self._tune, self).open()

    def _explain_selected(self) -> None:
        if pick := self.table.current():
            self._explain(pick)


def _absence(place: Label, advisor: Advisor) -> str:
    if not advisor.knows_machine:
        return "Looking at the graphics cards, and measuring the RAM…"
    if (advice := advisor.advice) is None:
        return "" if advisor.problem else "Working it out…"
    return _ABSENT[place] if advice.picks or place == "Best for this job" else ""


def _columns() -> list[Column[Pick]]:
    return [
        Column("Model", lambda pick: pick.name, tone=lambda pick: "warning" if pick.obstacle else None, tip=_about),
        Column("File", lambda pick: f"{pick.bits}-bit", 55, tip=_about, right=True, sort=lambda pick: pick.bits),
        Column("Ability", _points, 100, tip=lambda pick: pick.points_text, right=True, sort=lambda pick: pick.rank),
        Column("A reply", _wait, 75, tip=lambda pick: pick.turn_text, right=True, sort=lambda pick: pick.seconds or 0),
    ]


def _key(pick: Pick) -> tuple[str, str, str | None]:
    """Return what tells a row from the others, since a model can be picked at two quants or efforts."""
    return pick.name, pick.quant, pick.effort


def _about(pick: Pick) -> str:
    return "\n".join(filter(None, [pick.name, pick.summary, pick.file_text, pick.warning]))


def _points(pick: Pick) -> str:
    return pick.ability.short_text if pick.ability else "not rated"


def _wait(pick: Pick) -> str:
    return wait_text(pick.seconds) if pick.seconds else "unknown"
