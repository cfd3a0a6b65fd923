"""A read-only table over a list of objects. Only the visible cells are computed, so long lists stay fast."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import tooltip

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
# Qt asks for seven roles of every cell that it paints, and looking up a member of its enums is slow.
_TEXT, _ALIGNMENT, _TIP = _Role.DisplayRole, _Role.TextAlignmentRole, _Role.ToolTipRole
_ICON, _COLOR = _Role.DecorationRole, _Role.ForegroundRole


@dataclass(frozen=True)
class Column(Generic[T]):
    title: str
    text: Callable[[T], str]
    width: int = 0  # in pixels; columns without one share the rest
    tone: Callable[[T], theme.Tone | None] | None = None  # colours the cell and gives it the tone's icon
    tip: Callable[[T], str] | None = None  # the cell's text by default
    right: bool = False
    sort: Callable[[T], Any] | None = None  # a key, if a click on the title should sort

    @cached_property
    def alignment(self) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.right else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


class _Model(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column[Any]], parent: QTableView) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows: list[Any] = []

    @qt_override
    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    @qt_override
    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    @qt_override
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        column = self.columns[section]
        answers: dict[int, object] = {_Role.DisplayRole: column.title, _Role.TextAlignmentRole: column.alignment}
        return answers.get(role)

    @qt_override
    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if role not in (_TEXT, _ALIGNMENT, _TIP, _ICON, _COLOR):
            return None
        column, item = self.columns[index.column()], self.rows[index.row()]
        if role == _TEXT:
            return column.text(item)
        if role == _ALIGNMENT:
            return column.alignment
        if role == _TIP:
            return tooltip((column.tip or column.text)(item))
        if column.tone and (tone := column.tone(item)):
            return theme.tone_icon(tone) if role == _ICON else QColor(theme.colors().tone(tone))
        return None


class Table(QTableView, Generic[T]):
    """A table of objects. `selected` fires when `current()` may have changed, and Qt's `activated` on a double click or
    Enter.
    """

    selected = Signal()

    def __init__(self, name: str, columns: Sequence[Column[T]], identity: Callable[[T], object] = lambda item: item):
        super().__init__()
        self._model, self._identity = _Model(columns, self), identity
        self._order: tuple[int, bool] | None = None
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        for index, column in enumerate(columns):
            if column.width:
                header.resizeSection(index, column.width)
            else:
                header.setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)
        header.sectionClicked.connect(self._sort_by)
        self.selectionModel().selectionChanged.connect(self.selected)

    @property
    def rows(self) -> list[T]:
        return self._model.rows

    def show_rows(self, rows: Sequence[T]) -> None:
        """Replace the rows, keeping the selection, the user's order and the scroll position."""
        chosen = [self._identity(item) for item in self.chosen()]
        position = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.rows = list(rows)
        if self._order and (key := self._model.columns[self._order[0]].sort):
            self._model.rows.sort(key=key, reverse=self._order[1])
        self._model.endResetModel()
        if not (chosen and self.select(lambda item: self._identity(item) in chosen)):
            self.selected.emit()
        self.verticalScrollBar().setValue(position)

    def update_row(self, item: T) -> None:
        for index in (index for index, other in enumerate(self.rows) if other is item):
            self.viewport().update(0, self.rowViewportPosition(index), self.width(), self.rowHeight(index))

    def chosen(self) -> list[T]:
        return [self.rows[index.row()] for index in self.selectionModel().selectedRows()]

    def current(self) -> T | None:
        return next(iter(self.chosen()), None)

    def select(self, wanted: Callable[[T], bool]) -> bool:
        """Select the first row for which `wanted` is true, and return whether there was one."""
        index = next((index for index, item in enumerate(self.rows) if wanted(item)), None)
        if index is not None:
            self.selectRow(index)
        return index is not None

    def _sort_by(self, section: int) -> None:
        if self._model.columns[section].sort:
            self._order = section, self._order == (section, False)
            self.show_rows(self.rows)
        if self._order:
            order = Qt.SortOrder.DescendingOrder if self._order[1] else Qt.SortOrder.AscendingOrder
            self.horizontalHeader().setSortIndicatorShown(True)
            self.horizontalHeader().setSortIndicator(self._order[0], order)
