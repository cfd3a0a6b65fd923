"""The buttons that choose what the server is used for, and the dialog that edits that use's typical turn."""

from functools import partial

from PySide6.QtWidgets import QButtonGroup, QFormLayout, QWidget

from llamadial.fit.speed.turn import MOST_TOKENS, USES, Turn, Use
from llamadial.ui.widgets.basics import Button, described, label, number_box, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.workspace import Workspace

_ABOUT = (
    "Every time and plan is for one typical request and its reply. What a conversation already holds is cached and is "
    "not read again, but it slows both reading and writing."
)


class UseChooser(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._shown = workspace, object()
        self._group = QButtonGroup(self)
        self.buttons = {use: Button(use.capitalize(), use, partial(self._choose, use), role="flat") for use in USES}
        for button in self.buttons.values():
            button.setCheckable(True)
            self._group.addButton(button)
        tip = "See and change the tokens that a typical request reads and writes"
        self.edit = Button("Lengths…", tip, lambda: TurnDialog(workspace, self).open(), role="flat")
        self.setLayout(row(label("For", "heading"), *self.buttons.values(), None, self.edit, spacing=6))
        workspace.changed.connect(self._refresh)
        self._refresh()

    def _choose(self, use: Use) -> None:
        self._workspace.tuner.plan_for(use)

    def _refresh(self) -> None:
        settings = self._workspace.computer.settings
        if (shown := (settings.use, settings.turns)) != self._shown:
            self._shown = shown
            self.buttons[settings.use].setChecked(True)
            for use, button in self.buttons.items():
                described(button, use.capitalize(), f"Plan for this use. {settings.turn_of(use).sentence}")


class TurnDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None) -> None:
        self._tuner, use = workspace.tuner, workspace.tuner.planner.use
        super().__init__(f"A typical request: {use}", parent)
        self.read, self.written, self.depth_before = (
            number_box(name, tip, 0, least, MOST_TOKENS, " tokens", 100)
            for name, tip, least in (
                ("Reads", "New text in each prompt: a question, a tool’s output, a document", 0),
                ("Writes", "The reply, with any reasoning", 1),
                ("Already in the context", "The conversation before the request", 0),
            )
        )
        form = QFormLayout()
        for box in self.read, self.written, self.depth_before:
            box.setGroupSeparatorShown(True)
            form.addRow(label(box.accessibleName()), box)
        usual = Button("Reset", "Go back to the usual lengths of this use", partial(self._show, USES[use]))
        self.keep = Button("OK", "Plan for these lengths", self._keep, role="primary")
        self.lay_out(label(_ABOUT, "muted", wrap=True), form, buttons=(self.keep,), aside=(usual,))
        self.setMinimumWidth(460)
        self._show(self._tuner.planner.turn)

    def _show(self, turn: Turn) -> None:
        for box, tokens in (self.read, turn.read), (self.written, turn.written), (self.depth_before, turn.depth):
            box.setValue(tokens)

    def _keep(self) -> None:
        turn = Turn(self.read.value(), self.written.value(), self.depth_before.value())
        self._tuner.plan_for(self._tuner.planner.use, turn)
        self.accept()
