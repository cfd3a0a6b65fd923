"""Choose a model, then watch it being set up."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QStackedWidget, QWidget

from llamadial.app.advise.suggestions import Suggestion
from llamadial.editor.setup import STEPS, Setup
from llamadial.ui.first_run.choice import Choice
from llamadial.ui.first_run.steps import Step
from llamadial.ui.widgets.basics import Button, column, holder, label
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.workspace import Workspace

_WELCOME = "These suit this PC, the best first. Speeds are estimates. Nothing is downloaded until you say so."


class FirstRunDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__("Get started", parent)
        self.workspace = workspace
        self._setup = Setup(workspace.app)
        self._setup.changed.subscribe(self._show_steps)
        self.title, self.subtitle = label(role="title"), label(role="muted", wrap=True)
        self.choice, self.stack = Choice(workspace), QStackedWidget()
        self.steps = [Step(number, title) for number, title in enumerate(STEPS, 1)]
        self.stack.addWidget(self.choice)
        self.stack.addWidget(holder(column(*self.steps, None)))
        self.own = Button("I have a model already", "Go to the Models page", self._use_own, role="flat")
        self.back = Button("Back", "Choose another model", lambda: self._show("choosing"))
        self.pause = Button("Pause", "Stop for now. What has arrived is kept.", self._pause, "stop")
        self.start = Button("", "Fetch what is missing, then start the server", self._begin, "download", "primary")
        self.chat = Button("Open the chat", "Talk to the model in your browser", self._open_chat, "link", "primary")
        self.agent = Button("Connect a program", "Settings for your coding agent or chat program", self._connect)
        heading = column(self.title, self.subtitle, spacing=2)
        buttons = self.back, self.pause, self.agent, self.chat, self.start
        self.lay_out(heading, (self.stack, 1), buttons=buttons, aside=(self.own,))
        self.resize(940, 600)
        self.choice.table.selected.connect(lambda: self.start.setEnabled(self.choice.table.current() is not None))
        self.choice.table.activated.connect(self.start.setFocus)
        self._show("choosing")
        self.tasks.run(self.choice.fill())

    def _show(self, state: str) -> None:
        """`state` is choosing, working, halted or ready."""
        chosen = self.choice.table.current()
        self.banner.say("")
        self.stack.setCurrentIndex(int(state != "choosing"))
        if state == "choosing" or chosen is None:
            self.title.setText("Choose your first model")
            self.subtitle.setText(_WELCOME)
        else:
            self.title.setText(f"{chosen.name} is running" if state == "ready" else f"Setting up {chosen.name}")
            self.subtitle.setText("You can change every setting later, on the Tune page.")
        self.start.setText("Continue" if state == "halted" else "Download and run")
        self.start.setEnabled(chosen is not None)
        self.close_button.setText({"choosing": "Skip", "ready": "Done"}.get(state, "Close"))
        shown = {"choosing": [self.own, self.start], "working": [self.pause], "halted": [self.back, self.start]}
        buttons = shown.get(state, [self.agent, self.chat])
        for button in self.own, self.back, self.pause, self.start, self.agent, self.chat:
            button.setVisible(button in buttons)
        buttons[-1].setDefault(True)
        buttons[-1].setFocus()

    def _begin(self) -> None:
        if chosen := self.choice.table.current():
            self._show("working")
            self.tasks.run(self._set_up(chosen), "flow")

    def _show_steps(self) -> None:
        for step, state in zip(self.steps, self._setup.steps, strict=True):
            step.show_state(state)

    def _pause(self) -> None:
        self.tasks.cancel("flow")
        self._setup.pause()
        self._show("halted")

    async def _set_up(self, chosen: Suggestion) -> None:
        try:
            ready = await self._setup.run(chosen)
        except Exception:
            self._show("halted")
            raise
        self._show("ready" if ready else "halted")

    def _open_chat(self) -> None:
        QDesktopServices.openUrl(QUrl(self.workspace.session.url or ""))
        self.accept()

    def _connect(self) -> None:
        self.workspace.tool_requested.emit("Connect")
        self.accept()

    def _use_own(self) -> None:
        self.workspace.page_requested.emit("Models")
        self.reject()
