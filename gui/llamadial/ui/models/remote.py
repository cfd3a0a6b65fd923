"""Models on Hugging Face: search, and every quant's verdict before any download."""

import asyncio
from dataclasses import dataclass

from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from llamadial.app.advise.preview import remote_preview
from llamadial.app.host.models.abilities import current_abilities
from llamadial.app.host.models.sidecars import drafting_flags
from llamadial.base.jobs import Job
from llamadial.base.units import MIB, size_text
from llamadial.errors import UserError
from llamadial.fit.ability.abilities import Ability
from llamadial.fit.speed.turn import USES, Use
from llamadial.models import catalogue, hub
from llamadial.models.download import local_path
from llamadial.ui.models.columns import Result, ability_column, basis_of, explained, preview_columns, size_column
from llamadial.ui.models.draft_box import DraftBox
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, ElidedLabel, card, column, described, holder, label, row, search_box
from llamadial.ui.widgets.notices import Banner, EmptyState
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace

_START = "Pick a repository, search for one, or paste its address. Only headers are read until you press Download."


@dataclass
class RemoteRow:
    remote: hub.RemoteQuant
    result: Result = None
    basis: object = None  # the `basis_of` that the result was worked out for
    here: bool = False  # whether all of it is downloaded, with the projector if that is wanted


class HubTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.downloads, self.banner = workspace, workspace.downloads, Banner()
        self.tasks = Tasks(self, self.banner.say)
        self.rows: list[RemoteRow] = []
        self._repo: str | None = None
        self.query = search_box(
            "Search, or paste owner/name:quant", "Words, a repository, its address, or -hf repo:quant"
        )
        self._abilities: dict[str, dict[Use, Ability | None]] = {}  # by repository
        rated = ability_column(self._ability_of, workspace)
        self.repos = Table("Repositories", [*_repo_columns(), rated], lambda repo: repo.id)
        self.quants = Table("Quants", self._quant_columns(), lambda one: one.remote.spec)
        self.title, self.empty, self.stack = ElidedLabel(role="heading"), EmptyState("", ""), QStackedWidget()
        self.projector = described(QCheckBox(), "Vision projector", "Download it and count its memory (--mmproj)")
        self.projector.setChecked(True)
        self.draft = DraftBox()
        self.stack.addWidget(self.empty)
        heading = row((self.title, 1), self.draft, self.projector)
        self.stack.addWidget(holder(column(heading, (self.quants, 1), self._make_details())))
        self.title.setMinimumHeight(self.query.sizeHint().height())
        left = column(row((self.query, 1), Button("Search", "Ask Hugging Face", self.search)), (self.repos, 1))
        self.setLayout(row((left, 3), (column(self.banner, (self.stack, 1)), 5), spacing=12))
        self.query.returnPressed.connect(self.search)
        self.query.textChanged.connect(lambda text: None if text else self.search())
        self.repos.selected.connect(lambda: self._open(repo.id) if (repo := self.repos.current()) else None)
        self.quants.selected.connect(self._show_details)
        self.quants.activated.connect(self._tune)
        for signal in (
            self.projector.toggled,
            self.draft.toggled,
            workspace.downloads_changed,
            workspace.machine_changed,
        ):
            signal.connect(self._judge)
        self._say("Find a model on Hugging Face", _START)
        self.search()

    def _make_details(self) -> QWidget:
        self.explanation = label(wrap=True)
        self.tune = Button("Tune", "Try its quants on the Tune page, with no download (-hf)", self._tune, "tune")
        self.download = Button(
            "Download", "Download it into the Hugging Face cache", self._fetch, "download", "primary"
        )
        return card(row((self.explanation, 1), self.tune, self.download))

    def search(self) -> None:
        text = self.query.text().strip()
        self.banner.say("")
        self.tasks.cancel("search")
        if not text:
            self._show_repos([hub.Repo(entry.repo) for entry in catalogue.entries() if entry.repo])
        elif meant := hub.parse(text):
            self._repo = None
            self._open(*meant)
            self._show_repos([hub.Repo(meant[0])])
            self.repos.selectRow(0)
        else:
            self.tasks.run(self._search(text), "search")

    async def _search(self, text: str) -> None:
        self.banner.say("Searching…", "info")
        self._show_repos(found := await Job().run(hub.search, text))
        self.banner.say("" if found else f"No repository with GGUF files matches “{text}”.", "info")
        self.repos.selectRow(0)

    def _show_repos(self, repos: list[hub.Repo]) -> None:
        self.repos.show_rows(repos)
        self.repos.setColumnHidden(2, all(repo.downloads is None for repo in repos))
        self.tasks.run(self._rate(repos), "rate")

    async def _rate(self, repos: list[hub.Repo]) -> None:
        def rated() -> dict[str, dict[Use, Ability | None]]:
            known = current_abilities()
            return {repo.id: {use: known.named(repo.id, use) for use in USES} for repo in repos}

        self._abilities = await asyncio.to_thread(rated)
        self.repos.viewport().update()

    def _ability_of(self, repo: hub.Repo) -> Ability | None:
        return self._abilities.get(repo.id, {}).get(self.workspace.advisor.use)

    def _open(self, repo: str, wanted: str | None = None) -> None:
        if repo != self._repo:
            self._repo, self.rows = repo, []
            self.tasks.cancel("judge")
            self.banner.say("")
            self._say(repo, "Asking Hugging Face…")
            self.tasks.run(self._list_quants(repo, wanted), "quants")

    async def _list_quants(self, repo: str, wanted: str | None) -> None:
        try:
            remotes = await Job().run(hub.quants, repo)
        except UserError as error:
            self._repo = None
            self._say(repo, "Its files could not be listed.")
            self.banner.say(str(error), action=("Try again", lambda: self._open(repo, wanted)))
            return
        self.rows = [RemoteRow(remote) for remote in remotes]
        try:
            chosen = hub.choose(remotes, wanted) if wanted else hub.most_alike(remotes, "Q4_K_M")
        except UserError as error:
            chosen = hub.most_alike(remotes, wanted or "")
            self.banner.say(str(error), "warning")
        self.title.setText(repo)
        if projector := chosen.projector:
            self.projector.setText(f"With the vision projector ({size_text(projector.size / MIB)})")
        self.projector.setVisible(projector is not None)
        self.stack.setCurrentIndex(1)
        self.quants.show_rows(self.rows)
        self.quants.select(lambda one: one.remote is chosen)
        self._judge()

    def _judge(self) -> None:
        if self.rows:
            self.tasks.run(self._judge_rows(), "judge")

    async def _judge_rows(self) -> None:
        """Work out each quant's preview, starting with those nearest in size to the selected one."""
        vision, middle = self.projector.isChecked(), (self.quants.current() or self.rows[0]).remote.size
        basis, context = (
            (basis_of(self.workspace), vision),
            (self.workspace.advisor.machine, self.workspace.computer.engine, vision),
        )
        for one in self.rows:
            one.here = await asyncio.to_thread(_is_here, self.draft.applied(one.remote), vision)
        self.quants.viewport().update()
        self._show_details()
        for one in sorted(self.rows, key=lambda one: abs(one.remote.size - middle)):
            if one.basis != basis:
                try:
                    one.result = await Job().run(remote_preview, one.remote, *context)
                except hub.Unavailable as error:
                    self._give_up(str(error))
                    return
                except UserError as error:
                    one.result = str(error)
                one.basis = basis
                self.quants.viewport().update()
                self._show_details()

    def _give_up(self, why: str) -> None:
        for one in self.rows:
            one.result = one.result or why
        self.quants.show_rows(self.rows)
        self.banner.say(why, action=("Try again", self._retry))

    def _retry(self) -> None:
        self.banner.say("")
        self._judge()

    def _say(self, title: str, text: str) -> None:
        self.empty.title.setText(title)
        self.empty.text.setText(text)
        self.stack.setCurrentWidget(self.empty)

    def _show_details(self) -> None:
        if one := self.quants.current():
            self.draft.offer(one.remote)
            self.explanation.setText(explained(one.result))
            self.download.setText(self._state(one) or "Download")
            self.download.setEnabled(not self._state(one))

    def _state(self, one: RemoteRow) -> str:
        return "Downloading" if one.remote.spec in self.downloads.active else "Downloaded" if one.here else ""

    def _tune(self) -> None:
        if one := self.quants.current():
            blind = {"mmproj-auto": "false"} if one.remote.projector and not self.projector.isChecked() else {}
            flags = one.remote.flags | blind | drafting_flags(self.draft.applied(one.remote))
            self.tasks.run(self.workspace.app.open_model(flags, ask_hub=True), "tune")

    def _fetch(self) -> None:
        if one := self.quants.current():
            self.downloads.start(self.draft.applied(one.remote), self.projector.isChecked())

    def _quant_columns(self) -> list[Column[RemoteRow]]:
        return [
            Column("Quant", lambda one: one.remote.quant, tip=lambda one: one.remote.name),
            size_column(lambda one: one.remote.size),
            *preview_columns(lambda one: one.result, lambda one: ("Cannot be read", "error"), self.workspace),
            Column("Status", self._state, 98),
        ]


def _repo_columns() -> list[Column[hub.Repo]]:
    def about(repo: hub.Repo) -> str:
        if repo.downloads is not None:
            return f"{repo.id}\n{repo.downloads:,} downloads last month, {repo.likes or 0:,} likes"
        return f"{repo.id}\n{entry.summary}" if (entry := catalogue.match(repo.id)) else repo.id

    return [
        Column("Repository", lambda repo: repo.id.partition("/")[2], tip=about),
        Column("By", lambda repo: repo.id.partition("/")[0], 82, tip=about),
        Column("Downloads", lambda repo: f"{repo.downloads or 0:,}", 90, tip=about, right=True),
    ]


def _is_here(remote: hub.RemoteQuant, vision: bool) -> bool:
    beside = filter(None, [remote.projector if vision else None, remote.draft])
    return bool(local_path(*remote.files)) and all(map(local_path, beside))
