"""“Did it get dumber?”: measure a quant or a preset against a reference."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from llamadial.app.host.qualities import QualityResult, kept_qualities
from llamadial.editor.subjects import references, tuned_subject
from llamadial.fit.quality import Word
from llamadial.service.measure.quality import OUR_TEXTS, QualityRequest, Text, quality
from llamadial.ui import theme
from llamadial.ui.measure.runner import Incomplete, Runner
from llamadial.ui.measure.subject_box import SubjectBox
from llamadial.ui.widgets.basics import card, column, combo, holder, label, row
from llamadial.ui.widgets.dialogs import pick_file
from llamadial.ui.widgets.measuring import captioned
from llamadial.ui.widgets.notices import EmptyState
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace

_ABOUT = (
    "Two quants of a model, or two presets that differ in cache type, YaRN or build, read the same text. The KL "
    "divergence says how far apart their predictions of each next token are: 0 is identical, and "
    "under 0.01 is negligible."
)
_TONES: dict[Word, theme.Tone] = {"negligible": "good", "slight": "good", "noticeable": "warning", "heavy": "error"}
_BROWSE = "Choose a text file…"


class QualityTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, app = workspace, workspace.app
        self.other = SubjectBox(workspace, "Measure", "The quant or preset in doubt", lambda: tuned_subject(app))
        tip = "The best of this model that you have. “Unaltered” is with an f16 cache and without YaRN."
        self.reference = SubjectBox(workspace, "Against", tip, lambda: references(app))
        self.text = combo("On", "The text that both read. One like your own work tells the most.")
        self._texts: list[Text] = []
        self.text.activated.connect(self._text_chosen)
        fields = row(
            *((captioned(box.accessibleName(), box), 1) for box in (self.other, self.reference, self.text)), spacing=14
        )
        self.runner = Runner(workspace, quality, self._arguments, self._finished, "Measure quality", fields)
        self.tasks = self.runner.tasks
        for box in self.other, self.reference:
            box.changed.connect(self.runner.foresee)
        columns: list[Column[QualityResult]] = [
            Column("Measured", lambda one: one.other.text),
            Column("Against", lambda one: one.reference.text),
            Column("Difference", lambda one: one.word.capitalize(), 120, tone=lambda one: _TONES[one.word]),
            Column("KL divergence", lambda one: one.figure, 190, right=True),
            Column("Same top token", lambda one: f"{one.same_top:.1%}", 125, right=True),
            Column("When", lambda one: one.when, 140, right=True),
        ]
        self.table, self.details = Table("Measured quality", columns, lambda one: one.time), label(wrap=True)
        self.table.selected.connect(self._describe)
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState("Did it get dumber?", _ABOUT))
        self._body.addWidget(holder(column(card(self.details), (self.table, 1))))
        self.setLayout(column(self.runner, (self._body, 1)))
        self.tasks.run(self._begin())

    async def _begin(self) -> None:
        self._texts = await asyncio.to_thread(lambda: list(map(Text.ours, OUR_TEXTS)))
        self.text.addItems([*(text.title for text in self._texts), _BROWSE])
        self.text.setCurrentIndex(list(OUR_TEXTS).index(self._workspace.computer.settings.use))
        self.runner.foresee()
        await self._list()

    def _arguments(self) -> tuple[QualityRequest]:
        if not self._texts:
            raise Incomplete("")
        other = self.other.subject()
        return (QualityRequest(self.reference.subject(), other, self._texts[self.text.currentIndex()]),)

    def _text_chosen(self) -> None:
        if self.text.currentIndex() == len(self._texts):
            self.text.setCurrentIndex(len(self._texts) - 1)
            pick_file(self, "Choose a text", "", lambda path: self.tasks.run(self._add_text(path)))
        self.runner.foresee()

    async def _add_text(self, path: Path) -> None:
        self._texts.append(await asyncio.to_thread(Text.read, path))
        self.text.insertItem(len(self._texts) - 1, path.name)
        self.text.setCurrentIndex(len(self._texts) - 1)
        self.runner.foresee()

    def _finished(self, result: QualityResult) -> None:
        self._show([result, *self.table.rows])
        if result.preset:
            self._workspace.app.presets_changed.emit()

    async def _list(self) -> None:
        self._show(await asyncio.to_thread(kept_qualities))

    def _show(self, results: list[QualityResult]) -> None:
        self.table.show_rows(results)
        self.table.select(lambda one: True)
        self._body.setCurrentIndex(bool(results))
        self._describe()

    def _describe(self) -> None:
        if result := self.table.current():
            self.details.setText("\n".join(result.sentences()))
