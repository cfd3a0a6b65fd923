"""The Compare tab of the Tune page, which has one column for each pinned configuration."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableWidget, QTableWidgetItem, QWidget

from llamadial.app.launch import Target
from llamadial.base.units import rate_text, size_text, tokens_text
from llamadial.config.config import Config
from llamadial.editor.compare import Figures, Pin, differences, figures_of
from llamadial.errors import UserError
from llamadial.fit import quality
from llamadial.fit.ability import abilities
from llamadial.fit.speed.turn import Turn, Use, seconds_text
from llamadial.server.api.benchmark import figure
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, ElidedLabel, column, described, row, tooltip
from llamadial.ui.widgets.wording import verdict_text
from llamadial.ui.workspace import Workspace
from llamadial.zoo.format.wording import divergence

_HINTS = "Pin, change the model or a setting, pin again.", "Pin another to compare it with."
_LOSS_NOTE = "Ability compares models; loss, only quants of one."


def _speed(tps: float | None, one: Figures) -> str:
    if tps is None:
        return "unknown"
    if one.measured:
        return f"{figure(tps)} tok/s, measured" + (
            f" at {tokens_text(one.measured.depth)}" if one.measured.depth else ""
        )
    return f"≈ {rate_text(tps)} tok/s"


def _time(one: Figures) -> str:
    length = f" for {one.written:,} tokens" if one.written else ""
    return seconds_text(one.seconds) + length if one.seconds else "unknown"


def _ability(one: Figures) -> str:
    return f"{one.ability.word}, {one.ability.text.replace(' (', ' points (')}" if one.ability else "not rated"


def _replanned_note(one: Figures) -> str:
    return ", placed anew" if one.replanned else ""


def _divergence(one: Figures) -> str:
    if (found := one.divergence) is None or found.kld is None:
        return "–"
    reported = "reported: " if found.kind == "reported" else ""
    return f"{reported}{divergence(found.kld, found.kld_range or ())} against {found.against or 'an unnamed reference'}"


def _vram(one: Figures) -> str:
    return " + ".join(size_text(use.need_mib) for use in one.launch.estimate.gpus if use.need_mib)


_ROWS: dict[str, Callable[[Figures], str]] = {
    "Fit": lambda one: verdict_text(one.launch.estimate).removeprefix("Fits, ") + _replanned_note(one),
    "Ability": _ability,
    "Thinking": lambda one: one.effort or "none",
    "A reply takes": _time,
    "Reads": lambda one: _speed(one.reads, one),
    "Writes": lambda one: _speed(one.writes, one),
    "Loss (0 is none)": lambda one: one.quality.text,
    "Loss, measured": _divergence,
    "A conversation holds": lambda one: f"{one.launch.estimate.shape.n_ctx_slot or 0:,} tokens",
    "VRAM": _vram,
    "RAM": lambda one: size_text(one.launch.estimate.host.need_mib),
}
_ROW_TIPS = {"Ability": abilities.MEANING, "Loss (0 is none)": quality.MEANING}


def _cell(text: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(tooltip(text))
    return item


class PinnedView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._pins, self.tasks = workspace, workspace.app.pins, Tasks(self)
        self._shown: object = None
        self._placed: dict[str, Config] = {}  # by title, the pins whose placement was redone for this machine
        self.hint = ElidedLabel(role="muted")
        self.pin = Button("Pin this", "Add the settings that are being tuned", self._pin_tuned, "plus")
        self.presets = Button("Pin a preset…", "Go to the Zoo, where a preset’s menu pins it", self._go_to_zoo)
        self.open = Button("Tune it", "Open the selected column’s settings", self._open, "tune")
        self.unpin = Button("", "Unpin the selected column", lambda: self._pins.remove(self._chosen()), "trash")
        self.table = table = described(QTableWidget(), "Comparison", "")
        table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectColumns)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.setTabKeyNavigation(False)
        table.setShowGrid(False)
        table.setCornerButtonEnabled(False)
        table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        table.setWordWrap(False)
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.verticalHeader().setMinimumSectionSize(0)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        table.itemSelectionChanged.connect(self._enable)
        table.activated.connect(self._open)
        # The buttons are at the foot, which stays in its place whatever the height of the estimate above.
        buttons = row(self.pin, self.presets, (self.hint, 1), self.open, self.unpin)
        self.setLayout(column((table, 1), buttons, spacing=6))
        for signal in workspace.pins_changed, workspace.advised:
            signal.connect(self._refresh)

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._shown = None  # a benchmark may have run meanwhile
        self._refresh()

    def _refresh(self) -> None:
        tuner, pins = self._workspace.tuner, self._pins.all
        target = Target(tuner.machine, self._workspace.computer.build)
        if self.isVisible() and (pins, target, tuner.planner.use, tuner.planner.turn) != self._shown:
            self._shown = pins, target, tuner.planner.use, tuner.planner.turn
            self.hint.setText(_HINTS[len(pins)] if len(pins) < len(_HINTS) else _LOSS_NOTE)
            self.tasks.run(self._fill(pins, target, tuner.planner.use, tuner.planner.turn), "fill")

    async def _fill(self, pins: list[Pin], target: Target, use: Use, turn: Turn) -> None:
        found: list[Figures | str] = []
        for pin in pins:
            try:
                found.append(await asyncio.to_thread(figures_of, pin, target, use, turn))
            except UserError as error:
                found.append(str(error))
        self._placed = {
            pin.title: one.launch.asked
            for pin, one in zip(pins, found, strict=True)
            if isinstance(one, Figures) and one.replanned
        }
        shown = [replace(pin, config=self._placed.get(pin.title, pin.config)) for pin in pins]
        table, settings = self.table, differences(shown)
        table.setColumnCount(len(pins))
        table.setRowCount(len(_ROWS) + len(settings) if pins else 0)
        table.setVerticalHeaderLabels([*_ROWS, *(name[:28] for name in settings)])
        for line, name in enumerate(_ROWS):
            if name in _ROW_TIPS and (heading := table.verticalHeaderItem(line)):
                heading.setToolTip(tooltip(_ROW_TIPS[name]))
        for at, pin in enumerate(pins):
            table.setHorizontalHeaderItem(at, _cell(pin.title))
        for at, one in enumerate(found):
            cells = [one, *[""] * (len(_ROWS) - 1)] if isinstance(one, str) else [text(one) for text in _ROWS.values()]
            for line, text in enumerate([*cells, *(values[at] or "–" for values in settings.values())]):
                table.setItem(line, at, item := _cell(text))
                if line == 0:
                    tone = "error" if isinstance(one, str) else theme.VERDICT_TONE[one.launch.estimate.verdict]
                    item.setIcon(theme.tone_icon(tone))
                    item.setForeground(QColor(theme.colors().tone(tone)))
        self._enable()

    def _enable(self) -> None:
        for button in self.open, self.unpin:
            button.setEnabled(bool(self.table.selectedIndexes()))

    def _chosen(self) -> Pin:
        return self._pins.all[self.table.selectedIndexes()[0].column()]

    def _pin_tuned(self) -> None:
        self._pins.add_tuned(self._workspace.tuner.document, self._workspace.tuner.launch)

    def _open(self) -> None:
        pin, app = self._chosen(), self._workspace.app
        self.tasks.run(
            app.open_preset(pin.preset) if pin.preset else app.open(self._placed.get(pin.title, pin.config)), "open"
        )

    def _go_to_zoo(self) -> None:
        self._workspace.page_requested.emit("Zoo")
