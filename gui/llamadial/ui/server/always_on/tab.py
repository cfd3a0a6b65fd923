"""Make a set of presets, see whether it fits, and leave it running."""

import asyncio
from functools import partial
from itertools import cycle
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from llamadial.app.launch import Target
from llamadial.app.presets import elsewhere
from llamadial.app.presets.on_demand import priced_set
from llamadial.app.presets.routing import Routing
from llamadial.app.presets.set_exporting import export_set
from llamadial.app.presets.sets import PresetSet, Sets, load_sets
from llamadial.app.presets.together import PricedSet
from llamadial.editor.sets import SetStatus, neighbours_of, set_status, store_set, suggested_name
from llamadial.errors import UserError
from llamadial.fit.neighbour import Neighbour
from llamadial.service import install
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.server.always_on.form import SetForm
from llamadial.ui.server.always_on.models import member_table, plan_table
from llamadial.ui.server.always_on.router import RouterView
from llamadial.ui.server.always_on.staying import StayingCard
from llamadial.ui.server.placement import ItemisedBars
from llamadial.ui.tune.bars import Bar
from llamadial.ui.widgets import basics
from llamadial.ui.widgets.basics import Button, ElidedLabel, card, column, described, holder, label, row, shortened
from llamadial.ui.widgets.dialogs import ask_text, pick_save_file
from llamadial.ui.widgets.notices import Banner, EmptyState, FindingList, ToneIcon
from llamadial.ui.widgets.wording import verdict_text
from llamadial.ui.workspace import Workspace
from llamadial.zoo.exporters import FORMATS
from llamadial.zoo.exporters.together import FORMS

_ABOUT = (
    "A set is one or more presets, such as a chat model and an embedding model, that keep running when you close "
    "the window. {}"
)
_COLOURS = ("weights", "cache", "compute", "projector", "draft", "overhead")
_TYPING_SECONDS = 0.2


class AlwaysOnTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._kept, self._names = workspace, Sets(), list[str]()
        self._neighbours: tuple[Neighbour, ...] = ()
        self._priced: PricedSet | Routing | None = None
        self.banner = Banner(closable=True)
        self.tasks = Tasks(self, self.banner.say)
        self.router, self.staying = RouterView(workspace, self.banner), StayingCard(workspace, self.banner)
        self._empty = EmptyState("Servers that are always there", "")
        self._body = QStackedWidget()
        self._body.addWidget(self._empty)
        self._body.addWidget(self._results())
        sets = row(self._side(), (column(self.banner, (self._body, 1)), 1), spacing=10)
        self.setLayout(column((sets, 1), self.staying, spacing=10))
        workspace.presets_changed.connect(self._read_again)
        workspace.machine_changed.connect(self._price_again)
        workspace.session_changed.connect(self._follow_servers)
        self._refresh()

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._read_again()

    def _side(self) -> QWidget:
        self.sets, self.form = basics.combo("Set", "A saved set, or a new one"), SetForm()
        self.sets.activated.connect(self._choose)
        self.form.edited.connect(self.banner.hide)
        self.form.edited.connect(self._price_again)
        self.save = Button("Save set", "Keep the ticked presets as a set", self._ask_and_save, "save")
        self.delete = Button("", "Forget this set; its presets stay", lambda: self.tasks.run(self._delete()), "trash")
        side = card(row((self.sets, 1), self.delete), (self.form, 1), self.save)
        side.setFixedWidth(330)
        return side

    def _results(self) -> QWidget:
        self._icon, self.verdict, self.findings = ToneIcon(size=24), ElidedLabel(role="title"), FindingList()
        self.bars, self.note, self.planned = ItemisedBars(), label(role="muted", wrap=True), plan_table()
        described(self.bars, "Memory of the set", "What each preset is estimated to take of each card and of RAM")
        tip = "Save the set and launch it beside whatever is running. It keeps running until you stop it."
        self.start = Button("Start set", tip, partial(self._start, False), "play", "primary")
        tip = "Stop the servers that are not in this set, and then launch it"
        self.alone = Button("Stop the others and start", tip, partial(self._start, True))
        self.stop = Button(
            "Stop set", "End its servers and free their memory", lambda: self.tasks.run(self._stop()), "stop"
        )
        tip = "Get the settings that let a coding agent or chat program use this set"
        self.connect_to = Button("Connect", tip, self._open_connect, "link")
        self.export = Button("Export", "Write the set for llama-swap or Docker Compose", icon="export")
        self.export.setMenu(menu := QMenu(self))
        for form in FORMS:
            pick = partial(pick_save_file, self, "Save the export", FORMATS[form].filename)
            basics.add_action(menu, f"{FORMATS[form].label}…", partial(pick, partial(self.write_to, form)))
        buttons = self.connect_to, self.export, self.alone, self.stop, self.start
        self._heading = holder(row(self._icon, (self.verdict, 1), *buttons))
        self.members = member_table()
        self.members.setMinimumHeight(self.fontMetrics().height() * 7)
        self._together = basics.scrolled(column(self.bars, (self.members, 1)))
        self._detail = QStackedWidget()
        for view in self._together, self.planned, self.router:
            self._detail.addWidget(view)
        return card(self._heading, self.findings, self.note, (self._detail, 1), spacing=10)

    @property
    def _name(self) -> str:
        """Return the name of the saved set that is shown, or "" for a new one."""
        return self.sets.currentText() if self.sets.currentIndex() > 0 else ""

    def _status(self) -> SetStatus:
        return set_status(self._name, self.form.value(), self._workspace.pool)

    def _target(self) -> Target:
        return self._workspace.app.target(neighbours_of(self._name, self.form.value(), self._workspace.pool))

    def _refresh(self) -> None:
        members, priced, status, shown = self.form.value(), self._priced, self._status(), self._workspace.session
        watched = shown if shown.source == "attached" and shown.state == "ready" and shown.facts.router else None
        edited = members != self._kept.sets.get(self._name)
        router = watched if not members.presets else None if edited else status.router
        self.save.setEnabled(bool(members.presets) and edited)
        self.delete.setEnabled(bool(self._name))
        self._empty.text.setText(_ABOUT.format("Tick the presets." if self._names else "First save a preset in Tune."))
        self._body.setCurrentIndex(1 if priced or router else 0)
        self._heading.setVisible(priced is not None)
        self.start.setVisible(status.action is not None)
        self.start.setText("Restart set" if status.action == "restart" else "Start set")
        self.stop.setVisible(bool(status.servers))
        self.connect_to.setVisible(not edited or any(one.state == "ready" for one in status.servers))
        self.alone.setVisible(status.action is not None and status.others_run)
        self._detail.setCurrentWidget(self.router if router else self.planned if members.on_demand else self._together)
        if router:
            self.router.show_router(router)
        if isinstance(priced, PricedSet):
            servers = {one.title: one for one in status.servers}
            self.members.show_rows([(name, launch, servers.get(name)) for name, launch in priced.launches.items()])

    def _read_again(self) -> None:
        self.tasks.run(self._read(self._name), "read")

    async def _read(self, name: str) -> None:
        self._names = await asyncio.to_thread(elsewhere.preset_names)
        before, self._kept = self._kept, await asyncio.to_thread(load_sets)
        if not self.sets.count():  # the tab opens on a set that runs, or else on the first
            name = min(self._kept.sets, key=lambda known: not self._workspace.pool.named(known), default="")
        self.sets.clear()
        self.sets.addItems(["New set", *self._kept.sets])
        self.sets.setCurrentIndex(["", *self._kept.sets].index(name) if name in self._kept.sets else 0)
        stored = self._kept.sets.get(name)
        self.form.show_set(stored if stored and stored != before.sets.get(name) else self.form.value(), self._names)
        self._price_again()

    def _choose(self) -> None:
        self.form.show_set(self._kept.sets.get(self._name, PresetSet(())), self._names)
        self._price_again()

    def _follow_servers(self) -> None:
        if not self.isVisible():
            return
        if self._workspace.pool.neighbours() == self._neighbours:
            self._refresh()
        else:  # a command may have saved the set that has just started
            self._neighbours = self._workspace.pool.neighbours()
            self._read_again()

    def _price_again(self) -> None:
        self._neighbours = self._workspace.pool.neighbours()
        self._refresh()
        if self.isVisible():
            self.tasks.run(self._price(), "price")

    async def _price(self) -> None:
        await asyncio.sleep(_TYPING_SECONDS)
        members, target = self.form.value(), self._target()
        try:
            await asyncio.to_thread(elsewhere.bring_over, members.presets)
            priced = await asyncio.to_thread(priced_set, self._name, members, target) if members.presets else None
        except UserError:
            self._show(None)
            raise
        self._show(priced)

    def _show(self, priced: PricedSet | Routing | None) -> None:
        self._priced, findings, note = priced, list(priced.findings()) if priced else [], ""
        if priced:
            self._icon.show_tone(theme.VERDICT_TONE[priced.worst.verdict])
            self.verdict.setText(verdict_text(priced.worst))
        if isinstance(priced, Routing):
            self.planned.show_rows([(priced, name) for name in priced.launches])
            note = priced.at_once_text
        elif priced:
            self.bars.show_bars(_bars(priced))
            note = "Estimated with every preset loaded and awake."
        self.note.setText(note)
        self.findings.show_findings(findings)
        self.findings.setVisible(bool(findings))
        self._refresh()

    def _ask_and_save(self, then_start: bool = False, alone: bool = False) -> None:
        async def save(name: str, replace: bool) -> None:
            await self._read(name := await asyncio.to_thread(store_set, name, self.form.value(), replace))
            self._workspace.app.presets_changed.emit()
            if then_start:
                await self._workspace.app.launcher.start_set(name, alone)

        key = "start" if then_start else "save"
        if self._name:
            self.tasks.run(save(self._name, True), key)
        else:
            name = suggested_name(self.form.value())
            ask_text(self, "Save the set", "Name of the set", lambda name: self.tasks.run(save(name, False), key), name)

    def _start(self, alone: bool) -> None:
        self.setFocus()  # the button is about to disappear, and must not keep the focus
        self.banner.hide()
        if not self.tasks.busy("start"):
            self._ask_and_save(then_start=True, alone=alone)

    async def _stop(self) -> None:
        self.tasks.cancel("start")
        await self._workspace.pool.stop(self._status().servers)

    def _open_connect(self) -> None:
        if ready := [one for one in self._status().servers if one.state == "ready"]:
            self._workspace.pool.show(ready[0])
        self._workspace.tool_requested.emit("Programs")
        self._workspace.set_requested.emit("" if ready else self._name)

    async def _delete(self) -> None:
        if name := self._name:
            await asyncio.to_thread(install.remove_set, name)
            await self._read("")
            self.banner.say(f"“{name}” is forgotten. Its presets stay ticked, should you want it back.", "info")
            self._workspace.app.presets_changed.emit()

    def write_to(self, form: str, path: Path) -> None:
        async def write() -> None:
            result = await asyncio.to_thread(export_set, form, self._name or "set", self.form.value(), self._target())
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
