"""The light and dark colours, named by purpose, and the icons.

Call `colors()` at each paint instead of keeping its result, since the theme can change.
"""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template
from typing import Literal

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from llamadial.fit.result import Verdict
from llamadial.paths import RESOURCES

Tone = Literal["good", "warning", "error", "info"]  # each has a colour and an icon of its name
VERDICT_TONE: dict[Verdict, Tone] = {"fits": "good", "tight": "warning", "over": "error", "invalid": "error"}
_ICONS = RESOURCES / "icons"
_ICON_INK = "#858c9b"  # the colour used in the SVG files, which the style sheet shows unchanged in both themes


@dataclass(frozen=True)
class Colors:
    window: str
    surface: str
    raised: str
    border: str
    outline: str
    text: str
    muted: str
    disabled: str
    accent: str
    selection: str
    info: str
    good: str
    warning: str
    error: str
    good_wash: str
    warning_wash: str
    error_wash: str
    other: str  # memory that other programs hold
    primary: str = "#3b5bdb"
    primary_hover: str = "#4c6ef5"
    # Each hue has one meaning. Green, amber and red are verdicts, and blue is for controls and live readings, so the
    # parts of memory take the hues that are left. Neighbouring parts also differ in lightness.
    weights: str = "#8463d6"
    cache: str = "#ee8fc3"
    compute: str = "#35b3c9"
    projector: str = "#ad3f8c"
    draft: str = "#c4b5f2"
    overhead: str = "#54418f"
    neighbour: str = "#a98467"  # memory that Llamadial's other servers hold

    def series(self, index: int) -> str:
        """Return the colour of one of several results in a plot."""
        cycle = self.weights, self.compute, self.cache, self.neighbour
        return cycle[index % len(cycle)]

    def tone(self, tone: Tone) -> str:
        return {"good": self.good, "warning": self.warning, "error": self.error, "info": self.info}[tone]


LIGHT = Colors(
    window="#f3f4f8", surface="#ffffff", raised="#eceef4", border="#e0e3eb", outline="#cdd1dc",
    text="#1b1f2a", muted="#5c6475", disabled="#9aa1b0", accent="#3b5bdb", selection="#e1e7fd",
    info="#3462c4", good="#08795a", warning="#9a5b00", error="#c2361a",
    good_wash="#e1f4ed", warning_wash="#fdf1dc", error_wash="#fde8e3", other="#aab0bd",
)  # fmt: skip
DARK = Colors(
    window="#14161c", surface="#1d2029", raised="#282c38", border="#2d323f", outline="#3f4556",
    text="#e7e9ef", muted="#a0a7b7", disabled="#6a7183", accent="#8098ff", selection="#2b3560",
    info="#8fb0ff", good="#45d0a4", warning="#f2b24f", error="#ff8266",
    good_wash="#16332d", warning_wash="#382d1a", error_wash="#3d2220", other="#646b7c",
)  # fmt: skip
_current = LIGHT


def colors() -> Colors:
    return _current


def apply(choice: str) -> None:
    """Use the `light` or `dark` theme, or the `system`'s. Every widget then gets a StyleChange event."""
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    dark = choice == "dark" or (choice == "system" and app.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    _current = c = DARK if dark else LIGHT
    if not app.styleSheet():
        app.setStyle("Fusion")
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.surface), QColor(c.window))
    for color, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (c.surface, (role.Base, role.ToolTipBase)),
        (c.raised, (role.AlternateBase,)),
        (c.selection, (role.Highlight,)),
        (c.accent, (role.Link, role.LinkVisited, role.Accent)),
        (c.disabled, (role.PlaceholderText,)),
    ):
        for one in roles:
            palette.setColor(one, QColor(color))
    for one in role.WindowText, role.Text, role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(c.disabled))
    app.setPalette(palette)
    mono = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(c), icons=_ICONS.as_posix(), mono=mono))


@cache
def icon(name: str, color: str = _ICON_INK, gap: bool = False) -> QIcon:
    """Return an icon from `resources/icons` in a colour.

    With `gap`, it is padded by a quarter to clear a button's text.
    """
    drawing = (_ICONS / f"{name}.svg").read_text(encoding="utf-8").replace(_ICON_INK, color)
    renderer = QSvgRenderer(QByteArray(drawing.encode()))
    result = QIcon()
    for size in 16, 32, 64:
        pixmap = QPixmap(size + gap * size // 4, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter, QRectF(0, 0, size, size))
        result.addPixmap(pixmap)
    return result


def tone_icon(tone: Tone) -> QIcon:
    return icon(tone, colors().tone(tone))
