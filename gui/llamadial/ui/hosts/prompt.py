"""The dialog for ssh's questions: a password, a passphrase, or whether to trust a new host key."""

import asyncio
from concurrent.futures import Future

from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from llamadial.link.prompts import Prompter, is_about_host_key
from llamadial.ui.widgets.basics import Button, label, line_edit
from llamadial.ui.widgets.dialogs import Dialog


class PromptDialog(Dialog):
    def __init__(self, name: str, question: str, answer: Future[str | None], parent: QWidget | None) -> None:
        super().__init__(f"Log in to {name}", parent)
        is_key = is_about_host_key(question)
        self.field = line_edit("Answer", "It goes to ssh, and is not stored")
        self.field.setEchoMode(QLineEdit.EchoMode.Password)
        self.confirm = Button(
            "Trust this key" if is_key else "Log in", "Give ssh this answer", self.accept, role="primary"
        )
        if is_key:
            hint = f"Trust it only if “ssh-keygen -lf” on {name} shows this fingerprint for its host key."
            text = question.rpartition("Are you sure")[0] or question
            self.lay_out(label(text.strip(), wrap=True), label(hint, "muted", wrap=True), buttons=(self.confirm,))
            self.confirm.setDefault(False)  # the Enter that began the login must not also trust a key
        else:
            hint = "Llamadial passes this to ssh, and does not store it."
            content = label(question.strip(), wrap=True), self.field, label(hint, "muted", wrap=True)
            self.lay_out(*content, buttons=(self.confirm,))
        self.setMinimumWidth(620 if is_key else 460)
        self.accepted.connect(lambda: answer.set_result("yes" if is_key else self.field.text()))
        self.destroyed.connect(lambda: None if answer.done() else answer.set_result(None))


def window_prompter(name: str) -> Prompter:
    """Return a function that shows ssh's prompt in a dialog and blocks until the user answers.

    Call this on Qt's thread, and the returned function on any other.
    """
    loop = asyncio.get_event_loop()

    def show(question: str, answer: Future[str | None]) -> None:
        PromptDialog(name, question, answer, QApplication.activeModalWidget() or QApplication.activeWindow()).open()

    def ask(question: str) -> str | None:
        loop.call_soon_threadsafe(show, question, answer := Future[str | None]())
        return answer.result()

    return ask
