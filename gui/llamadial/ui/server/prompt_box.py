"""A box for asking the server one question and seeing the speed of its answer.

For a chat, there is the server's web UI.
"""

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget
from shiboken6 import isValid

from llamadial.server.api.benchmark import figure
from llamadial.server.api.chat import Chat, Reply, chat_message
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, ElidedLabel, column, described, line_edit, row, set_tone

_LONGEST_REPLY = 1024
_WAITING = "Waiting for the first word…"


class PromptBox(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._chat: Chat | None = None
        self._shown = ""
        self.tasks = Tasks(self, self._complain)
        self.question = line_edit("Try it", "One question, with no memory of the last.", "Try it: ask anything")
        self.send = Button("Ask", "Send the question, or stop the answer (Enter)", self._toggle, "play")
        self.answer = described(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Answer", "What the model wrote")
        self.answer.setFixedHeight(self.fontMetrics().height() * 3 + 16)
        self.speed = ElidedLabel(role="muted")
        self.question.returnPressed.connect(self._toggle)
        self.setLayout(column(self.answer, row((self.question, 3), self.send, (self.speed, 2)), spacing=6))
        self.answer.hide()

    def talk_to(self, chat: Chat) -> None:
        self.tasks.cancel()
        self._chat = chat
        self.answer.hide()
        self.speed.setText("")

    def _toggle(self) -> None:
        if self.tasks.busy():
            self.tasks.cancel()
        elif self._chat and self.question.text().strip():
            self.tasks.run(self._ask(self._chat, self.question.text()))

    async def _ask(self, chat: Chat, question: str) -> None:
        self._follow(Reply())
        self.answer.show()
        self.send.setText("Stop")
        self.send.set_icon("stop")
        try:
            await chat.ask([chat_message(question)], self._follow, max_tokens=_LONGEST_REPLY, timings_per_token=True)
        finally:
            if isValid(self):
                self.send.setText("Ask")
                self.send.set_icon("play")
                self.speed.setText(self.speed.text().removeprefix(_WAITING))

    def _follow(self, reply: Reply) -> None:
        text = reply.text or (f"Thinking: {reply.reasoning}" if reply.reasoning else "")
        if not text.startswith(self._shown) or not text:
            self.answer.clear()
            self._shown = ""
        self.answer.moveCursor(QTextCursor.MoveOperation.End)
        self.answer.insertPlainText(text[len(self._shown) :])
        self._shown, timings = text, reply.timings
        set_tone(self.speed, None)
        if reply.arrivals and timings.predicted_n > 1 and timings.predicted_per_second:
            speed = f"Writes {figure(timings.predicted_per_second)} tok/s"
            self.speed.setText(f"{speed} · first word after {reply.arrivals[0]:.1f} s · {timings.predicted_n:,} tokens")
        else:
            self.speed.setText("" if reply.finish else _WAITING)

    def _complain(self, message: str) -> None:
        set_tone(self.speed, "error")
        self.speed.setText(message)
