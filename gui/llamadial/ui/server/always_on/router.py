"""A running router's models: load and unload them, and swap the one behind the stable name."""

import contextlib
from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from llamadial.errors import UserError
from llamadial.server.api.router import RoutedModel, list_models, unload
from llamadial.service.mirror import Server
from llamadial.service.servers import router
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.server.always_on.models import model_table
from llamadial.ui.widgets.basics import Button, column, copy_button, label, row
from llamadial.ui.widgets.notices import Banner
from llamadial.ui.workspace import Workspace


class RouterView(QWidget):
    def __init__(self, workspace: Workspace, banner: Banner) -> None:
        super().__init__()
        self._workspace, self._banner, self._server = workspace, banner, Server()
        self.tasks = Tasks(self, banner.say)
        self.table, self._address = model_table(lambda: self._server), label(role="muted", wrap=True)
        self.table.selected.connect(self._enable)
        self.load = Button("Load", "Load it now, to spare a program the wait", lambda: self._act(self._load), "play")
        self.table.activated.connect(self.load.click)
        self.unload = Button("Unload", "Free its memory until it is asked for", lambda: self._act(self._unload), "stop")
        tip = "Load this preset for the programs that ask for the stable name"
        self.swap = Button("Put behind the stable name", tip, lambda: self._act(self._swap), "link")
        self._copy = copy_button("Copy name", "Copy the model name for a program’s settings", self._chosen_name)
        self.setLayout(column(self._address, (self.table, 1), row(self.load, self.unload, self.swap, None, self._copy)))
        self._poll = QTimer(self, interval=2000)
        self._poll.timeout.connect(self._look)

    def show_router(self, server: Server) -> None:
        if server is not self._server:
            self._server = server
            self.table.show_rows(())
            self._look()
        self._enable()

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._poll.start()
        self._look()

    @qt_override
    def hideEvent(self, event: QHideEvent) -> None:
        self._poll.stop()

    def _chosen_name(self) -> str:
        model = self.table.current()
        return model.id if model else ""

    def _enable(self) -> None:
        model, routing = self.table.current(), self._server.routing
        alias = routing.settings.alias if routing else ""
        self._address.setText(f"Programs connect to {self._server.url}/v1. A model loads when it is first asked for.")
        self.load.setEnabled(bool(model and not model.running))
        self.unload.setEnabled(bool(model and model.running))
        self._copy.setEnabled(model is not None)
        self.swap.setVisible(bool(alias))
        self.swap.setEnabled(bool(routing and model and model.id != alias and routing.preset_of(model.id)))

    def _look(self) -> None:
        if not self.tasks.busy("list"):
            self.tasks.run(self._list(), "list")

    async def _list(self) -> None:
        with contextlib.suppress(UserError):  # a router that does not answer is reported with the server's findings
            if client := await self._server.connect():
                models, routing = await list_models(client), self._server.routing
                stable = routing.settings.alias if routing else None
                ours = [one for one in models if not routing or one.running or routing.preset_of(one.id)]
                self.table.show_rows(sorted(ours, key=lambda model: model.id != stable))
                if self.table.current() is None:
                    self.table.selectRow(0)
                self._enable()

    def _act(self, action: Callable[[RoutedModel], Coroutine[Any, Any, None]]) -> None:
        async def act(model: RoutedModel) -> None:
            self._banner.hide()
            QTimer.singleShot(200, self, self._look)
            try:
                await action(model)
            finally:
                await self._list()

        if model := self.table.current():
            self.table.setFocus()  # the button is about to be disabled, and the focus would go to a switch below
            self.tasks.run(act(model), "act")

    async def _load(self, model: RoutedModel) -> None:
        await (await self._workspace.pool.service()).call(router.load, self._server.id, model.id)

    async def _unload(self, model: RoutedModel) -> None:
        if client := await self._server.connect():
            await unload(client, model.id)

    async def _swap(self, model: RoutedModel) -> None:
        if (routing := self._server.routing) and (name := routing.preset_of(model.id)):
            link = await self._workspace.pool.service()
            await link.call(router.swap, self._server.id, name)
            self._workspace.app.presets_changed.emit()
            await link.call(router.load, self._server.id, routing.settings.alias)
