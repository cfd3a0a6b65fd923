"""Save what a slot has read, and bring it back later without reading it again."""

import asyncio
import contextlib
import time
from collections.abc import Iterator

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QWidget

from llamadial import paths
from llamadial.base.units import size_text
from llamadial.errors import UserError
from llamadial.fit.findings import Fix
from llamadial.server.api import snapshots
from llamadial.server.api.snapshots import Slots, Snapshot
from llamadial.service.servers.active_model import ActiveModel, active_model_of
from llamadial.service.servers.operations import note_restored
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, card, column, combo, holder, label, line_edit, number_box, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.measuring import captioned
from llamadial.ui.widgets.notices import Banner, EmptyState, Toast
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace

_ABOUT = (
    "A snapshot holds what a slot has read. Restore it after a restart or a swap of models, and a long conversation "
    "goes on without being read again."
)
_COLUMNS: list[Column[Snapshot]] = [
    Column("Name", lambda one: one.name, tip=lambda one: one.path, sort=lambda one: one.name.casefold()),
    Column("Model", lambda one: one.model or ("unknown" if one.ours else "Not saved by Llamadial; never deleted")),
    Column("Tokens", lambda one: f"{one.tokens:,}" if one.tokens else "–", 100, right=True),
    Column("Size", lambda one: size_text(one.size_mib), 100, right=True, sort=lambda one: one.size_mib),
    Column(
        "Last used",
        lambda one: time.strftime("%Y-%m-%d %H:%M", time.localtime(one.used)),
        160,
        right=True,
        sort=lambda one: one.used,
    ),
]


class SnapshotsView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._served: ActiveModel | None = None
        self._seen: object = None
        self._follows_use = True  # select the last used slot until the user picks one
        self.banner, self.obstacle = Toast(self), Banner()
        self.tasks = Tasks(self, self.banner.say)
        self.table = Table("Snapshots", _COLUMNS, lambda one: one.path)
        self.table.selected.connect(self._enable)
        self.table.activated.connect(lambda: self.restore.click())
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState("No snapshots yet", _ABOUT))
        self._body.addWidget(self.table)
        self.setLayout(column(self._controls(), self.obstacle, (self._body, 1), self._footer()))
        workspace.session_changed.connect(self._follow)
        self._enable()
        self.tasks.run(self._read(), "read")

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._follows_use = True
        self.tasks.run(self._read(), "read")

    def _controls(self) -> QWidget:
        self.slot = combo("Slot", "The slot to save, or to restore into. Each holds one conversation (-np).")
        self.slot.setMinimumWidth(240)
        self.slot.currentIndexChanged.connect(self._keep_slot)
        self.name = line_edit("Name of the new snapshot", "What to call it in the list", "such as “Codebase, read in”")
        tip = "Write this slot’s cache to a file under --slot-save-path"
        self.save = Button("Save slot", tip, lambda: self.tasks.run(self._save(), "act"), "save", "primary")
        self.name.returnPressed.connect(self.save.click)
        fields = (
            captioned("Slot", self.slot),
            (captioned(self.name.accessibleName(), row((self.name, 1), self.save)), 1),
        )
        return card(row(*fields, spacing=14))

    def _footer(self) -> QWidget:
        tip = "Replace what the slot above holds with the selected snapshot"
        self.restore = Button("Restore", tip, lambda: self.tasks.run(self._restore(), "act"), "undo")
        tip = "Delete the selected snapshot’s file"
        self.delete = Button("Delete", tip, lambda: self.tasks.run(self._delete()), "trash")
        self.usage, self._bar = label(role="muted"), QProgressBar(maximum=100)
        self._bar.setAccessibleName("Share of the disk limit in use")
        self._bar.setFixedWidth(140)
        tip = "At the next save, the least recently used of Llamadial’s snapshots are deleted to stay within this."
        gib = max(1, round(self._workspace.computer.settings.snapshot_limit_mib / 1024))
        self.limit = number_box("Disk limit", tip, gib, 1, 100_000, " GiB")
        self.limit.setKeyboardTracking(False)
        self.limit.valueChanged.connect(lambda: self.tasks.run(self._set_limit(), "limit"))
        return holder(row(self.restore, self.delete, None, self._bar, self.usage, self.limit))

    def _follow(self) -> None:
        session = self._workspace.session
        seen = (
            session.state,
            session.telemetry,
            [(name, one.ready, one.ended) for name, one in session.facts.children.items()],
        )
        if seen != self._seen:
            self._seen, self._follows_use = seen, True
            self.tasks.run(self._read(), "read")
        elif self.isVisible():
            self._enable()

    def _keep_slot(self) -> None:
        self._follows_use = False

    def _enable(self) -> None:
        served, chosen = self._served, self.table.current()
        usable = bool(served and snapshots.folder_of(served.config)) and not self.tasks.busy("act")
        texts = _slot_texts(served) if served else []
        if len(texts) != self.slot.count():
            with QSignalBlocker(self.slot):
                self.slot.clear()
                self.slot.addItems(texts)
        for index, text in enumerate(texts):
            self.slot.setItemText(index, text)
        if served and self._follows_use and not self.slot.view().isVisible():
            with QSignalBlocker(self.slot):
                self.slot.setCurrentIndex(min(served.facts.last_slot, len(texts) - 1))
        for control in self.slot, self.name, self.save:
            control.setEnabled(usable)
        self.restore.setEnabled(usable and chosen is not None)
        self.delete.setEnabled(chosen is not None and chosen.ours)

    async def _read(self) -> None:
        served = None
        with contextlib.suppress(UserError):
            served = await active_model_of(self._workspace.session)
        folder = snapshots.folder_of(served.config) if served else None
        listed = await asyncio.to_thread(snapshots.list_snapshots, folder)
        self._served = served
        self.table.show_rows(listed)
        self._body.setCurrentIndex(1 if listed else 0)
        used = sum(one.size_mib for one in listed if one.ours)
        self.usage.setText(f"{size_text(used)} used of")
        self._bar.setValue(min(100, round(100 * used / max(1, self._workspace.computer.settings.snapshot_limit_mib))))
        if served is None:
            self.obstacle.say("Launch a server, or load one of the router’s models, to save or restore a slot.", "info")
        else:
            action = (
                ("Restart with it", lambda: self.tasks.run(self._relaunch()))
                if self._workspace.session.launch
                else None
            )
            text = "This server has no folder for snapshots (--slot-save-path)."
            self.obstacle.say("" if folder else text, "info", action)
        self._enable()

    async def _slots(self) -> Slots:
        served = await active_model_of(self._workspace.session)
        return Slots(served.client, served.config, served.model)

    async def _save(self) -> None:
        slot, limit = max(0, self.slot.currentIndex()), self._workspace.computer.settings.snapshot_limit_mib
        with self._working(f"Saving slot {slot}…"):
            saved, evicted = await (await self._slots()).save(slot, self.name.text(), limit)
        text = f"Saved {saved.tokens:,} tokens as “{saved.name}”."
        if evicted:
            text += f" To stay within the limit, {', '.join(f'“{one.name}”' for one in evicted)} had to go."
        self.name.clear()
        self.banner.say(text, "good")

    async def _restore(self) -> None:
        if chosen := self.table.current():
            slot = max(0, self.slot.currentIndex())
            with self._working(f"Restoring “{chosen.name}”…"):
                tokens = await (await self._slots()).restore(slot, chosen)
            if served := self._served:
                link = await self._workspace.pool.service()
                await link.call(note_restored, self._workspace.session.id, served.model, slot, tokens)
            self.banner.say(f"Slot {slot} now holds the {tokens:,} tokens of “{chosen.name}”.", "good")

    @contextlib.contextmanager
    def _working(self, text: str) -> Iterator[None]:
        self.banner.say(text, "info")
        self._enable()
        try:
            yield
        finally:
            self.tasks.run(self._read(), "read")

    async def _delete(self) -> None:
        if chosen := self.table.current():
            await asyncio.to_thread(snapshots.delete, chosen)
            self.banner.say(f"Deleted “{chosen.name}”.", "info")
            await self._read()

    async def _set_limit(self) -> None:
        await asyncio.sleep(0.5)
        await self._workspace.computer.change_settings(snapshot_limit_mib=1024 * self.limit.value())
        await self._read()

    async def _relaunch(self) -> None:
        fix = Fix("Keep snapshots", {"slot-save-path": str(paths.home() / "slots")})
        await self._workspace.app.tune_with(fix)
        await self._workspace.app.start_again(fix)


class SnapshotsDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("Snapshots", parent)
        self.view = SnapshotsView(workspace)
        self.lay_out((self.view, 1))
        self.close_button.setFocus()  # otherwise the disk limit has the focus, and a stray key would change it
        self.resize(900, 520)


def _slot_texts(served: ActiveModel) -> list[str]:
    facts, texts = served.facts, []
    for number in range(facts.shape.n_parallel or len(facts.slots) or 1):
        slot = facts.slots.get(number)
        holds = f", {slot.tokens:,} tokens" if slot and slot.tokens else ""
        texts.append(f"Slot {number}{holds}{', working' if slot and slot.busy else ''}")
    return texts
