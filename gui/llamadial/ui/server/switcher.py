"""A button for each server, and for each model that a router has loaded. It hides while there is only one."""

from functools import partial

from PySide6.QtWidgets import QWidget

from llamadial.app.servers.pool import Pool
from llamadial.app.servers.session import Session
from llamadial.ui import theme
from llamadial.ui.server.header import state_text, tone_of
from llamadial.ui.widgets.basics import Button, described, row, shortened

_Entry = tuple[Session, str]  # with the router's id of a model, or nothing


class Switcher(QWidget):
    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self._pool = pool
        self.buttons: dict[_Entry, Button] = {}
        self._row = row(spacing=4)
        self.setLayout(row(self._row, None))
        self._drawn: object = None

    def refresh(self) -> None:
        pool = self._pool
        entries = [(one, model) for one in pool.sessions for model in sorted(one.loaded_models) or [""]]
        drawn = [(entry, entry[0].title, entry[0].state, entry[0].port) for entry in entries], theme.colors()
        if drawn != self._drawn:
            self._drawn = drawn
            self._draw(entries)
        for (session, model), button in self.buttons.items():
            button.setChecked(session is pool.shown and model in ("", session.telemetry.model))
        self.setVisible(len(entries) > 1)

    def _draw(self, entries: list[_Entry]) -> None:
        for gone in self.buttons.keys() - set(entries):
            self.buttons[gone].hide()
            self.buttons.pop(gone).deleteLater()
        for place, (session, model) in enumerate(entries):
            if not (button := self.buttons.get((session, model))):
                button = self.buttons[session, model] = Button("", "", partial(self._pool.show, session, model))
                button.setProperty("role", "flat")
                button.setCheckable(True)
            name = f"{session.title}: {model}" if model else session.title
            port = f" · {session.port}" if session.active and session.port else ""
            button.setText(shortened(name, max(10, 100 // len(entries) - 8)) + port)
            button.setIcon(theme.tone_icon(tone_of(session)))
            described(button, name, f"Show {name}. {state_text(session)}.")
            self._row.insertWidget(place, button)
