"""The dialog for subscribing to other people's collections of presets."""

import asyncio
from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from llamadial.base.jobs import Job
from llamadial.base.pacing import paced
from llamadial.ui.widgets.basics import Button, label, line_edit, row
from llamadial.ui.widgets.dialogs import Dialog, pick_folder
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace
from llamadial.zoo.sources import subscriptions
from llamadial.zoo.sources.subscriptions import KnownCollection, Source

_ABOUT = (
    "A source is a folder, a git repository or an HTTPS archive of presets, scripts, Compose files, llama-swap "
    "configs or models.ini. It is fetched only when you ask, and works offline from its last good copy. Flags that "
    "do more than tune a model wait for your consent."
)


class SourcesDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__("Sources of presets", parent)
        self._workspace = workspace
        self.location = line_edit("Location", "A folder, or the address of a git repository, a .zip or a .tar.gz")
        self.location.setPlaceholderText("https://… or a folder")
        self.location.returnPressed.connect(self._add)
        browse = Button("", "Choose a folder", self._browse, "folder")
        self.add = Button("Subscribe", "Fetch its presets and list them in the Zoo", self._add, "plus", "primary")
        columns: list[Column[Source]] = [
            Column("Source", lambda source: source.name, 220, tip=lambda source: source.location),
            Column("Kind", lambda source: source.kind.capitalize(), 80),
            Column("State", lambda source: source.status, tone=lambda source: "warning" if source.problem else "good"),
        ]
        self.table = Table("Sources", columns, lambda source: source.location)
        self.table.selected.connect(self._enable)
        offered: list[Column[KnownCollection]] = [
            Column("Known collection", lambda known: known.name, 220, tip=lambda known: known.location),
            Column("What it holds", lambda known: known.about, tip=lambda known: "Select it, then Subscribe"),
        ]
        self.known = Table("Known collections", offered)
        self.known.selected.connect(self._offer)
        self.known.clicked.connect(self._offer)
        self.known.activated.connect(self._add)
        self.location.textChanged.connect(self._enable)
        self.refresh = Button("Refresh all", "Fetch every source again", self._refresh, "refresh")
        self.remove = Button("Remove", "Stop listing the selected source's presets", self._remove, "trash")
        self._progress = QProgressBar(maximum=0)
        entry = row((self.location, 1), browse, self.add)
        content = label(_ABOUT, "muted", wrap=True), entry, (self.known, 4), (self.table, 3), self._progress
        self.lay_out(*content, aside=(self.refresh, self.remove))
        self.resize(800, 560)
        self._work(lambda job: None)

    def _browse(self) -> None:
        pick_folder(self, "A folder of presets", lambda path: self.location.setText(str(path)))

    def _offer(self) -> None:
        if known := self.known.current():
            self.location.setText(known.location)

    def _add(self) -> None:
        if self.add.isEnabled():
            location = self.location.text()
            self._work(lambda job: subscriptions.subscribe(location, job=job), self.location.clear)

    def _refresh(self) -> None:
        names = [source.name for source in self.table.rows]
        self._work(lambda job: [subscriptions.refresh(name, job) for name in names])

    def _remove(self) -> None:
        if source := self.table.current():
            self._work(lambda job: subscriptions.unsubscribe(source.name))

    def _work(self, work: Callable[[Job], object], then: Callable[[], object] = lambda: None) -> None:
        async def run() -> None:
            await paced(work)
            self.table.show_rows((await asyncio.to_thread(subscriptions.SOURCES.load)).sources)
            self.known.show_rows(await asyncio.to_thread(subscriptions.suggestions))
            self.known.setVisible(bool(self.known.rows))
            self.table.setVisible(bool(self.table.rows))
            failed = next((source for source in self.table.rows if source.problem), None)
            self.banner.say(f"{failed.name}: {failed.problem}" if failed else "", "warning")
            self._workspace.app.presets_changed.emit()
            then()

        self.banner.say("")
        self.tasks.run(run()).add_done_callback(lambda task: None if task.cancelled() else self._enable())
        self._enable()

    def _enable(self) -> None:
        idle = not self.tasks.busy()
        self._progress.setVisible(not idle)
        self.add.setEnabled(idle and bool(self.location.text().strip()))
        self.refresh.setEnabled(idle and bool(self.table.rows))
        self.remove.setEnabled(idle and self.table.current() is not None)
