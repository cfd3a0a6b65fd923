"""The dialog that shares a preset. It shows the exact text before any of it leaves this PC."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QTabBar, QWidget

from llamadial.base.files import write_atomic
from llamadial.ui.widgets.basics import Button, code_box, copy_button, described
from llamadial.ui.widgets.dialogs import Dialog, pick_save_file
from llamadial.ui.widgets.notices import Banner
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.share import share
from llamadial.zoo.store.user_presets import slug


class ShareDialog(Dialog):
    def __init__(self, preset: Preset, parent: QWidget | None = None) -> None:
        super().__init__(f"Share {preset.name}", parent)
        self._shared = shared = share(preset)
        self.form = described(QTabBar(), "Form", "Both forms import back whole")
        self.form.setExpanding(False)
        self.form.setDrawBase(False)
        self.form.addTab("Forum post")
        self.form.addTab("Preset file")
        self.text = code_box("What is shared", "This is all that leaves this PC")
        self.removed = Banner()
        said = f"Left out: {', '.join(shared.removed)}." if shared.removed else "No key, path or user name was found."
        self.removed.say(f"{said} Read it over: nothing else is shared.", "good")
        self.copy = copy_button("Copy", "Put this text on the clipboard", self._content)
        self.save = Button("Save as…", "Write this text to a file", self._pick, "save")
        self.form.currentChanged.connect(lambda: self.text.setPlainText(self._content()))
        self.text.setPlainText(self._content())
        self.lay_out(self.form, (self.text, 1), self.removed, buttons=(self.save, self.copy))
        self.close_button.setText("Close")
        self.resize(720, 600)

    def write_to(self, path: Path) -> None:
        async def write() -> None:
            await asyncio.to_thread(write_atomic, path, self._content())
            self.banner.say(f"Saved as {path}.", "good")

        self.tasks.run(write())

    def _content(self) -> str:
        return self._shared.yaml if self.form.currentIndex() else self._shared.markdown

    def _pick(self) -> None:
        name = slug(self._shared.preset.name) + (".yaml" if self.form.currentIndex() else ".md")
        pick_save_file(self, "Save the preset", name, self.write_to)
