"""Launching what is being tuned, from any page. A download is always asked for first."""

from PySide6.QtWidgets import QWidget

from llamadial.app.scenario import hub_source
from llamadial.ui.models.download import DownloadDialog
from llamadial.ui.workspace import Workspace


def launch_tuned(workspace: Workspace, parent: QWidget) -> None:
    variant = workspace.tuner.variant
    if variant.where != "disk" and variant.repo and workspace.computer.build:
        wanted = hub_source(workspace.tuner.config)[1] or variant.layout.quant
        dialog = DownloadDialog(workspace, variant.repo, wanted, parent)
        dialog.downloaded.connect(lambda path: workspace.tasks.run(workspace.app.start_tuned(path)))
        dialog.open()
    elif not workspace.tasks.busy("launch"):
        workspace.tasks.run(workspace.app.start_tuned(), "launch")
