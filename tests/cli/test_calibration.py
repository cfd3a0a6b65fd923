"""What the command line says of the speeds' basis."""

from dataclasses import replace

import pytest

from llamadial.app.host.calibration.speeds import Calibration, keep_calibration
from llamadial.app.launch import Target
from llamadial.fit.speed.calibration import Lesson
from llamadial.hardware.machine import Gpu, Machine

TINY = "tiny-hybrid-moe-Q4_K_M"


def test_calibrations_are_listed_and_forgotten(cli):
    for name in "ab":
        keep_calibration(
            Calibration(name, "requests", "Model", (Lesson("prefill", "m", 30, (("RAM", 0.1),), 12),), 1e9)
        )
    (left,) = cli("calibration", "--forget", "a", "--json")
    assert (left["id"], left["prefill_ratio"], left["decode_ratio"]) == ("b", pytest.approx(1.2), None)
    assert "Model reads at 120% of the predicted speed" in cli("calibration")
    assert "no calibration “a”" in cli("calibration", "--forget", "a", status=2)
    assert cli("calibration", "--forget", "all", "--json") == []


def test_a_narrow_link_slows_reading_alone(cli, skeleton):
    flags = "--gpu", "RTX 3060", "--json", "--", "-m", skeleton(TINY), "-cmoe"
    narrow, wide = (cli("fit", "--pcie", link, *flags) for link in (0.5, 31.5))
    assert narrow["prefill_tps"]["mid"] < wide["prefill_tps"]["mid"] and narrow["decode_tps"] == wide["decode_tps"]


@pytest.mark.parametrize("link", ["0", "-4", "x16", "nan", "inf", "15750", "1e-9", ""])
def test_a_link_that_makes_no_sense_is_refused(cli, capsys, link):
    with pytest.raises(SystemExit, match="2"):
        cli("fit", "--gpu", "RTX 3060", f"--pcie={link}")
    assert "such as 31.5 for PCIe 4.0 x16" in capsys.readouterr().err


def test_a_card_outside_the_table_is_named(cli, skeleton, monkeypatch):
    card = Gpu("Novel", 8192)
    for gpu, said in (card, "speed is unknown"), (replace(card, bandwidth=500, derived=True), "500 GB/s, is derived"):
        monkeypatch.setattr("llamadial.app.launch.target.detect_target", lambda gpu=gpu: Target(Machine((gpu,))))
        assert said in cli("fit", "--", "-m", skeleton(TINY))
