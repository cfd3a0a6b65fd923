"""The log, with a search that keeps only the matching lines."""

import re

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QFontDatabase, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QHeaderView, QTableView, QWidget

from llamadial.editor.servers import ShownServers
from llamadial.server.log.lines import MAX_LINES, LogBuffer
from llamadial.ui import theme
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.widgets.basics import ElidedLabel, column, copy_button, described, row, search_box
from llamadial.ui.widgets.table import Index

_ROOT = QModelIndex()
_LEVEL = re.compile(r"(?:\[ *\d+\] )?(?:[\d.]+ )?([EW]) |(error|warning): ")


def _level(line: str) -> str:
    """Return `E` for an error line, `W` for a warning, and otherwise an empty string."""
    return (match[1] or match[2][0].upper()) if (match := _LEVEL.match(line)) else ""


class _Lines(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.lines: list[str] = []

    @qt_override
    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    @qt_override
    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        line = self.lines[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return line.expandtabs(4)
        if role == Qt.ItemDataRole.ForegroundRole and (level := _level(line)):
            return QColor(theme.colors().tone("error" if level == "E" else "warning"))
        return None

    def drop(self, count: int) -> None:
        if count > 0:
            self.beginRemoveRows(_ROOT, 0, count - 1)
            del self.lines[:count]
            self.endRemoveRows()

    def add(self, lines: list[str]) -> None:
        if lines:
            self.beginInsertRows(_ROOT, len(self.lines), len(self.lines) + len(lines) - 1)
            self.lines += lines
            self.endInsertRows()


class LogView(QWidget):
    """The log, which follows new lines unless the user has scrolled up.

    It is a table, so only visible rows are laid out.
    """

    def __init__(self, pool: ShownServers) -> None:
        super().__init__()
        self._pool, self._model = pool, _Lines(self)
        self._log: LogBuffer | None = None
        self._taken = self._longest = 0
        self.search = search_box("Search the log", "Show only the lines that hold this text (Ctrl+F)")
        self.problems = described(QCheckBox("Warnings and errors only"), "Warnings and errors only", "Hide other lines")
        self.count = ElidedLabel(role="muted")
        self.view = view = QTableView()
        view.setAccessibleName("Log")
        view.setModel(self._model)
        view.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setTabKeyNavigation(False)
        view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        view.horizontalHeader().hide()
        view.verticalHeader().hide()
        view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        view.verticalHeader().setMinimumSectionSize(1)
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
        copy = copy_button("Copy", "Copy the selected lines, or all that are shown", self.text)
        self.setLayout(column(row((self.search, 2), self.problems, (self.count, 2), copy), view))
        self.search.textChanged.connect(self._start_over)
        self.problems.toggled.connect(self._start_over)
        QShortcut(QKeySequence.StandardKey.Copy, view, self._copy).setContext(Qt.ShortcutContext.WidgetShortcut)

    @property
    def lines(self) -> list[str]:
        return self._model.lines

    def text(self) -> str:
        rows = sorted(index.row() for index in self.view.selectionModel().selectedIndexes())
        return "\n".join([self.lines[number] for number in rows] or self.lines)

    def refresh(self) -> None:
        log, bar = self._pool.shown.log, self.view.verticalScrollBar()
        following, position = bar.value() >= bar.maximum(), bar.value()
        if log is not self._log:
            self._log, self._taken, self._longest, following = log, 0, 0, True
            self._model.drop(len(self.lines))
        wanted, problems = self.search.text().casefold(), self.problems.isChecked()
        new = [line for line in log.since(self._taken) if wanted in line.casefold() and (not problems or _level(line))]
        self._taken = log.total
        if new:
            self._model.drop(excess := max(len(self.lines) + len(new) - MAX_LINES, 0))
            self._model.add(new)
            self._longest = max(self._longest, *map(len, new))
            width = self.view.fontMetrics().horizontalAdvance("0") * (self._longest + 6)
            self.view.setColumnWidth(0, max(width, self.view.viewport().width()))
            if following:
                self.view.scrollToBottom()
            else:
                bar.setValue(position - excess)
        self.count.setText(self._count_text(log, bool(wanted) or problems))

    def _count_text(self, log: LogBuffer, filtered: bool) -> str:
        if not log.total:
            return "Launch a server, or attach to its log file, to see its log here"
        kept = f"the last {len(log.lines):,} of {log.total:,}" if log.total > len(log.lines) else f"{log.total:,}"
        return f"{len(self.lines):,} found in {kept} lines" if filtered else f"{kept} lines".capitalize()

    def _start_over(self) -> None:
        self._log = None
        self.refresh()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.text())
