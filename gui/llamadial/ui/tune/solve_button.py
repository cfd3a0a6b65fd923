"""The “Fit it for me” button, and the menu of other goals to solve for."""

import re
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from llamadial.app.advise.solve import SolverGoal
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.tune.download_offer import offer_download
from llamadial.ui.widgets.basics import Button, add_action, row
from llamadial.ui.widgets.dialogs import ask_text
from llamadial.ui.workspace import Workspace

_MARGINS = 128, 256, 512, 1024, 2048


class SolveButton(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.tasks = Tasks(self)
        tip = "Apply the recommended placement, cache, micro-batch and slots for this use and context. Locks stay."
        self.button = Button("Fit it for me", tip, partial(self.solve, None), "wand")
        more = Button("Goals", "Other things to solve for, and the memory to keep spare")
        self._menu = QMenu(more)
        self._menu.aboutToShow.connect(self._fill_menu)
        more.setMenu(self._menu)
        self.setLayout(row((self.button, 1), more, spacing=6))

    def solve(self, goal: SolverGoal | None, min_tps: float | None = None) -> None:
        """Solve for a goal and apply the result. Without a goal, apply the plan's recommendation."""
        tuner = self._workspace.tuner

        async def run() -> None:
            self.button.setText("Fitting…")
            try:
                solved = await (tuner.solve(goal, min_tps) if goal else tuner.apply())
            finally:
                self.button.setText("Fit it for me")
            self._workspace.noticed.emit(solved.explanation, "good" if solved.fits else "warning")
            if goal == "quant" and solved.fits:
                offer_download(self._workspace, self)

        self.tasks.run(run(), "solve")

    def longest_above(self, text: str) -> None:
        if re.fullmatch(r"\s*[0-9]*[.,]?[0-9]+\s*", text) and (speed := float(text.replace(",", "."))):
            self.solve("context", speed)
        else:
            self._workspace.noticed.emit(f"“{text}” is not a number of tokens per second above 0.", "error")

    def _fill_menu(self) -> None:
        menu, tuner, margin = self._menu, self._workspace.tuner, self._workspace.computer.settings.margin_mib
        locks = tuner.locks
        menu.clear()
        add_action(menu, "Fastest placement at this context", partial(self.solve, "speed"))
        longest = add_action(menu, "Longest context at this placement", partial(self.solve, "context"))
        longest.setDisabled("context" in locks)
        add_action(menu, "Longest context above a speed…", self._ask_speed).setDisabled("context" in locks)
        add_action(menu, "Best quant that fits", partial(self.solve, "quant")).setDisabled("quant" in locks)
        menu.addSeparator()
        add_action(menu, "Keep my cache types", partial(tuner.lock, "cache", "cache" not in locks), "cache" in locks)
        if len(tuner.machine.gpus) > 1:
            kept = "split" in locks
            add_action(menu, "Keep my split between the cards", partial(tuner.lock, "split", not kept), kept)
            kept = "cards" in locks
            add_action(menu, "Keep my choice of cards", partial(tuner.lock, "cards", not kept), kept)
        margins = menu.addMenu(f"Keep {margin:,} MiB spare")
        for mib in sorted({*_MARGINS, margin}):
            add_action(margins, f"{mib:,} MiB", partial(self._set_margin, mib), mib == margin)

    def _set_margin(self, mib: int) -> None:
        self.tasks.run(self._workspace.computer.change_settings(margin_mib=mib))

    def _ask_speed(self) -> None:
        ask_text(
            self, "Longest context", "The slowest that you will accept, in tokens per second:", self.longest_above, "20"
        )
