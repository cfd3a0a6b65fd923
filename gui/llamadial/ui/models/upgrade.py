"""What another card, a second card or more RAM would buy."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from llamadial.app.advise.picks import Advice
from llamadial.app.advise.whatif import Upgrade
from llamadial.editor.advisor import Advisor
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import ElidedLabel, column, combo, holder, label, row, shortened
from llamadial.ui.widgets.card_choice import CardChoice

_HINT = "Choose a card or more RAM. Every model is then planned anew with that change."
_RAM_GIB = (0, 8, 16, 32, 64, 96, 128, 256)
_MOST_NAMED = 6


class UpgradeView(QWidget):
    def __init__(self, advisor: Advisor) -> None:
        super().__init__()
        self._advisor, self.tasks = advisor, Tasks(self, self._say)
        tip = "Whether the new card replaces the first one, or goes beside it"
        self.way = combo("Change of card", tip, ["Swap my card for", "Add beside my card"])
        self.card = CardChoice("New card", "The card that you might buy.", "Choose a card…")
        self.card.setMinimumWidth(240)
        sizes = [f"{gib} GiB more RAM" if gib else "the same RAM" for gib in _RAM_GIB]
        self.ram = combo("More RAM", "RAM to add to what the PC has", sizes)
        self.verdict, self.unlocked = label(role="heading", wrap=True), label(wrap=True)
        self.hint = label(role="muted", wrap=True)
        self.now, self.then = _Best("Now"), _Best("After the upgrade")
        figures = row((self.now, 1), (self.then, 1), (_titled("It unlocks", self.unlocked), 1), spacing=24)
        self._result = holder(column(self.verdict, figures, spacing=14))
        controls = row(self.way, self.card, label("with"), self.ram, None)
        self.setLayout(column(controls, self.hint, self._result, None, spacing=12))
        for box in self.way, self.card, self.ram:
            box.currentIndexChanged.connect(self.refresh)
        self._say(_HINT)

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        gpu, ram_mib = self.card.gpu, _RAM_GIB[self.ram.currentIndex()] * 1024
        upgrade = Upgrade((gpu,), None, ram_mib) if gpu and self.way.currentIndex() else Upgrade((), gpu, ram_mib)
        self.tasks.cancel()
        if upgrade == Upgrade():
            self._say(_HINT)
        elif self.isVisible():
            self._say("Planning every model for it…")
            self.tasks.run(self._compare(upgrade))

    async def _compare(self, upgrade: Upgrade) -> None:
        if outcome := await self._advisor.whatif(upgrade):
            self.verdict.setText(outcome.verdict)
            self.now.show_best(outcome.now)
            self.then.show_best(outcome.then)
            names = [shortened(pick.name, 40) for pick in outcome.unlocked]
            more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
            self.unlocked.setText(", ".join(names[:_MOST_NAMED]) + more or "No model that does not run already.")
            self.hint.hide()
            self._result.show()

    def _say(self, text: str) -> None:
        self.hint.setText(text)
        self.hint.show()
        self._result.hide()


class _Best(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.lines = ElidedLabel(role="heading"), ElidedLabel(), ElidedLabel(), ElidedLabel(role="muted")
        self.setLayout(column(_titled(title, *self.lines)))

    def show_best(self, advice: Advice) -> None:
        texts = ["No model fits", "", "", ""]
        for pick in advice.picks[:1]:
            ability = f"{pick.ability_text}, {pick.ability.mid:.0f} points" if pick.ability else pick.ability_text
            texts = [f"{pick.name}, {pick.bits}-bit file", ability, pick.time_text, pick.manner_text]
        for line, text in zip(self.lines, texts, strict=True):
            line.setText(text)


def _titled(title: str, *parts: QWidget) -> QWidget:
    return holder(column(label(title, "eyebrow"), *parts, None, spacing=2))
