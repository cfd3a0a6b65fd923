"""The dialog for watching a server that we did not start, or reading a log."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from llamadial.ui.hosts.picker import pick_host_file
from llamadial.ui.widgets.basics import Button, label, line_edit, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.workspace import Workspace

_LOG_FILES = "Logs (*.log *.txt);;All files (*)"


class AttachDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("Attach to a server", parent)
        self._pool = workspace.pool
        self.address = line_edit("Address", "Its --host and --port, or its URL", "127.0.0.1:8080")
        self.key = line_edit("API key", "Its --api-key", "If it has one")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.file = line_edit("Log file", "The file that it writes to (--log-file), best at -lv 4", "Optional")
        browse = Button("Browse…", "Choose the log file", self._browse, "folder")
        form = QFormLayout()
        form.addRow("Address", self.address)
        form.addRow("API key", self.key)
        form.addRow("Log file", row((self.file, 1), browse))
        self.attach = Button(
            "Attach", "Watch this server", lambda: self.tasks.run(self._attach(), "go"), role="primary"
        )
        self.paste = Button(
            "Paste a log", "Read the log that is on the clipboard", lambda: self.tasks.run(self._paste(), "go"), "copy"
        )
        hint = (
            "Give its address, its log file or both. The address shows slots and speed; only the log tells batch "
            "sizes, cache types and memory. Watching never wakes a server or loads a model."
        )
        self.lay_out(label(hint, "muted", wrap=True), form, buttons=(self.attach,), aside=(self.paste,))
        self.setMinimumWidth(540)

    def _browse(self) -> None:
        pick_host_file(self, "Choose a log", _LOG_FILES, lambda path: self.file.setText(str(path)))

    async def _attach(self) -> None:
        file = self.file.text().strip().strip('"')
        address = self.address.text().strip() or ("" if file else self.address.placeholderText())
        await self._pool.watch(address, self.key.text() or None, file or None)
        self.accept()

    async def _paste(self) -> None:
        await self._pool.paste(QGuiApplication.clipboard().text())
        self.accept()
