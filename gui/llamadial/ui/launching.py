"""Launches what is being tuned, from any page. A missing model is downloaded only after the user confirms."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from llamadial.app.host.models.hub_source import hub_source
from llamadial.ui.models.download import DownloadDialog
from llamadial.ui.workspace import Workspace


def launch_tuned(workspace: Workspace, parent: QWidget) -> None:
    variant, config, can_run = workspace.tuner.variant, workspace.tuner.config, workspace.computer.build

    def download(repo: str, wanted: str, draft: bool) -> None:
        async def go_on(path: Path) -> None:
            await workspace.app.use_download(path, draft)
            launch_tuned(workspace, parent)

        dialog = DownloadDialog(workspace, repo, wanted, parent, as_draft=draft)
        dialog.downloaded.connect(lambda path: workspace.tasks.run(go_on(path)))
        dialog.open()

    if can_run and variant.where != "disk" and variant.repo:
        download(variant.repo, hub_source(config)[1] or variant.layout.quant, draft=False)
    elif can_run and (spec := config.get("spec-draft-hf")):
        download(spec.partition(":")[0], "", draft=True)
    elif not workspace.tasks.busy("launch"):
        workspace.tasks.run(workspace.app.start_tuned(), "launch")
