"""The base of the Server page's tabs that need a model that is ready."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from llamadial.errors import UserError
from llamadial.service.mirror import Server
from llamadial.ui.qt.overrides import qt_override
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.widgets.basics import Item, column, holder
from llamadial.ui.widgets.notices import EmptyState
from llamadial.ui.workspace import Workspace


class ReadyTab(QStackedWidget):
    """A tab that shows its content while a model is ready, and otherwise a sentence on what the tab is for."""

    def __init__(self, workspace: Workspace, about: str) -> None:
        super().__init__()
        self.workspace, self.tasks, self._about = workspace, Tasks(self), about
        self._empty = EmptyState("No model is ready", about)
        self._seen: object = None
        self.addWidget(self._empty)
        workspace.session_changed.connect(self._follow)

    def lay_out(self, *content: Item) -> None:
        self.addWidget(holder(column(*content, spacing=10)))

    async def take(self, server: Server) -> None:
        """Fill the tab for the server or model that has become current. Raise `UserError` if no model is ready."""
        raise NotImplementedError

    def depends_on(self, server: Server) -> object:
        """Return a value that changes whenever `take` must be called again for the same run of a server."""
        return id(server.facts.serving), server.facts.serving.ready

    @qt_override
    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        session = self.workspace.session
        now = session, session.run, session.command, session.state, self.depends_on(session)
        if self.isVisible() and now != self._seen:
            self._seen = now
            self.tasks.run(self._find(), "find")

    async def _find(self) -> None:
        session = self.workspace.session
        try:
            await self.take(session)
        except UserError as error:
            self._empty.text.setText(str(error) if session.state == "ready" else self._about)
            self.setCurrentIndex(0)
        else:
            self.setCurrentIndex(1)
