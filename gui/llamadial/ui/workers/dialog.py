"""The dialog that adds RPC workers, shows their cards and chooses which to use."""

import asyncio

from PySide6.QtWidgets import QStackedWidget, QWidget
from shiboken6 import isValid

from llamadial.app.host.workers import known
from llamadial.app.host.workers.known import Worker
from llamadial.base import host
from llamadial.config.endpoints import DEFAULT_WORKER_PORT
from llamadial.hardware.cards import CARDS
from llamadial.ui import theme
from llamadial.ui.widgets.basics import Button, check_box, column, combo, holder, label, line_edit, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.notices import EmptyState
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.widgets.wording import NETWORKS
from llamadial.ui.workers.sharing import SharingCard
from llamadial.ui.workspace import Workspace

_ABOUT = "A worker lends its PC’s cards to a llama-server here, over llama.cpp’s RPC. Both need the same llama.cpp."
_NONE_YET = "On the other PC, turn on sharing here or run “llamadial worker”. Then add its address."


class WorkersDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__("Borrowed cards", parent)
        self._workspace = workspace
        tip = "The worker’s name or IPv4 address, and its port (--rpc)"
        self.address = line_edit("Address", tip, f"Address, such as 192.168.1.20:{DEFAULT_WORKER_PORT}")
        self.add = Button("Add", "Ask this worker for its cards, and use them", self._add, "plus", "primary")
        self.add.setDefault(True)
        self.again = Button("Ask again", "Ask each worker that is not in use for its free memory", self._ask, "refresh")
        self.table = Table("Workers", self._columns(), lambda worker: worker.endpoint)
        self.problem, self.stack = label(role="muted", wrap=True), QStackedWidget()
        self.stack.addWidget(EmptyState("No workers yet", _NONE_YET))
        self.stack.addWidget(holder(column((self.table, 1), self.problem, self._make_actions())))
        self.sharing = SharingCard(workspace.computer)
        heading = column(label("Borrowed cards", "title"), label(_ABOUT, "muted", wrap=True), spacing=2)
        self.lay_out(heading, row((self.address, 1), self.add, self.again), (self.stack, 1), self.sharing)
        self.sharing.setHidden(host.other() is not None)
        self.resize(880, 540)
        self.address.textChanged.connect(self._show_state)
        self.table.selected.connect(self._show_state)
        workspace.machine_changed.connect(self._list)
        self._list()
        self._ask()

    def _make_actions(self) -> QWidget:
        self.used = check_box("Use for this model", "Add its cards to what is being tuned (--rpc)")
        self.used.clicked.connect(lambda used: self._workspace.tuner.use_worker(self._endpoint, used))
        tip = "RPC does not tell what a worker’s cards are. The speed estimate needs that."
        self.card = combo("Its card", tip)
        self.card.setMaxVisibleItems(20)
        self.card.addItem("Not stated")
        for card in CARDS:
            self.card.addItem(card.name, card.name)
        self.network = combo("Network", "The slowest link on the way to it. Automatic is this PC’s own link.")
        for text, megabits in {"Automatic": None, **NETWORKS}.items():
            self.network.addItem(text, megabits)
        self.card.activated.connect(lambda: self._describe(card=self.card.currentData()))
        self.network.activated.connect(lambda: self._describe(megabits=self.network.currentData()))
        self.remove = Button("Remove", "Forget this worker, and stop using it here", self._remove, "trash")
        return holder(row(self.used, None, label("Its card"), self.card, label("Network"), self.network, self.remove))

    @property
    def _endpoint(self) -> str:
        return worker.endpoint if (worker := self.table.current()) else ""

    def _ask(self) -> None:
        computer = self._workspace.computer
        asking = self.tasks.run(computer.refresh_workers(list(computer.workers), retime=True), "ask")
        asking.add_done_callback(lambda _: self._show_state() if isValid(self) else None)
        self._show_state()

    def _add(self) -> None:
        async def add(typed: str) -> None:
            worker = await asyncio.to_thread(known.add, typed, computer.build)
            self._workspace.tuner.use_worker(worker.endpoint, True)
            await computer.refresh_workers()
            self.table.select(lambda listed: listed.endpoint == worker.endpoint)
            self.address.clear()
            self.banner.say("")

        computer = self._workspace.computer
        self.banner.say(f"Asking {self.address.text().strip()[:80]}…", "info")
        self.tasks.run(add(self.address.text()), "add")

    def _describe(self, **stated: str | float | None) -> None:
        async def describe(endpoint: str) -> None:
            await asyncio.to_thread(lambda: known.describe(endpoint, **stated))
            await self._workspace.computer.refresh_workers()

        self.tasks.run(describe(self._endpoint))

    def _remove(self) -> None:
        self._workspace.tuner.use_worker(self._endpoint, False)
        self.tasks.run(self._workspace.computer.forget_worker(self._endpoint))

    def _list(self) -> None:
        self.table.show_rows(list(self._workspace.computer.workers.values()))
        if self.table.current() is None:
            self.table.select(lambda _: True)
        self.stack.setCurrentIndex(int(bool(self.table.rows)))
        self._show_state()

    def _show_state(self) -> None:
        self.add.setEnabled(bool(self.address.text().strip()))
        self.again.setEnabled(bool(self.table.rows) and not self.tasks.busy("ask"))
        worker = self.table.current()
        for control in self.used, self.card, self.network, self.remove:
            control.setEnabled(worker is not None)
        if worker:
            self.problem.setText(worker.problem)
            self.problem.setVisible(bool(worker.problem))
            self.used.setChecked(worker.endpoint in self._workspace.tuner.endpoints)
            self.card.setCurrentIndex(max(self.card.findData(worker.card), 0))
            speeds: list[float | None] = [None, *NETWORKS.values()]
            self.network.setCurrentIndex(speeds.index(worker.megabits) if worker.megabits in speeds else -1)

    def _columns(self) -> list[Column[Worker]]:
        return [
            Column("Worker", lambda worker: worker.endpoint, 190),
            Column("State", _state, 130, tone=_tone, tip=lambda worker: worker.problem or _state(worker)),
            Column("Cards", lambda worker: worker.devices_text),
            Column("Round trip", lambda worker: worker.round_trip_text, 100, right=True),
            Column("RPC", lambda worker: worker.answer.protocol if worker.answer else "", 70, right=True),
        ]


def _state(worker: Worker) -> str:
    return "In use" if worker.in_use else "Not usable" if worker.problem else "Ready"


def _tone(worker: Worker) -> theme.Tone:
    return "info" if worker.in_use else "error" if worker.problem else "good"
