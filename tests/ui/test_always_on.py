"""Sets on demand and the switches of the Always on tab, with the real llama-server."""

import asyncio
import json
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from llamadial.app.presets import library
from llamadial.app.presets.sets import OnDemand, PresetSet, load_sets, save_set
from llamadial.editor.sets import neighbours_of
from llamadial.service import install
from llamadial.ui.widgets.dialogs import Dialog
from tests.support.running import small_config
from tests.support.window import settled, type_into

LONG = 60_000
EMBEDS = "--embedding", "--pooling", "mean"


@pytest.fixture
def save_preset(server_binary, skeleton):
    return lambda name, *flags: library.save_preset(
        library.preset_from(name, small_config(skeleton("tiny-dense-Q8_0"), *flags))
    )


def opened(qtbot, window):
    window.show_page("Server")
    page = window.page("Server")
    page.show_tool("Always on")
    settled(qtbot, tab := page.tool("Always on"), tab.staying)
    return page, tab


def press(qtbot, owner, button):
    qtbot.waitUntil(lambda: button.isEnabled() and button.isVisible(), timeout=LONG)
    button.click()
    settled(qtbot, owner)


def states(router):
    return [(model.id, model.state) for model in router.table.rows]


def test_a_set_on_demand_is_made_started_swapped_and_changed(save_preset, qtbot, window, workspace, port):
    save_preset("One", "-np", 1)
    save_preset("Two & more", "-np", 2)
    _, tab = opened(qtbot, window)
    for row in range(2):
        tab.form.presets.item(row).setCheckState(Qt.CheckState.Checked)
    tab.form.mode.setCurrentIndex(1)
    tab.form.port.setValue(port)
    press(qtbot, tab, tab.start)
    qtbot.keyClick(tab.findChild(Dialog), Qt.Key.Key_Return)
    router = tab.router
    qtbot.waitUntil(lambda: states(router) == [("default", "unloaded"), ("Two-more", "unloaded")], timeout=LONG)
    settled(qtbot, tab)
    assert workspace.session.kept and not (tab.start.isVisible() or router.swap.isEnabled())

    router.table.selectRow(1)
    press(qtbot, router, router.swap)
    assert states(router) == [("default", "loaded"), ("One", "unloaded")]
    qtbot.waitUntil(lambda: router.table.model().index(0, 2).data() == "2 × 512", timeout=LONG)
    router.table.selectRow(1)
    press(qtbot, router, router.load)
    router.table.selectRow(0)
    press(qtbot, router, router.unload)
    assert states(router) == [("default", "unloaded"), ("One", "loaded")]
    settled(qtbot, tab)
    stored = load_sets().sets["One + Two & more"]
    assert tab.form.value() == stored and stored.on_demand.target == "Two & more" and not tab.start.isVisible()

    tab.form.presets.item(0).setCheckState(Qt.CheckState.Unchecked)
    press(qtbot, tab, tab.save)
    assert tab.start.text() == "Restart set"
    press(qtbot, tab, tab.start)
    [running] = workspace.pool.running
    assert (list(running.routing.launches), running.port, running.kept) == (["Two & more"], port, True)
    press(qtbot, tab, tab.stop)
    assert not workspace.pool.running


def test_connect_has_a_whole_set_before_anything_is_loaded(save_preset, qtbot, window, workspace):
    save_preset("Embed", *EMBEDS)
    save_preset("Chat")
    save_set("Daily", PresetSet(("Embed", "Chat"), OnDemand(port=0)))
    page, tab = opened(qtbot, window)
    press(qtbot, tab, tab.start)
    press(qtbot, tab, tab.connect_to)
    settled(qtbot, connect := page.tool("Programs"))
    assert connect.isVisible() and connect.model.text() == "default" and not workspace.session.loaded_models
    connect.files[0].copy.click()
    assert list(json.loads(QGuiApplication.clipboard().text())["provider"]["llama-server"]["models"]) == ["default"]
    connect.tools.setCurrentItem(connect.tools.findItems("Continue", Qt.MatchFlag.MatchExactly)[0])
    assert "model: Embed" in connect.files[0].text.toPlainText()
    qtbot.keyClick(connect.member, Qt.Key.Key_Down)
    assert connect.model.text() == "Embed"
    type_into(qtbot, connect.prompt.question, "Hello")  # the load that this causes must not cancel it
    qtbot.waitUntil(lambda: "tok/s" in connect.prompt.speed.text(), timeout=LONG)


def test_connect_gives_a_stopped_set_what_the_command_gives(save_preset, qtbot, window, workspace, cli, wait):
    save_preset("Chat", "--alias", "talker")
    save_set("Daily", PresetSet(("Chat",), OnDemand(port=8123)))
    save_set("Plain", PresetSet(("Chat",)))
    page, tab = opened(qtbot, window)
    qtbot.keyClick(tab.sets, Qt.Key.Key_Down)
    press(qtbot, tab, tab.connect_to)
    connect = page.tool("Programs")
    for name in "Plain", "Daily":
        settled(qtbot, connect)
        assert connect.subject.currentText() == f"{name} (stopped set)" and connect.files[0].isVisible()
        printed = wait(asyncio.to_thread(cli, "connect", "opencode", name, "--json"))
        assert connect.files[0].text.toPlainText() == printed["files"][0]["text"]
        qtbot.keyClick(connect.subject, Qt.Key.Key_Up)
    assert connect.address.text() == "http://127.0.0.1:8123/v1"
    assert not (workspace.pool.running or connect.prompt.isVisible())


def test_deleting_a_preset_names_its_set_which_then_starts_without_it(save_preset, qtbot, window, workspace):
    save_preset("Chat")
    save_preset("Helper")
    save_set("Daily", PresetSet(("Chat", "Helper")))
    window.show_page("Zoo")
    zoo = window.page("Zoo")
    qtbot.waitUntil(lambda: zoo.table.select(lambda rating: rating.preset.name == "Helper"), timeout=LONG)
    zoo.acts.delete(zoo.table.current().entry)
    qtbot.waitUntil(lambda: "the set “Daily”" in zoo.banner.message.text(), timeout=LONG)

    _, tab = opened(qtbot, window)
    assert tab.form.presets.item(1).text() == "Helper (gone)" and "“Helper” is gone" in tab.findings.findings[0].message
    press(qtbot, tab, tab.start)
    assert [(one.title, one.state) for one in workspace.pool.sessions] == [("Chat", "ready"), ("Helper", "failed")]
    assert workspace.session.title == "Chat" and "failed: Helper" in window.status.state.text()
    on_demand = PresetSet(("Chat",), OnDemand(port=0))
    assert workspace.pool.neighbours() and not neighbours_of("Daily", on_demand, workspace.pool)
    press(qtbot, tab, tab.stop)
    assert [one.state for one in workspace.pool.sessions] == ["stopped"]


@pytest.mark.skipif(sys.platform != "linux", reason="on Windows it would change the user's own registry")
def test_the_switches_for_login_write_and_remove_the_unit(save_preset, qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr(install, "_has_systemd", lambda: False)
    save_preset("Chat")
    staying, unit = opened(qtbot, window)[1].staying, tmp_path / "config/systemd/user" / install.UNIT
    press(qtbot, staying, staying.service)
    assert staying.service.isChecked() and install.is_installed() and unit.exists()
    press(qtbot, staying, staying.service)
    assert not (staying.service.isChecked() or unit.exists())
    qtbot.keyClick(staying.login, Qt.Key.Key_Down)
    settled(qtbot, staying)
    assert load_sets().at_login == staying.login.currentText() == "Chat" and unit.exists()
