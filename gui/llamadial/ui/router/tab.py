"""Serve several presets at one address, load and unload them, and swap the one behind the stable name."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from llamadial.app.launch import Target
from llamadial.app.presets import library
from llamadial.errors import UserError
from llamadial.server.api.client import Client
from llamadial.server.api.router import RoutedModel, list_models, unload
from llamadial.service.servers import router
from llamadial.service.servers.routing import Routing
from llamadial.service.servers.session import Session
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.router.form import RouterForm
from llamadial.ui.router.models import model_table, plan_table
from llamadial.ui.widgets.basics import Button, card, column, copy_button, holder, label, row
from llamadial.ui.widgets.notices import EmptyState, FindingList, Toast
from llamadial.ui.workspace import Workspace

_ABOUT = (
    "A router loads whichever preset a client asks for. Give your clients the stable name once, and swap the model "
    "behind it here. {}"
)


class RouterTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.banner, self.findings, self.form = Toast(self), FindingList(), RouterForm()
        self.tasks = Tasks(self, self.banner.say)
        tip = "Start llama-server with --models-preset"
        self.start = Button("Start router", tip, lambda: self.tasks.run(self._start(), "start"), "play", "primary")
        side = card((self.form, 1), self.start)
        side.setFixedWidth(320)
        self._empty = EmptyState("Several models, one address", "")
        self._body = QStackedWidget()
        self._body.addWidget(self._empty)
        self._body.addWidget(self._models_view())
        self.planned = plan_table()
        self._body.addWidget(self.planned)
        self.setLayout(row(side, (column(self.findings, (self._body, 1)), 1), spacing=10))
        self._poll = QTimer(self, interval=2000)
        self._poll.timeout.connect(self._look)
        self.form.edited.connect(lambda: self.tasks.run(self._edited(), "check"))
        workspace.presets_changed.connect(lambda: self.tasks.run(self._read(), "read"))
        workspace.session_changed.connect(self._refresh)
        self._refresh()
        self.tasks.run(self._read(), "read")

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._poll.start()
        self._look()

    @qt_override
    def hideEvent(self, event: QHideEvent) -> None:
        self._poll.stop()

    def _models_view(self) -> QWidget:
        self.table, self._address = model_table(self._router), label(role="muted", wrap=True)
        self.table.selected.connect(self._refresh)
        self.load = Button("Load", "Load it now, to spare a client the wait", lambda: self._act(self._load), "play")
        self.table.activated.connect(self.load.click)
        self.unload = Button("Unload", "Free its memory until it is asked for", lambda: self._act(self._unload), "stop")
        tip = "Load this preset for the clients that ask for the stable name"
        self.swap = Button("Put behind the stable name", tip, lambda: self._act(self._swap), "link")
        self._copy = copy_button("Copy name", "Copy the model name for a client’s settings", self._chosen_name)
        buttons = row(self.load, self.unload, self.swap, None, self._copy)
        return holder(column(self._address, (self.table, 1), buttons))

    def _router(self) -> Session:
        """The server that is shown if that is a router, or else our own."""
        shown = self._workspace.session
        return shown if _routes(shown) else self._place() or shown

    def _client(self) -> Client | None:
        return session.client if _routes(session := self._router()) else None

    def _ours(self) -> Routing | None:
        command = self._router().command
        return command if isinstance(command, Routing) else None

    def _chosen_name(self) -> str:
        model = self.table.current()
        return model.id if model else ""

    def _refresh(self) -> None:
        running, model, routing = self._client() is not None, self.table.current(), self._ours()
        self._body.setCurrentIndex(1 if running else 2 if self.planned.rows else 0)
        self.start.setText("Restart router" if self._place() else "Start router")
        self.start.setEnabled(bool(self.form.presets.count()))
        next_step = "Tick presets, and start it." if self.start.isEnabled() else "First save a preset in Tune."
        self._empty.text.setText(_ABOUT.format(next_step))
        self._address.setText(f"Clients connect to {self._router().url}/v1. A model loads when it is first asked for.")
        self.load.setEnabled(bool(model and not model.running))
        self.unload.setEnabled(bool(model and model.running))
        self._copy.setEnabled(model is not None)
        self.swap.setVisible(bool(routing and routing.plan.alias))
        self.swap.setEnabled(bool(routing and model and model.id != routing.plan.alias and routing.preset_of(model.id)))

    def _look(self) -> None:
        if not self.tasks.busy("list"):
            self.tasks.run(self._list(), "list")

    async def _list(self) -> None:
        if client := self._client():
            with contextlib.suppress(UserError):  # a router that does not answer is reported with the server's findings
                models, routing = await list_models(client), self._ours()
                stable = routing.plan.alias if routing else None
                ours = [one for one in models if not routing or one.running or routing.preset_of(one.id)]
                self.table.show_rows(sorted(ours, key=lambda model: model.id != stable))
                if self.table.current() is None:
                    self.table.selectRow(0)

    async def _read(self) -> None:
        names = [preset.name for preset in await asyncio.to_thread(library.own_presets)]
        self.form.show_plan(await asyncio.to_thread(router.kept_plan), names)
        self._refresh()
        await self._check()

    async def _edited(self) -> None:
        await asyncio.sleep(0.3)
        await asyncio.to_thread(router.keep_plan, self.form.plan())
        await self._check()

    async def _check(self) -> None:
        """Say what fits together, and what is wrong with the choice, before it is started."""
        self.banner.hide()
        plan, app = self.form.plan(), self._workspace.app
        routing = None
        try:
            if plan.presets:
                neighbours = app.launcher.neighbours_at(self._place() or "beside")
                target = Target(app.computer.machine, app.computer.build, neighbours=neighbours)
                routing = await asyncio.to_thread(router.work_out, plan, target)
        finally:
            self.findings.show_findings(list(routing.findings()) if routing else ())
            self.planned.show_rows([(routing, name) for name in routing.launches] if routing else ())
            self._refresh()

    def _place(self) -> Session | None:
        """Our router, which a new one replaces."""
        return next((one for one in self._workspace.pool.running if isinstance(one.command, Routing)), None)

    async def _start(self) -> None:
        app, plan = self._workspace.app, self.form.plan()
        await asyncio.to_thread(router.keep_plan, plan)
        self.banner.hide()
        target = Target(await app.computer.read_machine(app.computer.build), app.computer.build)
        if session := await router.start_among(app.launcher, plan, target, self._place()):
            self.table.show_rows(())
            if not await session.wait_ready() and session.failure:
                raise UserError(session.failure.message)
            await self._list()

    def _act(self, action: Callable[[RoutedModel], Coroutine[Any, Any, None]]) -> None:
        async def act(model: RoutedModel) -> None:
            self.banner.hide()
            QTimer.singleShot(200, self, self._look)
            try:
                await action(model)
            finally:
                await self._list()

        if model := self.table.current():
            self.tasks.run(act(model), "act")

    async def _load(self, model: RoutedModel) -> None:
        await router.load(self._router(), model.id)

    async def _unload(self, model: RoutedModel) -> None:
        if client := self._client():
            await unload(client, model.id)

    async def _swap(self, model: RoutedModel) -> None:
        if (routing := self._ours()) and (name := routing.preset_of(model.id)):
            session = self._router()
            routing = await router.swap(session, routing, name)
            self.form.target = name
            await asyncio.to_thread(router.keep_plan, self.form.plan())
            await router.load(session, routing.plan.alias)


def _routes(session: Session) -> bool:
    return session.state == "ready" and bool(session.facts.router or (session.command and not session.launch))
