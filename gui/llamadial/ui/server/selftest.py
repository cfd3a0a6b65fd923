"""The Self-test tab: one line for each check, with its result and, if the set-up is at fault, a fix."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout

from llamadial.server.diagnose.from_log import fix_text
from llamadial.server.selftest.outcome import CheckResult
from llamadial.service.mirror import Server
from llamadial.service.servers.active_model import active_model_of
from llamadial.service.servers.selftest import CHECKS, DEEP_CHECK, RETRIEVAL_CHECKS, Check, SelfTest
from llamadial.ui.server.ready_tab import ReadyTab
from llamadial.ui.theme import Tone
from llamadial.ui.widgets.basics import Button, ElidedLabel, card, check_box, column, label, row, scrolled
from llamadial.ui.widgets.notices import ToneIcon
from llamadial.ui.workspace import Workspace

_ABOUT = "Once a server is ready, this asks it what you would otherwise find out an hour later: tools, JSON, the cache."
_INVITATION = "Find out now whether this server does what chat programs and agents need."
_VERDICTS: dict[str, tuple[str, Tone]] = {
    "pass": ("Works", "good"),
    "skip": ("Skipped", "info"),
    "model": ("Weak model", "warning"),
    "setup": ("Set-up fault", "error"),
}


class SelfTestTab(ReadyTab):
    fix_chosen = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _ABOUT)
        self.test: SelfTest | None = None
        self.summary = ElidedLabel(_INVITATION, "heading")
        self.deep = check_box("Deep check", "Hide a fact near the start of a long prompt, and ask for it.", True)
        self.forecast = ElidedLabel(role="muted")
        self.run = Button(
            "Run self-test", "Ask the server each of these, or stop asking", self._toggle, "play", "primary"
        )
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(3, 1)
        self.lines = {check: _Line(grid, check, partial(self._fix, check)) for check in CHECKS}
        top = row((column(self.summary, row(self.deep, (self.forecast, 1)), spacing=4), 1), self.run)
        self.lay_out(card(top), (scrolled(column(card(grid), None)), 1))

    async def take(self, server: Server) -> None:
        self.tasks.cancel("run")
        self.test = await SelfTest.prepare(await active_model_of(server))
        unsubscribe = self.test.changed.subscribe(self._show)
        self.destroyed.connect(lambda: unsubscribe())
        self._show()

    def _toggle(self) -> None:
        if self.tasks.busy("run"):
            self.tasks.cancel("run")
        elif self.test:
            self.tasks.run(self.test.run(self.deep.isChecked()), "run")

    def _show(self) -> None:
        assert self.test
        test, running = self.test, self.test.current is not None
        self.summary.setText("Asking the server…" if running else test.summary() if test.outcomes else _INVITATION)
        self.forecast.setText(test.forecast())
        self.deep.setEnabled(not running)
        embeds, fixable = test.active.config.embeds, self.workspace.session.launch is not None
        for part in self.deep, self.forecast:
            part.setVisible(not embeds)
        self.run.setText("Cancel" if running else "Run self-test")
        self.run.set_icon("close" if running else "play")
        for check, line in self.lines.items():
            outcome, asking = test.outcomes.get(check), test.forecast() if check == DEEP_CHECK else "Asking…"
            if (check in RETRIEVAL_CHECKS) == embeds or (outcome and outcome.status != "skip"):
                line.show(outcome, asking if check == test.current else check.question, fixable)
            else:
                line.hide()

    def _fix(self, check: Check) -> None:
        if self.test:
            self.fix_chosen.emit(self.test.outcomes[check].fix)


class _Line:
    def __init__(self, grid: QGridLayout, check: Check, on_fix: Callable[[], object]) -> None:
        self._icon, self.verdict, self.message = ToneIcon(), label(), label(role="muted", wrap=True)
        self.fix = Button("Fix", "Make this change to the settings", on_fix)
        self.verdict.setMinimumWidth(self.verdict.fontMetrics().horizontalAdvance("Set-up fault") + 12)
        self.verdict.setMinimumHeight(self.fix.sizeHint().height())
        grid.setColumnMinimumWidth(0, self._icon.width())
        self._parts = self._icon, label(check.title, "heading"), self.verdict, self.message, self.fix
        for place, part in enumerate(self._parts):
            grid.addWidget(part, CHECKS.index(check), place)

    def hide(self) -> None:
        for part in self._parts:
            part.hide()

    def show(self, outcome: CheckResult | None, waiting: str, fixable: bool) -> None:
        """Show an outcome. For a server that we did not start, its fix is text instead of a button."""
        verdict, tone = _VERDICTS[outcome.cause or outcome.status] if outcome else ("", "info")
        fix = outcome.fix if outcome else None
        for part in self._parts[1:-1]:
            part.show()
        self._icon.show_tone(tone)
        self._icon.setVisible(outcome is not None)
        self.verdict.setText(verdict)
        self.message.setText(
            outcome.message + (f" {fix_text(fix)}" if fix and not fixable else "") if outcome else waiting
        )
        self.fix.setText(fix.label if fix else "")
        self.fix.setVisible(fixable and fix is not None)
