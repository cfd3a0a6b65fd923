"""Telling the user something: a banner, a list of findings, an empty page."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from llamadial.fit.findings import Finding
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import Button, column, label, row, set_tone

_INSET, _KEPT_CLEAR = 2, 360


class ToneIcon(QWidget):
    """The icon of a tone, such as a warning, so that the tone is never shown by colour alone."""

    def __init__(self, tone: theme.Tone = "info", size: int = 18) -> None:
        super().__init__()
        self._tone = tone
        self.setFixedSize(size, size)

    def show_tone(self, tone: theme.Tone) -> None:
        self._tone = tone
        self.update()

    @qt_override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            theme.tone_icon(self._tone).paint(painter, self.rect())


class Banner(QFrame):
    """A message with at most one action button. It is hidden while its text is empty."""

    dismissed = Signal()

    def __init__(self, closable: bool = False) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.message = label(wrap=True)
        self.button = Button("", "Do this about it", lambda: self._action and self._action())
        self._icon = ToneIcon()
        self._action: Callable[[], object] | None = None
        layout = row(self._icon, (self.message, 1), self.button)
        layout.setContentsMargins(10, 6, 8, 6)
        if closable:
            layout.addWidget(Button("", "Dismiss this message", self.dismissed.emit, "close", "flat"))
            self.dismissed.connect(self.hide)
        self.setLayout(layout)
        self.hide()

    def say(
        self, text: str, tone: theme.Tone = "error", action: tuple[str, Callable[[], object]] | None = None
    ) -> None:
        caption, self._action = action or ("", None)
        self.message.setText(text)
        self.button.setText(caption)
        self.button.setVisible(bool(action))
        self._icon.show_tone(tone)
        set_tone(self, tone)
        self.setVisible(bool(text))


class Toast(Banner):
    """A banner that floats over the bottom of the window, so that the layout does not shift.

    It hides with its owner.
    """

    def __init__(self, owner: QWidget) -> None:
        super().__init__(closable=True)
        self._owner = owner
        self.setParent(owner)
        self.setProperty("floats", True)
        owner.installEventFilter(self)
        if layout := self.layout():
            layout.setContentsMargins(10, 2, 4, 2)

    def say(
        self, text: str, tone: theme.Tone = "error", action: tuple[str, Callable[[], object]] | None = None
    ) -> None:
        if self.parentWidget() is not (window := self._owner.window()):
            self.setParent(window)
            window.installEventFilter(self)
        super().say(text, tone, action)
        self._place()
        self.raise_()

    @qt_override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Resize and watched is self.parentWidget():
            self._place()
        elif kind == QEvent.Type.Hide and watched is not self.parentWidget() and not event.spontaneous():
            self.hide()
        return False

    def _place(self) -> None:
        """Place it over the left of the status line, so that the figures and Stop stay visible."""
        window = self._owner.window()
        width = max(window.width() - _KEPT_CLEAR, window.width() // 2)
        height = self.heightForWidth(width)
        self.setGeometry(_INSET, window.height() - height - _INSET, width, height)


class FindingList(QWidget):
    """A list of findings, worst first, each with a button for its fix. `fix_chosen` carries the `Fix`."""

    fix_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.findings: list[Finding] = []
        self.banners: list[Banner] = []
        self._layout = column(spacing=6)
        self.setLayout(self._layout)

    def show_findings(self, findings: Sequence[Finding]) -> None:
        ordered = sorted(findings, key=lambda finding: ("error", "warning", "info").index(finding.severity))
        if ordered == self.findings:
            return
        self.findings = ordered
        while len(self.banners) < len(ordered):
            self.banners.append(Banner())
            self._layout.addWidget(self.banners[-1])
        for banner, finding in zip(self.banners, ordered, strict=False):
            fix = finding.fix
            banner.say(finding.message, finding.severity, (fix.label, self._chooser(fix)) if fix else None)
        for banner in self.banners[len(ordered) :]:
            banner.hide()

    def _chooser(self, fix: object) -> Callable[[], None]:
        return lambda: self.fix_chosen.emit(fix)


class EmptyState(QWidget):
    """The placeholder of an empty page, which says why it is empty and what to do next."""

    def __init__(self, title: str, text: str, *buttons: QWidget) -> None:
        super().__init__()
        self.title, self.text = label(title, "title"), label(text, "muted", wrap=True)
        for part in self.title, self.text:
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = column(None, self.title, self.text, row(None, *buttons, None), None, spacing=12)
        self.setLayout(row(None, (middle, 3), None))
