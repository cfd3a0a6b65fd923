"""The dialog that adds or edits a llama.cpp build that the user supplies."""

from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QWidget

from llamadial.app.host.builds import registry
from llamadial.app.host.settings import NamedBuild
from llamadial.fit import features
from llamadial.ui.hosts.picker import pick_host_file
from llamadial.ui.widgets.basics import Button, code_box, combo, line_edit, row
from llamadial.ui.widgets.dialogs import Dialog

_FORKS = {
    "Tell from its help": None,
    **{fork.title: name for name, fork in features.FORKS.items()},
}


class BuildEditor(Dialog):
    """A dialog that is accepted only once the build has been run successfully and saved."""

    def __init__(self, named: NamedBuild | None, parent: QWidget) -> None:
        super().__init__("Change a build" if named else "Add a build", parent)
        self._replacing = named.name if named else None
        named = named or NamedBuild("", "")
        self.name = line_edit("Name", "What presets and menus call it", "TurboQuant")
        self.path = line_edit("Program", "Its llama-server, or the folder that holds it", "llama-server, or its folder")
        self.fork = combo("Fork", "Presets that need this fork will use this build")
        self.env = code_box("Environment", "Variables set whenever this build runs, one NAME=value a line", False)
        self.env.setPlaceholderText("CUDA_VISIBLE_DEVICES=1,0")
        self.name.setText(named.name)
        self.path.setText(named.path)
        self.env.setPlainText("\n".join(map("=".join, named.env.items())))
        stated = features.fork_named(named.fork)
        others = {stated: stated} if stated and stated not in _FORKS.values() else {}
        for text, fork in (_FORKS | others).items():
            self.fork.addItem(text, fork)
        self.fork.setCurrentIndex(max(self.fork.findData(stated), 0))
        browse = Button(
            "Browse…", "Choose its llama-server", lambda: pick_host_file(self, "llama-server", "", self._chosen)
        )
        form = QFormLayout(verticalSpacing=10)
        form.addRow("Name", self.name)
        form.addRow("Program", row((self.path, 1), browse))
        form.addRow("Fork", self.fork)
        form.addRow("Environment", self.env)
        self.save = Button("Save", "Check that it runs, and save it", self._save, role="primary")
        self.lay_out((form, 1), buttons=(self.save,))
        self.resize(600, 340)

    def _chosen(self, path: Path) -> None:
        self.path.setText(str(path))

    def _save(self) -> None:
        async def save() -> None:
            env = registry.parse_env(self.env.toPlainText())
            self.banner.say("Checking that it runs…", "info")
            await registry.save(
                NamedBuild(self.name.text(), self.path.text(), env, self.fork.currentData()), self._replacing
            )
            self.accept()

        self.tasks.run(save(), "save")
