"""The checklist of “Download and run”, and what to do once it has ended."""

from PySide6.QtWidgets import QWidget

from llamadial.editor.setup import Phase, Setup, StepState
from llamadial.ui.hosts.route import open_web_ui
from llamadial.ui.widgets.basics import Button, card, column, label, row, scrolled
from llamadial.ui.widgets.notices import ToneIcon
from llamadial.ui.widgets.progress import JobBar
from llamadial.ui.workspace import Workspace

_SUBTITLES: dict[Phase, str] = {
    "working": "You can use the other pages meanwhile, and change every setting later on the Tune page.",
    "halted": "Continuing passes over what is done already.",
    "ready": "Connect your coding agent or chat program to it, or talk to it in your browser.",
}


class SetupView(QWidget):
    def __init__(self, workspace: Workspace, setup: Setup) -> None:
        super().__init__()
        self._workspace, self._setup, self._phase = workspace, setup, setup.phase
        self.title, self.subtitle = label(role="title"), label(role="muted", wrap=True)
        self.steps = {title: Step(number, title) for number, title in enumerate(setup.states, 1)}
        self.back = Button("Back to the models", "Choose another model", setup.leave)
        self.pause = Button("Pause", "Stop for now. What has arrived is kept.", setup.pause, "stop")
        self.resume = Button("Continue", "Go on from where it stopped", self._resume, "download", "primary")
        self.chat = Button("Open the chat", "Talk to the model in your browser", self._open_chat, "link")
        tip = "See the settings for your coding agent or chat program"
        self.agent = Button("Connect a program", tip, self._connect, role="primary")
        buttons = row(self.back, None, self.pause, self.resume, self.chat, self.agent)
        middle = column(None, column(self.title, self.subtitle, spacing=2), *self.steps.values(), buttons, spacing=10)
        middle.addStretch(2)
        self.setLayout(column(scrolled(row(None, (middle, 4), None))))

    def refresh(self) -> None:
        phase, name = self._setup.phase, self._setup.pick.name if self._setup.pick else ""
        self.title.setText(f"{name} is running" if phase == "ready" else f"Setting up {name}")
        self.subtitle.setText(_SUBTITLES.get(phase, ""))
        for title, state in self._setup.states.items():
            self.steps[title].show_state(state)
        ends = {"halted": [self.back, self.resume], "ready": [self.back, self.chat, self.agent]}
        shown = ends.get(phase, [self.pause])
        for button in self.back, self.pause, self.resume, self.chat, self.agent:
            button.setVisible(button in shown)
        if phase != self._phase and self.isVisible():
            shown[-1].setFocus()
        self._phase = phase

    def _resume(self) -> None:
        if self._setup.pick:
            self._setup.begin(self._setup.pick)

    def _open_chat(self) -> None:
        if server := self._setup.server:
            self._workspace.tasks.run(open_web_ui(self._workspace, server))

    def _connect(self) -> None:
        self._setup.leave()
        self._workspace.page_requested.emit("Server")
        self._workspace.tool_requested.emit("Connect")


class Step(QWidget):
    """One line of the checklist, which shows its progress while it is under way."""

    def __init__(self, number: int, title: str) -> None:
        super().__init__()
        self._icon, self._number = ToneIcon(size=22), label(str(number), "muted")
        self._number.setFixedSize(22, 22)
        self._number.setIndent(7)
        self.title, self.note, self.bar = label(title, "heading"), label(role="muted", wrap=True), JobBar()
        text = column(self.title, self.note, self.bar, spacing=4)
        self.setLayout(column(card(row(column(self._icon, self._number, None, spacing=0), (text, 1), spacing=12))))
        self.show_state(StepState())

    def show_state(self, state: StepState) -> None:
        self.bar.follow(state.job)
        self.note.setText(state.note)
        self.note.setVisible(bool(state.note))
        self._icon.show_tone(state.outcome or "info")
        self._icon.setVisible(state.outcome is not None)
        self._number.setVisible(state.outcome is None)
