"""The switch that lends this PC's cards to another."""

import asyncio

from PySide6.QtWidgets import QFrame

from llamadial.app.host.computer import Computer
from llamadial.app.host.workers import sharing
from llamadial.base.units import size_text
from llamadial.config.endpoints import DEFAULT_WORKER_PORT
from llamadial.server.rpc import tensor_cache
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Button, check_box, column, combo, label, number_box, row
from llamadial.ui.widgets.notices import Banner


class SharingCard(QFrame):
    def __init__(self, computer: Computer) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._computer, self.banner = computer, Banner()
        self.tasks = Tasks(self, self.banner.say)
        tip = "Run llama.cpp’s worker until you turn this off or quit, with its tensor cache on"
        self.switch = check_box("Share this PC’s cards", tip)
        self.host = combo("Listen on", "The address at which other PCs reach this one")
        for address in sharing.own_addresses():
            self.host.addItem(address if sharing.exposure_warning(address) else "This PC only", address)
        self.port = number_box("Port", "The port that the worker listens on", DEFAULT_WORKER_PORT, 1, 65535)
        self.state = label(role="muted", wrap=True)
        tip = "Delete the weights that the worker has kept, which spare the next load their transfer"
        self.clear = Button("", tip, lambda: self.tasks.run(self._clear_cache()), "trash", "flat")
        self.clear.hide()
        choices = row(self.switch, None, label("Listen on"), self.host, label("Port"), self.port)
        self.setLayout(column(choices, row((self.state, 1), self.clear), self.banner, margin=12))
        self.switch.clicked.connect(self._switch)
        self.host.activated.connect(lambda: self.banner.say(""))
        unsubscribe = computer.sharing.changed.subscribe(self._refresh)
        self.destroyed.connect(lambda: unsubscribe())
        self._refresh()

    def _switch(self, on: bool) -> None:
        if not on:
            self._computer.sharing.stop()
        elif warning := sharing.exposure_warning(self.host.currentData()):
            self.switch.setChecked(False)
            self.banner.say(warning, "warning", ("Share anyway", self._start))
        else:
            self._start()

    def _start(self) -> None:
        self._computer.sharing.start(self._computer.build, self.host.currentData(), self.port.value())

    def _refresh(self) -> None:
        shared = self._computer.sharing
        on = shared.state != "off"
        self.switch.setChecked(on)
        if on:
            self.host.setCurrentIndex(self.host.findData(shared.host))
            self.port.setValue(shared.port)
        for control in self.host, self.port:
            control.setEnabled(not on)
        self.state.setText(
            {
                "off": "RPC has no password, so it listens only where you choose.",
                "starting": "Starting the worker…",
                "idle": shared.offer,
                "serving": f"{shared.offer} A llama-server is using it.",
            }[shared.state]
        )
        self.banner.say(shared.problem)
        self.tasks.run(self._size_cache(), "cache")

    async def _size_cache(self) -> None:
        mib = await asyncio.to_thread(tensor_cache.size_mib)
        self.clear.setText(f"Clear {size_text(mib)} of cache")
        self.clear.setVisible(mib > 0 and self._computer.sharing.state != "serving")

    async def _clear_cache(self) -> None:
        await asyncio.to_thread(tensor_cache.clear)
        await self._size_cache()
