"""The Zoo: every preset, ranked for this machine."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from llamadial.app.presets import library
from llamadial.app.presets.filters import Choices, Filter, choices_in
from llamadial.app.presets.rating import Judge, Rating
from llamadial.base.jobs import Job
from llamadial.base.pacing import paced
from llamadial.ui.importing.dialog import ImportDialog
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, ElidedLabel, code_box, column, holder, label, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.notices import EmptyState, Toast
from llamadial.ui.widgets.wording import cards_text
from llamadial.ui.workspace import Workspace
from llamadial.ui.zoo.actions import Actions
from llamadial.ui.zoo.detail import DetailPane
from llamadial.ui.zoo.rows import FilterBar, PresetTable, key_of
from llamadial.ui.zoo.sources import SourcesDialog
from llamadial.ui.zoo.trash import TrashDialog
from llamadial.zoo.format.listing import Entry


class ZooPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._judge: Judge | None = None
        self._outdated = False  # whether the machine has changed since the running reload began
        self._ratings: list[Rating] = []
        self._filtered = Filter()  # the filter that chose the current rows
        self._problems: dict[str, str] = {}
        # The preset to select once it is listed, and one to compare it with.
        self._wanted: tuple[Entry, Entry | None] | None = None
        self.banner = Toast(self)
        self.tasks = Tasks(self, self.banner.say)
        self.acts = Actions(workspace, self, self.banner)
        self.filters, self.table, self.detail = FilterBar(), PresetTable(), DetailPane(workspace, self.acts)
        self.count = ElidedLabel(role="muted")
        self.skipped = Button("", "See which files could not be read, and why", self._show_problems, "warning", "flat")
        self._clear = Button("Show all presets", "Clear the search and the filters", self.filters.clear)
        self._empty = EmptyState("Reading the presets…", "Each gets a verdict for this machine.", self._clear)
        self._stack = QStackedWidget()
        self._lay_out()
        self._connect()

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._mark_running()
        self._rejudge()  # files may have changed outside Llamadial

    def _lay_out(self) -> None:
        workspace = self._workspace
        tools = (
            Button(
                "Import", "Read a command, script, post or preset", lambda: ImportDialog(workspace, self).open(), "plus"
            ),
            Button("Sources", "Subscribe to other zoos", lambda: SourcesDialog(workspace, self).open(), "link"),
            Button("", "Trash: restore deleted presets", lambda: TrashDialog(workspace, self).open(), "trash"),
        )
        self._stack.addWidget(self._empty)
        self._stack.addWidget(self.table)
        footer = row((self.count, 1), self.skipped)
        left = column(row((self.filters.search, 1), *tools), self.filters, (self._stack, 1), footer)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=12)
        splitter.addWidget(holder(left))
        splitter.addWidget(self.detail)
        splitter.setSizes([730, 450])
        self.setLayout(column((splitter, 1)))
        for waiting in self._clear, self.skipped, self.detail:
            waiting.hide()

    def _connect(self) -> None:
        workspace, table = self._workspace, self.table
        workspace.preset_requested.connect(self.want)
        workspace.presets_changed.connect(self._reload)
        workspace.models_changed.connect(self._rejudge)
        workspace.machine_changed.connect(self._follow_machine)
        self.acts.saved.connect(self.want)
        self.filters.changed.connect(self._filter)
        workspace.session_changed.connect(self._mark_running)
        table.order_chosen.connect(self.filters.order_by)
        table.selected.connect(self._show_selected)
        table.activated.connect(self._take_next_step)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(lambda at: self.detail.menu().popup(table.viewport().mapToGlobal(at)))
        for key, act in ("F2", self.acts.rename), ("Del", self.acts.delete):
            QShortcut(QKeySequence(key), table, self._with_selected(act)).setContext(Qt.ShortcutContext.WidgetShortcut)
        self.filters.search.returnPressed.connect(table.setFocus)

    def _with_selected(self, act: Callable[[Entry], object]) -> Callable[[], object]:
        return lambda: (rating := self.table.current()) and act(rating.entry)

    def _take_next_step(self) -> None:
        if rating := self.table.current():
            self.detail.take_next_step(rating)

    def want(self, entry: Entry, compared: Entry | None = None) -> None:
        """Select this preset once it is listed."""
        self._wanted = entry, compared

    def _mark_running(self) -> None:
        self.table.mark_running({session.title for session in self._workspace.app.pool.running})

    def _rejudge(self) -> None:
        self._judge = None
        self._reload()

    def _follow_machine(self) -> None:
        """Reload for a changed machine.

        A running reload is not restarted: free VRAM can change faster than one finishes.
        """
        self._outdated = True
        if not self.tasks.busy("read"):
            self._reload()

    def _reload(self) -> None:
        if self.isVisible():
            self.tasks.run(self._read(), "read")

    async def _read(self) -> None:
        await self._read_once()
        while self._outdated and self.isVisible():
            await self._read_once()

    async def _read_once(self) -> None:
        if self._outdated:
            self._judge, self._outdated = None, False
        self._judge = judge = self._judge or await self.acts.judge()

        def read(job: Job) -> tuple[list[Rating], Choices, dict[str, str]]:
            listing = library.all_presets(job)
            ratings = judge.ranked(listing.entries, job)
            return ratings, choices_in(ratings), listing.problems

        ratings, choices, self._problems = await paced(read)
        if ratings and self.detail.isHidden():  # give the pane a frame of its own, since its first paint is slow
            self.detail.show_rating(ratings[0])
            self.detail.show()
            await asyncio.sleep(0.05)
        self._ratings = ratings
        self.skipped.setText(f"{len(self._problems):,} could not be read")
        self.skipped.setVisible(bool(self._problems))
        self.filters.offer(choices)
        self.detail.compare.offer(self._ratings)
        self._filter()
        if self._wanted:
            self._select(*self._wanted)

    def _select(self, entry: Entry, compared: Entry | None) -> None:
        self._wanted, key = None, (entry.origin, entry.preset.name)
        if not self.table.select(lambda rating: key_of(rating) == key):
            self.filters.clear()
            self.table.select(lambda rating: key_of(rating) == key)
        if compared:
            self.detail.compare.choose((compared.origin, compared.preset.name))
            self.detail.tabs.setCurrentWidget(self.detail.compare)

    def _filter(self) -> None:
        wanted, before = self.filters.filter, self._filtered
        shown, self._filtered, self.table.use = wanted.apply(self._ratings), wanted, wanted.use
        with QSignalBlocker(self.table):
            self.table.show_rows(shown)
            if self.table.current() is None or (wanted.text, wanted.order) != (before.text, before.order):
                self.table.select(lambda rating: True)
        self.tasks.run(self._show_after_typing(), "detail")
        machine = self._workspace.computer.machine
        cards = cards_text(machine) if machine.gpus else "the CPU"
        amount = f"{len(shown):,}" + (f" of {len(self._ratings):,}" if len(shown) < len(self._ratings) else "")
        cards = f"a hypothetical {cards}" if machine.hypothetical else cards
        self.count.setText(f"{amount} presets, ranked for {cards}. ≈ is approximate.")
        self._empty.title.setText("No preset matches")
        self._empty.text.setText("Try fewer words, or import one from a command or a post.")
        self._clear.show()
        self._stack.setCurrentWidget(self.table if shown else self._empty)
        self.detail.setEnabled(bool(shown))

    async def _show_after_typing(self) -> None:
        """Show the selected preset after a short delay, so that the list is drawn first and typing stays quick."""
        await asyncio.sleep(0.08)
        self._show_selected()

    def _show_selected(self) -> None:
        if rating := self.table.current():
            self.detail.show_rating(rating)

    def _show_problems(self) -> None:
        dialog, text = Dialog("Files that could not be read", self), code_box("Problems", "Each file and its problem")
        text.setPlainText("\n\n".join(f"{file}\n{problem}" for file, problem in list(self._problems.items())[:500]))
        dialog.lay_out(label("These are left as they are, and the rest are not affected.", "muted"), (text, 1))
        dialog.resize(680, 400)
        dialog.open()
