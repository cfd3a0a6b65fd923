from dataclasses import replace

import pytest

from llamadial.app.calibration import speeds
from llamadial.app.settings import SETTINGS
from llamadial.fit.estimate import estimate
from llamadial.fit.speed.decode import decode_speed
from llamadial.hardware.bandwidth import measure_ram_bandwidth
from tests.support.scenarios import flags, scenario_of


def test_the_measured_bandwidth_is_one_that_ram_can_have():
    assert 0.1 < measure_ram_bandwidth() < 3000


def test_ram_is_measured_once_and_the_setting_beats_it(monkeypatch):
    monkeypatch.setattr(speeds, "measure_ram_bandwidth", [60.0, 40.0].pop)
    assert speeds.ram_bandwidth(measure=False) is None
    assert speeds.ram_bandwidth() == speeds.ram_bandwidth() == 40
    speeds.forget_speeds()
    assert speeds.ram_bandwidth() == 60
    with SETTINGS.edit() as settings:
        settings.ram_bandwidth = 96
    assert speeds.ram_bandwidth() == 96


def test_a_measured_speed_is_remembered():
    scenario, config = scenario_of("RTX 4060 Ti"), flags("-c 65536 -ncmoe 20")
    speeds.learn_speed(scenario, config, 4096, 37.5)
    later = replace(scenario, speed_factors=speeds.speed_factors())
    assert decode_speed(later, config, estimate(later, config), 4096).mid == pytest.approx(37.5)
