"""The three menus at the top of the Tune page: model, machine and build."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from llamadial.ui.hosts.picker import pick_host_file
from llamadial.ui.models.machine_menu import add_heading, add_machines
from llamadial.ui.qt.tasks import Tasks
from llamadial.ui.tune.model_menu import ModelMenu
from llamadial.ui.widgets.basics import Button, add_action, row
from llamadial.ui.widgets.dialogs import GGUF_FILES, ask_text
from llamadial.ui.widgets.wording import machine_text
from llamadial.ui.workspace import Workspace


class Choosers(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.tasks = Tasks(self)
        self.model = Button("Model", "The model to tune (-m or -hf). Ctrl+O opens a file.", icon="models")
        self.machine = Button("", "The machine: this PC, another of yours, or a hypothetical one.")
        self.build = Button("", "The llama.cpp build that is priced and launched.")
        others = {"Open a GGUF file…": self.browse, "From Hugging Face…": self._ask_repo}
        self.models = ModelMenu(self.model, self._open, **others)
        self.model.setMenu(self.models)
        self.model.setMinimumWidth(110)
        for button, fill in (self.machine, self._machines), (self.build, self._builds):
            menu = QMenu(button)
            menu.aboutToShow.connect(menu.clear)
            menu.aboutToShow.connect(partial(fill, menu))
            button.setMenu(menu)
            button.setMinimumWidth(110)
        self.setLayout(row(self.model, self.machine, self.build))

    def refresh(self) -> None:
        workspace = self._workspace
        build = workspace.computer.build
        for button, text in (
            (self.model, workspace.tuner.document.title),
            (self.machine, machine_text(workspace.tuner.machine)),
            (self.build, build.title if build else "Get llama.cpp"),
        ):
            button.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, 270))

    def browse(self) -> None:
        tuner = self._workspace.tuner
        near = tuner.config.get("model") if tuner.variant.where == "disk" else ""
        pick_host_file(self, "Open a model", GGUF_FILES, lambda path: self._open({"model": str(path)}), near)

    def _open(self, flags: dict[str, str], ask_hub: bool = False) -> None:
        self.tasks.run(self._workspace.app.open_model(flags, ask_hub), "model")

    def _ask_repo(self) -> None:
        prompt = "A repository, as owner/name or owner/name:quant. Only the files’ headers are read."
        ask_text(self, "From Hugging Face", prompt, lambda spec: self._open({"hf-repo": spec}, ask_hub=True))

    def _machines(self, menu: QMenu) -> None:
        workspace = self._workspace
        add_machines(menu, workspace, self, imagined=bool(workspace.tuner.hypothetical_machine))
        add_heading(menu, "Borrowed cards, over RPC")
        for endpoint in workspace.computer.workers:
            used = endpoint in workspace.tuner.endpoints
            add_action(menu, f"With {endpoint}", partial(workspace.tuner.use_worker, endpoint, not used), used)
        shared = workspace.computer.sharing.state != "off"
        add_action(menu, "Borrow or lend cards…" + (" (these are lent)" if shared else ""), self._open_workers)

    def _open_workers(self) -> None:
        from llamadial.ui.workers.dialog import WorkersDialog  # imported late, since it is rarely opened

        WorkersDialog(self._workspace, self).open()

    def _builds(self, menu: QMenu) -> None:
        workspace = self._workspace
        for named in workspace.computer.builds:
            chosen = workspace.computer.build is not None and workspace.computer.build.name == named.name
            add_action(menu, named.name, partial(self._use_build, named.name), chosen)
        menu.addSeparator()
        add_action(
            menu,
            "Manage builds…" if workspace.computer.builds else "Install llama.cpp…",
            workspace.app.build_needed.emit,
        )

    def _use_build(self, name: str) -> None:
        self.tasks.run(self._workspace.computer.choose_build(name, as_default=True), "build")
