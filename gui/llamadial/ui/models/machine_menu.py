"""The part of a machine menu that chooses between this PC, the user's other PCs and an imagined one."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from llamadial.base import host
from llamadial.link.hosts import known_hosts
from llamadial.ui.models.machine_dialog import MachineDialog
from llamadial.ui.widgets.basics import add_action
from llamadial.ui.widgets.wording import machine_text
from llamadial.ui.workspace import Workspace


def add_heading(menu: QMenu, text: str) -> None:
    """Add a separator and a heading to a menu. Unlike `QMenu.addSection`, this shows its text in every style."""
    menu.addSeparator()
    menu.addAction(text).setEnabled(False)


def add_machines(menu: QMenu, workspace: Workspace, parent: QWidget, imagined: bool) -> None:
    """Add the choice of machines to a menu.

    `imagined` says whether the page now shows a machine that the user described.
    """

    def add_host_itself() -> None:
        add_action(
            menu, machine_text(workspace.computer.machine), partial(workspace.tuner.tune_for, None), not imagined
        )

    if host.other():
        add_action(menu, "This PC", lambda: workspace.host_chosen.emit(None), False)
    else:
        add_host_itself()
    add_heading(menu, "Another PC of yours, over SSH")
    for one in (known := known_hosts()):
        if host.other() and one.name == host.name():
            add_host_itself()
        else:
            add_action(menu, one.name, partial(log_in, workspace, one.name, parent), False)
    add_action(menu, "Add or remove a PC…" if known else "Add a PC…", partial(_open_hosts, workspace, parent))
    add_heading(menu, "A hypothetical PC, for estimates only")
    add_action(menu, "Describe one…", lambda: MachineDialog(workspace, parent).open(), imagined)


def log_in(workspace: Workspace, name: str, parent: QWidget) -> None:
    from llamadial.ui.hosts.login import LoginDialog  # imported late, since it is rarely opened

    LoginDialog(workspace, name, parent).open()


def _open_hosts(workspace: Workspace, parent: QWidget) -> None:
    from llamadial.ui.hosts.dialog import HostsDialog

    HostsDialog(workspace, parent).open()
