"""Offers to download the quant that is being tuned, when it is not on this PC."""

from PySide6.QtWidgets import QWidget

from llamadial.models.quants import family_of
from llamadial.ui.workspace import Workspace


def offer_download(workspace: Workspace, parent: QWidget) -> None:
    """Open the download dialog for the tuned quant, or search the Models page if its repository is unknown.

    No model is downloaded until the user confirms.
    """
    from llamadial.ui.models.download import DownloadDialog
    from llamadial.ui.models.page import ModelsPage

    variant, window = workspace.tuner.variant, parent.window()
    if variant.where == "disk":
        return
    if variant.repo:
        dialog = DownloadDialog(workspace, variant.repo, variant.layout.quant, parent)
        dialog.downloaded.connect(lambda path: workspace.tasks.run(workspace.tuner.take_file(path)))
        dialog.open()
        return
    workspace.page_requested.emit("Models")
    if page := window.findChild(ModelsPage):
        page.look_for(family_of(variant.layout.name))
    workspace.noticed.emit(f"Your file does not say where it is from. Choose its {variant.layout.quant} here.", "info")
