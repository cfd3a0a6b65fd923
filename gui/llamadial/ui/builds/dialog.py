"""The llama.cpp builds side by side: install, update, go back, add, choose."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget
from shiboken6 import isValid

from llamadial.app.host.builds import install, registry
from llamadial.app.host.builds.registry import BuildEntry
from llamadial.app.host.settings import NamedBuild
from llamadial.base import host
from llamadial.base.jobs import Job
from llamadial.errors import UserError
from llamadial.server.builds.install.target import BACKENDS
from llamadial.ui import theme
from llamadial.ui.builds.editor import BuildEditor
from llamadial.ui.measure.builds import BuildComparisonDialog
from llamadial.ui.widgets.basics import Button, ElidedLabel, card, column, combo, holder, label, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.notices import EmptyState
from llamadial.ui.widgets.progress import JobBar
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace

_SOURCES = {"Official, else conda-forge": None, "Official release": "official", "conda-forge": "conda-forge"}
_ABOUT = "llama.cpp runs the models. Builds can sit side by side, and an update keeps the version before it."
_NONE_YET = "Install the build that suits the PC, or add one that you have."


class BuildsDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__("llama.cpp builds", parent)
        self.workspace = workspace
        self.table = Table("Builds", self._columns(), lambda status: status.named.name)
        self.details, self.bar, self.stack = ElidedLabel(role="muted"), JobBar(), QStackedWidget()
        self.empty = EmptyState("Looking for llama.cpp…", _NONE_YET)
        self.stack.addWidget(self.empty)
        self.stack.addWidget(holder(column((self.table, 1), self.details, self._make_actions())))
        self.add = Button("Add your own…", "Name a llama-server that you have, such as a fork", self._edit, "plus")
        heading = column(label("llama.cpp builds", "title"), label(_ABOUT, "muted", wrap=True), spacing=2)
        self.lay_out(heading, (self.stack, 1), self._make_installer(), aside=(self.add,))
        self.resize(880, 520)
        self.table.selected.connect(self._show_state)
        self.table.activated.connect(self.use.click)
        self._show_state()
        self.tasks.run(self._list(), "list")
        self.tasks.run(self._name_the_best())

    def _make_actions(self) -> QWidget:
        self.use = Button("Use by default", "Launch with it unless a preset names another", self._use, "tick")
        self.upgrade = Button("Update", "Install the latest version, and keep this one", self._update, "refresh")
        self.back = Button("Go back", "Return to the version before the last update", self._go_back, "undo")
        self.change = Button("Edit…", "Change its name, program, fork or environment", self._edit_current)
        self.remove = Button("Remove", "Forget it; delete its files if Llamadial installed them", self._remove, "trash")
        return holder(row(self.use, self.upgrade, self.back, None, self.change, self.remove))

    def _make_installer(self) -> QWidget:
        self.backend = combo("Kind", "Which GPU interface the build uses (--backend)")
        self.source = combo("Source", "GitHub has the newest builds; conda-forge brings its libraries (--source)")
        for text, backend in {f"Best for {host.name()}": None, **{text: key for key, text in BACKENDS.items()}}.items():
            self.backend.addItem(text, backend)
        for text, source in _SOURCES.items():
            self.source.addItem(text, source)
        self.install = Button(
            "Install llama.cpp", "Download, verify and check it", self._install, "download", "primary"
        )
        self.stop = Button(
            "Stop", "Stop installing. Nothing that works is changed.", partial(self.tasks.cancel, "work")
        )
        choices = label("Kind"), (self.backend, 1), label("from"), (self.source, 1)
        return card(row(*choices, self.install, self.stop), self.bar, spacing=12)

    async def _name_the_best(self) -> None:
        target = await asyncio.to_thread(install.this_platform)
        self.backend.setItemText(0, f"Best for {host.name()} ({BACKENDS[target.backends[0]]})")

    async def _list(self, select: str | None = None) -> None:
        self.table.show_rows(await registry.entries())
        if select or self.table.current() is None:
            self.table.select(lambda status: select in (None, status.named.name))
        self.empty.title.setText("llama.cpp is not installed yet")
        self.stack.setCurrentIndex(int(bool(self.table.rows)))
        if not self.table.rows:
            self.install.setFocus()

    async def _refresh(self, select: str | None = None) -> None:
        await asyncio.wait(
            [self.workspace.tasks.run(self.workspace.computer.refresh_builds())]
        )  # The refresh is the workspace's task, so that closing this dialog does not cancel it.
        await self._list(select)

    def _install(self) -> None:
        self._work(lambda job: install.install(job, self.source.currentData(), self.backend.currentData()))

    def _update(self) -> None:
        self._work(partial(install.update, self._name))

    def _work(self, work: Callable[[Job], Awaitable[install.Outcome]]) -> None:
        async def perform(job: Job) -> None:
            outcome = await work(job)
            await self._refresh(outcome.build.name)
            text, offer = " ".join([outcome.summary, *outcome.warnings]), None
            if outcome.changed and (previous := outcome.installed.previous):
                offer = f"Compare with {previous.version}…", partial(self._compare, outcome.build.name)
            self.banner.say(text, "warning" if outcome.warnings else "good", offer)

        self.banner.say("")
        self.bar.follow(job := Job())
        self.tasks.run(perform(job), "work").add_done_callback(self._on_work_done)
        self._show_state()

    def _compare(self, name: str) -> None:
        dialog = BuildComparisonDialog(self.workspace, self, name)
        # The user may have switched back to the previous version.
        dialog.finished.connect(lambda: self.tasks.run(self._list(), "list"))
        dialog.open()

    def _on_work_done(self, _: object) -> None:
        if isValid(self):
            self.bar.follow(None)
            self._show_state()

    def _use(self) -> None:
        self._change(registry.make_default)

    def _go_back(self) -> None:
        self._change(registry.go_back)

    def _remove(self) -> None:
        status, name = self.table.current(), self._name
        fate = "Its files will be deleted." if status and status.installed else "Its files stay where they are."
        self.banner.say(f"Remove “{name}”? {fate}", "warning", ("Remove", partial(self._change, self._delete, name)))

    def _delete(self, name: str) -> None:
        if any(
            one.command and one.command.build and one.command.build.name == name for one in self.workspace.pool.running
        ):
            raise UserError(f"“{name}” is running a server. Stop that first.")
        registry.remove(name)

    def _change(self, change: Callable[[str], object], name: str | None = None) -> None:
        async def perform(name: str) -> None:
            await asyncio.to_thread(change, name)
            await self._refresh()

        self.banner.say("")
        self.tasks.run(perform(name or self._name))

    def _edit_current(self) -> None:
        self._edit(status.named if (status := self.table.current()) else None)

    def _edit(self, named: NamedBuild | None = None) -> None:
        editor = BuildEditor(named, self)
        editor.accepted.connect(lambda: self.tasks.run(self._refresh(editor.name.text().strip())))
        editor.open()

    @property
    def _name(self) -> str:
        return status.named.name if (status := self.table.current()) else ""

    def _is_default(self, status: BuildEntry) -> bool:
        return any(named.name == status.named.name for named in self.workspace.computer.builds[:1])

    def _show_state(self) -> None:
        busy, status = self.tasks.busy("work"), self.table.current()
        for control in self.backend, self.source, self.add, self.stack:
            control.setEnabled(not busy)
        self.install.setVisible(not busy)
        self.stop.setVisible(busy)
        if status:
            self.details.setText(
                status.problem or "   ".join([status.named.path, *map("=".join, status.shown_env.items())])
            )
            self.use.setEnabled(not self._is_default(status))
            self.upgrade.setEnabled(status.installed is not None)
            self.back.setEnabled(status.previous_version is not None)
            self.back.setText(f"Switch to {status.previous_version}" if status.previous_version else "Go back")
            self.change.setEnabled(status.saved)
            self.remove.setEnabled(status.saved)

    def _columns(self) -> list[Column[BuildEntry]]:
        return [
            Column("Name", lambda status: status.named.name + ("  (default)" if self._is_default(status) else ""), 230),
            Column("Version", lambda status: (status.version or "").replace("like b", "about build "), 130),
            Column("Kind", _kind, 170),
            Column("Sees", _sees, tone=_tone, tip=lambda status: status.problem or _sees(status)),
        ]


def _kind(status: BuildEntry) -> str:
    if status.installed:
        return f"{BACKENDS[status.installed.backend]}, {status.installed.source}"
    return status.fork or ("upstream" if status.build else "")


def _sees(status: BuildEntry) -> str:
    return "Does not run" if status.problem else ", ".join(device.name for device in status.devices) or "No GPU"


def _tone(status: BuildEntry) -> theme.Tone | None:
    blind = status.installed and status.installed.backend != "cpu"
    return "error" if status.problem else "good" if status.devices else "warning" if blind else "info"
