import random

import pytest

from llamadial.app.host.settings import SETTINGS
from llamadial.ui.builds.dialog import BuildsDialog
from llamadial.ui.builds.editor import BuildEditor
from tests.support.releases import launcher

pytest_plugins = "tests.support.online"


@pytest.fixture
def dialog(server_binary, monkeypatch, make_workspace, qtbot):
    monkeypatch.delenv("LLAMADIAL_SERVER")
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    dialog = BuildsDialog(make_workspace())
    dialog.open()
    settle(qtbot, dialog)
    yield dialog
    dialog.reject()


def settle(qtbot, dialog):
    qtbot.waitUntil(lambda: not dialog.tasks.busy() and dialog.install.isVisible(), timeout=60_000)


def test_one_button_installs_conda_forges_build(dialog, channel, server_binary, qtbot):
    channel.publish("9222", "cpu_mkl_0", launcher(server_binary))
    assert dialog.empty.title.text() == "llama.cpp is not installed yet"
    dialog.install.click()
    assert dialog.bar.isVisible()
    settle(qtbot, dialog)
    assert dialog.workspace.computer.build.name == "conda-forge-cpu"
    channel.publish("9300", "cpu_mkl_0", launcher(server_binary))
    for button, version in (dialog.upgrade, "b9300"), (dialog.back, "b9222"):
        button.click()
        settle(qtbot, dialog)
        assert dialog.table.current().version == version, dialog.banner.message.text()
        assert str(dialog.workspace.computer.build.path) == dialog.table.current().named.path
    dialog.remove.click()
    dialog.banner.button.click()
    settle(qtbot, dialog)
    assert (dialog.workspace.computer.build, dialog.table.rows) == (None, [])


def test_stopping_an_install_leaves_nothing(dialog, github, qtbot, home):
    github.publish_build("b1", random.Random(0).randbytes(2**20))
    github.hold_after = 2**18
    dialog.install.click()
    qtbot.waitUntil(lambda: dialog.bar.job.progress.done > 2**17, timeout=30_000)
    dialog.stop.click()
    settle(qtbot, dialog)
    assert (list((home / "engines").iterdir()), SETTINGS.load().builds) == ([], [])


def test_a_build_of_ones_own_is_checked_before_it_is_saved(dialog, server_binary, qtbot):
    dialog.add.click()
    editor = dialog.findChild(BuildEditor)
    editor.name.setText("Turbo")
    editor.path.setText(f"{server_binary}-absent")
    editor.env.setPlainText("TURBO_AUTO_ASYMMETRIC=0")
    editor.fork.setCurrentText("TurboQuant")
    editor.save.click()
    qtbot.waitUntil(lambda: "Cannot start" in editor.banner.message.text())
    editor.path.setText(f'"{server_binary}"')
    editor.save.click()
    qtbot.waitUntil(lambda: bool(dialog.table.rows), timeout=30_000)
    build = dialog.workspace.computer.build
    assert (build.name, build.env, build.engine.fork) == ("Turbo", {"TURBO_AUTO_ASYMMETRIC": "0"}, "turboquant")
