"""The dialog that fetches one model."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from llamadial.app.host.models.downloads import Download
from llamadial.app.host.models.sidecars import offered_draft
from llamadial.base import host, web
from llamadial.base.jobs import Job
from llamadial.base.units import MIB, size_text
from llamadial.errors import UserError
from llamadial.fit.drafting import sidecar_methods
from llamadial.models import caches, hub
from llamadial.models.download import missing_bytes
from llamadial.ui.models.draft_box import DraftBox
from llamadial.ui.widgets.basics import Button, combo, described, label, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.progress import JobBar
from llamadial.ui.workspace import Workspace


class DownloadDialog(Dialog):
    """A dialog that shows what would be downloaded and waits for the user to confirm.

    Closing it leaves a download running.
    """

    downloaded = Signal(object)  # the model's Path

    def __init__(
        self, workspace: Workspace, repo: str, wanted: str | None, parent: QWidget | None = None, as_draft: bool = False
    ) -> None:
        """Build the dialog. `wanted` is a quant or a file's name, and `as_draft` offers only the file that -hfd stands
        for.
        """
        super().__init__("Download the draft model" if as_draft else "Download a model", parent)
        self._offer = partial(offered_draft, workspace.tuner.config) if as_draft else partial(hub.quants, repo)
        self._downloads, self._wanted = workspace.downloads, wanted or None
        self._remotes: list[hub.RemoteQuant] = []
        self._download: Download | None = None
        self.quant = combo("Quant", "Which of the repository’s files to download (-hf repo:QUANT)")
        self.projector = described(QCheckBox(), "Vision projector", "Lets the model see images (--mmproj)")
        self.projector.setChecked(True)
        self.draft = DraftBox(sidecar_methods(workspace.tuner.config))
        self.space, self.bar = label(role="muted", wrap=True), JobBar()
        self.start = Button("Download", "Download it into the Hugging Face cache", self._begin, "download", "primary")
        self.pause = Button("Pause", "Stop for now. What has arrived is kept.", self._pause, "stop")
        choice = row(label("Quant"), (self.quant, 1))
        content = label(repo, "heading", wrap=True), choice, self.projector, self.draft, self.space, self.bar, None
        self.lay_out(*content, buttons=(self.pause, self.start))
        self.setMinimumSize(560, 290)
        self.quant.activated.connect(self._chosen)
        self.projector.toggled.connect(self._chosen)
        self.draft.toggled.connect(self._chosen)
        self._look_up()

    @property
    def _remote(self) -> hub.RemoteQuant:
        return self.draft.applied(self._remotes[self.quant.currentIndex()])

    def _look_up(self) -> None:
        self.projector.hide()
        self.banner.say("")
        self._show_state()
        self.tasks.run(self._ask_hub())

    async def _ask_hub(self) -> None:
        self.bar.follow(job := Job())
        job.report("Asking Hugging Face")
        try:
            self._remotes = await job.run(self._offer)
        except UserError as error:
            self.banner.say(str(error), action=("Try again", self._look_up))
        self.bar.follow(None)
        if not self._remotes:
            return
        self.quant.addItems([f"{one.quant}  ·  {size_text(one.size / MIB)}" for one in self._remotes])
        try:
            chosen = hub.choose(self._remotes, self._wanted)
        except UserError:
            chosen = hub.most_alike(self._remotes, self._wanted or "")
            self.banner.say(f"This repository has no {self._wanted}. The nearest is {chosen.quant}.", "warning")
        self.quant.setCurrentIndex(self._remotes.index(chosen))
        self._chosen()
        if chosen.spec in self._downloads.active:
            self._begin()

    def _chosen(self) -> None:
        if projector := self._remote.projector:
            self.projector.setText(f"With the vision projector ({size_text(projector.size / MIB)})")
        self.projector.setVisible(projector is not None)
        self.draft.offer(self._remote)
        self._show_state()
        self.tasks.run(self._measure(self._remote), "measure")

    async def _measure(self, remote: hub.RemoteQuant) -> None:
        missing = await asyncio.to_thread(missing_bytes, remote, self.projector.isChecked())
        folder = await asyncio.to_thread(caches.hub_cache)
        free = await asyncio.to_thread(web.free_space, folder)
        room = "" if free is None else f", where {size_text(free / MIB)} is free"
        todo = (
            f"{size_text(missing / MIB)} to download into {folder}{f' on {host.name()}' if host.other() else ''}{room}."
        )
        self.space.setText(todo if missing else f"It is on {host.name()} already.")
        self.start.setText("Use it" if not missing else "Resume" if missing < remote.size - MIB else "Download")

    def _begin(self) -> None:
        self.banner.say("")
        self._download = self._downloads.start(self._remote, self.projector.isChecked())
        self.bar.follow(self._download.job)
        self._show_state()
        self.tasks.run(self._follow(self._download))

    async def _follow(self, download: Download) -> None:
        try:
            path: Path = await download.result()
        except UserError as error:
            self._download = None
            self.bar.follow(None)
            self.banner.say(str(error), "info" if download.task.cancelled() else "error")
            self._chosen()
        else:
            self.downloaded.emit(path)
            self.accept()

    def _pause(self) -> None:
        if self._download:
            self._download.task.cancel()

    def _show_state(self) -> None:
        running = self._download is not None
        for control in self.quant, self.projector, self.draft, self.start:
            control.setEnabled(bool(self._remotes) and not running)
        self.start.setVisible(not running)
        self.pause.setVisible(running)
        self.close_button.setText("Continue in the background" if running else "Cancel")
        (self.close_button if running else self.start).setFocus()
