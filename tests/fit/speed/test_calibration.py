from dataclasses import replace

import pytest

from llamadial.fit.estimate import estimate
from llamadial.fit.speed import decode_speed, prefill_speed
from llamadial.fit.speed.calibration import factors_from
from llamadial.fit.speed.measured import lesson_from_speed
from llamadial.hardware.pcie import with_pcie
from llamadial.models.catalogue import KnownModel
from tests.support.scenarios import flags, scenario_of

PC = scenario_of("RTX 5090", ram_bandwidth=50)
PHASES = {"decode": decode_speed, "prefill": prefill_speed}


def speed(scenario, text, phase="decode", lessons=()):
    scenario = replace(scenario, speed_factors=factors_from(lessons))
    return PHASES[phase](scenario, flags(text), estimate(scenario, flags(text)))


def lesson(scenario, text, tps, phase="decode"):
    return lesson_from_speed(scenario, flags(text), estimate(scenario, flags(text)), phase, tps)


@pytest.mark.parametrize(("phase", "other"), [("decode", "prefill"), ("prefill", "decode")])
def test_a_measurement_is_met_and_narrows_the_range_of_its_own_phase(phase, other):
    before = speed(PC, "-ncmoe 20", phase)
    lessons = [lesson(PC, "-ncmoe 20", before.mid * 0.7, phase)]
    after = speed(PC, "-ncmoe 20", phase, lessons)
    assert after.mid == pytest.approx(before.mid * 0.7)
    assert (before.calibrated, after.calibrated) == (False, True)
    assert after.high / after.low < before.high / before.low
    assert speed(PC, "-ncmoe 20", other, lessons) == speed(PC, "-ncmoe 20", other)


@pytest.mark.parametrize("phase", PHASES)
def test_measurements_at_two_placements_tell_the_card_from_the_ram_and_the_link(phase):
    truth = replace(PC, machine=replace(with_pcie(PC.machine, [8]), ram_bandwidth=25))
    lessons = [lesson(PC, text, speed(truth, text, phase).mid, phase) for text in ("-c 8192 -cmoe", "-c 8192")]
    expected = speed(truth, "-c 8192 -ncmoe 10", phase).mid
    assert speed(PC, "-c 8192 -ncmoe 10", phase, lessons).mid == pytest.approx(expected, rel=0.02)


def test_a_model_of_a_like_size_borrows_the_correction_without_the_narrower_range():
    other = scenario_of("RTX 5090", model="Llama-3.1-8B")
    borrowed = speed(other, "-c 8192", lessons=[lesson(PC, "-c 8192", speed(PC, "-c 8192").mid / 2)])
    assert (borrowed.mid, borrowed.calibrated) == (pytest.approx(speed(other, "-c 8192").mid / 2), False)


def test_a_tiny_model_leaves_a_large_one_alone():
    sizes = {"blocks": 28, "embd": 1024, "ff": 3072, "heads": 16, "kv_heads": 8}
    tiny = replace(PC, model=KnownModel("Tiny", "Q4_K_M", "", "qwen3", sizes).layout())
    large = scenario_of("RTX 5090", model="Qwen3.5-27B", ram_bandwidth=50)
    lessons = [lesson(tiny, "-c 8192", speed(tiny, "-c 8192").mid / 2)]
    assert speed(large, "-c 8192", lessons=lessons) == speed(large, "-c 8192")


def test_a_correction_of_the_ram_ends_when_its_bandwidth_is_set_anew():
    cpu, faster = scenario_of(ram_bandwidth=30), scenario_of(ram_bandwidth=60)
    lessons = [lesson(cpu, "-c 8192", speed(faster, "-c 8192").mid)]
    assert speed(faster, "-c 8192", lessons=lessons) == speed(faster, "-c 8192")


@pytest.mark.parametrize(
    ("text", "tps"),
    [("-c 8192", 5), ("-c 8192", 0), ("-c 8192", float("nan")), ("-c 2000000", 150), ("--spec-type ngram-mod", 150)],
)
def test_learns_nothing_from_a_fault_or_from_drafting(text, tps):
    assert lesson(PC, text, tps) is None


def test_a_cpu_may_read_far_slower_than_predicted_but_a_card_may_not():
    for pc, believed in (scenario_of(), True), (PC, False):
        assert bool(lesson(pc, "-c 8192", speed(pc, "-c 8192", "prefill").mid / 8, "prefill")) == believed
