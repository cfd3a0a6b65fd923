"""The models on this PC."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices, QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from llamadial.app.advise.preview import local_preview
from llamadial.app.advise.preview_cache import PreviewCache
from llamadial.base import host
from llamadial.base.jobs import Job
from llamadial.base.pacing import paced
from llamadial.config import groups
from llamadial.errors import UserError
from llamadial.models import download, library
from llamadial.models.library import LocalModel
from llamadial.ui import theme
from llamadial.ui.hosts.picker import pick_host_folder
from llamadial.ui.models.columns import Result, basis_of, explained, preview_columns, size_column
from llamadial.ui.models.download import DownloadDialog
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import (
    LAUNCH_KEYS,
    Button,
    ElidedLabel,
    add_action,
    card,
    column,
    label,
    row,
    search_box,
)
from llamadial.ui.widgets.notices import EmptyState, Toast
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.widgets.wording import cards_text
from llamadial.ui.workspace import Workspace
from llamadial.zoo.store import model_index

_WHERE = "Llamadial looks in the caches of Hugging Face, llama.cpp and LM Studio, and in the folders that you add."


@dataclass
class LocalRow:
    model: LocalModel
    result: Result = None
    basis: object = None  # the `basis_of` that the result was worked out for
    has_drafts: bool = False


class LocalTab(QWidget):
    hub_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.tasks = workspace, Tasks(self)
        self.downloads, self.banner = workspace.downloads, Toast(self)
        self.rows: list[LocalRow] = []
        self.filter = search_box("Filter by name, quant or place", "Show only the models that have all these words")
        self.count = label(role="muted")
        self.folders = Button("Folders", _WHERE, icon="folder")
        self.folders.setMenu(QMenu(self))
        self.table = Table(f"Models on {host.name()}", _columns(self._problem, workspace), lambda one: one.model.path)
        find = Button("Find a model", "Look on Hugging Face", self.hub_wanted.emit, "search", "primary")
        self.empty = EmptyState("Looking for models…", _WHERE, find, self._add_button())
        self.stack = QStackedWidget()
        self.stack.addWidget(self.empty)
        self.stack.addWidget(self.table)
        self.details = self._make_details()
        rescan = Button("", "Look for models again", self.rescan, "refresh")
        tools = row((self.filter, 2), self.count, None, self.folders, rescan)
        self.setLayout(column(tools, (self.stack, 1), self.details))
        self.filter.textChanged.connect(self._show_rows)
        self.table.selected.connect(self._show_details)
        self.table.activated.connect(lambda: self._tune() if self.tune.isVisible() else self._resume())
        self.folders.menu().aboutToShow.connect(self._fill_folders)
        workspace.models_changed.connect(self.rescan)
        workspace.downloads_changed.connect(self._show_rows)
        workspace.machine_changed.connect(self._judge)
        self._show_details()

    def _add_button(self) -> Button:
        return Button("Add a folder…", "Look for models in a folder of yours", self._ask_for_folder, "folder")

    def _make_details(self) -> QWidget:
        self.explanation, self.place = label(wrap=True), ElidedLabel(role="muted")
        self.resume = Button("Resume download", "Fetch what is missing", self._resume, "download", "primary")
        self.tune = Button("Tune", "Open it on the Tune page, planned for your use", self._tune, "tune")
        self.launch = Button(
            "Launch", f"Start it with a placement that fits {host.name()}", self._launch, "play", "primary"
        )
        self.launch.press_on(LAUNCH_KEYS)
        reveal = Button("", "Show its folder", self._reveal, "folder")
        if host.other():
            reveal.hide()
        self.discard = Button("Discard", "Delete the part that has arrived", self._ask_to_discard, "trash")
        text = column(self.explanation, self.place, spacing=2)
        return card(row((text, 1), reveal, self.discard, self.resume, self.tune, self.launch))

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self.rescan()

    @qt_override
    def hideEvent(self, event: QHideEvent) -> None:
        self.tasks.cancel("scan")
        self.tasks.cancel("judge")

    def rescan(self) -> None:
        if self.isVisible():
            self.tasks.run(self._scan(), "scan")

    def set_folders(self, folders: list[str]) -> None:
        async def change() -> None:
            await self.workspace.computer.change_settings(model_folders=list(dict.fromkeys(folders)))
            self.workspace.app.models_changed.emit()

        self.tasks.run(change())

    async def _scan(self) -> None:
        job, known = Job(), {one.model: one for one in self.rows if not isinstance(one.result, str)}
        folders = [Path(folder) for folder in self.workspace.computer.settings.model_folders]
        models = await job.run(lambda: library.scan(folders, job, model_index.opened()))
        self.rows = [known.get(model) or LocalRow(model, model.problem) for model in models]
        self._show_rows()
        self._judge()

    def _judge(self) -> None:
        self._show_count()
        if self.isVisible():
            self.tasks.run(self._judge_rows(), "judge")

    async def _judge_rows(self) -> None:
        basis, context = basis_of(self.workspace), (self.workspace.advisor.machine, self.workspace.computer.engine)
        if not (stale := [one for one in self.rows if one.basis != basis]):
            return
        previews = await asyncio.to_thread(PreviewCache, [one.model for one in self.rows], *context)
        for one in stale:
            if known := previews.known(one.model):
                one.result, one.basis = known, basis
        self._show_rows()
        self._show_details()
        for one in [one for one in stale if one.basis != basis]:
            await self._judge_row(one, previews)
            one.basis = basis
        await asyncio.to_thread(previews.save)

    async def _judge_row(self, one: LocalRow, previews: PreviewCache) -> None:
        try:
            one.result = await paced(partial(previews.judge, one.model))
        except UserError as error:
            one.result = str(error)
            one.has_drafts = bool(await asyncio.to_thread(download.drafts, one.model.path))
        self.table.update_row(one)
        if one is self.table.current():
            self._show_details()

    def _show_rows(self) -> None:
        words = self.filter.text().casefold().split()
        self.table.show_rows([one for one in self.rows if all(word in _words(one.model) for word in words)])
        if self.table.current() is None and not self.table.select(lambda one: not one.model.problem):
            self.table.selectRow(0)
        self.empty.title.setText("No model matches" if self.rows else f"No models on {host.name()} yet")
        self.stack.setCurrentWidget(self.table if self.table.rows else self.empty)
        self._show_count()

    def _show_count(self) -> None:
        models = f"{len(self.rows):,} model{'' if len(self.rows) == 1 else 's'}"
        self.count.setText(f"{models}, estimated for {cards_text(self.workspace.advisor.machine)}" if self.rows else "")

    def _show_details(self) -> None:
        one = self.table.current()
        self.details.setVisible(one is not None)
        if one:
            broken, projector = isinstance(one.result, str), one.model.projector
            self.explanation.setText(explained(one.result))
            self.place.setText(f"{one.model.path}{f'  +  {projector.name}' if projector else ''}")
            resumable = broken and one.model.repo is not None and not self._is_fetching(one)
            self.resume.setVisible(resumable)
            self.discard.setVisible(resumable and one.has_drafts)
            self.tune.setVisible(not broken)
            self.launch.setVisible(not broken)

    def _is_fetching(self, one: LocalRow) -> bool:
        return self.downloads.is_fetching(one.model.repo, one.model.path.name)

    def _problem(self, one: LocalRow) -> tuple[str, theme.Tone]:
        if self._is_fetching(one):
            return "Downloading", "info"
        return ("Unfinished", "warning") if one.model.problem else ("Broken", "error")

    def _tune(self) -> None:
        if one := self.table.current():
            files = {"model": one.model.path, "mmproj": one.model.projector}
            self.tasks.run(self.workspace.app.open_model({flag: str(path) for flag, path in files.items() if path}))

    def _launch(self) -> None:
        if (one := self.table.current()) and not self.tasks.busy("launch"):
            self.tasks.run(self._start(one.model), "launch")

    async def _start(self, model: LocalModel) -> None:
        workspace = self.workspace
        machine = workspace.computer.machine
        found = await asyncio.to_thread(
            local_preview, model, machine, workspace.computer.engine, own=workspace.tuner.config.only(groups.OF_THIS_PC)
        )
        await workspace.tuner.load(found.config)
        await workspace.app.start_tuned()

    def _resume(self) -> None:
        if (one := self.table.current()) and one.model.repo:
            DownloadDialog(self.workspace, one.model.repo, one.model.path.name, self).open()

    def _ask_to_discard(self) -> None:
        async def discard(path: Path) -> None:
            self.banner.say("")
            await asyncio.to_thread(download.discard, path)
            self.workspace.app.models_changed.emit()

        if one := self.table.current():
            path = one.model.path
            question = f"Delete the unfinished download of {path.name}?"
            self.banner.say(question, "warning", ("Delete", lambda: self.tasks.run(discard(path))))

    def _reveal(self) -> None:
        if one := self.table.current():
            QDesktopServices.openUrl(QUrl.fromLocalFile(one.model.path.parent))

    def _fill_folders(self) -> None:
        menu, folders = self.folders.menu(), self.workspace.computer.settings.model_folders
        menu.clear()
        add_action(menu, "Add a folder…", self._ask_for_folder)
        menu.addSeparator()
        for folder in folders:
            others = [other for other in folders if other != folder]
            add_action(menu, f"Stop looking in {folder}", partial(self.set_folders, others))

    def _ask_for_folder(self) -> None:
        folders = self.workspace.computer.settings.model_folders
        pick_host_folder(self, "Add a folder of models", lambda folder: self.set_folders([*folders, str(folder)]))


def _columns(problem: Callable[[LocalRow], tuple[str, theme.Tone]], workspace: Workspace) -> list[Column[LocalRow]]:
    return [
        Column("Model", lambda one: one.model.family, sort=lambda one: one.model.family.casefold()),
        Column("Quant", lambda one: one.model.quant or "", 110, sort=lambda one: one.model.quant or ""),
        size_column(lambda one: one.model.size),
        *preview_columns(lambda one: one.result, problem, workspace),
        Column("Comes with", lambda one: _extras(one.model), 100),
        Column(
            "Place",
            lambda one: Path(one.model.source).name,
            130,
            tip=lambda one: str(one.model.path),
            sort=lambda one: one.model.source,
        ),
    ]


def _extras(model: LocalModel) -> str:
    extras = "vision" if model.projector else "", f"{model.shards} parts" if model.shards > 1 else ""
    return ", ".join(filter(None, extras))


def _words(model: LocalModel) -> str:
    return f"{model.path} {model.source} {_extras(model)}".casefold()
