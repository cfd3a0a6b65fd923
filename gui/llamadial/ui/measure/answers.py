"""The user's own prompts through two presets, side by side and unnamed until the user has chosen."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QWidget

from llamadial.editor.subjects import tuned_subject
from llamadial.service.measure.blind import Answers, Ballot, BlindRequest, blind, split_prompts
from llamadial.ui.measure.runner import Incomplete, Runner
from llamadial.ui.measure.subject_box import SubjectBox
from llamadial.ui.widgets.basics import Button, ElidedLabel, column, described, holder, row
from llamadial.ui.widgets.measuring import captioned
from llamadial.ui.widgets.notices import Banner, EmptyState
from llamadial.ui.workspace import Workspace

_ABOUT = (
    "Two presets, also of different models, answer your own prompts. You see the answers side by side with their "
    "times, and learn which was which once you have chosen."
)


class AnswersTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.ballot: Ballot | None = None
        self._shown = 0  # the index of the pair that is shown
        self.first = SubjectBox(workspace, "One", "A preset or a model", lambda: tuned_subject(workspace.app))
        self.second = SubjectBox(workspace, "The other", "The preset or model to compare it with")
        self.prompts = described(QPlainTextEdit(), "Prompts", "Put a line of --- between two prompts.")
        self.prompts.setPlaceholderText("Something that you would really ask. Put a line of --- between two prompts.")
        self.prompts.setTabChangesFocus(True)
        self.prompts.setFixedHeight(3 * self.fontMetrics().height() + 16)
        sides = (column(captioned(box.accessibleName(), box), None, spacing=0) for box in (self.first, self.second))
        fields = row(*((side, 1) for side in sides), (captioned("Prompts", self.prompts), 2), spacing=14)
        self.runner = Runner(workspace, blind, self._arguments, self._finished, "Ask both", fields)
        self.tasks = self.runner.tasks
        for signal in self.first.changed, self.second.changed, self.prompts.textChanged:
            signal.connect(self.runner.foresee)
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState("See for yourself", _ABOUT))
        self._body.addWidget(self._answers_view())
        self.setLayout(column((self.runner, 0), (self._body, 1)))

    def _answers_view(self) -> QWidget:
        self.question, self.outcome = ElidedLabel(role="heading"), Banner()
        self.back = Button("Previous", "Show the previous prompt’s answers", lambda: self._show(self._shown - 1))
        self.next = Button("Next", "Show the next prompt’s answers", lambda: self._show(self._shown + 1))
        self.tie = Button("Neither is better", "Count this prompt for neither", partial(self._choose, None))
        self.headings, self.times = (
            [ElidedLabel(role="heading") for _ in "AB"],
            [ElidedLabel(role="muted") for _ in "AB"],
        )
        self.texts = [described(QPlainTextEdit(), f"Answer {name}", "What one of the two answered") for name in "AB"]
        self.votes = [
            Button(f"{name} is better", f"Count this prompt for answer {name}", partial(self._choose, place))
            for place, name in enumerate("AB")
        ]
        sides = []
        for heading, time, text, vote in zip(self.headings, self.times, self.texts, self.votes, strict=True):
            text.setReadOnly(True)
            text.setTabChangesFocus(True)
            sides.append((column(row((column(heading, time, spacing=0), 1), vote), (text, 1), spacing=4), 1))
        top = row((self.question, 1), self.tie, self.back, self.next)
        return holder(column(self.outcome, top, (row(*sides, spacing=14), 1)))

    def _arguments(self) -> tuple[BlindRequest]:
        sides = self.first.subject(), self.second.subject()
        if not (prompts := split_prompts(self.prompts.toPlainText())):
            raise Incomplete("Write a prompt for both to answer.")
        return (BlindRequest(*sides, prompts),)

    def _finished(self, answers: Answers) -> None:
        self.ballot = Ballot(answers)
        self._body.setCurrentIndex(1)
        self._show(0)
        self.texts[0].setFocus()

    def _choose(self, place: int | None) -> None:
        if ballot := self.ballot:
            ballot.choices[self._shown] = place
            self._show(
                next((pair for pair in range(len(ballot.answers.pairs)) if pair not in ballot.choices), self._shown)
            )

    def _show(self, shown: int) -> None:
        ballot = self.ballot
        assert ballot
        self._shown, pairs = shown, ballot.answers.pairs
        self.question.setText(f"Prompt {shown + 1} of {len(pairs)}: {' '.join(pairs[shown].prompt[:500].split())}")
        for place, answer in enumerate(pairs[shown].answers):
            chosen = " (your choice)" if ballot.choices.get(shown) == place else ""
            self.headings[place].setText(ballot.heading(shown, place) + chosen)
            self.times[place].setText(answer.timing)
            self.texts[place].setPlainText(answer.shown)
        for button in *self.votes, self.tie:
            button.setVisible(not ballot.complete)
        for button, target in (self.back, shown - 1), (self.next, shown + 1):
            button.setVisible(len(pairs) > 1)
            button.setEnabled(0 <= target < len(pairs))
        self.outcome.say(ballot.summary() if ballot.complete else "", "info")
