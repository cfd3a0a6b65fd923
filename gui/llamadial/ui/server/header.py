"""The server's state in two lines, and the buttons that act on it."""

from collections.abc import Callable

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from llamadial.app.servers.session import Session
from llamadial.ui.launching import launch_tuned
from llamadial.ui.theme import Tone
from llamadial.ui.widgets.basics import Button, ElidedLabel, column, copy_button, row
from llamadial.ui.widgets.notices import ToneIcon
from llamadial.ui.workspace import Workspace


def state_text(session: Session) -> str:
    if session.source == "pasted":
        return "It shows a failure" if session.failure else "Read to its end"
    if session.state == "failed":
        return f"Failed; restarting within {session.restart_in:g} s" if session.restart_in else "Failed"
    if session.state == "stopped":
        return "No longer watched" if session.source == "attached" and not session.facts.ended else "Stopped"
    if session.state == "ready" and session.facts.sleeping:
        return "Asleep, with its memory freed; the next request wakes it"
    if session.state == "loading" and session.source == "launched" and session.samples:
        return f"Loading for {session.samples[-1].time - session.samples[0].time:.0f} s"
    return "Loading" if session.facts.loading else session.state.capitalize()


class ServerHeader(QWidget):
    def __init__(self, workspace: Workspace, on_attach: Callable[[], object]) -> None:
        super().__init__()
        self._workspace, self._session = workspace, (session := workspace.session)
        self._icon, self.title, self.details = ToneIcon(size=28), ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.web = Button("Open web UI", "Chat with the model in your browser", self._open_web, "link")
        self.copy = copy_button(
            "Copy API address", "Copy the base URL for OpenAI-style clients", lambda: f"{session.url}/v1"
        )
        self.attach = Button("Attach…", "Watch a server that Llamadial did not start, or read a log", on_attach)
        self.stop = Button(
            "Stop", "End the server and free its memory", lambda: workspace.tasks.run(session.stop()), "stop"
        )
        self.detach = Button("Detach", "Stop watching; the server goes on", lambda: workspace.tasks.run(session.stop()))
        tip = "Start the server that this page shows again or, if there is none, what is in Tune"
        self.launch = Button("Launch", tip, self._launch, "play", "primary")
        text = column(self.title, self.details, spacing=0)
        buttons = self.web, self.copy, self.attach, self.stop, self.detach, self.launch
        self.setLayout(row(self._icon, (text, 1), *buttons))

    def refresh(self) -> None:
        session = self._session
        build, ready = session.command.build if session.command else None, session.state == "ready"
        details = [
            state_text(session),
            session.url if session.active and session.url != session.title else None,
            "attached" if session.source == "attached" and session.active else None,
            f"llama.cpp {version}" if (version := build.version if build else session.facts.version) else None,
            f"process {session.telemetry.pid}" if session.active and session.telemetry.pid else None,
        ]
        for label, text in (self.title, session.title or "Server"), (self.details, " · ".join(filter(None, details))):
            if label.text() != text:
                label.setText(text)
        tone: Tone = "good" if ready else "error" if session.state == "failed" else "info"
        self._icon.show_tone(tone)
        for button in self.web, self.copy:
            button.setVisible(session.active and bool(session.url))
        self.web.setEnabled(ready)
        self.stop.setVisible(session.stoppable)
        self.detach.setVisible(session.source == "attached" and session.active)
        self.launch.setVisible(not session.active)
        self.launch.setText("Launch again" if self._workspace.app.can_start_again else "Launch")

    def _launch(self) -> None:
        if self._workspace.app.can_start_again:
            self._workspace.tasks.run(self._workspace.app.start_again(), "launch")
        else:
            launch_tuned(self._workspace, self)

    def _open_web(self) -> None:
        QDesktopServices.openUrl(QUrl(f"{self._session.url}/"))
