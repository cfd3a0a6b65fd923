"""What the Zoo page does with a preset."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from llamadial.app.advise import refit
from llamadial.app.presets import library, locate
from llamadial.app.presets.rating import Judge, other_engines
from llamadial.app.presets.sets import deletion_notice
from llamadial.errors import UserError
from llamadial.fit.engine import Engine
from llamadial.hardware.machine import Machine
from llamadial.service.renaming import rename_preset
from llamadial.ui.builds.dialog import BuildsDialog
from llamadial.ui.exporting.dialog import ExportDialog
from llamadial.ui.hosts.picker import pick_host_file
from llamadial.ui.importing.consent import ConsentList
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, column, label, scrolled
from llamadial.ui.widgets.dialogs import GGUF_FILES, Dialog, ask_text
from llamadial.ui.widgets.notices import Banner
from llamadial.ui.workspace import Workspace
from llamadial.ui.zoo.missing import MissingDialog
from llamadial.ui.zoo.share import ShareDialog
from llamadial.zoo.format.listing import MINE, Entry
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.store import user_presets
from llamadial.zoo.store.private import screened
from llamadial.zoo.trust import Held


class Actions(QObject):
    saved = Signal(object, object)  # the `Entry` to select, and the one to compare it with, or None

    def __init__(self, workspace: Workspace, page: QWidget, banner: Banner) -> None:
        super().__init__(page)
        self._workspace, self._page, self._banner = workspace, page, banner
        self.tasks = Tasks(self, banner.say)
        self._others: tuple[object, dict[str, Engine]] = None, {}

    async def judge(self, machine: Machine | None = None) -> Judge:
        """Return a `Judge` that rates presets with the current builds, for `machine` or else for the host."""
        workspace = self._workspace
        builds, default = workspace.computer.builds, workspace.computer.build.name if workspace.computer.build else ""
        if self._others[0] != builds:
            self._others = builds, await other_engines(default) if builds[1:] else {}
        return await asyncio.to_thread(
            Judge, machine or workspace.computer.machine, {default: workspace.computer.engine, **self._others[1]}
        )

    def launch(self, entry: Entry) -> None:
        self._run(self._launch(entry.preset), "launch")

    def find(self, entry: Entry) -> None:
        self._run(self._find(entry.preset))

    def tune(self, entry: Entry) -> None:
        self._run(self._tune(entry.preset))

    def refit(self, entry: Entry, shorten: bool = False) -> None:
        self._run(self._refit(entry, shorten), "refit")

    def pin(self, entry: Entry) -> None:
        async def pin() -> None:
            await self._workspace.app.pins.add_preset(entry.preset)
            see = "Compare", lambda: self._workspace.page_requested.emit("Tune")
            self._banner.say(f"“{entry.preset.name}” is pinned.", "good", see)

        self._run(pin())

    def share(self, entry: Entry) -> None:
        ShareDialog(entry.preset, self._page).open()

    def export(self, entry: Entry) -> None:

        async def show() -> None:
            config = await asyncio.to_thread(library.config_for_tuning, entry.preset)
            build, warnings = await library.build_of(entry.preset), library.left_out(entry.preset)
            ExportDialog(self._workspace, entry.preset.name, config, self._page, build=build, warnings=warnings).open()

        self._run(show())

    def open_builds(self) -> None:
        BuildsDialog(self._workspace, self._page).open()

    def choose_file(self, entry: Entry) -> None:
        async def assign(path: Path) -> None:
            await asyncio.to_thread(library.relocate, entry, path)
            self._workspace.app.models_changed.emit()

        pick_host_file(
            self._page, f"The model for {entry.preset.name}", GGUF_FILES, lambda path: self._run(assign(path))
        )

    def review(self, entry: Entry) -> None:
        dialog, choices = Dialog("Flags that need your consent", self._page), ConsentList(screened(entry.preset)[1])
        text = "These can do more than tune the model. Tick only what you understand and want."
        copy = "" if entry.origin == MINE else " The preset is copied to yours, so that its source cannot change them."
        accept = Button(
            "Allow the ticked", "Apply them whenever this preset is launched", dialog.accept, role="primary"
        )
        dialog.lay_out(label(text + copy, wrap=True), (scrolled(column(choices, None)), 1), buttons=(accept,))
        dialog.accepted.connect(lambda: self._allow(entry, choices.allowed()))
        dialog.resize(560, 360)
        dialog.open()

    def rename(self, entry: Entry) -> None:
        if entry.origin == MINE and (path := entry.path):

            def rename(name: str) -> None:
                self._store(lambda: rename_preset(path, name))

            ask_text(self._page, "Rename the preset", "Its new name", rename, entry.preset.name)

    def delete(self, entry: Entry) -> None:
        async def delete(path: Path) -> None:
            trashed = await asyncio.to_thread(user_presets.delete, path)
            undo = "Undo", lambda: self._store(lambda: user_presets.restore(trashed))
            notice = await asyncio.to_thread(deletion_notice, entry.preset.name)
            self._banner.say(
                f"“{entry.preset.name}” is in the trash. {notice}".strip(), "warning" if notice else "info", undo
            )
            self._workspace.app.presets_changed.emit()

        if entry.origin == MINE and entry.path:
            self._run(delete(entry.path))

    def _run(self, work: Coroutine[Any, Any, None], key: str | None = None) -> None:
        self._banner.say("")
        self.tasks.run(work, key)

    def _allow(self, entry: Entry, held: list[Held]) -> None:
        if held:
            self._store(lambda: library.allow(entry, held))

    def _store(self, change: Callable[[], Entry]) -> None:
        async def apply() -> None:
            self.saved.emit(await asyncio.to_thread(change), None)
            self._workspace.app.presets_changed.emit()

        self._run(apply())

    async def _tune(self, preset: Preset) -> None:
        try:
            await self._workspace.app.open_preset(preset)
        except UserError:
            lack = await asyncio.to_thread(locate.first_missing_file, preset)
            if lack is None or lack.role != "model":
                raise
            await self._find(preset, lambda found: self._run(self._workspace.app.open_preset(found)))

    async def _launch(self, preset: Preset) -> None:
        try:
            await self._workspace.app.start_preset(preset)
        except library.ModelMissing:
            await self._find(preset, lambda found: self._run(self._launch(found), "launch"))

    async def _find(self, preset: Preset, then: Callable[[Preset], object] = lambda preset: None) -> None:
        if lack := await asyncio.to_thread(locate.first_missing_file, preset):
            dialog = MissingDialog(self._workspace, preset, lack, self._page)
            dialog.solved.connect(then)
            dialog.open()
        else:
            self._workspace.app.models_changed.emit()

    async def _refit(self, entry: Entry, shorten: bool) -> None:
        await self._workspace.computer.refresh_machine()
        result = await refit.checked_refit(entry.preset, await self.judge(self._workspace.computer.machine), shorten)
        explanation = result.solution.explanation
        if not result.solution.fits:
            retry = None if shorten else ("Shorten the context", lambda: self.refit(entry, shorten=True))
            self._banner.say(explanation, "warning", retry)
            return
        kept = await asyncio.to_thread(refit.keep, result)
        options = "See the options", lambda: self._run(self._workspace.app.open_preset(kept.preset), "open")
        self._banner.say(f"Saved as “{kept.preset.name}”. {explanation}", "good", options if result.smaller else None)
        self.saved.emit(kept, entry)
        self._workspace.app.presets_changed.emit()
