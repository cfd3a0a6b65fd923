"""The window about another PC, through a real sshd."""

import httpx

from llamadial.base import host
from llamadial.link import hosts
from llamadial.ui.application import Application
from llamadial.ui.hosts.picker import HostFileDialog
from llamadial.ui.server.connect import ConnectTab
from tests.support.box import CARD

pytest_plugins = "tests.support.box"


def choose_machine(app, text):
    app.window.show_page("Tune")
    menu = app.window.page("Tune").choosers.machine.menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == text).trigger()


def test_the_window_drives_a_box_and_catches_up_after_a_cut(box, qtbot, wait, port, shown_errors):
    def until(reached):
        qtbot.waitUntil(lambda: bool(reached()), timeout=60_000)

    wait((app := Application()).begin())
    first = app.workspace
    choose_machine(app, "box")
    until(lambda: app.workspace is not first and not app.window.restoring)
    window, workspace = app.window, app.workspace
    assert [gpu.name for gpu in workspace.computer.machine.gpus] == [CARD]
    assert (window.windowTitle(), hosts.HOSTS.load().shown) == ("Llamadial on box", "box")

    window.show_page("Tune")
    window.page("Tune").choosers.browse()
    window.findChild(HostFileDialog).go(str(box.model))
    until(lambda: workspace.tuner.variant.where == "disk")
    workspace.tuner.edit({"port": port})
    assert wait(wait(workspace.app.start_tuned()).wait_ready())
    workspace.tool_requested.emit("Connect")
    address = window.findChild(ConnectTab).address
    until(lambda: address.text().startswith("http"))
    assert f":{port}/" not in address.text()
    assert httpx.get(address.text().replace("/v1", "/health"), trust_env=False).is_success

    box.network.cut()
    until(window.away_page.isVisible)
    assert (window.status.state.text(), window.status.figures.text()) == ("Out of touch with box", "")
    assert not window.page("Server").isVisible()
    box.network.mend()
    until(lambda: window.page("Server").isVisible() and workspace.session.state == "ready")
    wait(workspace.pool.stop_running())

    wait(workspace.computer.change_settings(theme="dark"))
    choose_machine(app, "This PC")
    until(lambda: app.workspace is not workspace and not app.window.restoring)
    qtbot.addWidget(app.window)
    assert (host.other(), app.workspace.computer.settings.theme) == (None, "dark")
    assert app.workspace.tuner.config.get("model") != str(box.model)
    assert [error for error in shown_errors() if "out of touch" not in error] == []
