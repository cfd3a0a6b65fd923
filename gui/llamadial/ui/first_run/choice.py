"""The first screen: this PC, and the models that suit it."""

import asyncio

from PySide6.QtWidgets import QWidget

from llamadial.app.advise import suggestions
from llamadial.app.advise.suggestions import Suggestion
from llamadial.base import web
from llamadial.base.units import MIB, size_text
from llamadial.hardware.machine import Machine
from llamadial.models import caches
from llamadial.ui.models.columns import outlook_columns, size_column
from llamadial.ui.widgets.basics import ElidedLabel, card, column, label, row, set_tone
from llamadial.ui.widgets.table import Column, Table
from llamadial.ui.widgets.wording import cards_text
from llamadial.ui.workspace import Workspace


class Choice(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._arrived: dict[str, int | None] = {}
        self._free: int | None = None
        self.table = Table("Models that suit this PC", self._columns(), lambda one: one.name)
        self.about, self.plan = label("Working out what fits…", wrap=True), label(role="muted", wrap=True)
        facts = [
            (card(label(title, "muted"), ElidedLabel(value, "heading"), ElidedLabel(note, "muted"), spacing=2), 1)
            for title, value, note in _facts(workspace)
        ]
        self.setLayout(column(row(*facts), (self.table, 1), column(self.about, self.plan, spacing=2), spacing=12))
        self.table.selected.connect(self._describe)

    async def fill(self) -> None:
        found = await asyncio.to_thread(
            suggestions.recommend, self._workspace.computer.machine, self._workspace.computer.engine
        )
        self._arrived = await asyncio.to_thread(suggestions.arrived, found)
        self._free = await asyncio.to_thread(web.free_space, caches.hub_cache())
        self.about.setText("None of the bundled models fits this PC. Look for a smaller one on the Models page.")
        self.table.show_rows(found)
        self.table.select(lambda one: not self._arrived or one.name in self._arrived)
        self.table.setFocus()

    def _describe(self) -> None:
        if one := self.table.current():
            missing, short = self._missing(one), self._free is not None and self._missing(one) > self._free
            rest = "the last " if one.name in self._arrived else "about "
            model = f"{rest}{size_text(missing / MIB)} from Hugging Face ({one.repo})"
            parts = " and ".join(["llama.cpp"] * (not self._workspace.computer.build) + [model] * bool(missing))
            free = size_text((self._free or 0) / MIB)
            room = "" if self._free is None else f" {'But only ' * short}{free} of disk is free."
            self.about.setText(one.summary)
            self.plan.setText(f"Downloads {parts}.{room}" if parts else "It is on this PC, so nothing is downloaded.")
            set_tone(self.plan, "error" if short else None)

    def _missing(self, one: Suggestion) -> int:
        arrived = self._arrived.get(one.name, 0)
        return 0 if arrived is None else max(one.size - arrived, MIB)

    def _note(self, one: Suggestion) -> str:
        if one.name in self._arrived:
            return "Started" if self._missing(one) else "On this PC"
        return one.badge or "From the zoo" * one.from_zoo

    def _columns(self) -> list[Column[Suggestion]]:
        return [
            Column("Model", lambda one: one.name),
            Column("Note", self._note, 100),
            Column("Quant", lambda one: one.quant, 105),
            size_column(lambda one: one.size),
            *outlook_columns(lambda one: one.outlook),
        ]


def _facts(workspace: Workspace) -> list[tuple[str, str, str]]:
    machine: Machine = workspace.computer.machine
    vram, busy = (sum(getattr(gpu, name) for gpu in machine.gpus) for name in ("total_mib", "busy_mib"))
    cards = cards_text(machine), f"{size_text(vram)}, of which {size_text(vram - busy)} is free"
    ram = f"{size_text(machine.ram_mib)} of RAM" if machine.ram_mib else "Unknown"
    build = workspace.computer.build
    return [
        ("Graphics", *(cards if machine.gpus else ("No card found", "Models will run on the CPU"))),
        ("Memory", ram, f"{machine.cores} CPU cores" if machine.cores else ""),
        ("llama.cpp", *(("Found", build.name) if build else ("Not installed yet", "The right build will be fetched"))),
    ]
