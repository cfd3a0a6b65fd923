"""A tour of every page, tab and dialog, for the test of their controls and for screenshots."""

import asyncio
from concurrent.futures import Future

from PySide6.QtWidgets import QTabWidget, QWidget

from llamadial.app.advise.choose import Chooser
from llamadial.app.advise.survey import Survey
from llamadial.app.host.models.sample import SAMPLE_MACHINE
from llamadial.app.presets import library, locate
from llamadial.editor.launcher import Clash
from llamadial.fit.engine import Engine
from llamadial.models import catalogue
from llamadial.service.servers.starting import Forecast
from llamadial.ui import pages
from llamadial.ui.builds.dialog import BuildsDialog
from llamadial.ui.builds.editor import BuildEditor
from llamadial.ui.exporting.dialog import ExportDialog
from llamadial.ui.hosts.dialog import HostsDialog
from llamadial.ui.hosts.login import LoginDialog
from llamadial.ui.hosts.picker import HostFileDialog
from llamadial.ui.hosts.prompt import PromptDialog
from llamadial.ui.importing.dialog import ImportDialog
from llamadial.ui.measure.builds import BuildComparisonDialog
from llamadial.ui.measure.calibration import CalibrationDialog
from llamadial.ui.models.download import DownloadDialog
from llamadial.ui.models.machine_dialog import MachineDialog
from llamadial.ui.models.pick_card import PickDialog
from llamadial.ui.reports import CrashDialog
from llamadial.ui.server.attach import AttachDialog
from llamadial.ui.server.question import PlaceDialog, QuitDialog
from llamadial.ui.settings import SettingsDialog
from llamadial.ui.snapshots.dialog import SnapshotsDialog
from llamadial.ui.tune.all_flags import AllFlagsDialog
from llamadial.ui.tune.uses import TurnDialog
from llamadial.ui.widgets.sections import Sections
from llamadial.ui.workers.dialog import WorkersDialog
from llamadial.ui.zoo.missing import MissingDialog
from llamadial.ui.zoo.save import SaveDialog
from llamadial.ui.zoo.share import ShareDialog
from llamadial.ui.zoo.sources import SourcesDialog
from llamadial.ui.zoo.trash import TrashDialog

POST = "llama-server -m Qwen3.5-35B-A3B-Q4_K_M.gguf --ctx-size=64k -ncmoe 14 --host 0.0.0.0"


def dialogs(window):
    workspace = window.workspace
    preset = next(entry.preset for entry in library.all_presets().entries if locate.first_missing_file(entry.preset))
    for kind in (
        AllFlagsDialog,
        AttachDialog,
        BuildComparisonDialog,
        BuildsDialog,
        CalibrationDialog,
        HostsDialog,
        MachineDialog,
        SaveDialog,
        SettingsDialog,
        SnapshotsDialog,
        SourcesDialog,
        TrashDialog,
        TurnDialog,
        WorkersDialog,
    ):
        yield kind(workspace, window)
    yield BuildEditor(None, window)
    yield CrashDialog("Traceback (most recent call last):", window)
    yield DownloadDialog(workspace, "owner/name", None, window)
    yield ExportDialog(workspace, workspace.tuner.document.title, workspace.tuner.config, window)
    yield HostFileDialog(window, "Open a model", "*.gguf", print)
    yield LoginDialog(workspace, "box", window)
    yield PromptDialog("box", "me@box's password:", Future(), window)
    yield ImportDialog(workspace, window, POST)
    yield MissingDialog(workspace, preset, locate.first_missing_file(preset), window)
    if running := workspace.pool.running:
        forecast = Forecast(workspace.tuner.launch.estimate, 8080, "")
        yield PlaceDialog(Clash("Another", running[0], False, forecast, forecast), window)
        yield QuitDialog(running, lambda keep: None, window)
    pc = Survey(SAMPLE_MACHINE, Engine(), catalogue.bundled()[:1])
    yield PickDialog(Chooser(pc, "agent").advice().picks[0], True, print, print, window)
    yield ShareDialog(preset, window)


def is_working(view):
    """Return whether a view, or a visible part of it, has work in the background."""
    parts = (part for part in (view, *view.findChildren(QWidget)) if part.isVisible())
    return any(part.tasks.busy() for part in parts if hasattr(part, "tasks"))


async def tour(window, visit, unfinished=lambda: False):
    """Call `visit(name, top_level_widget)` for each view, once it has done its work and `unfinished()` is false."""

    async def settle(view):
        await asyncio.sleep(0)
        while is_working(view) or unfinished():
            await asyncio.sleep(0.02)

    async def each_tab(name, view):
        await settle(view)
        visit(name, view.window())
        for tabs in (tabs for tabs in view.findChildren(QTabWidget) if tabs.isVisible()):
            for index in range(1, tabs.count()):
                tabs.setCurrentIndex(index)
                await settle(view)
                visit(f"{name} {tabs.tabText(index)}", view.window())
                for sections in (one for one in view.findChildren(Sections) if one.isVisible()):
                    for part in list(sections.buttons)[1:]:
                        sections.show_part(part)
                        await settle(view)
                        visit(f"{name} {part}", view.window())
                    sections.show_part(next(iter(sections.buttons)))
            tabs.setCurrentIndex(0)

    for name in pages.PAGES:
        window.show_page(name)
        while name == "Models" and not (window.workspace.advisor.advice or window.workspace.advisor.problem):
            await asyncio.sleep(0.02)  # the picks are made only while their page is shown
        await each_tab(name, window.page(name))
    for dialog in dialogs(window):
        dialog.open()
        await each_tab(type(dialog).__name__, dialog)
        dialog.reject()
