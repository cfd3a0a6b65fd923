"""Importing by paste, drop, file or address. What was read is shown before anything is kept."""

import asyncio
from dataclasses import replace

from PySide6.QtCore import QMimeData, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QWidget

from llamadial.app.presets.importing import ImportedText, as_preset, is_url, open_source
from llamadial.base.jobs import Job
from llamadial.base.pacing import paced
from llamadial.errors import UserError
from llamadial.ui.importing.found import FoundPane
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import Button, ElidedLabel, card, column, described, row
from llamadial.ui.widgets.dialogs import Dialog, pick_file
from llamadial.ui.widgets.notices import EmptyState
from llamadial.ui.workspace import Workspace
from llamadial.zoo.format.listing import Entry
from llamadial.zoo.store import user_presets

_EDITABLE = 50_000  # characters; laying out more would stall the window
_TYPING_SECONDS = 0.25
_INVITATION = "Paste a command, a script, a forum post or a web address, or drop a file here."
_FORMS = (
    "Llamadial reads bash, cmd and PowerShell, systemd units, Docker and Compose, llama-swap, models.ini, "
    "forum posts and its own presets. It runs none of it."
)


class _PasteBox(QPlainTextEdit):
    """A text box that emits `diverted` for files, links and very long texts instead of inserting them."""

    diverted = Signal(QMimeData)

    @qt_override
    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasUrls() or source.hasText()

    @qt_override
    def insertFromMimeData(self, source: QMimeData) -> None:
        if source.hasUrls() or len(source.text()) > _EDITABLE:
            self.diverted.emit(source)
        else:
            super().insertFromMimeData(source)


class ImportDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None, text: str = "", source: str = "") -> None:
        """Build the dialog with `text` already in its box. `source` is a file or a URL to read at once."""
        super().__init__("Import", parent)
        self._workspace, self._source = workspace, ImportedText("")
        self.text = described(_PasteBox(), "Text to import", _INVITATION)
        self.text.setProperty("role", "mono")
        self.text.setTabChangesFocus(True)
        self.text.textChanged.connect(self._edited)
        self.text.diverted.connect(self._take)
        self._origin = ElidedLabel(role="muted")
        self.fetch = Button("Fetch it", "Download this page and read it", self._fetch, "download", "primary")
        self.empty, self.found, self._stack = EmptyState("", "", self.fetch), FoundPane(), QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.found)
        self.found.changed.connect(self._enable)
        self.tune = Button("Open in Tune", "Try the selected one without saving it", self._tune, "tune")
        self.add = Button("Add to the Zoo", "Save as a preset; nothing is replaced", self._add, "plus", "primary")
        paste = Button("Paste", "Read what is on the clipboard", self._paste, "copy")
        browse = Button("Open a file…", "Read a script, unit, YAML, INI or text file", self._browse, "folder")
        left = column(row(paste, browse, (self._origin, 1)), (self.text, 1))
        self.lay_out((row((left, 1), (card(self._stack), 1), spacing=12), 1), buttons=(self.tune, self.add))
        self.setAcceptDrops(True)
        self.resize(1000, 600)
        self.text.setFocus()
        self._show(ImportedText(text))
        if source:
            self.read(source)

    def read(self, place: str) -> None:
        """Read a file or fetch a URL, and show the configurations in it."""

        async def read() -> None:
            self._say("Fetching…" if is_url(place) else "Reading…", place[:200])
            try:
                source = await Job().run(open_source, place)
            except UserError as error:
                self._say("It could not be read", str(error), can_fetch=is_url(self._source.text))
            else:
                self._show(source)

        self.tasks.run(read(), "read")

    @qt_override
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self.text.canInsertFromMimeData(event.mimeData()))

    @qt_override
    def dropEvent(self, event: QDropEvent) -> None:
        self._take(event.mimeData())

    def _take(self, data: QMimeData | None) -> None:
        if data and (url := next(iter(data.urls()), None)):
            self.read(url.toLocalFile() or url.toString())
        elif data:
            self._show(ImportedText(data.text()))

    def _paste(self) -> None:
        self._take(QGuiApplication.clipboard().mimeData())

    def _browse(self) -> None:
        pick_file(self, "A file to import", "All files (*)", lambda path: self.read(str(path)))

    def _fetch(self) -> None:
        self.read(self._source.text.strip())

    def _show(self, source: ImportedText) -> None:
        fits = len(source.text) <= _EDITABLE
        self.text.blockSignals(True)
        self.text.setPlainText(source.text if fits else "")
        self.text.blockSignals(False)
        self.text.setPlaceholderText(_INVITATION if fits else f"{len(source.text):,} characters, too many to show.")
        self._consider(source)

    def _edited(self) -> None:
        """Parse the edited text.

        Keep the file's name and folder after a small edit, and drop them if the text was replaced.
        """
        text, old = self.text.toPlainText(), self._source.text
        mended = text and (text[:40] == old[:40] or text[-40:] == old[-40:])
        self._consider(replace(self._source, text=text) if mended else ImportedText(text), _TYPING_SECONDS)

    def _consider(self, source: ImportedText, delay: float = 0) -> None:
        self._source = source
        self._origin.setText(source.url or source.filename)
        self.banner.say("")
        self.tasks.run(self._parse(source, delay), "read")
        self._enable()

    async def _parse(self, source: ImportedText, delay: float) -> None:
        await asyncio.sleep(delay)
        if not source.text.strip():
            self._say("Nothing to import yet", _FORMS)
        elif is_url(source.text):
            self._say("That is a web address", "Llamadial can fetch the page and look for configurations in it.", True)
        else:
            try:
                found = await asyncio.to_thread(source.configs)
            except UserError as error:
                self._say("Nothing to import", str(error))
            else:
                self._stack.setCurrentWidget(self.found)
                self.found.offer(found)
                self._enable(ready=True)

    def _say(self, title: str, text: str, can_fetch: bool = False) -> None:
        self.empty.title.setText(title)
        self.empty.text.setText(text)
        self.fetch.setVisible(can_fetch)
        self._stack.setCurrentWidget(self.empty)
        self._enable()

    def _enable(self, ready: bool = False) -> None:
        """Enable the buttons, unless the pane is empty or still shows the result for an earlier text."""
        ready = ready or (self._stack.currentWidget() is self.found and not self.tasks.busy("read"))
        count = len(self.found.ticked()) if ready else 0
        self.tune.setEnabled(ready)
        self.add.setEnabled(count > 0)
        self.add.setText(f"Add {count:,} to the Zoo" if count > 1 else "Add to the Zoo")

    def _tune(self) -> None:
        async def tune() -> None:
            one, allowed = self.found.current()
            await self._workspace.app.open_preset(await asyncio.to_thread(as_preset, one, self._source, allowed))
            self.accept()

        self.tasks.run(tune(), "tune")

    def _add(self) -> None:
        choices, source = self.found.ticked(), self._source

        def save(job: Job) -> list[Entry]:
            return user_presets.add([as_preset(one, source, allowed) for one, allowed in choices], job)

        async def add() -> None:
            saved, workspace = await paced(save), self._workspace
            workspace.page_requested.emit("Zoo")
            workspace.preset_requested.emit(saved[0])
            workspace.app.presets_changed.emit()
            what = f"{len(saved):,} presets" if saved[1:] else f"“{saved[0].preset.name}”"
            workspace.noticed.emit(f"Added {what} to the Zoo.", "good")
            self.accept()

        if not self.tasks.busy("add"):
            self.tasks.run(add(), "add")
