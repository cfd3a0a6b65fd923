"""Showing what goes wrong: logged warnings in the banner, and bugs in a dialog. Neither touches the server."""

import logging
import platform
import sys
import threading
import traceback
from types import TracebackType

from PySide6 import __version__ as qt_version
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from llamadial import __version__
from llamadial.base.files import as_user_error
from llamadial.base.privacy import public_traceback
from llamadial.errors import UserError
from llamadial.ui.widgets.basics import code_box, copy_button, label
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.window import Window


class CrashDialog(Dialog):
    def __init__(self, report: str, parent: QWidget) -> None:
        super().__init__("Something went wrong", parent)
        self.report = code_box("Report", "Where in the code it happened, without any of your own text.")
        self.report.setPlainText(report)
        about = "Llamadial hit a bug. A running server is not affected. This report has no paths, settings or keys."
        copy = copy_button("Copy the report", "Copy it, to paste into a bug report", self.report.toPlainText)
        self.lay_out(label(about, wrap=True), (self.report, 1), aside=(copy,))
        self.resize(760, 440)


class Reporter(QObject):
    """Shows warnings and uncaught exceptions from any thread.

    They are queued, so those from before the window opens are shown too.
    """

    _warned = Signal(str, str)
    _failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.window: Window | None = None
        self._seen: set[str] = set()
        self._warned.connect(self._warn, Qt.ConnectionType.QueuedConnection)
        self._failed.connect(self._report, Qt.ConnectionType.QueuedConnection)
        self._handler = logging.Handler(logging.WARNING)
        self._handler.emit = self._take  # type: ignore[method-assign]
        self._hooks = sys.excepthook, threading.excepthook

    def __enter__(self) -> "Reporter":
        logging.getLogger("llamadial").addHandler(self._handler)
        sys.excepthook = self._catch
        threading.excepthook = lambda caught: self._failed.emit(caught.exc_value)
        return self

    def __exit__(self, *_: object) -> None:
        logging.getLogger("llamadial").removeHandler(self._handler)
        sys.excepthook, threading.excepthook = self._hooks

    def _take(self, record: logging.LogRecord) -> None:
        self._warned.emit(record.getMessage(), "error" if record.levelno >= logging.ERROR else "warning")

    def _catch(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, OSError) and error.filename:
            error = as_user_error(error)
        if isinstance(error, UserError):
            self._warned.emit(str(error), "error")
            return
        if sys.stderr:  # a windowed program has none
            traceback.print_exception(kind, error, trace)
        self._failed.emit(error)

    def _warn(self, text: str, tone: str) -> None:
        if self.window:
            self.window.say(text, "error" if tone == "error" else "warning")

    def _report(self, error: BaseException) -> None:
        """Open the crash dialog, once for each place in the code.

        Otherwise a bug in painting would open dialogs without end.
        """
        place = "".join(traceback.format_tb(error.__traceback__, -1))
        if self.window is None or place in self._seen:
            return
        self._seen.add(place)
        system = f"Llamadial {__version__}, Python {platform.python_version()}, Qt {qt_version}, {platform.platform()}"
        CrashDialog(f"{system}\n\n{public_traceback(error)}", self.window).show()
