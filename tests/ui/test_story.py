"""The main job, end to end, in the real window with a real llama-server on virtual GPUs."""

from dataclasses import replace

import psutil
import pytest
from PySide6.QtCore import Qt

from llamadial.editor.last_state import LAST_STATE
from llamadial.hardware.monitor import Monitor
from llamadial.ui.server.question import QuitDialog
from llamadial.ui.zoo.save import SaveDialog
from tests.support.window import ask, drag, settled, type_into

LEFT = Qt.MouseButton.LeftButton
BUSY = 100, 0


def vram():
    return [card.used_mib for card in Monitor().sample().gpus]


def until_ready(qtbot, workspace):
    qtbot.waitUntil(lambda: workspace.session.state in ("ready", "failed"), timeout=30_000)
    assert workspace.session.failure is None
    return workspace.session


def test_tune_launch_watch_save_restart_and_launch_again(qtbot, wait, start_app, server_binary, gpus, skeleton, port):
    gpus(f"NVIDIA GeForce RTX 4090:2048:{BUSY[0]}", f"NVIDIA GeForce RTX 5090:3072:{BUSY[1]}")
    app = start_app(str(skeleton("tiny-hybrid-moe-Q4_K_M")))
    window, workspace = app.window, app.workspace
    tune = window.page("Tune")
    settled(qtbot, workspace)
    assert tune.choosers.machine.text() == "This PC: RTX 4090 + RTX 5090"

    drag(qtbot, tune.dials.context.slider, tune.dials.contexts.nearest(8192))
    drag(qtbot, tune.dials.placement.slider, 3)
    type_into(qtbot, tune.cache.fields["parallel"].editor.lineEdit(), "2")
    qtbot.mouseClick(tune.sections["Network"].heading, LEFT)
    type_into(qtbot, tune.sections["Network"].grid.fields["port"].editor, str(port))
    shown = workspace.tuner.launch
    qtbot.waitUntil(lambda: workspace.tuner.launch.estimate.grade == "checked", timeout=60_000)

    qtbot.mouseClick(tune.launch, LEFT)
    session = until_ready(qtbot, workspace)
    assert window.page_name == "Server"
    keyless = replace(shown, config=shown.config.without({"api-key"}))  # a key is kept out of the process list
    assert psutil.Process(session.pid).cmdline() == keyless.argv
    assert session.facts.shape == shown.estimate.shape
    logged, measured = session.facts.gpus(), vram()
    for index, estimated in enumerate(shown.estimate.gpus):
        log = logged[f"Vulkan{index}"]
        assert (log.weights_mib, log.cache_mib) == pytest.approx((estimated.weights_mib, estimated.cache_mib), abs=0.1)
        assert log.compute_mib == pytest.approx(estimated.compute_mib, abs=16)
        assert measured[index] - BUSY[index] == pytest.approx(log.buffers_mib, abs=2)
    table = window.page("Server").overview.shape.table
    qtbot.waitUntil(lambda: any(row.key == "n_ctx_slot" and row.effective == 4096 for row in table.rows))
    assert next(row for row in table.rows if row.key == "n_ctx_slot").differs

    qtbot.waitUntil(lambda: bool(session.telemetry.held_mib()))
    qtbot.mouseClick(window.buttons["Tune"], LEFT)
    qtbot.mouseClick(tune.save, LEFT)
    type_into(qtbot, window.findChild(SaveDialog).name, "Two slots")
    qtbot.waitUntil(lambda: workspace.tuner.document.title == "Two slots")
    tuned = workspace.tuner.config
    assert not window.close() and not app.finished.is_set()
    qtbot.mouseClick(window.findChild(QuitDialog).quit, LEFT)
    assert app.finished.is_set()
    wait(app.end())
    assert vram() == list(BUSY)
    assert LAST_STATE.load().title == "Two slots"

    app = start_app()
    assert app.workspace.tuner.config == tuned
    qtbot.mouseClick(app.window.buttons["Zoo"], LEFT)
    zoo = app.window.page("Zoo")
    qtbot.waitUntil(lambda: zoo.table.select(lambda rating: rating.preset.name == "Two slots"), timeout=30_000)
    [kept] = zoo.table.current().preset.measurements
    assert kept.vram_mib == pytest.approx([used - busy for used, busy in zip(measured, BUSY, strict=True)], abs=2)
    qtbot.mouseClick(zoo.detail.launch, LEFT)
    until_ready(qtbot, app.workspace)
    assert app.workspace.session.launch.config == shown.config
    assert vram() == pytest.approx(measured, abs=2)
    props = wait(ask(app.workspace.session, "/props"))
    assert app.workspace.session.port == port
    assert (props["total_slots"], props["default_generation_settings"]["n_ctx"]) == (2, 4096)
    qtbot.mouseClick(app.window.status.stop, LEFT)
    qtbot.waitUntil(lambda: app.workspace.session.state == "stopped", timeout=30_000)
    assert vram() == list(BUSY)
