"""What every page is given: the controller and its parts, with their changes as Qt's signals."""

from PySide6.QtCore import QObject, Signal

from llamadial.editor.advisor import Advisor
from llamadial.editor.controller import Controller
from llamadial.editor.setup import Setup
from llamadial.service.mirror import Server


class Workspace(QObject):
    """Relays the controller's events as Qt signals, and holds no state of its own.

    Unlike the events, signals are disconnected automatically when a widget is destroyed.
    """

    changed = Signal()  # the tuner's launch has changed; fires at every step of a drag
    advised = Signal()
    machine_changed = Signal()  # the computer, or the machine that is tuned for, has changed
    session_changed = Signal()  # a server has changed, or another one is shown
    attached_changed = Signal()
    downloads_changed = Signal()
    presets_changed = Signal()
    models_changed = Signal()
    pins_changed = Signal()
    advice_changed = Signal()  # the recommended models have changed
    setup_changed = Signal()  # a step of “Download and run” has changed
    touch_changed = Signal()  # the connection to the host was lost or restored
    host_chosen = Signal(object)  # switch the window to this connected `Remote`, or with None to this PC
    build_needed = Signal()  # asks the window to offer installing llama.cpp
    page_requested = Signal(str)  # Tune, Server, Zoo or Models
    tool_requested = Signal(str)  # a tab of the Server page
    set_requested = Signal(str)  # the stopped set that Connect should give settings for
    preset_requested = Signal(object)  # the `Entry` that the Zoo should select
    noticed = Signal(str, str)  # text and tone, for the window's banner

    def __init__(self) -> None:
        super().__init__()
        self.app = app = Controller()
        self.tuner, self.computer, self.pool = app.tuner, app.computer, app.pool
        self.downloads, self.tasks = app.downloads, app.tasks
        self.advisor, self.setup = Advisor(app), Setup(app)
        self.advisor.changed.subscribe(self.advice_changed.emit)
        self.setup.changed.subscribe(self.setup_changed.emit)
        app.tuner.changed.subscribe(self.changed.emit)
        app.tuner.advised.subscribe(self.advised.emit)
        app.tuner.machine_changed.subscribe(self.machine_changed.emit)
        app.pool.changed.subscribe(self.session_changed.emit)
        app.pool.attached_changed.subscribe(self.attached_changed.emit)
        app.downloads.changed.subscribe(self.downloads_changed.emit)
        app.downloads.unwatched.subscribe(lambda text, well: self.noticed.emit(text, "good" if well else "error"))
        app.presets_changed.subscribe(self.presets_changed.emit)
        app.models_changed.subscribe(self.models_changed.emit)
        app.touch.changed.subscribe(self.touch_changed.emit)
        app.pins.changed.subscribe(self.pins_changed.emit)
        app.build_needed.subscribe(self.build_needed.emit)
        app.opened.subscribe(lambda: self.page_requested.emit("Tune"))
        app.pool.starting.subscribe(self._show_starting)

    def _show_starting(self) -> None:
        """Go to the Server page when a server starts, unless “Download and run” started it.

        That flow shows its own progress, and may finish while the user is busy on another page.
        """
        if self.setup.phase != "working":
            self.page_requested.emit("Server")

    @property
    def session(self) -> Server:
        """Return the server that the Server page shows. That can change, so do not keep the result."""
        return self.app.session
