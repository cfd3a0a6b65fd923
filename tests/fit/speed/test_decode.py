import statistics
from dataclasses import replace

import pytest

from llamadial.fit.estimate import estimate
from llamadial.fit.speed.decode import decode_speed, recalibrated
from llamadial.hardware.machine import Gpu
from tests.fit.speed_accuracy import calibrated_errors, in_range, points
from tests.support.scenarios import flags, scenario_of

PC = scenario_of("RTX 5090", ram_bandwidth=50)


def speed(scenario, text, depth=0):
    return decode_speed(scenario, flags(text), estimate(scenario, flags(text)), depth)


def taught(scenario, text, tps):
    learnt = recalibrated(scenario, flags(text), estimate(scenario, flags(text)), 0, tps)
    return replace(scenario, speed_factors={**scenario.speed_factors, **learnt})


def test_meets_its_targets_on_published_speeds():
    found = points("fitted")
    assert statistics.median(point.error() for point in found) <= 0.20
    assert statistics.median(calibrated_errors(found)) <= 0.07
    assert in_range(found) >= 0.85
    assert statistics.median(point.error() for point in points("other")) <= 0.20


def test_falls_with_each_block_in_ram_and_with_depth():
    by_experts = [speed(PC, f"-c 8192 -ncmoe {count}").mid for count in range(41)]
    by_depth = [speed(PC, "-c 65536", depth).mid for depth in (0, 1000, 65536)]
    for speeds in by_experts, by_depth:
        assert speeds == sorted(set(speeds), reverse=True)
    assert speed(PC, "-c 65536", 10**6) == speed(PC, "-c 65536", 65536)


def test_is_unknown_only_when_an_unknown_card_is_used_or_the_flags_are_invalid():
    mixed = scenario_of("RTX 5090", Gpu("Unheard of", 8192))
    assert speed(mixed, "-c 8192") is None
    assert speed(mixed, "-c 8192 -ts 1,0").mid == speed(PC, "-c 8192").mid
    assert speed(scenario_of(), "-c 8192").mid > 0
    assert speed(PC, "-ctv q8_0 -fa off") is None


def test_unknown_ram_widens_the_range():
    known, unknown = (speed(scenario, "-cmoe") for scenario in (PC, scenario_of("RTX 5090")))
    assert 1 < known.high / known.low < unknown.high / unknown.low


def test_follows_what_fit_would_choose():
    small = scenario_of("RTX 3060")
    assert speed(small, "-c 8192 -cmoe").mid < speed(small, "-c 8192 --fit on").mid < speed(small, "-c 8192").mid


def test_drafting_gains_on_cards_but_not_in_ram():
    mtp = scenario_of("RTX 5090", model="Qwen3.6-35B-A3B-MTP")
    assert speed(mtp, "-c 8192 --spec-type draft-mtp").mid > 1.3 * speed(mtp, "-c 8192").mid
    assert speed(mtp, "-c 8192 -cmoe --spec-type draft-mtp") == speed(mtp, "-c 8192 -cmoe")


def test_a_measurement_is_met_and_narrows_the_range():
    before, after = speed(PC, "-ncmoe 20"), speed(taught(PC, "-ncmoe 20", 50), "-ncmoe 20")
    assert after.mid == pytest.approx(50)
    assert (before.calibrated, after.calibrated) == (False, True)
    assert after.high / after.low < before.high / before.low


def test_measurements_at_two_placements_tell_the_card_from_the_ram():
    truth = scenario_of("RTX 5090", ram_bandwidth=25)
    scenario = PC
    for text in ["-c 8192 -cmoe", "-c 8192"] * 2:
        scenario = taught(scenario, text, speed(truth, text).mid)
    assert speed(scenario, "-c 8192 -ncmoe 10").mid == pytest.approx(speed(truth, "-c 8192 -ncmoe 10").mid, rel=0.02)


def test_another_model_borrows_the_correction_without_the_narrower_range():
    other = scenario_of("RTX 5090", model="Llama-3.1-8B")
    factors = taught(PC, "-c 8192", speed(PC, "-c 8192").mid / 2).speed_factors
    borrowed = speed(replace(other, speed_factors=factors), "-c 8192")
    assert (borrowed.mid, borrowed.calibrated) == (pytest.approx(speed(other, "-c 8192").mid / 2), False)


@pytest.mark.parametrize(
    ("text", "tps"),
    [("-c 8192", 5), ("-c 8192", 0), ("-c 8192", float("nan")), ("-c 2000000", 150), ("--spec-type ngram-mod", 150)],
)
def test_learns_nothing_from_a_fault_or_from_drafting(text, tps):
    assert taught(PC, text, tps).speed_factors == {}
