"""The list of presets: two lines a row, and the filters above it."""

from collections.abc import Callable, Iterable
from typing import get_args

from PySide6.QtCore import QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QComboBox, QListView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from llamadial.app.presets.filters import Choices, Filter, Order
from llamadial.app.presets.rating import Purpose, Rating
from llamadial.fit import features
from llamadial.fit.quality import MEANING
from llamadial.fit.speed.turn import USES, Use, seconds_text
from llamadial.hardware.machine import short_name
from llamadial.models.quants import quant_of
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import check_box, combo, row, search_box
from llamadial.ui.widgets.table import Column, Index, Table
from llamadial.ui.widgets.wording import verdict_text
from llamadial.zoo.format import wording

_ORDERS: dict[Order, str] = {"match": "Best match", "turn": "Quickest", "quality": "Least loss", "name": "By name"}
_BY_COLUMN: tuple[Order, ...] = "name", "match", "turn"
_PADDING, _ICON = 10, 16


def verdict_of(rating: Rating) -> str:
    if rating.estimate is None:
        return {"fits": "Likely to fit", "over": "Likely too large"}.get(rating.verdict or "", "Size unknown")
    return ("≈ " if rating.caveat else "") + verdict_text(rating.estimate)


def tone_of(rating: Rating) -> theme.Tone:
    return theme.VERDICT_TONE[rating.verdict] if rating.verdict else "info"


def key_of(rating: Rating) -> tuple[str, str]:
    return rating.entry.origin, rating.preset.name


class PresetTable(Table[Rating]):
    """The list of presets. It does not sort itself: a click on a column's title asks the filter for that order."""

    order_chosen = Signal(str)

    def __init__(self) -> None:
        self.use: Use = "chat"  # the use whose time per turn is shown
        self._running: set[str] = set()
        columns: tuple[Column[Rating], ...] = (
            Column("Preset", self._title),
            Column("On this machine", self._fit, 180, tone_of, lambda one: f"{self._fit(one)}\n{one.caveat}".strip()),
            Column("A reply · ability", self._merits, 142, tip=self._merits_tip, right=True),
        )
        super().__init__("Presets", columns, key_of)
        self.setItemDelegate(_TwoLines(self))
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 18)
        self.horizontalHeader().sectionClicked.connect(lambda section: self.order_chosen.emit(_BY_COLUMN[section]))

    def mark_running(self, titles: set[str]) -> None:
        if titles != self._running:
            self._running = titles
            self.viewport().update()

    def _fit(self, rating: Rating) -> str:
        if rating.preset.name in self._running:
            return f"Running\n{verdict_of(rating)}"
        if rating.missing_fork:
            state = f"Needs {features.fork_title(rating.missing_fork)}"
        elif rating.substitute:
            state = f"You have {quant_of(rating.substitute.name) or 'another file'}"
        else:
            state = f"Needs its {rating.missing[0]}" if rating.missing else "Its files are here"
        return f"{verdict_of(rating)}\n{state}"

    def _title(self, rating: Rating) -> str:
        preset = rating.preset
        file = preset.source.file or preset.model.label.removesuffix(".gguf")
        facts = " · ".join(filter(None, (rating.entry.origin, short_name(preset.hardware.label), file)))
        return f"{'▶ ' if preset.name in self._running else ''}{preset.name}\n{wording.printable(facts)}"

    def _merits(self, rating: Rating) -> str:
        seconds = rating.seconds.get(self.use)
        rated = f" · {ability.short_text}" if (ability := rating.abilities.get(self.use)) else ""
        loss = f"{rating.quality.word} loss" if rating.quality else ""
        return f"{seconds_text(seconds) if seconds else '–'}{rated}\n{loss}"

    def _merits_tip(self, rating: Rating) -> str:
        tip = f"The time is estimated for this machine. {USES[self.use].sentence}"
        if ability := rating.abilities.get(self.use):
            tip += f"\nAbility: {ability.text}, which is {ability.word}. {ability.basis}"
        if rating.quality:
            tip += f"\nLoss: {rating.quality.text}. {MEANING}"
        if figure := wording.headline(rating.preset):
            standing = wording.standing(rating.preset, figure)
            tip += f"\nThe preset records {wording.rate(figure.decode_tps)} tok/s, {standing}."
        return tip


class _TwoLines(QStyledItemDelegate):
    """Paints a cell's text as two lines, the second in a muted colour."""

    @qt_override
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colors, table = theme.colors(), self.parent()
        assert isinstance(table, PresetTable)
        painter.save()
        if table.selectionModel().isSelected(index):
            painter.fillRect(option.rect, QColor(colors.selection))
        painter.setPen(QColor(colors.border))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        height = option.fontMetrics.height()
        line = QRect(option.rect.x() + _PADDING, option.rect.y() + 8, option.rect.width() - 2 * _PADDING, height)
        if icon := index.data(Qt.ItemDataRole.DecorationRole):
            icon.paint(painter, QRect(line.x(), line.y(), _ICON, height))
            line.setLeft(line.x() + _ICON + 6)
        strong = QFont(option.font)
        strong.setWeight(QFont.Weight.DemiBold if index.column() == 0 else QFont.Weight.Normal)
        inks = index.data(Qt.ItemDataRole.ForegroundRole) or QColor(colors.text), QColor(colors.muted)
        side = Qt.AlignmentFlag(index.data(Qt.ItemDataRole.TextAlignmentRole))
        for text, font, ink in zip(index.data().split("\n", 1), (strong, option.font), inks, strict=False):
            painter.setFont(font)
            painter.setPen(ink)
            painter.drawText(line, side, QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, line.width()))
            line.translate(0, height + 2)
        painter.restore()


class FilterBar(QWidget):
    """The row of filters. It owns the `search` box too, but the page lays that out."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.search = search_box("Search presets", "Finds words in names, models, cards, flags and notes (Ctrl+F)")
        self.fitting = check_box("Fits", "Only presets that fit this machine as they are")
        self.purpose = combo("Use", "Only presets for this use. Coding takes a coding model, or 32k of context")
        self.model = combo("Model", "Only presets for this model, in any quant")
        self.card = combo("Card", "Only presets that were tuned on this card")
        self.origin = combo("Origin", "Only your own presets, the bundled ones, or those of one source")
        self.order = combo("Order", "What comes first. The figures are estimates for this machine")
        self._boxes = self.purpose, self.model, self.card, self.origin
        _offer(self.purpose, "Any use", get_args(Purpose), str.capitalize)
        for order, text in _ORDERS.items():
            self.order.addItem(text, order)
        self.offer(Choices())
        self.search.textChanged.connect(self.changed)
        self.fitting.toggled.connect(self.changed)
        for box in *self._boxes, self.order:
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumWidth(90)
            if isinstance(view := box.view(), QListView):
                view.setUniformItemSizes(True)
            view.setMinimumWidth(220)
            box.currentIndexChanged.connect(self.changed)
        self.setLayout(row(self.fitting, *((box, 1) for box in (*self._boxes, self.order))))

    @property
    def filter(self) -> Filter:
        purpose, model, card, origin = (box.currentData() for box in self._boxes)
        return Filter(
            self.search.text(),
            model or "",
            card or "",
            origin=origin or "",
            exact=True,
            purpose=purpose,
            fitting=self.fitting.isChecked(),
            order=self.order.currentData(),
        )

    def offer(self, choices: Choices) -> None:
        _offer(self.origin, "All presets", choices.origins)
        _offer(self.model, "Any model", choices.models)
        _offer(self.card, "Any card", choices.cards)

    def order_by(self, order: Order) -> None:
        self.order.setCurrentIndex(self.order.findData(order))

    def clear(self) -> None:
        with QSignalBlocker(self):
            self.search.clear()
            self.fitting.setChecked(False)
            for box in self._boxes:
                box.setCurrentIndex(0)
        self.changed.emit()


def _offer(box: QComboBox, anything: str, values: Iterable[str], text: Callable[[str], str] = str) -> None:
    chosen = box.currentData()
    box.blockSignals(True)
    box.clear()
    box.addItem(anything)
    for value in values:
        box.addItem(text(value), value)
    box.setCurrentIndex(max(box.findData(chosen), 0) if chosen else 0)
    box.blockSignals(False)
