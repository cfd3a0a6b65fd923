"""The Server page's tools and the tray icon, used as a person would, with the real llama-server."""

import pytest
from PySide6.QtCore import Qt

from llamadial.app.host.benchmarks import Result, keep_result, kept_results
from llamadial.app.presets import library
from llamadial.hardware.monitor import Monitor
from llamadial.server.api.benchmark import Run, Workload
from llamadial.ui.measure.autotune import AutotuneTab
from llamadial.ui.measure.benchmark import BenchTab
from llamadial.ui.server.question import QuitDialog
from llamadial.ui.snapshots.dialog import SnapshotsView
from llamadial.ui.tray import Tray
from tests.support.running import small_config
from tests.support.window import ask, settled

LONG = 60_000


@pytest.fixture
def config(server_binary, skeleton):
    return small_config(skeleton("tiny-dense-Q8_0"), "-ub", 128)


@pytest.fixture
def opened(qtbot, workspace):
    def open_tab(kind):
        qtbot.addWidget(tab := kind(workspace))
        tab.show()
        settled(qtbot, tab)
        return tab

    return open_tab


def press(qtbot, tab, button):
    assert button.isEnabled() and button.isVisible()
    button.click()
    settled(qtbot, tab)


def launch(wait, workspace, config):
    wait(workspace.app.start(config, "Tiny"))
    assert wait(workspace.session.wait_ready())


def test_a_benchmark_is_run_and_set_beside_the_last_one(config, qtbot, wait, workspace, opened):
    slow = tuple(Run(64, 1, speed, 60) for speed in (0.4, 0.5, 0.6))
    keep_result(Result("old", 0, "<b>Old</b>", {**config.flags, "ubatch-size": "64"}, runs=slow, complete=True))
    tab = opened(BenchTab)
    assert not tab.run.isEnabled() and "Launch a server" in tab.hint.text()
    launch(wait, workspace, config)
    tab.depths.setText("deep")
    press(qtbot, tab, tab.run)
    assert "not a number" in tab.banner.message.text()
    tab.depths.setText("64 128")
    tab.tokens.setValue(16)
    press(qtbot, tab, tab.run)
    lines = {line.title: line for line in tab.comparison.table.rows}
    decode = lines["Writing after 64, tok/s"]
    assert (decode.cells[0], decode.tones) == ("0.50 (0.40–0.60)", [None, "good"]) and "+" in decode.cells[1]
    assert (lines["Writing after 128, tok/s"].cells[0], lines["--ubatch-size"].cells) == ("–", ["64", "128"])

    tab.history.item(1).setCheckState(Qt.CheckState.Unchecked)
    assert [result.title for result in tab.history.compared()] == ["Tiny"]
    press(qtbot, tab, tab.use)
    assert workspace.tuner.config.get("ubatch-size") == "64"
    press(qtbot, tab, tab.delete)
    assert len(kept_results()) == 1
    press(qtbot, tab, tab.banner.button)
    assert [result.title for result in kept_results()] == ["Tiny", "<b>Old</b>"]


def test_an_auto_tune_is_stopped_found_again_continued_and_taken_up(config, qtbot, wait, workspace, opened):
    tab = opened(AutotuneTab)
    assert not tab.start.isEnabled()
    wait(workspace.app.open(config, "Tiny"))
    workspace.tuner.plan_for("agent")
    tab.workload = workload = Workload((128,), 16, 3)
    tab.knobs["threads"].setChecked(False)
    tab.start.click()
    qtbot.waitUntil(lambda: bool(tab.trials.table.rows), timeout=LONG)
    press(qtbot, tab, tab.stop)
    assert workspace.session.pid is None
    assert tab.tuning.turn == (4000, 400)

    tab = opened(AutotuneTab)
    assert "stopped early" in tab.verdict.message.text()
    tab.workload = workload
    press(qtbot, tab, tab.resume)
    assert tab.tuning.ending == "finished" and not tab.resume.isVisible()
    labels = [tab.tuning.label(trial) for _, trial in tab.trials.table.rows]
    assert labels[0] == "Defaults" and "-ub 128" in labels  # the plan comes first, and then what the user had
    press(qtbot, tab, tab.launch)
    assert workspace.tuner.config == workspace.session.launch.asked == tab.tuning.config_of(tab.tuning.best)


def test_a_slot_is_saved_restored_and_deleted(config, qtbot, wait, workspace, opened, home):
    tab = opened(SnapshotsView)
    launch(wait, workspace, config.with_flags({"parallel": 2}))
    settled(qtbot, tab)
    assert not tab.save.isEnabled()
    press(qtbot, tab, tab.obstacle.button)
    qtbot.waitUntil(tab.save.isEnabled, timeout=LONG)
    wait(ask(workspace.session, "/completion", {"prompt": list(range(300, 400)), "n_predict": 1, "id_slot": 1}))
    qtbot.waitUntil(lambda: tab.slot.currentIndex() == 1)
    tab.name.setText("Chat")
    press(qtbot, tab, tab.save)
    assert [(one.name, one.tokens) for one in tab.table.rows] == [("Chat", 100)]
    tab.table.selectRow(0)
    tab.slot.setCurrentIndex(0)
    press(qtbot, tab, tab.restore)
    assert tab.slot.currentText() == "Slot 0, 100 tokens"
    press(qtbot, tab, tab.delete)
    assert not tab.table.rows and not list((home / "slots").iterdir())


def test_the_tray_starts_a_preset_and_frees_the_vram(config, gpus, qtbot, request):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380:600")
    library.save_preset(library.preset_from("Q&A", config))
    window, workspace = request.getfixturevalue("window"), request.getfixturevalue("workspace")
    tray = Tray(workspace, window, (kept := []).append)

    def action(text):
        return next((action for action in tray.menu.actions() if action.text() == text), None)

    qtbot.waitUntil(lambda: action("Q&&A") is not None)
    assert not action("Stop and free the VRAM").isEnabled()
    action("Q&&A").trigger()
    qtbot.waitUntil(lambda: action("Running: Q&&A") is not None, timeout=LONG)
    assert Monitor().sample().gpus[0].used_mib > 600
    qtbot.waitUntil(lambda: "of VRAM" in tray.toolTip(), timeout=LONG)
    action("Quit").trigger()
    window.findChild(QuitDialog).keep.click()
    assert kept == [True]
    action("Stop and free the VRAM").trigger()
    qtbot.waitUntil(lambda: workspace.session.state == "stopped", timeout=LONG)
    assert Monitor().sample().gpus[0].used_mib == 600
    action("Quit").trigger()
    assert kept == [True, False]
