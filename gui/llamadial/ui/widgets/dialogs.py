"""Dialogs that never block: a nested event loop would re-enter the coroutine that opened it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QFormLayout, QLabel, QWidget

from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import LAUNCH_KEYS, Button, Item, column, label, line_edit, row
from llamadial.ui.widgets.notices import Banner

GGUF_FILES = "GGUF models (*.gguf);;All files (*)"


class Dialog(QDialog):
    """The base of all dialogs, shown with `open()`.

    Closing one deletes it and cancels its `tasks`, whose errors go to `banner`.
    """

    def __init__(self, title: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.banner = Banner()
        self.tasks = Tasks(self, self.banner.say)
        self.close_button = Button("Cancel", "Close this dialog (Esc)", self.reject)

    def lay_out(self, *content: Item, buttons: tuple[Button, ...] = (), aside: tuple[Item, ...] = ()) -> None:
        """Lay out the content above the banner and the row of buttons.

        Enter presses the primary button, and `aside` goes on the left.
        """
        footer = row(*aside, None, self.close_button, *buttons)
        self.setLayout(column(*content, self.banner, footer, spacing=12, margin=16))
        for form in self.findChildren(QFormLayout):
            _level_labels(form)
        for button in buttons:
            button.setDefault(button.property("role") == "primary")
            if button.property("role") == "primary":
                button.press_on(LAUNCH_KEYS)  # Ctrl+Enter too, since a text box takes a plain Enter for itself
        if not buttons:
            self.close_button.setText("Close")


def _level_labels(form: QFormLayout) -> None:
    """Make each label as high as the control beside it, since Qt would set it a little above the control's text."""
    for line in range(form.rowCount()):
        name, field = (form.itemAt(line, role) for role in (form.ItemRole.LabelRole, form.ItemRole.FieldRole))
        if name and field and (words := name.widget()) and not isinstance(field.widget(), QLabel):
            words.setMinimumHeight(field.sizeHint().height())


def ask_text(parent: QWidget, title: str, prompt: str, on_answer: Callable[[str], object], text: str = "") -> Dialog:
    dialog = Dialog(title, parent)
    field = line_edit(title, prompt)
    field.setText(text)
    field.selectAll()
    accept = Button("OK", title, dialog.accept, role="primary")
    accept.setEnabled(bool(text))
    field.textChanged.connect(lambda typed: accept.setEnabled(bool(typed.strip())))
    dialog.accepted.connect(lambda: on_answer(field.text().strip()))
    dialog.lay_out(label(prompt, wrap=True), field, buttons=(accept,))
    dialog.setMinimumWidth(460)
    dialog.open()
    return dialog


def pick_file(parent: QWidget, title: str, kinds: str, on_chosen: Callable[[Path], object], near: str = "") -> None:
    dialog = _file_dialog(parent, title, kinds, on_chosen, near)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def pick_folder(parent: QWidget, title: str, on_chosen: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, "", on_chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def pick_save_file(parent: QWidget, title: str, name: str, on_chosen: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, "", on_chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(
    parent: QWidget, title: str, kinds: str, on_chosen: Callable[[Path], object], near: str = ""
) -> QFileDialog:
    dialog = QFileDialog(parent, title, near, kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: on_chosen(Path(name)))
    return dialog
