"""The Models page: what is on this PC, what is on the hub, and what is on its way."""

from PySide6.QtWidgets import QTabWidget, QWidget

from llamadial.ui.models.download_list import DownloadList
from llamadial.ui.models.local import LocalTab
from llamadial.ui.models.remote import HubTab
from llamadial.ui.widgets.basics import column
from llamadial.ui.workspace import Workspace


class ModelsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.local, self.hub, self.tabs = LocalTab(workspace), HubTab(workspace), QTabWidget()
        self.downloads = DownloadList(workspace)
        for tab, name, tip in (
            (self.local, "On this PC", "The models that you have, and how each would run"),
            (self.hub, "Hugging Face", "See how a model would run, then download it"),
        ):
            tab.setContentsMargins(0, 10, 0, 0)
            self.tabs.setTabToolTip(self.tabs.addTab(tab, name), tip)
        self.tabs.setAccessibleName("Where the models are")
        self.setLayout(column((self.tabs, 1), self.downloads))
        self.local.hub_wanted.connect(self._show_hub)

    def look_for(self, text: str) -> None:
        self._show_hub()
        self.hub.query.setText(text)
        self.hub.search()

    def _show_hub(self) -> None:
        self.tabs.setCurrentWidget(self.hub)
        self.hub.query.setFocus()
