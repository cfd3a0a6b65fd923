from dataclasses import replace

from llamadial.app.host.calibration.speeds import Calibration, keep_calibration
from llamadial.fit.speed.calibration import Lesson
from llamadial.ui.measure.calibration import CalibrationDialog


def test_measured_speeds_are_listed_and_can_be_forgotten(qtbot, wait, window, workspace):
    workspace.tuner.tune_for(replace(workspace.tuner.machine, hypothetical=False))
    wait(workspace.tuner.start_fitted())
    for when, name in enumerate("abc"):
        lesson = Lesson("decode", name, 30, (("RAM", 0.1),), 8)
        keep_calibration(Calibration(name, "benchmark", name, (lesson,), 1e9 + when))
    dialog = CalibrationDialog(workspace, window)
    qtbot.waitUntil(lambda: len(dialog.table.rows) == 3)
    assert [dialog.table.model().index(0, column).data() for column in range(4)] == ["c", "Benchmark", "", "80%"]
    dialog.forget.click()
    qtbot.waitUntil(lambda: "decode RAM: b" in workspace.tuner.scenario.speed_factors)
    assert "decode RAM: c" not in workspace.tuner.scenario.speed_factors
    dialog.forget_all.click()
    qtbot.waitUntil(lambda: not workspace.tuner.scenario.speed_factors and not dialog.forget.isEnabled())
