import json
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

from llamadial.app.host.calibration import speeds
from llamadial.app.host.settings import SETTINGS
from llamadial.fit.estimate import estimate
from llamadial.fit.speed.decode import decode_speed
from llamadial.fit.speed.measured import lesson_from_speed
from llamadial.hardware.bandwidth import measure_ram_bandwidth
from llamadial.hardware.load import OtherLoad
from tests.support.scenarios import flags, scenario_of

PC, CONFIG = scenario_of("RTX 4060 Ti", ram_bandwidth=50), flags("-c 65536 -ncmoe 20")


def predicted(scenario=PC):
    taught = replace(scenario, speed_factors=speeds.speed_factors())
    return decode_speed(taught, CONFIG, estimate(taught, CONFIG)).mid


def measure(name, tps, when=1):
    lesson = lesson_from_speed(PC, CONFIG, estimate(PC, CONFIG), "decode", tps)
    speeds.keep_calibration(speeds.Calibration(name, "benchmark", "Title", (lesson,), when))


def test_a_disturbed_measurement_is_repeated_and_gives_a_bandwidth_that_ram_can_have(monkeypatch):
    monkeypatch.setattr(OtherLoad, "disturbs", staticmethod([False, True, True, True].pop))
    assert measure_ram_bandwidth() is None
    assert 0.1 < measure_ram_bandwidth() < 3000


def test_a_busy_program_disturbs_a_measurement_that_needs_every_core():
    with subprocess.Popen(
        [sys.executable, "-c", "print(flush=True)\nwhile True: pass"], stdout=subprocess.PIPE
    ) as busy:
        try:
            busy.stdout.readline()
            eventually = (OtherLoad() for _ in range(100))
            assert any(_disturbed_while_waiting(others, psutil.Process(busy.pid)) for others in eventually)
        finally:
            busy.kill()


def _disturbed_while_waiting(others, process):
    until = process.cpu_times().user + 0.1
    while process.cpu_times().user < until:
        time.sleep(0.01)
    return others.disturbs(threads=psutil.cpu_count())


def test_a_discarded_measurement_is_told_and_tried_again_later(monkeypatch):
    monkeypatch.setattr(speeds, "measure_ram_bandwidth", [50.0, None].pop)
    assert speeds.ram_bandwidth() is speeds.ram_bandwidth() is None
    assert "discarded" in speeds.ram_summary()
    monkeypatch.setattr(time, "time", lambda now=time.time(): now + 3600)  # noqa: B008
    assert speeds.ram_bandwidth() == 50
    assert speeds.ram_summary() == "The RAM was measured to be as fast as one rated at 50 GB/s."


def test_ram_is_measured_once_and_the_setting_beats_it(monkeypatch):
    monkeypatch.setattr(speeds, "measure_ram_bandwidth", [60.0, 40.0].pop)
    assert speeds.ram_bandwidth(measure=False) is None
    assert speeds.ram_bandwidth() == speeds.ram_bandwidth() == 40
    speeds.forget_speeds()
    assert speeds.ram_bandwidth() == 60
    with SETTINGS.edit() as settings:
        settings.ram_bandwidth = 96
    assert speeds.ram_bandwidth() == 96


def test_ram_is_measured_again_later_until_that_is_no_clear_gain(monkeypatch):
    monkeypatch.setattr(speeds, "measure_ram_bandwidth", [52.0, 50.0, 9.0].pop)
    monkeypatch.setattr(speeds, "_MEASURE_AGAIN_SECONDS", -1)
    assert [speeds.ram_bandwidth() for _ in range(4)] == [9, 50, 50, 50]


def test_a_measured_speed_is_remembered_until_it_is_forgotten():
    untaught = predicted()
    measure("first", 30)
    measure("second", 40, when=2)
    assert predicted() == pytest.approx((30 * 40) ** 0.5)
    assert speeds.forget_calibration("second").ratio("decode") == pytest.approx(40 / untaught)
    assert predicted() == pytest.approx(30)
    speeds.forget_calibration("first")
    assert (predicted(), speeds.forget_calibration("first")) == (untaught, None)


def test_only_the_latest_are_kept(monkeypatch):
    monkeypatch.setattr(speeds, "KEPT", 2)
    for when in 3, 1, 2:
        measure(str(when), 30, when)
    assert [one.id for one in speeds.calibrations()] == ["3", "2"]


def test_the_first_formats_factors_hold_for_their_own_model_until_it_is_measured_again(home):
    other = scenario_of("RTX 4060 Ti", model="Qwen3-30B-A3B", ram_bandwidth=50)
    untaught = predicted(), predicted(other)
    factors = {key + own: 2 for key in ("RAM", "CUDA0 RTX 4060 Ti") for own in ("", ": qwen35moe 40x2048 Q4_K_M")}
    home.mkdir(exist_ok=True)
    (home / "speeds.json").write_text(json.dumps({"version": 1, "ram_bandwidth": 50, "factors": factors}))
    assert (predicted(), predicted(other)) == pytest.approx((untaught[0] / 2, untaught[1]))
    measure("new", 40)
    assert predicted() == pytest.approx(40)
    speeds.forget_calibration("new")
    speeds.forget_calibration("earlier")
    assert predicted() == untaught[0]
