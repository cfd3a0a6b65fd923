"""The window's life: restarts, bugs, a second start, and a system that Qt cannot run on."""

import os
import signal
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from llamadial.app.host.settings import SETTINGS
from llamadial.editor.last_state import LAST_STATE
from llamadial.ui import theme
from llamadial.ui.qt import system_libraries
from llamadial.ui.qt.instance import Instance
from llamadial.ui.reports import CrashDialog, Reporter
from llamadial.ui.settings import SettingsDialog
from tests.support.window import ask

APP = [sys.executable, "-m", "llamadial"]
linux = pytest.mark.skipif(sys.platform != "linux", reason="X11 and signals")


def test_the_first_window_opens_on_a_placement_that_fits(start_app):
    app = start_app()
    assert app.workspace.tuner.launch.estimate.verdict == "fits"
    assert app.window.page("Models").for_you.isVisible()
    assert not app.workspace.tuner.history.past


def test_the_window_and_the_configuration_come_back(wait, start_app):
    app = start_app()
    app.workspace.tuner.edit({"ctx-size": 4096, "cache-type-k": "q8_0"})
    app.window.show_page("Zoo")
    app.window.resize(app.window.width(), 640)
    wait(app.end())
    again = start_app()
    assert again.workspace.tuner.config == app.workspace.tuner.config
    assert (again.window.page_name, again.window.height()) == ("Zoo", 640)


def test_a_model_that_is_away_is_named_and_not_forgotten(wait, start_app, tmp_path, shown_errors):
    with LAST_STATE.edit() as last:
        last.flags = {"model": str(tmp_path / "unplugged" / "mine.gguf")}
    wait(start_app().end())
    assert "mine.gguf" in shown_errors()[0]
    assert LAST_STATE.load().flags == last.flags


def test_the_window_works_in_a_home_that_cannot_be_written(wait, start_app, home, shown_errors):
    home.write_text("a file, where the folder should be")
    app = start_app()
    app.workspace.tuner.edit({"ctx-size": 4096})
    wait(app.end())
    assert app.workspace.tuner.launch.estimate.shape.n_ctx == 4096
    assert any("Cannot save" in message for message in shown_errors())


def test_settings_apply_at_once_and_are_kept(qtbot, window, workspace):
    dialog = SettingsDialog(workspace, window)
    dialog.open()
    dialog.theme.setCurrentText("Dark")
    dialog.margin.setValue(2048)
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: workspace.tuner.scenario.margin_mib == 2048)
    assert theme.colors() is theme.DARK
    assert SETTINGS.load().theme == "dark"
    theme.apply("light")


@pytest.mark.qt_no_exception_capture
def test_a_bug_shows_one_scrubbed_report_and_the_server_goes_on(qtbot, wait, server_binary, window, skeleton, port):
    class Broken(QWidget):
        def paintEvent(self, event):
            {}[f"{os.environ['HOME']}/models with {workspace.tuner.config.get('api-key')}"]

    workspace = window.workspace
    wait(workspace.app.open_model({"model": str(skeleton("tiny-dense-Q8_0"))}))
    workspace.tuner.edit({"port": port, "api-key": "hunter2-key", "ctx-size": 1024})
    wait(workspace.app.start_tuned())
    assert wait(workspace.session.wait_ready())
    with Reporter() as reporter:
        reporter.window = window
        qtbot.addWidget(broken := Broken())
        broken.show()
        qtbot.waitUntil(lambda: window.findChild(CrashDialog) is not None)
        broken.update()
        qtbot.wait(50)
        broken.hide()
    (dialog,) = window.findChildren(CrashDialog)
    report = dialog.report.toPlainText()
    assert "KeyError" in report
    assert "hunter2-key" not in report
    assert os.environ["HOME"] not in report
    assert wait(ask(workspace.session, "/health")) == {"status": "ok"}


def test_a_second_start_hands_its_file_to_the_first(qtbot, tmp_path):
    first, received = Instance(), []
    assert not first.handed_over("")
    first.listen(received.append)
    with subprocess.Popen([*APP, "modèle 1.gguf"], cwd=tmp_path) as second:
        qtbot.waitUntil(lambda: second.poll() is not None and bool(received), timeout=60_000)
    first.close()
    assert (second.returncode, received) == (0, [str(tmp_path / "modèle 1.gguf")])


@linux
def test_the_real_program_ends_cleanly_when_it_is_told_to(qtbot, home):
    with subprocess.Popen(APP, stderr=subprocess.PIPE, text=True) as program:
        qtbot.waitUntil((home / "speeds.json").exists, timeout=60_000)
        program.send_signal(signal.SIGTERM)
        errors = program.communicate(timeout=60)[1]
    assert (program.returncode, "Traceback" in errors) == (0, False), errors
    assert LAST_STATE.load().geometry


@linux
def test_a_qt_that_cannot_start_gives_a_message_and_no_abort():
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | {"QT_QPA_PLATFORM": "xcb"}
    ended = subprocess.run(APP, env=env, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 2
    assert "no display" in ended.stderr or "system libraries that are missing" in ended.stderr


@linux
def test_missing_libraries_come_with_the_line_that_installs_them(monkeypatch):
    monkeypatch.setattr(system_libraries, "_loads", lambda name: name not in ("libEGL.so.1", "libxcb-cursor.so.0"))
    monkeypatch.setattr("shutil.which", lambda manager: manager == "apt-get")
    assert "sudo apt-get install libegl1 libxcb-cursor0\n" in system_libraries.explanation("no Qt platform plugin")
