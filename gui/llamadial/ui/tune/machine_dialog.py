"""Describing a machine other than this one, to tune for it."""

from itertools import product

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QCompleter, QFormLayout, QWidget

from llamadial.hardware.cards import CARDS, find_card
from llamadial.hardware.machine import DEVICE_PREFIX, Gpu, Machine, with_ram
from llamadial.hardware.pcie import link_bandwidth, with_pcie
from llamadial.hardware.remote import USUAL_MEGABITS, card_name, imagined, with_remotes
from llamadial.ui.widgets.basics import Button, check_box, combo, described, label, number_box, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.wording import NETWORKS
from llamadial.ui.workspace import Workspace

_MOST_CARDS = 4
_LINKS = {"The card’s own, in a 4.0 slot": 0.0} | {
    f"{generation}.0 x{lanes}, {link_bandwidth(generation, lanes):g} GB/s": link_bandwidth(generation, lanes)
    for generation, lanes in product((5, 4, 3), (16, 8, 4, 1))
}


class MachineDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("Another machine", parent)
        self._workspace, machine = workspace, workspace.tuner.machine
        if not workspace.tuner.pretend:
            machine = workspace.app.described or machine
        form = QFormLayout()
        self.cards, self.remote = [], []
        gpus = machine.gpus[machine.n_remote :] + machine.gpus[: machine.n_remote]
        for index in range(_MOST_CARDS):
            choice = _CardChoice(f"Card {index + 1}")
            gpu = gpus[index] if index < len(gpus) else None
            if gpu and (card := find_card(card_name(gpu), gpu.total_mib)):
                choice.setCurrentText(card.name)
            remote = check_box("In another PC", "It is reached over RPC.", bool(gpu and gpu.endpoint))
            remote.toggled.connect(self._show_network)
            form.addRow(choice.accessibleName(), row((choice, 1), remote))
            self.cards.append(choice)
            self.remote.append(remote)
        self.network = combo("Network", "The slowest link on the way to the other PCs.", NETWORKS)
        megabits = next((link.megabits for link in machine.links if link.megabits), USUAL_MEGABITS)
        self.network.setCurrentText(min(NETWORKS, key=lambda text: abs(NETWORKS[text] - megabits)))
        self.backend = combo("Backend", "The kind of llama.cpp build that it runs.", DEVICE_PREFIX.values())
        self.backend.setCurrentText(DEVICE_PREFIX[machine.backend])
        self.cards[0].activated.connect(self._follow_first_card)
        tip = "Its installed memory. The system is taken to hold 4 GiB of it on Windows, and 2 GiB on Linux."
        self.ram = number_box("RAM", tip, round((machine.ram_mib or 32768) / 1024), 1, 8192, " GiB")
        tip = "About 45 for two channels of DDR4, and 75 for DDR5."
        stated = machine.ram_bandwidth if machine.hypothetical else None  # never this PC’s own
        self.bandwidth = number_box("RAM bandwidth", tip, round(stated or 0), 0, 4096, " GB/s")
        self.bandwidth.setSpecialValueText("That of a usual PC")
        tip = "Each card’s link. It decides how fast prompts are read when weights are in RAM."
        self.pcie = combo("PCIe", tip, _LINKS)
        if gpus and (card := find_card(card_name(gpus[0]), gpus[0].total_mib)) and gpus[0].pcie != card.gpu.pcie:
            self.pcie.setCurrentText(min(_LINKS, key=lambda text: abs(_LINKS[text] - (gpus[0].pcie or 0))))
        self.windows = check_box("It runs Windows", "Windows keeps more VRAM for itself.", machine.windows)
        for field in self.network, self.backend, self.ram, self.bandwidth, self.pcie:
            form.addRow(field.accessibleName(), field)
        form.addRow("", self.windows)
        about = label("The estimate will be for this machine. Launch always runs on this PC.", "muted", wrap=True)
        self.lay_out(about, form, buttons=(Button("Tune for it", "Use this machine", self._use, role="primary"),))
        self.setMinimumWidth(480)
        self._form = form
        self._show_network()

    def _show_network(self) -> None:
        self._form.setRowVisible(self.network, any(box.isChecked() for box in self.remote))

    def _follow_first_card(self, index: int) -> None:
        if index:
            self.backend.setCurrentText(DEVICE_PREFIX[CARDS[index - 1].backend])

    def _use(self) -> None:
        machine = Machine(
            self._gpus(remote=False),
            list(DEVICE_PREFIX)[self.backend.currentIndex()],
            ram_bandwidth=self.bandwidth.value() or None,
            windows=self.windows.isChecked(),
            hypothetical=True,
        )
        machine = with_ram(machine, self.ram.value() * 1024)
        if pcie := _LINKS[self.pcie.currentText()]:
            machine = with_pcie(machine, pcie)
        workers = imagined(self._gpus(remote=True), NETWORKS[self.network.currentText()])
        self._workspace.tuner.pretend_to_be(with_remotes(machine, workers))
        self.accept()

    def _gpus(self, remote: bool) -> tuple[Gpu, ...]:
        chosen = (one for one, box in zip(self.cards, self.remote, strict=True) if box.isChecked() == remote)
        return tuple(CARDS[choice.currentIndex() - 1].gpu for choice in chosen if choice.currentIndex())


class _CardChoice(QComboBox):
    """Typing any part of a name finds it. Text that names nothing gives way to the last choice."""

    def __init__(self, name: str) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, maxVisibleItems=20)
        described(self, name, "A card of the machine, in llama.cpp's order. Type any part of its name.")
        self.addItems(["None", *(card.name for card in CARDS)])
        completer, field = self.completer(), self.lineEdit()
        assert completer and field
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        field.setAccessibleName(name)
        self.currentTextChanged.connect(self._follow)
        field.editingFinished.connect(self._show_choice)

    def _follow(self, text: str) -> None:
        if (index := self.findText(text)) >= 0:
            self.setCurrentIndex(index)

    def _show_choice(self) -> None:
        self.setEditText(self.itemText(self.currentIndex()))
