"""The server's address, model name, key and context, and ready settings for each client program."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from llamadial.app.presets.sets import PresetSet
from llamadial.editor.stopped_sets import stopped_connection, stopped_sets
from llamadial.errors import UserError
from llamadial.fit.compat.access import LOCAL_ORIGINS
from llamadial.server.api.chat import Chat
from llamadial.service.mirror import Server
from llamadial.service.servers.connect import HIDDEN_KEY, ORIGINS_HINT, connection_with_its_set, server_connection
from llamadial.ui.hosts.route import RouteChoice
from llamadial.ui.qt.overrides import qt_override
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
    shortened,
)
from llamadial.ui.widgets.notices import Banner, EmptyState
from llamadial.ui.workspace import Workspace
from llamadial.zoo.exporters.clients import CLIENT_TOOLS, ClientFile, Connection

_ABOUT = "Once a server is ready or a set is saved, this has the settings for your coding agent or chat program."
_MOST_FILES = 2


class ConnectTab(ReadyTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _ABOUT)
        self._server = Connection("", "", "", context=0)
        self._wanted = ""  # the stopped set that the user has asked for
        self._edits = 0  # counts the changes to presets and sets
        self.subject = combo("Settings for", "The running server, or a saved set as it would start")
        self.subject.setSizeAdjustPolicy(self.subject.SizeAdjustPolicy.AdjustToContents)
        self.subject.activated.connect(lambda: self._show_set(self.subject.currentData()))
        self.note = ElidedLabel(role="muted")
        self._subjects = holder(row(label("Settings for"), self.subject, (self.note, 1)))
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
            (_fact("A conversation holds", self.context), 2),
        )
        settings = column(row(*((pane, 1) for pane in self.files), spacing=12), self.warning, self.origins)
        settings.setStretch(0, 1)
        self.route = RouteChoice(workspace, lambda: self.tasks.run(self._find(), "find"))
        self._details = holder(
            column(facts, self.route, (row(self.tools, (settings, 1), spacing=12), 1), self.prompt, spacing=10)
        )
        self.problem = EmptyState("This set cannot start", "")
        self.lay_out(self._subjects, (self._details, 1), (self.problem, 1))
        self.tools.setCurrentRow(0)
        self.tools.currentRowChanged.connect(self._show)
        self.show_key.toggled.connect(self._show)
        workspace.set_requested.connect(self._show_set)
        workspace.presets_changed.connect(self._count_edit)

    @qt_override
    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # the next visit is most likely for whatever runs by then
            self._wanted = ""

    def _show_set(self, name: str) -> None:
        self._wanted = name
        self._follow()

    def _count_edit(self) -> None:
        self._edits += 1
        self._follow()

    @property
    def _member(self) -> Connection:
        return self._server.members[max(self.member.currentIndex(), 0)]

    def depends_on(self, server: Server) -> object:
        """Return a value that changes when a member of the server's set changes state.

        It ignores which model a router has loaded, since that does not change the set's settings.
        """
        members = [(one, one.run, one.state) for one in self.workspace.pool.named(server.set_name)]
        return self._wanted, self._edits, members, None if server.routing else super().depends_on(server)

    async def take(self, server: Server) -> None:
        sets, ready = await stopped_sets(self.workspace.pool), server.state == "ready"
        name = self._wanted if self._wanted in sets else "" if ready or server.active else next(iter(sets), "")
        self.subject.clear()
        if ready:
            self.subject.addItem(f"{shortened(server.title, 40)} (running)", "")
        for one in sets:
            self.subject.addItem(f"{shortened(one, 40)} (stopped set)", one)
        self.subject.setCurrentIndex(self.subject.findData(name))
        self.note.setText("These will work once you start the set under Always on." if name else "")
        self._subjects.setVisible(bool(sets))
        problem = ""
        try:
            await (self._take_set(name, sets[name]) if name else self._take_server(server))
        except UserError as error:
            if not name:
                raise
            problem = str(error)
        self.problem.text.setText(problem)
        self.problem.setVisible(bool(problem))
        self._details.setHidden(bool(problem))

    async def _take_set(self, name: str, members: PresetSet) -> None:
        whole = await stopped_connection(self.workspace.app, name, members)
        self._server = await self.route.applied(whole, None)
        self.origins.hide()
        self.prompt.hide()
        self._list_members(0)

    async def _take_server(self, server: Server) -> None:
        if not (client := await server.connect()):
            raise UserError("This server is known only by its log, so its address is unknown.")
        whole = await connection_with_its_set(server, self.workspace.pool.running)
        own = await server_connection(server) if server.set_name else whole
        self._server = await self.route.applied(whole, server)
        places = [(one.address, one.model) for one in whole.members]
        self.prompt.talk_to(Chat(client, own.model if server.facts.router else None, may_load=True))
        self.origins.setVisible(server.flags.get("cors-origins") == LOCAL_ORIGINS)
        self.prompt.setVisible(own.purpose == "chat")
        self._list_members(places.index((own.address, own.model)))

    def _list_members(self, chosen: int) -> None:
        self.member.clear()
        self.member.addItems([one.model for one in self._server.members])
        self.member.setCurrentIndex(chosen)
        self.member.setVisible(bool(self._server.others))
        self.model.setVisible(not self._server.others)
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
