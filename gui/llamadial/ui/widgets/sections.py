"""A row of buttons that switches between the parts of one tab."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from llamadial.ui.widgets.basics import Button, column, row


class Sections(QWidget):
    """A stack of parts with a button for each.

    `parts` maps a name to a tooltip and a function that builds the part on first use.
    """

    def __init__(self, parts: Mapping[str, tuple[str, Callable[[], QWidget]]]) -> None:
        super().__init__()
        self._parts, self._made, self._stack = parts, dict[str, QWidget](), QStackedWidget()
        self.buttons = {
            name: Button(name, tip, partial(self.show_part, name), role="flat") for name, (tip, _) in parts.items()
        }
        for button in self.buttons.values():
            button.setCheckable(True)
        switch = [row(*self.buttons.values(), None, spacing=4)] if len(parts) > 1 else []
        self.setLayout(column(*switch, (self._stack, 1)))
        self.show_part(next(iter(parts)))

    def part(self, name: str) -> QWidget:
        if name not in self._made:
            self._made[name] = self._parts[name][1]()
            self._stack.addWidget(self._made[name])
        return self._made[name]

    def show_part(self, name: str) -> None:
        self._stack.setCurrentWidget(self.part(name))
        for its_name, button in self.buttons.items():
            button.setChecked(its_name == name)
