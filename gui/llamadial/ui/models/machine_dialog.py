"""Describing a machine other than this one, to tune for it."""

from dataclasses import replace
from itertools import product

from PySide6.QtWidgets import QFormLayout, QWidget

from llamadial.base import host
from llamadial.hardware.cards import CARDS, find_card
from llamadial.hardware.machine import DEVICE_PREFIX, Gpu, Machine, with_ram
from llamadial.hardware.pcie import link_bandwidth
from llamadial.hardware.remote import USUAL_MEGABITS, card_name, hypothetical_workers, with_remotes
from llamadial.ui.widgets.basics import Button, check_box, combo, label, number_box, row
from llamadial.ui.widgets.card_choice import CardChoice
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.wording import NETWORKS
from llamadial.ui.workspace import Workspace

_MOST_CARDS = 4
_LINKS = {"Its own link, in a 4.0 slot": 0.0} | {
    f"PCIe {generation}.0 x{lanes}, {link_bandwidth(generation, lanes):g} GB/s": link_bandwidth(generation, lanes)
    for generation, lanes in product((5, 4, 3), (16, 8, 4, 1))
}


class MachineDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("A hypothetical PC", parent)
        self._workspace, machine = workspace, workspace.tuner.machine
        if not workspace.advisor.machine.hypothetical:
            machine = workspace.app.described or (
                workspace.computer.machine if workspace.tuner.hypothetical_machine else machine
            )
        self._cores = machine.cores
        form = QFormLayout()
        self.cards, self.links, self.remote = [], [], []
        gpus = machine.gpus[machine.n_remote :] + machine.gpus[: machine.n_remote]
        for index in range(_MOST_CARDS):
            choice = CardChoice(f"Card {index + 1}", "A card of the machine, in llama.cpp's order.")
            tip = "This card’s link. It decides how fast prompts are read when weights are in RAM."
            link = combo(f"Link of card {index + 1}", tip, _LINKS)
            gpu = gpus[index] if index < len(gpus) else None
            if gpu and (card := find_card(card_name(gpu), gpu.total_mib)):
                choice.setCurrentText(card.name)
                if (pcie := gpu.pcie) and pcie != card.gpu.pcie:
                    link.setCurrentText(min((abs(speed - pcie), text) for text, speed in _LINKS.items() if speed)[1])
            remote = check_box("In another PC", "It is reached over RPC.", bool(gpu and gpu.endpoint))
            remote.toggled.connect(self._show_network)
            form.addRow(choice.accessibleName(), row((choice, 1), link, remote))
            self.cards.append(choice)
            self.links.append(link)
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
        self.bandwidth = number_box("RAM bandwidth", tip, round(machine.ram_bandwidth or 0), 0, 4096, " GB/s")
        self.bandwidth.setSpecialValueText("That of a usual PC")
        tip = "The VRAM that the desktop and other programs hold on the first card."
        busy = round(gpus[0].busy_mib) if gpus and not gpus[0].endpoint else 0
        self.desktop = number_box("The desktop holds", tip, busy, 0, 2**20, " MiB", step=128)
        self.windows = check_box("It runs Windows", "Windows keeps more VRAM for itself.", machine.windows)
        for field in self.network, self.desktop, self.backend, self.ram, self.bandwidth:
            form.addRow(field.accessibleName(), field)
        form.addRow("", self.windows)
        about = label(
            f"Estimates and picks will be for this machine. Launch always runs on {host.name()}.", "muted", wrap=True
        )
        self.lay_out(
            about,
            form,
            buttons=(Button("Use this machine", "Judge models and settings for it", self._use, role="primary"),),
        )
        self.setMinimumWidth(680)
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
            cores=self._cores,
            windows=self.windows.isChecked(),
            hypothetical=True,
        )
        machine = with_ram(machine, self.ram.value() * 1024)
        workers = hypothetical_workers(self._gpus(remote=True), NETWORKS[self.network.currentText()])
        self._workspace.tuner.tune_for(with_remotes(machine, workers))
        self.accept()

    def _gpus(self, remote: bool) -> tuple[Gpu, ...]:
        """Return the chosen local or remote cards. The desktop's memory is counted on the first local one."""
        gpus: list[Gpu] = []
        for choice, link, box in zip(self.cards, self.links, self.remote, strict=True):
            if (gpu := choice.gpu) and box.isChecked() == remote:
                busy = 0 if gpus or remote else min(self.desktop.value(), gpu.total_mib)
                gpus.append(replace(gpu, busy_mib=busy, pcie=_LINKS[link.currentText()] or gpu.pcie))
        return tuple(gpus)
