"""The dialogs that ask before a running server is stopped, whether by a launch or by closing the window."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from llamadial.editor.launcher import Clash, Place
from llamadial.service.mirror import Server
from llamadial.service.servers.starting import Forecast
from llamadial.ui import theme
from llamadial.ui.widgets.basics import Button, card, column, label, row
from llamadial.ui.widgets.dialogs import Dialog
from llamadial.ui.widgets.notices import ToneIcon
from llamadial.ui.widgets.wording import verdict_text


class PlaceDialog(Dialog):
    """Asks whether a launch replaces a running server or goes beside it. `place` holds the answer."""

    def __init__(self, clash: Clash, parent: QWidget) -> None:
        super().__init__(f"Launch {clash.title}", parent)
        self.place: Place | None = None
        running = clash.running
        verb = "Replace it" if clash.beside else "Restart it"
        self.replace = Button(verb, "Stop the running server first", partial(self._choose, running))
        self.replace.setEnabled(not clash.instead.obstacle)
        tone, text = _verdict(clash.instead)
        choices = [_choice(f"Instead of {running.title}", tone, text, self.replace)]
        self.beside = Button("Launch beside it", "Leave what runs as it is", partial(self._choose, "beside"))
        if clash.beside:
            choices.append(_choice("Beside what is running", *_verdict(clash.beside), self.beside))
        self.lay_out(label(_running_text([running]), wrap=True), *choices)
        self.close_button.setText("Cancel")
        room = clash.beside and _verdict(clash.beside)[0] == "good" and not clash.same_model
        usual = (
            self.beside if room or clash.instead.obstacle else self.close_button if running.working else self.replace
        )
        usual.setDefault(True)
        usual.setFocus()
        self.setMinimumWidth(560)
        self.resize(560, self.heightForWidth(560))

    def _choose(self, place: Place) -> None:
        self.place = place
        self.accept()


async def ask_place(parent: QWidget, clash: Clash) -> Place | None:
    dialog, closed = PlaceDialog(clash, parent), asyncio.Event()
    dialog.finished.connect(closed.set)
    dialog.open()
    try:
        await closed.wait()
    finally:
        if not closed.is_set():
            dialog.reject()
    return dialog.place


class QuitDialog(Dialog):
    """Asks whether to stop the window's servers on quitting. `on_quit` is called with True to keep them running."""

    def __init__(self, running: Sequence[Server], on_quit: Callable[[bool], object], parent: QWidget) -> None:
        super().__init__("Quit Llamadial", parent)
        them = "them" if running[1:] else "it"

        def choose(keep: bool) -> None:
            self.accept()
            on_quit(keep)

        tip = "Close the window and go on serving, even after a crash of the server"
        self.keep = Button(f"Quit and keep {them} running", tip, partial(choose, True), "play")
        tip = "Close the window, end its servers and free their memory"
        self.quit = Button(f"Quit and stop {them}", tip, partial(choose, False), "stop", "primary")
        about = (
            f"If you keep {them} running, your programs can go on using {them} without this window. "
            f"To stop {them} later, open Llamadial again or run “llamadial stop”."
        )
        running_text = label(_running_text(running), "heading", wrap=True)
        self.lay_out(running_text, label(about, wrap=True), buttons=(self.keep, self.quit))
        (self.keep if any(one.working for one in running) else self.quit).setFocus()
        self.setMinimumWidth(560)


def ask_to_quit(running: Sequence[Server], on_quit: Callable[[bool], object], parent: QWidget) -> None:
    if not any(dialog.isVisible() for dialog in parent.findChildren(QuitDialog)):
        QuitDialog(running, on_quit, parent).open()


def _running_text(running: Sequence[Server]) -> str:
    return " ".join(f"“{one.title}” is {'in the middle of a reply' if one.working else 'running'}." for one in running)


def _verdict(forecast: Forecast) -> tuple[theme.Tone, str]:
    if forecast.obstacle:
        return "error", forecast.obstacle
    address = f"On port {forecast.port}." if forecast.port else ""
    if (estimate := forecast.estimate) is None:
        return "info", address
    return theme.VERDICT_TONE[estimate.verdict], f"{verdict_text(estimate)}. {estimate.problem or address}"


def _choice(title: str, tone: theme.Tone, text: str, button: Button) -> QWidget:
    words = column(label(title, "heading", wrap=True), label(text, "muted", wrap=True), spacing=2)
    button.setMinimumWidth(button.fontMetrics().horizontalAdvance("Launch beside it") + 36)
    return card(row(ToneIcon(tone), (words, 1), button, spacing=10))
