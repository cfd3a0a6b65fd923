"""The choice in Connect between a forward over SSH and another PC's own network address."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QWidget

from llamadial.base import host
from llamadial.service.forwards import lasting_url
from llamadial.service.mirror import Server
from llamadial.service.reaching import forwarded, opening, over_the_network
from llamadial.ui.widgets.basics import ElidedLabel, check_box, column, row
from llamadial.ui.widgets.notices import Banner
from llamadial.ui.workspace import Workspace
from llamadial.zoo.exporters.clients import Connection


class RouteChoice(QWidget):
    """The check box that chooses the route to a remote server. It is hidden while this PC is the host."""

    def __init__(self, workspace: Workspace, on_change: Callable[[], object]) -> None:
        super().__init__()
        self._workspace, self.note, self.banner = workspace, ElidedLabel(role="muted"), Banner()
        tip = "For programs on any PC of your network. The server must listen there, and have a key."
        self.direct = check_box(f"Use {host.name()}’s own address", tip)
        self.direct.toggled.connect(lambda: on_change())
        self.setLayout(column(row((self.note, 1), self.direct), self.banner))
        if not host.other():
            self.hide()

    async def applied(self, connection: Connection, server: Server | None) -> Connection:
        """Return the connection by the chosen route. What is not running has no `server`, and gets a forward."""
        name, fix = host.name(), opening(server.flags, server.api_key) if server else None
        self.banner.say("")
        self.direct.setVisible(server is not None)
        if server and self.direct.isChecked() and not fix:
            self.note.setText(f"This is {name}’s own address. It works without Llamadial, and is not encrypted.")
            return await over_the_network(connection, server.flags)
        if server and self.direct.isChecked():
            text = "For that, the server must listen on the network and have an API key."
            if server.launch:
                restart = "Restart it that way", lambda: self._workspace.tasks.run(self._workspace.app.start_again(fix))
                self.banner.say(f"{text} Anyone on the network who has the key can then use it.", "info", restart)
            else:
                self.banner.say(f"{text} A set on demand has both under Always on.", "info")
        self.note.setText(f"This address leads to {name} over SSH. It goes on working when you close the window.")
        return await forwarded(connection)


async def open_web_ui(workspace: Workspace, server: Server) -> None:
    """Open the server's web UI in the browser.

    Its API key goes on the clipboard, since the page cannot take one from its URL.
    """
    if server.api_key:
        QGuiApplication.clipboard().setText(server.api_key)
        workspace.noticed.emit("The API key has been copied. Paste it when the page asks for it.", "info")
    QDesktopServices.openUrl(QUrl(f"{await asyncio.to_thread(lasting_url, server.url or '')}/"))
