"""The command that a server was started with."""

from PySide6.QtWidgets import QFrame

from llamadial.app.launch import Command
from llamadial.ui.widgets.basics import code_box, column, copy_button, label, row


class CommandCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._command: Command | None = None
        self.text = code_box("Running command", "Exactly what this server was started with, but for its keys.")
        self.text.setFixedHeight(self.fontMetrics().height() * 5 + 22)
        self.copy = copy_button(
            "Copy", "Copy the command, with its keys", lambda: self._command.text if self._command else ""
        )
        self.setLayout(column(row(label("Command", "heading"), None, self.copy), self.text, margin=12))

    def show_command(self, command: Command | None) -> None:
        self.setVisible(command is not None)
        if command and command is not self._command:
            self._command = command
            self.text.setPlainText(command.shown)
