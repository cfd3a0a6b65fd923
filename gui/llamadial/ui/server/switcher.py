"""A row with a button for each server and for each model that a router has loaded. It hides if there is only one."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from llamadial.editor.servers import ShownServers
from llamadial.service.mirror import Server
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import Button, described, row

_Entry = tuple[Server, str]  # a server, and the id of a router's model or ""
_AROUND_NAME = 40  # pixels of a button's icon, padding and gap


def state_text(session: Server) -> str:
    if session.source == "pasted":
        return "It shows a failure" if session.failure else "Read to its end"
    if session.state == "failed":
        return f"Failed; restarting within {session.restart_in:g} s" if session.restart_in else "Failed"
    if session.state == "stopped":
        return "No longer watched" if session.source == "attached" and not session.facts.ended else "Stopped"
    if session.asleep:
        return "Asleep, with its memory freed; the next request wakes it"
    if session.state == "loading" and session.source == "launched" and session.samples:
        return f"Loading for {session.samples[-1].time - session.samples[0].time:.0f} s"
    if session.state == "ready" and session.routing and not session.loaded_models:
        return "Ready; a model loads when it is asked for"
    return "Loading" if session.facts.loading else session.state.capitalize()


def short_state(session: Server) -> str:
    return "Asleep" if session.asleep else session.state.capitalize()


def tone_of(session: Server) -> theme.Tone:
    return "good" if session.state == "ready" else "error" if session.state == "failed" else "info"


def _name(session: Server, model: str) -> str:
    name = f"{session.title}: {model}" if model else session.title
    asleep = session.model_state(model) == "sleeping" if model else session.asleep
    return f"{name} (asleep)" if asleep else name


class Switcher(QWidget):
    def __init__(self, pool: ShownServers) -> None:
        super().__init__()
        self._pool = pool
        self.buttons: dict[_Entry, Button] = {}
        self._row = row(spacing=4)
        self.setLayout(row(self._row, None))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._drawn: object = None

    def refresh(self) -> None:
        pool = self._pool
        listed = (one for one in pool.sessions if one is pool.shown or one.state != "stopped")
        entries = [(one, model) for one in listed for model in sorted(one.loaded_models) or [""]]
        drawn = [(entry, _name(*entry), entry[0].state) for entry in entries], theme.colors(), self.width()
        if drawn != self._drawn:
            self._drawn = drawn
            self._draw(entries)
        for (session, model), button in self.buttons.items():
            button.setChecked(session is pool.shown and model in ("", session.telemetry.model))
        self.setVisible(len(entries) > 1)

    @qt_override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def _draw(self, entries: list[_Entry]) -> None:
        for gone in self.buttons.keys() - set(entries):
            self.buttons[gone].hide()
            self.buttons.pop(gone).deleteLater()
        room = self.width() // len(entries) - _AROUND_NAME
        for place, (session, model) in enumerate(entries):
            if not (button := self.buttons.get((session, model))):
                button = self.buttons[session, model] = Button("", "", partial(self._pool.show, session, model))
                button.setProperty("role", "flat")
                button.setCheckable(True)
            name = _name(session, model)
            button.setText(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room))
            button.setIcon(theme.tone_icon(tone_of(session)))
            described(button, name, f"Show {name}. {state_text(session)}.")
            self._row.insertWidget(place, button)
