"""The dialog that lists the measurements that correct predicted speeds, and deletes them."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from llamadial.app.host.calibration.speeds import (
    Calibration,
    calibrations,
    forget_calibration,
    forget_speeds,
    ram_summary,
)
from llamadial.fit.speed.calibration import Phase
from llamadial.ui.widgets.basics import Button, label
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.notices import EmptyState
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.workspace import Workspace

_ABOUT = (
    "Measured speeds, as a share of those predicted from the hardware alone. Each corrects the prediction for its "
    "model and for others of about its size, on the same cards. A probe corrects that of every model."
)


class CalibrationDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__("Speed calibration", parent)
        self._workspace = workspace
        columns: list[Column[Calibration]] = [
            Column("Measured", lambda one: one.title, tip=lambda one: f"{one.title}\n{one.devices}"),
            Column("From", lambda one: one.source.capitalize(), 120),
            Column("Reading", partial(_share, "prefill"), 80, right=True),
            Column("Writing", partial(_share, "decode"), 80, right=True),
            Column("When", lambda one: one.when, 150, right=True),
        ]
        self.table = Table("Calibrations", columns, lambda one: one.id)
        self._body = QStackedWidget()
        self._body.addWidget(
            EmptyState("Nothing measured yet", "Run a probe or a benchmark, or use a server for a while.")
        )
        self._body.addWidget(self.table)
        self.forget = Button("Forget", "Take back what the selected measurement taught", self._forget_selected, "trash")
        tip = "Drop them all and measure the RAM again, as after a change of hardware"
        self.forget_all = Button("Forget all", tip, lambda: self._change(forget_speeds))
        self.ram = label("", "muted", wrap=True)
        self.lay_out(label(_ABOUT, "muted", wrap=True), (self._body, 1), self.ram, aside=(self.forget, self.forget_all))
        self.resize(720, 380)
        self.tasks.run(self._list())

    def _forget_selected(self) -> None:
        if chosen := self.table.current():
            self._change(partial(forget_calibration, chosen.id))

    def _change(self, work: Callable[[], object]) -> None:
        async def run() -> None:
            await asyncio.to_thread(work)
            self._workspace.tasks.run(self._workspace.computer.refresh_builds())
            await self._list()

        self.tasks.run(run())

    async def _list(self) -> None:
        rows, ram = await asyncio.to_thread(calibrations), await asyncio.to_thread(ram_summary)
        self.table.show_rows(rows)
        self.ram.setText(ram)
        self._body.setCurrentIndex(bool(self.table.rows))
        self.forget.setEnabled(self.table.select(lambda one: True))
        self.table.setFocus()


def _share(phase: Phase, calibration: Calibration) -> str:
    ratio = calibration.ratio(phase)
    return "" if ratio is None else f"{ratio:.0%}"
