"""The button that chooses whether Launch replaces a running server, and which presets to leave memory for."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QMenu

from llamadial.app.presets import library
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, add_action, shortened
from llamadial.ui.workspace import Workspace

_TIP = "Share the PC with other servers: launch instead of a running one or beside it, or leave room for a preset"
_LISTED_PRESETS = 30


class PlaceButton(Button):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("", _TIP, icon="server")
        self._workspace, self.tasks = workspace, Tasks(self)
        self.choices = QMenu(self)
        self.choices.aboutToShow.connect(self._fill)
        self.setMenu(self.choices)
        workspace.changed.connect(self._refresh)
        workspace.session_changed.connect(self._refresh)

    def _refresh(self) -> None:
        tuner = self._workspace.tuner
        place, names = self._workspace.app.launcher.place_of(tuner.config), [n.name for n in tuner.scenario.neighbours]
        others = f"{len(names)} others" if names[1:] else shortened("".join(names), 14)
        text = f"Instead of {shortened(place.title, 14)}" if place != "beside" else others and f"Beside {others}"
        if text != self.text().replace("&&", "&"):
            self.setText(text)
            self.set_icon("server")  # set again, since the icon is padded only when text follows it

    def _fill(self) -> None:
        app, menu = self._workspace.app, self.choices
        place = app.launcher.place_of(app.tuner.config)
        menu.clear()
        for session in app.pool.running:
            add_action(menu, f"Instead of {session.title}", partial(app.choose_place, session), session is place)
        if app.pool.running:
            add_action(menu, "Beside what is running", partial(app.choose_place, "beside"), place == "beside")
            menu.addSeparator()
        self.tasks.run(self._list_presets(), "presets")

    async def _list_presets(self) -> None:
        app = self._workspace.app
        placeholder = self.choices.addAction("Save a preset to leave room for it here")
        placeholder.setEnabled(False)
        running = {session.title for session in app.pool.running}
        names = [preset.name for preset in await asyncio.to_thread(library.own_presets) if preset.name not in running]
        for name in sorted(names, key=lambda name: name not in app.reserved)[:_LISTED_PRESETS]:
            toggle = partial(app.leave_room, name, name not in app.reserved)
            add_action(self.choices, f"Leave room for {name}", toggle, name in app.reserved)
        placeholder.setVisible(not names and not running)
