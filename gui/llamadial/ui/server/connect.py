"""The server's address, model name, key and context, and ready settings for each client program."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from llamadial.errors import UserError
from llamadial.fit.compat.access import LOCAL_ORIGINS
from llamadial.server.api.chat import Chat
from llamadial.service.mirror import Server
from llamadial.service.servers.connect import HIDDEN_KEY, ORIGINS_HINT, connection_with_its_set, server_connection
from llamadial.ui.hosts.route import RouteChoice
from llamadial.ui.server.prompt_box import PromptBox
from llamadial.ui.server.ready_tab import ReadyTab
from llamadial.ui.widgets.basics import (
    ElidedLabel,
    card,
    check_box,
    code_box,
    column,
    combo,
    copy_button,
    described,
    holder,
    label,
    row,
)
from llamadial.ui.widgets.notices import Banner
from llamadial.ui.workspace import Workspace
from llamadial.zoo.exporters.clients import CLIENT_TOOLS, ClientFile, Connection

_ABOUT = "Once a server is ready, this has the settings for your coding agent or chat program, and a box to try it in."
_MOST_FILES = 2


class ConnectTab(ReadyTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _ABOUT)
        self._server = Connection("", "", "", context=0)
        self.member = combo("Model of the set", "The model whose address, name and key are shown here")
        self.member.setSizeAdjustPolicy(self.member.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.member.activated.connect(self._show)
        self.address, self.model, self.key, self.context = (ElidedLabel(role="mono") for _ in range(4))
        self.show_key = check_box("Show", "Show the API key here and in the settings. Copy always includes it.")
        self.copy_key = copy_button("", "Copy the API key", lambda: self._member.key)
        self.tools = described(QListWidget(), "Program", "The program to give settings for")
        self.tools.setFixedWidth(self.fontMetrics().averageCharWidth() * 26)
        for tool in CLIENT_TOOLS.values():
            QListWidgetItem(tool.title, self.tools).setSizeHint(QSize(0, self.fontMetrics().height() + 12))
        self.files = [_FilePane() for _ in range(_MOST_FILES)]
        self.warning, self.prompt = Banner(), PromptBox()
        self.origins = label(ORIGINS_HINT, "muted", wrap=True)
        copy_name = copy_button("", "Copy the model name", lambda: self._member.model)
        facts = row(
            (_fact("Base URL", self.address, copy_button("", "Copy the base URL", lambda: self._member.base_url)), 4),
            (_fact("Model name", holder(column(self.model, self.member)), copy_name), 4),
            (_fact("API key", self.key, self.show_key, self.copy_key), 4),
            (_fact("Context of a request", self.context), 2),
        )
        settings = column(row(*((pane, 1) for pane in self.files), spacing=12), self.warning, self.origins)
        settings.setStretch(0, 1)
        self.route = RouteChoice(workspace, lambda: self.tasks.run(self._find(), "find"))
        self.lay_out(facts, self.route, (row(self.tools, (settings, 1), spacing=12), 1), self.prompt)
        self.tools.setCurrentRow(0)
        self.tools.currentRowChanged.connect(self._show)
        self.show_key.toggled.connect(self._show)

    @property
    def _member(self) -> Connection:
        return self._server.members[max(self.member.currentIndex(), 0)]

    def depends_on(self, server: Server) -> object:
        """Return a value that changes when a member of the server's set changes state.

        It ignores which model a router has loaded, since that does not change the set's settings.
        """
        members = [(one, one.run, one.state) for one in self.workspace.pool.named(server.set_name)]
        return members, None if server.routing else super().depends_on(server)

    async def take(self, server: Server) -> None:
        if not (client := await server.connect()):
            raise UserError("This server is known only by its log, so its address is unknown.")
        whole = await connection_with_its_set(server, self.workspace.pool.running)
        own = await server_connection(server) if server.set_name else whole
        self._server = await self.route.applied(whole, server)
        places = [(one.address, one.model) for one in whole.members]
        self.member.clear()
        self.member.addItems([model for _, model in places])
        self.member.setCurrentIndex(places.index((own.address, own.model)))
        self.member.setVisible(bool(whole.others))
        self.model.setVisible(not whole.others)
        self.prompt.talk_to(Chat(client, own.model if server.facts.router else None, may_load=True))
        self.origins.setVisible(server.flags.get("cors-origins") == LOCAL_ORIGINS)
        self.prompt.setVisible(own.purpose == "chat")
        self.show_key.setChecked(False)
        suited = [tool.suits(self._server) for tool in CLIENT_TOOLS.values()]
        for index, suits in enumerate(suited):
            self.tools.setRowHidden(index, not suits)
        if not suited[self.tools.currentRow()]:
            self.tools.setCurrentRow(suited.index(True))
        self._show()

    def _show(self) -> None:
        server, tool = self._server, list(CLIENT_TOOLS.values())[self.tools.currentRow()]
        member, revealed = self._member, self.show_key.isChecked()
        self.address.setText(member.base_url)
        self.model.setText(member.model)
        self.key.setText("none needed" if not member.api_key else member.api_key if revealed else "•" * 8)
        self.show_key.setVisible(server.has_key)
        self.copy_key.setVisible(bool(member.api_key))
        self.context.setText(f"{member.context:,} tokens" if member.context else "unknown")
        real = tool.write(server)
        for pane, shown, whole in zip(
            self.files, real if revealed else tool.write(server.with_keys_as(HIDDEN_KEY)), real, strict=False
        ):
            pane.show_file(shown, whole.text)
        for index, pane in enumerate(self.files):
            pane.setVisible(index < len(real))
        self.warning.say(" ".join(tool.warnings(server)), "warning")


class _FilePane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._whole = ""
        self.where, self.text = (
            label(role="muted", wrap=True),
            code_box("Settings", "Llamadial changes no program’s files."),
        )
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.copy = copy_button("Copy", "Copy these settings, with the key in them", lambda: self._whole)
        self.setLayout(column(row((self.where, 1), self.copy), (self.text, 1), spacing=4))

    def show_file(self, shown: ClientFile, whole: str) -> None:
        self._whole = whole
        self.where.setText(shown.where)
        self.text.setPlainText(shown.text)


def _fact(title: str, value: QWidget, *beside: QWidget) -> QWidget:
    return card(row((column(label(title, "muted"), value, spacing=2), 1), *beside))
