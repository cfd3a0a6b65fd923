"""A number of tokens, which may be typed like `4k`."""

from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QSpinBox

from llamadial.base.units import parse_tokens
from llamadial.errors import UserError
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import described


class TokenBox(QSpinBox):
    def __init__(self, name: str, tip: str, value: int, least: int, most: int, step: int = 1) -> None:
        super().__init__(minimum=least, maximum=most, value=value, suffix=" tokens", singleStep=step)
        self.setKeyboardTracking(False)
        described(self, name, tip)

    @qt_override
    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        valid = self.minimum() <= self.valueFromText(text) <= self.maximum()
        return QValidator.State.Acceptable if valid else QValidator.State.Intermediate, text, position

    @qt_override
    def valueFromText(self, text: str) -> int:
        try:
            return min(parse_tokens(text.removesuffix(self.suffix())), self.maximum() + 1)
        except UserError:
            return -1
