"""The server's state in two lines, and the buttons that act on it."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from llamadial.base import host
from llamadial.ui.hosts.route import open_web_ui
from llamadial.ui.launching import launch_tuned
from llamadial.ui.server.switcher import Switcher, state_text, tone_of
from llamadial.ui.widgets.basics import LAUNCH_KEYS, SAVE_KEYS, Button, ElidedLabel, column, described, row
from llamadial.ui.widgets.notices import ToneIcon
from llamadial.ui.workspace import Workspace
from llamadial.ui.zoo.save import SaveDialog


class ServerHeader(QWidget):
    def __init__(self, workspace: Workspace, on_attach: Callable[[], object]) -> None:
        super().__init__()
        self._workspace, run = workspace, workspace.tasks.run
        self._icon, self.title, self.details = ToneIcon(size=28), ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.switcher = Switcher(workspace.pool)
        self.progress = described(QProgressBar(), "Progress of the load", "How much of the weights has been read")
        self.web = Button("Open web UI", "Chat with the model in your browser", self._open_web, "link")
        self.progress.setFixedWidth(self.web.sizeHint().width())  # it takes that button's place during a load
        self.attach = Button("Attach…", "Watch a server that Llamadial did not start, or read a log", on_attach)
        self.save = Button("Save", "Keep this server’s settings as a preset", lambda: run(self._save()), "save")
        self.restart = Button("Restart", "Stop it, and start it again as it is", self._launch, "refresh")
        self.stop = Button("Stop", "End the server and free its memory", self._stop, "stop")
        self.detach = Button("Detach", "Stop watching; the server goes on", self._stop)
        self.dismiss = Button("Close", "Take it off this page", lambda: run(workspace.pool.close(workspace.session)))
        tip = "Start the server that this page shows again or, if there is none, what is in Tune"
        self.launch = Button("Launch", tip, self._launch, "play", "primary")
        for button, keys in (self.launch, LAUNCH_KEYS), (self.restart, LAUNCH_KEYS), (self.save, SAVE_KEYS):
            button.press_on(keys)
        for top in self.title, self.switcher:  # the same height, so that nothing moves when one replaces the other
            top.setFixedHeight(self.fontMetrics().height() + 14)
        text = column(self.title, self.switcher, self.details, spacing=0)
        tools = self.progress, self.web, self.attach, self.save
        self.setLayout(
            row(self._icon, (text, 1), *tools, self.restart, self.stop, self.detach, self.dismiss, self.launch)
        )

    def refresh(self) -> None:
        session = self._workspace.session
        build, ready = session.command.build if session.command else None, session.state == "ready"
        details = [
            state_text(session),
            "for embeddings or ranks" if session.embeds else None,
            session.url if session.active and session.url != session.title else None,
            f"on {host.name()}" if host.other() and session.active else None,
            "stays when you quit" if session.kept and session.stoppable else None,
            "attached" if session.source == "attached" and session.active else None,
            build.title if build else session.facts.version and f"llama.cpp {session.facts.version}",
            f"process {session.telemetry.pid}" if session.active and session.telemetry.pid else None,
        ]
        for label, text in (self.title, session.title or "Server"), (self.details, " · ".join(filter(None, details))):
            if label.text() != text:
                label.setText(text)
        self.switcher.refresh()
        self.title.setVisible(self.switcher.isHidden())
        self._icon.show_tone(tone_of(session))
        loading, done = session.state == "loading" and session.source == "launched", session.telemetry.progress
        self.progress.setVisible(loading)
        self.progress.setMaximum(0 if loading and done is None else 100)
        self.progress.setValue(round(100 * (done or 0)))
        self.web.setVisible(ready and bool(session.url) and not session.embeds)
        self.attach.setVisible(bool(session.source))  # without a server, the empty page has its own button for this
        self.save.setVisible(session.launch is not None)
        self.restart.setVisible(session.active and session.stoppable)
        self.dismiss.setVisible(
            not (session.active or session.stoppable)
            and (len(self.switcher.buttons) > 1 or bool(session.failure and session.kept))
        )
        self.stop.setVisible(session.stoppable)
        self.detach.setVisible(session.source == "attached" and session.active)
        self.launch.setVisible(not session.active)
        self.launch.setText("Launch again" if self._workspace.app.can_start_again else "Launch")

    def _stop(self) -> None:
        self._workspace.tasks.run(self._workspace.pool.stop([self._workspace.session]))

    def _launch(self) -> None:
        if self._workspace.app.can_start_again:
            self._workspace.tasks.run(self._workspace.app.start_again(), "launch")
        else:
            launch_tuned(self._workspace, self)

    async def _save(self) -> None:
        await self._workspace.app.tune_with()
        SaveDialog(self._workspace, self).open()

    def _open_web(self) -> None:
        self._workspace.tasks.run(open_web_ui(self._workspace, self._workspace.session))
