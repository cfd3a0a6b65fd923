"""The Models page: which models suit this PC, what is on it, what is on the hub, and what is on its way."""

from PySide6.QtWidgets import QTabWidget, QWidget

from llamadial.base import host
from llamadial.ui.models.download_list import DownloadList
from llamadial.ui.models.for_you import ForYouTab
from llamadial.ui.models.local import LocalTab
from llamadial.ui.models.machine_button import MachineButton
from llamadial.ui.models.remote import HubTab
from llamadial.ui.widgets.basics import column, holder
from llamadial.ui.workspace import Workspace


class ModelsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.local, self.hub, self.tabs = LocalTab(workspace), HubTab(workspace), QTabWidget()
        self.for_you, self.machine = ForYouTab(workspace), MachineButton(workspace)
        self.downloads = DownloadList(workspace)
        for tab, name, tip in (
            (self.for_you, "For you", f"The best models for {host.name()} and your job"),
            (self.local, f"On {host.name()}", "The models that you have, and how each would run"),
            (self.hub, "Hugging Face", "See how a model would run, then download it"),
        ):
            tab.setContentsMargins(0, 10, 0, 0)
            self.tabs.setTabToolTip(self.tabs.addTab(tab, name), tip)
        self._below = holder(column(self.downloads))
        self.tabs.setAccessibleName("Where the models are")
        self.tabs.setCornerWidget(self.machine)
        self.setLayout(column((self.tabs, 1), self._below, spacing=0))
        self.local.hub_wanted.connect(self._show_hub)
        self.tabs.currentChanged.connect(self._place_downloads)
        workspace.setup_changed.connect(self._place_downloads)
        self._setup = workspace.setup

    def _place_downloads(self) -> None:
        """Hide the list of downloads while the checklist of “Download and run” is showing its own progress bar."""
        self._below.setHidden(self._setup.phase == "working" and self.tabs.currentWidget() is self.for_you)

    def look_for(self, text: str) -> None:
        self._show_hub()
        self.hub.query.setText(text)
        self.hub.search()

    def _show_hub(self) -> None:
        self.tabs.setCurrentWidget(self.hub)
        self.hub.query.setFocus()
