"""Shows text from other people, such as a preset's notes, without letting it resize its pane."""

from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from llamadial.ui.widgets.basics import Item, LabelRole, column, label

_SHOWN_CHARACTERS = 3000


def foreign_text(text: str, role: LabelRole = "") -> QLabel:
    hidden = len(text) - _SHOWN_CHARACTERS
    made = label(text if hidden <= 0 else f"{text[:_SHOWN_CHARACTERS]}… ({hidden:,} more characters)", role, wrap=True)
    give_way(made)
    return made


def give_way(wrapped: QLabel) -> None:
    """Keep a wrapping label from widening its pane when one of its words is wider than the pane."""
    policy = wrapped.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    wrapped.setSizePolicy(policy)


def section(title: str, *content: QWidget) -> Item:
    return column(label(title, "heading"), *content, spacing=4)
