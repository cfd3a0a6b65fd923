"""Labels, buttons and layouts. They show any text as it is: never as markup, never with a mnemonic."""

import html
from collections.abc import Callable, Iterable
from typing import Literal, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override

ENTER_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter
LAUNCH_KEYS, SAVE_KEYS = ("Ctrl+Return", "Ctrl+Enter"), ("Ctrl+S",)
W = TypeVar("W", bound=QWidget)
B = TypeVar("B", bound=QBoxLayout)
LabelRole = Literal["", "title", "heading", "eyebrow", "muted", "mono"]
Item = QWidget | QLayout | None | tuple[QWidget | QLayout, int]  # None is a spacer; a pair adds a stretch factor


def tooltip(text: str) -> str:
    """Return plain text as the markup of a tooltip that wraps."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def described(widget: W, name: str, tip: str) -> W:
    """Give a control its accessible name and its tooltip."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(tooltip(tip))
    return widget


def set_tone(widget: QWidget, tone: theme.Tone | None) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().polish(widget)
        widget.update()


def label(text: str = "", role: LabelRole = "", wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    if wrap:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


class ElidedLabel(QLabel):
    """A one-line label that is cut with an ellipsis. It asks for no width, so give it a stretch factor."""

    def __init__(self, text: str = "", role: LabelRole = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    @qt_override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self.alignment(), text)


class Button(QPushButton):
    """A push button. If it has no text, its tooltip is also its accessible name."""

    def __init__(
        self,
        text: str,
        tip: str,
        on_click: Callable[[], object] | None = None,
        icon: str = "",
        role: Literal["", "primary", "flat", "section"] = "",
    ) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setAutoDefault(False)
        described(self, tip, tip)
        self.setText(text)
        self.set_icon(icon)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def setText(self, text: str) -> None:
        super().setText(text.replace("&", "&&"))
        if text:
            self.setAccessibleName(text)

    def setMenu(self, menu: QMenu) -> None:
        super().setMenu(menu)
        self.setProperty("opens", True)
        self.style().polish(self)

    def press_on(self, keys: Iterable[str]) -> None:
        """Make these keys press the button whenever it is visible, wherever the focus is."""
        shortcut = QShortcut(self)
        shortcut.setKeys([QKeySequence(key) for key in keys])
        shortcut.activated.connect(self.click)

    @qt_override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.click()
        else:
            super().keyPressEvent(event)

    def set_icon(self, name: str) -> None:
        self.setProperty("glyph", name)
        if name:
            filled, gap = self.property("role") == "primary" and self.isEnabled(), bool(self.text())
            self.setIconSize(QSize(20 if gap else 16, 16))
            self.setIcon(theme.icon(name, "white" if filled else theme.colors().muted, gap))

    @qt_override
    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.EnabledChange):
            self.set_icon(self.property("glyph"))
        super().changeEvent(event)


def copy_button(text: str, tip: str, content: Callable[[], str]) -> Button:
    """Return a button that copies `content()` to the clipboard and then shows a tick for a moment."""

    def copy() -> None:
        QGuiApplication.clipboard().setText(content())
        made.set_icon("good")
        QTimer.singleShot(1200, made, lambda: made.set_icon("copy"))

    made = Button(text, tip, copy, "copy")
    return made


def add_action(menu: QMenu, text: str, on_click: Callable[[], object], checked: bool | None = None) -> QAction:
    action = menu.addAction(text.replace("&", "&&"))
    action.triggered.connect(lambda: on_click())
    if checked is not None:
        action.setCheckable(True)
        action.setChecked(checked)
    return action


def combo(name: str, tip: str, items: Iterable[str] = ()) -> QComboBox:
    made = described(QComboBox(), name, tip)
    made.addItems(list(items))
    return made


def check_box(text: str, tip: str, checked: bool = False) -> QCheckBox:
    made = described(QCheckBox(text.replace("&", "&&")), text, tip)
    made.setChecked(checked)
    return made


def number_box(name: str, tip: str, value: int, least: int, most: int, suffix: str = "", step: int = 1) -> QSpinBox:
    return described(QSpinBox(minimum=least, maximum=most, value=value, suffix=suffix, singleStep=step), name, tip)


def line_edit(name: str, tip: str, placeholder: str = "") -> QLineEdit:
    made = described(QLineEdit(), name, tip)
    made.setPlaceholderText(placeholder)
    return made


def search_box(placeholder: str, tip: str) -> QLineEdit:
    made = line_edit(placeholder, tip, placeholder)
    made.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
    made.setClearButtonEnabled(True)
    QShortcut(QKeySequence.StandardKey.Find, made, made.setFocus)
    down = QKeySequence(Qt.Key.Key_Down)
    QShortcut(down, made, lambda: _enter_results(made)).setContext(Qt.ShortcutContext.WidgetShortcut)
    return made


def _enter_results(search: QWidget) -> None:
    """Move the focus from a search box to its results, which are the next list or text in the tab order."""
    widget = search.nextInFocusChain()
    while widget and widget is not search:
        if (
            isinstance(widget, QAbstractItemView | QPlainTextEdit)
            and widget.isVisible()
            and widget.focusPolicy() != Qt.FocusPolicy.NoFocus
        ):
            widget.setFocus()
            if isinstance(widget, QAbstractItemView) and not widget.selectionModel().hasSelection():
                widget.setCurrentIndex(widget.model().index(0, 0))
            return
        widget = widget.nextInFocusChain()


def code_box(name: str, tip: str, read_only: bool = True) -> QPlainTextEdit:
    """Return a box of monospaced text, such as a command or a file."""
    made = described(QPlainTextEdit(), name, tip)
    made.setProperty("role", "mono")
    made.setReadOnly(read_only)
    made.setTabChangesFocus(True)
    return made


def row(*items: Item, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    return _fill_layout(QHBoxLayout(), items, spacing, margin)


def column(*items: Item, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _fill_layout(QVBoxLayout(), items, spacing, margin)


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def card(*items: Item, spacing: int = 8) -> QFrame:
    """Return a raised panel that holds the items in a column."""
    made = QFrame()
    made.setProperty("role", "card")
    made.setLayout(column(*items, spacing=spacing, margin=12))
    return made


class _FollowingArea(QScrollArea):
    """A scroll area that scrolls a control into view when the keyboard moves the focus to it."""

    def __init__(self) -> None:
        super().__init__()
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._follow)

    def _follow(self, _: object, focused: QWidget | None) -> None:
        if focused and self.isAncestorOf(focused) and QGuiApplication.mouseButtons() == Qt.MouseButton.NoButton:
            self.ensureWidgetVisible(focused, 0, 24)


def scrolled(layout: QLayout) -> QScrollArea:
    content = holder(layout)
    content.setProperty("role", "scrolled")
    area = _FollowingArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def _fill_layout(layout: B, items: Iterable[Item], spacing: int, margin: int) -> B:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout
