"""Starting Qt, or saying why it cannot start."""

import os
import sys
from pathlib import Path


def start(file: str | None) -> int:
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        _explain(str(error))
        return 2

    def leave_if_fatal(kind: QtMsgType, context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            _explain(message)
            os._exit(2)  # Qt aborts when this returns

    qInstallMessageHandler(leave_if_fatal)
    app = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    from llamadial.ui.application import run

    return run(app, str(Path(file).absolute()) if file else "")


def _explain(qt_says: str) -> None:
    from llamadial.ui.qt.system_libraries import explanation

    print(f"llamadial: {explanation(qt_says)}", file=sys.stderr, flush=True)
