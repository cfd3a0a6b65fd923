"""The list of downloads in progress."""

from PySide6.QtWidgets import QFrame, QWidget

from llamadial.ui.widgets.basics import Button, card, column, row
from llamadial.ui.widgets.progress import JobBar
from llamadial.ui.workspace import Workspace


class DownloadList(QWidget):
    """One line for each download, with its Pause button."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._downloads, self._layout = workspace.downloads, column(spacing=6)
        self.lines: dict[str, QFrame] = {}
        self._layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(self._layout)
        workspace.downloads_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        active = self._downloads.active
        for spec in self.lines.keys() - active.keys():
            self.lines.pop(spec).deleteLater()
        for spec in active.keys() - self.lines.keys():
            bar = JobBar()
            pause = Button("Pause", "Stop for now. What has arrived is kept.", active[spec].task.cancel, "stop")
            self.lines[spec] = card(row((bar, 1), pause, spacing=16))
            self._layout.addWidget(self.lines[spec])
            bar.follow(active[spec].job)
        self.setHidden(not active)
