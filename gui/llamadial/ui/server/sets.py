"""Save several presets as a set, see whether they fit together, and start or export them as one."""

import asyncio
from functools import partial
from itertools import cycle
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QStackedWidget, QWidget

from llamadial.app.launch import Target
from llamadial.app.presets import library
from llamadial.app.presets import sets as store
from llamadial.errors import UserError
from llamadial.fit.neighbour import Neighbour
from llamadial.service.install import start_at_login
from llamadial.service.servers.set_exporting import export_set
from llamadial.service.servers.set_pricing import PricedSet, price_set
from llamadial.service.servers.sets import start_set
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.server.placement import ItemisedBars
from llamadial.ui.tune.bars import Bar
from llamadial.ui.widgets import basics
from llamadial.ui.widgets.basics import Button, card, column, described, label, row, shortened
from llamadial.ui.widgets.dialogs import ask_text, pick_save_file
from llamadial.ui.widgets.notices import Banner, EmptyState, ToneIcon
from llamadial.ui.widgets.wording import verdict_text
from llamadial.ui.workspace import Workspace
from llamadial.zoo.exporters import FORMATS
from llamadial.zoo.exporters.together import FORMS

_ABOUT = (
    "A set runs several presets at once, such as a chat model and an embedding model, each on its own port. "
    "Tick presets to see whether they fit together."
)
_NEW = "New set"
_COLOURS = ("weights", "cache", "compute", "projector", "draft", "overhead")


class SetsTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._kept, self._neighbours = workspace, store.Sets(), tuple[Neighbour, ...]()
        self.members: list[str] = []  # in the order in which they were ticked
        self.banner = Banner(closable=True)
        self.tasks = Tasks(self, self.banner.say)
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState("Several servers, started as one", _ABOUT))
        self._body.addWidget(basics.scrolled(column(self._results(), None)))
        self.setLayout(row(self._form(), (column(self.banner, (self._body, 1)), 1), spacing=10))
        workspace.presets_changed.connect(self._read_again)
        workspace.machine_changed.connect(self._price_again)
        workspace.session_changed.connect(self._follow_servers)
        self._enable()

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._read_again()

    def _form(self) -> QWidget:
        self.sets = basics.combo("Set", "A saved set, or a new one")
        self.sets.activated.connect(self._choose)
        self.presets = described(QListWidget(), "Presets in the set", "They start in the order in which you tick them")
        self.presets.setUniformItemSizes(True)
        self.presets.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.presets.itemChanged.connect(self._ticked)
        self.save = Button("Save set", "Keep the ticked presets as a set", self._save, "save")
        self.delete = Button("", "Forget this set; its presets stay", lambda: self.tasks.run(self._delete()), "trash")
        self.login = basics.check_box("Start it at login", "Open Llamadial in the tray at login, and start this set")
        self.login.clicked.connect(lambda on: self.tasks.run(self._start_at_login(on)))
        side = card(row((self.sets, 1), self.delete), (self.presets, 1), self.login, self.save)
        side.setFixedWidth(320)
        return side

    def _results(self) -> QWidget:
        self._icon, self.verdict = ToneIcon(size=24), label(role="title")
        self.bars, self.ports = ItemisedBars(), label(role="muted", wrap=True)
        described(self.bars, "Memory of the set", "What each preset is estimated to take of each card and of RAM")
        tip = "Launch each preset in turn, beside whatever is running"
        self.start = Button("Start set", tip, partial(self._start, False), "play", "primary")
        tip = "Stop the servers that are not in this set, and then launch it"
        self.alone = Button("Stop the others and start", tip, partial(self._start, True))
        self.export = Button("Export", "Write the set for llama-swap or Docker Compose", icon="export")
        self.export.setMenu(menu := QMenu(self))
        for form in FORMS:
            pick = partial(pick_save_file, self, "Save the export", FORMATS[form].filename)
            basics.add_action(menu, f"{FORMATS[form].label}…", partial(pick, partial(self.write_to, form)))
        heading = row(self._icon, (self.verdict, 1), self.export, self.alone, self.start)
        return card(heading, self.bars, self.ports, spacing=12)

    @property
    def _name(self) -> str | None:
        return self.sets.currentText() if self.sets.currentIndex() > 0 else None

    def _enable(self) -> None:
        name = self._name
        self.save.setEnabled(bool(self.members) and self.members != self._kept.sets.get(name or ""))
        self.delete.setEnabled(name is not None)
        self.login.setEnabled(name is not None)
        self.login.setChecked(name is not None and name == self._kept.at_login)
        running = {session.title for session in self._workspace.pool.running}
        self.alone.setVisible(bool(running - set(self.members)))
        self.start.setEnabled(not running.issuperset(self.members))

    def _read_again(self) -> None:
        self.tasks.run(self._read(self._name), "read")

    async def _read(self, name: str | None) -> None:
        names = [preset.name for preset in await asyncio.to_thread(library.own_presets)]
        before, self._kept = self._kept, await asyncio.to_thread(store.SETS.load)
        name = name if self.sets.count() else next(iter(self._kept.sets), None)
        self.sets.clear()
        self.sets.addItems([_NEW, *self._kept.sets])
        self.sets.setCurrentIndex([None, *self._kept.sets].index(name) if name in self._kept.sets else 0)
        self.presets.clear()
        self.presets.addItems(names)
        unchanged = before.sets.get(name or "") == self._kept.sets.get(name or "")
        self._show([one for one in self.members if one in names] if unchanged else self._kept.sets.get(name or "", []))

    def _choose(self) -> None:
        self._show(self._kept.sets.get(self._name or "", []))

    def _show(self, members: list[str]) -> None:
        self.members = list(members)
        self.presets.blockSignals(True)
        for item in map(self.presets.item, range(self.presets.count())):
            item.setCheckState(Qt.CheckState.Checked if item.text() in members else Qt.CheckState.Unchecked)
        self.presets.blockSignals(False)
        self._price_again()

    def _ticked(self, item: QListWidgetItem) -> None:
        ticked = item.checkState() == Qt.CheckState.Checked
        self.members = [one for one in self.members if one != item.text()] + [item.text()] * ticked
        self.banner.hide()
        self._price_again()

    def _others(self) -> tuple[Neighbour, ...]:
        return tuple(one for one in self._workspace.pool.neighbours() if one.name not in self.members)

    def _follow_servers(self) -> None:
        if self.isVisible():
            self._enable() if self._others() == self._neighbours else self._price_again()

    def _price_again(self) -> None:
        self._enable()
        self._neighbours = self._others()
        if self.isVisible():
            self.tasks.run(self._price(), "price")

    async def _price(self) -> None:
        computer, members, priced = self._workspace.computer, list(self.members), None
        try:
            if members:
                target = Target(computer.machine, computer.build, neighbours=self._neighbours)
                priced = await asyncio.to_thread(price_set, members, target)
        except UserError:
            self._body.setCurrentIndex(0)
            raise
        self._body.setCurrentIndex(1 if priced else 0)
        if priced:
            self._icon.show_tone(theme.VERDICT_TONE[priced.worst.verdict])
            self.verdict.setText(verdict_text(priced.worst))
            self.bars.show_bars(_bars(priced))
            ports = {one.title: one.port for one in self._workspace.pool.running}
            listed = (f"{name} on port {ports.get(name, one.port) or 'any'}" for name, one in priced.launches.items())
            self.ports.setText(" · ".join(listed))

    def _save(self) -> None:
        async def save(name: str, replace: bool) -> None:
            await self._read(await asyncio.to_thread(store.save_set, name, self.members, replace))
            self._workspace.app.presets_changed.emit()

        if self._name:
            self.tasks.run(save(self._name, True))
        else:
            suggested = " + ".join(self.members)[:200] if self.members[1:] else ""
            ask_text(self, "Save the set", "Its name", lambda name: self.tasks.run(save(name, False)), suggested)

    async def _delete(self) -> None:
        if name := self._name:
            if name == self._kept.at_login:
                await asyncio.to_thread(start_at_login, None)
            await asyncio.to_thread(store.remove_set, name)
            await self._read(None)
            self.banner.say(f"“{name}” is forgotten. Its presets stay ticked, should you want it back.", "info")
            self._workspace.app.presets_changed.emit()

    async def _start_at_login(self, on: bool) -> None:
        try:
            self._kept.at_login = await asyncio.to_thread(start_at_login, self._name if on else None)
        finally:
            self._enable()

    def _start(self, alone: bool) -> None:
        app = self._workspace.app
        self.setFocus()  # the button is about to be disabled
        if not app.tasks.busy("set"):
            app.tasks.run(start_set(list(self.members), app.pool, app.launcher, alone), "set")

    def write_to(self, form: str, path: Path) -> None:
        async def write() -> None:
            target = Target(self._workspace.computer.machine, self._workspace.computer.build)
            result = await asyncio.to_thread(export_set, form, self._name or "set", self.members, target)
            await asyncio.to_thread(result.save, path)
            self.banner.say(" ".join([f"Saved in {path}.", *result.warnings]), "warning" if result.warnings else "good")

        self.tasks.run(write())


def _bars(priced: PricedSet) -> list[Bar]:
    machine, neighbours, colours = priced.loaded.machine, priced.loaded.neighbours, cycle(_COLOURS)
    named = [
        (shortened(one.name, 40), next(colours) if one.name in priced.launches else "neighbour") for one in neighbours
    ]
    places = [
        (gpu.name, gpu.total_mib, gpu.busy_mib, [one.gpu_mib(machine)[card] for one in neighbours])
        for card, gpu in enumerate(machine.gpus)
    ]
    bars = []
    for title, total, busy, held in [
        *places,
        ("RAM", machine.ram_mib, machine.ram_busy_mib, [n.host_mib for n in neighbours]),
    ]:
        parts = [(name, colour, mib) for (name, colour), mib in zip(named, held, strict=True)]
        bars.append(Bar(title, [*parts, ("Other programs", "other", busy - sum(held))], total, total and total - busy))
    return bars
