"""What the window shows while the connection to its host is lost."""

from llamadial.ui.widgets.basics import Button
from llamadial.ui.widgets.notices import Banner, EmptyState
from llamadial.ui.workspace import Workspace


class AwayBanner(Banner):
    """The banner above the Tune page, whose sliders go on working with the cards as they were last seen."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._touch = workspace.app.touch
        workspace.touch_changed.connect(self._refresh)

    def _refresh(self) -> None:
        touch = self._touch
        text = f"{touch.text}. {touch.details} Estimates use its cards as they were last seen." if touch.is_lost else ""
        self.say(text, "warning", ("Try again", touch.try_again) if touch.has_given_up else None)


class AwayPage(EmptyState):
    """The page that replaces those that would show old readings."""

    def __init__(self, workspace: Workspace) -> None:
        self._touch = workspace.app.touch
        self.retry = Button("Try again", "Log in again", self._touch.try_again, "refresh", "primary")
        leave = Button("Go to this PC", "Make the window be about this PC", lambda: workspace.host_chosen.emit(None))
        super().__init__("Out of touch", "", self.retry, leave)
        workspace.touch_changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.title.setText(self._touch.text)
        self.text.setText(f"{self._touch.details} Its servers and downloads go on without this window.")
        self.retry.setVisible(self._touch.has_given_up)
