"""The dialog for a preset whose model, projector or draft is missing: use another quant, locate it or download it."""

import asyncio
from pathlib import Path

import msgspec
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from llamadial.app.presets import locate
from llamadial.base import host
from llamadial.errors import UserError
from llamadial.models import library
from llamadial.ui.hosts.picker import pick_host_file
from llamadial.ui.models.download import DownloadDialog
from llamadial.ui.widgets.basics import Button, ElidedLabel, Item, card, label, row
from llamadial.ui.widgets.dialogs import GGUF_FILES, Dialog
from llamadial.ui.workspace import Workspace
from llamadial.zoo.format.preset import Preset

_OFFERED = 4


class MissingDialog(Dialog):
    solved = Signal(object)  # the preset to go on with

    def __init__(self, workspace: Workspace, preset: Preset, lack: locate.MissingFile, parent: QWidget | None) -> None:
        super().__init__(f"Its {lack.role} is not on {host.name()}", parent)
        self._workspace, self._preset, self._lack = workspace, preset, lack
        name = preset.files[lack.role].label or "Its author does not name the file"
        content: list[Item] = [
            label(f"“{preset.name}” needs its {lack.role}:", wrap=True),
            ElidedLabel(name, "heading"),
        ]
        self.relatives = [self._use_button(path) for path in lack.relatives[:_OFFERED]]
        if self.relatives:
            pairs = zip(lack.relatives, self.relatives, strict=False)
            rows = (row((ElidedLabel(path.name), 1), button) for path, button in pairs)
            content.append(card(label("You have the same model in another file. Its size may differ.", "muted"), *rows))
        self.locate = Button("Locate…", f"Choose the file, if it is somewhere on {host.name()}", self._locate, "folder")
        tip = f"See what {lack.download.get('hf-repo')} offers. Nothing is downloaded until you say so."
        self.download = Button("Download…", tip, self._download, "download", "primary")
        self.without = Button("Go without images", "Leave out the projector (--mmproj) this time", self._without)
        aside = (self.without,) if lack.role == "projector" else ()
        self.lay_out(*content, buttons=(self.locate, self.download) if lack.download else (self.locate,), aside=aside)
        self.setMinimumWidth(560)

    def use(self, path: Path) -> None:
        async def assign() -> None:
            await asyncio.to_thread(locate.assign, self._preset, self._lack.role, path)
            self._workspace.app.models_changed.emit()
            self._finish(self._preset)

        self.tasks.run(assign())

    def _use_button(self, path: Path) -> Button:
        return Button("Use this", f"Use {path} in its place from now on", lambda: self.use(path))

    def _locate(self) -> None:
        pick_host_file(self, f"Locate the {self._lack.role}", GGUF_FILES, self.use)

    def _download(self) -> None:

        repo, _, quant = self._lack.download["hf-repo"].partition(":")
        dialog = DownloadDialog(self._workspace, repo, self._lack.download.get("hf-file", quant) or None, self)
        dialog.downloaded.connect(self._downloaded)
        dialog.open()

    def _downloaded(self, path: Path) -> None:
        async def take() -> None:
            found = await asyncio.to_thread(library.projector_for, path) if self._lack.role == "projector" else path
            if found is None:
                raise UserError("That repository has no projector.")
            self.use(found)

        self.tasks.run(take())

    def _without(self) -> None:
        self._finish(msgspec.structs.replace(self._preset, projector=None))

    def _finish(self, preset: Preset) -> None:
        self.accept()
        self.solved.emit(preset)
