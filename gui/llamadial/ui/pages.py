"""The window's pages and dialogs. Only `window.py` should import this module.

Each is imported when it is first opened, since the plots and the Hugging Face client would double the start-up time.
"""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from llamadial.ui.tune.page import TunePage
from llamadial.ui.workspace import Workspace


def _server(workspace: Workspace) -> QWidget:
    from llamadial.ui.server.page import ServerPage

    return ServerPage(workspace)


def _zoo(workspace: Workspace) -> QWidget:
    from llamadial.ui.zoo.page import ZooPage

    return ZooPage(workspace)


def _models(workspace: Workspace) -> QWidget:
    from llamadial.ui.models.page import ModelsPage

    return ModelsPage(workspace)


PAGES: dict[str, tuple[str, Callable[[Workspace], QWidget]]] = {
    "Tune": ("Find the settings that fit", TunePage),
    "Server": ("Watch the running server", _server),
    "Zoo": ("Your presets and other people's", _zoo),
    "Models": ("The best models for the PC, those that you have, and downloads", _models),
}


def open_settings(workspace: Workspace, parent: QWidget) -> None:
    from llamadial.ui.settings import SettingsDialog

    SettingsDialog(workspace, parent).open()


def open_builds(workspace: Workspace, parent: QWidget) -> None:
    from llamadial.ui.builds.dialog import BuildsDialog

    BuildsDialog(workspace, parent).open()


def open_import(workspace: Workspace, parent: QWidget, text: str = "", source: str = "") -> None:
    from llamadial.ui.importing.dialog import ImportDialog

    ImportDialog(workspace, parent, text, source).open()
