"""The list of presets: two lines a row, and the filters above it."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from llamadial.app.presets.filters import Filter
from llamadial.app.presets.rating import Rating
from llamadial.fit import features
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import combo, row, search_box
from llamadial.ui.widgets.table import Column, Index, Table
from llamadial.ui.widgets.wording import verdict_text
from llamadial.zoo.format import wording

_VRAM_GB = (6, 8, 12, 16, 24, 32, 48, 64)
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
    def __init__(self) -> None:
        columns = (
            Column("Preset", _title, sort=lambda rating: rating.preset.name.casefold()),
            Column("On this machine", _fit, 196, tone_of, _fit_tip, sort=lambda rating: rating.rank),
            Column("tok/s", _speeds, 128, tip=_speed_tip, right=True, sort=_speed_order),
        )
        super().__init__("Presets", columns, key_of)
        self.setItemDelegate(_TwoLines(self))
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 18)


class _TwoLines(QStyledItemDelegate):
    """The first line of a cell's text in full strength, and the second muted."""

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
    """`search` is for the page to place."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.search = search_box("Search presets", "Finds words in names, models, cards, flags and notes (Ctrl+F)")
        self.origin = combo("Origin", "Only your own presets, the bundled ones, or those of one source")
        self.model = combo("Model", "Only presets for this model, in any quant")
        self.card = combo("Card", "Only presets that were tuned on this card")
        self.vram = combo("VRAM", "Only presets that were tuned on at most this much VRAM")
        self.backend = combo("Backend", "Only presets that were tuned with this backend")
        self._boxes = self.origin, self.model, self.card, self.vram, self.backend
        _offer(self.vram, "Any VRAM", ((f"Up to {size} GB", size * 1024) for size in _VRAM_GB))
        self.offer(())
        self.search.textChanged.connect(self.changed)
        for box in self._boxes:
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(6)
            box.view().setMinimumWidth(220)
            box.currentIndexChanged.connect(self.changed)
        self.setLayout(row(*((box, 1) for box in self._boxes)))

    @property
    def filter(self) -> Filter:
        origin, model, card, vram, backend = (box.currentData() for box in self._boxes)
        return Filter(self.search.text(), model or "", card or "", vram, backend or "", origin or "", exact=True)

    def offer(self, ratings: Sequence[Rating]) -> None:
        """Offer the values that occur."""
        backends = {rating.preset.hardware.backend for rating in ratings}
        _offer(self.origin, "All presets", _sorted(rating.entry.origin for rating in ratings))
        _offer(self.model, "Any model", _sorted(rating.model for rating in ratings))
        _offer(self.card, "Any card", _sorted(card for rating in ratings for card in rating.cards))
        _offer(self.backend, "Any backend", ((text, key) for key, text in wording.BACKENDS.items() if key in backends))

    def clear(self) -> None:
        self.search.clear()
        for box in self._boxes:
            box.setCurrentIndex(0)


def _offer(box: QComboBox, anything: str, choices: Iterable[tuple[str, object]]) -> None:
    chosen = box.currentData()
    box.blockSignals(True)
    box.clear()
    for text, value in (anything, None), *choices:
        box.addItem(text, value)
    box.setCurrentIndex(max(box.findData(chosen), 0) if chosen else 0)
    box.blockSignals(False)


def _sorted(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(set(names) - {""}, key=str.casefold)]


def _title(rating: Rating) -> str:
    preset = rating.preset
    facts = rating.entry.origin, preset.hardware.label, preset.model.label.removesuffix(".gguf")
    return f"{preset.name}\n{wording.printable(' · '.join(filter(None, facts)))}"


def _fit(rating: Rating) -> str:
    if rating.missing_fork:
        state = f"Needs {features.fork_title(rating.missing_fork)}"
    else:
        state = f"Needs its {rating.missing[0]}" if rating.missing else "Its files are here"
    return f"{verdict_of(rating)}\n{state}"


def _fit_tip(rating: Rating) -> str:
    return f"{_fit(rating)}\n{rating.caveat}".strip()


def _speeds(rating: Rating) -> str:
    here = f"≈ {rating.speed.mid:,.0f} here" if rating.speed and rating.verdict != "over" else "–"
    figure = wording.headline(rating.preset)
    if figure is None:
        return here
    return f"{here}\n{wording.rate(figure.decode_tps)} {wording.standing(rating.preset, figure)}"


def _speed_tip(rating: Rating) -> str:
    return "Tokens per second: above, estimated for this machine with an empty context; below, what the preset records"


def _speed_order(rating: Rating) -> float:
    return -rating.speed.mid if rating.speed and rating.verdict != "over" else 0
