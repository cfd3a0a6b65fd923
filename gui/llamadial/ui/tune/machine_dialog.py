"""Describing a machine other than this one, to tune for it."""

from PySide6.QtWidgets import QFormLayout, QWidget

from llamadial.hardware.cards import CARDS, find_card, gpu_named
from llamadial.hardware.machine import DEVICE_PREFIX, Machine
from llamadial.ui.widgets.basics import Button, check_box, combo, label, number_box
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.workspace import Workspace

_MOST_CARDS = 4


class MachineDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("Another machine", parent)
        self._workspace, machine = workspace, workspace.tuner.machine
        form = QFormLayout()
        self.cards = []
        for index in range(_MOST_CARDS):
            choice = combo(f"Card {index + 1}", "A card of the machine, in llama.cpp's order.", ["None"])
            choice.addItems([card.name for card in CARDS])
            choice.setMaxVisibleItems(20)
            gpu = machine.gpus[index] if index < len(machine.gpus) else None
            if gpu and (card := find_card(gpu.name, gpu.total_mib)):
                choice.setCurrentText(card.name)
            form.addRow(choice.accessibleName(), choice)
            self.cards.append(choice)
        self.backend = combo("Backend", "The kind of llama.cpp build that it runs.", DEVICE_PREFIX.values())
        self.backend.setCurrentText(DEVICE_PREFIX[machine.backend])
        self.cards[0].activated.connect(self._follow_first_card)
        self.ram = number_box("RAM", "Its system memory.", round((machine.ram_mib or 32768) / 1024), 1, 8192, " GiB")
        tip = "About 45 for two channels of DDR4, and 75 for DDR5."
        self.bandwidth = number_box("RAM bandwidth", tip, round(machine.ram_bandwidth or 60), 1, 4096, " GB/s")
        self.windows = check_box("It runs Windows", "Windows keeps more VRAM for itself.", machine.windows)
        for field in self.backend, self.ram, self.bandwidth:
            form.addRow(field.accessibleName(), field)
        form.addRow("", self.windows)
        about = label("The estimate will be for this machine. Launch always runs on this PC.", "muted", wrap=True)
        self.lay_out(about, form, buttons=(Button("Tune for it", "Use this machine", self._use, role="primary"),))
        self.setMinimumWidth(440)

    def _follow_first_card(self, index: int) -> None:
        if index:
            self.backend.setCurrentText(DEVICE_PREFIX[CARDS[index - 1].backend])

    def _use(self) -> None:
        cards = [CARDS[choice.currentIndex() - 1] for choice in self.cards if choice.currentIndex()]
        self._workspace.tuner.pretend_to_be(
            Machine(
                tuple(gpu_named(card.name, card.memory_mib) for card in cards),
                list(DEVICE_PREFIX)[self.backend.currentIndex()],
                ram_mib=self.ram.value() * 1024,
                ram_bandwidth=self.bandwidth.value(),
                windows=self.windows.isChecked(),
                hypothetical=True,
            )
        )
        self.accept()
