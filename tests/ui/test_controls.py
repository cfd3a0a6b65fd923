"""What holds for every control of every page and dialog."""

import re

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QWidget,
)

from llamadial.ui.widgets.basics import ElidedLabel
from llamadial.ui.widgets.dialogs import Dialog
from tests.support.running import small_config
from tests.support.views import tour

FIELDS = QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit, QSlider
ROOM = QSize(1272, 680)  # inside the frame, on a screen of 1280×720
# A rate without its unit, and the terms that have a plainer word in the window.
UNCLEAR = re.compile(r"\d/s\b|KLD|\b[Aa] (whole |typical )?turn\b|Growth|Prefill|Decode|Ubatch")


def faults_of(widget):
    part_of_another = isinstance(widget.parent(), (*FIELDS, QTabBar)) or isinstance(widget, QHeaderView)
    part_of_another |= widget.inherits("QTableCornerButton")
    if isinstance(widget, (*FIELDS, QAbstractItemView)) and not part_of_another:
        if not widget.accessibleName():
            yield "has no accessible name"
        if isinstance(widget, FIELDS) and not widget.toolTip():
            yield "has no tooltip"
        grouped = isinstance(widget, QAbstractButton) and (widget.autoExclusive() or widget.group())  # by the arrows
        if not (widget.focusPolicy() & Qt.FocusPolicy.TabFocus or grouped):
            yield "cannot be reached by keyboard"
    if isinstance(widget, QLabel) and "<" in widget.text() and widget.textFormat() != Qt.TextFormat.PlainText:
        yield "would show text as markup"
    words = [widget.toolTip(), widget.text() if isinstance(widget, (QLabel, QAbstractButton)) else ""]
    if unclear := UNCLEAR.search(" ".join(words)):
        yield f"says “{unclear[0]}”"
    one_line = isinstance(widget, QLabel) and not widget.wordWrap() and not isinstance(widget, ElidedLabel)
    if (one_line or isinstance(widget, QAbstractButton)) and widget.text():
        width = max(widget.fontMetrics().horizontalAdvance(line) for line in widget.text().split("\n"))
        if width > widget.width() + 1:
            yield "is cut off"


def test_every_view_fits_and_every_control_is_named_explained_and_reachable(server_binary, window, wait, skeleton):
    faults, seen = set(), set()

    def visit(name, view):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # as Qt does before it paints a new text
        seen.add(type(view))
        if view.size().boundedTo(ROOM) != view.size():
            faults.add(f"{name} takes {view.width()}×{view.height()}")
        for widget in (widget for widget in view.findChildren(QWidget) if widget.isVisible()):
            words = widget.accessibleName() or widget.property("text") or ""
            faults.update(f"{name}: {type(widget).__name__} “{words[:40]}” {fault}" for fault in faults_of(widget))

    window.resize(ROOM)
    for section in window.page("Tune").sections.values():
        section.heading.click()
    wait(window.workspace.app.start(small_config(skeleton("tiny-dense-Q8_0")), "<b>Tiny</b>"))
    assert wait(window.workspace.session.wait_ready())
    wait(tour(window, visit))
    assert not faults, "\n".join(sorted(faults))
    assert set(Dialog.__subclasses__()) <= seen
