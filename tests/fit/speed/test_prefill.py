from dataclasses import replace

import pytest

from llamadial.fit.estimate import estimate
from llamadial.fit.speed import prefill_speed
from llamadial.hardware.machine import Gpu
from llamadial.hardware.pcie import with_pcie
from tests.support.scenarios import flags, scenario_of

PC = scenario_of("RTX 5090", ram_bandwidth=50, cores=8)


def speed(scenario, text, depth=0, tokens=None):
    config = flags(f"-c 65536 -np 1 {text}")
    found = prefill_speed(scenario, config, estimate(scenario, config), depth, tokens)
    return found and found.mid


def test_a_larger_micro_batch_matters_most_with_experts_in_ram():
    in_ram, on_card = (speed(PC, f"{text} -ub 2048") / speed(PC, text) for text in ("-cmoe", ""))
    assert 1 < on_card < 1.8 and 2.2 < in_ram < 4


def test_falls_with_depth_and_with_each_block_in_ram():
    by_depth = [speed(PC, "", depth) for depth in (0, 1000, 60000)]
    for speeds in by_depth, [speed(PC, f"-ncmoe {count}") for count in range(0, 41, 5)]:
        assert speeds == sorted(set(speeds), reverse=True)
    assert speed(PC, "", 10**9) == speed(PC, "", 65536)


def test_the_link_matters_only_for_weights_that_cross_it():
    narrow = replace(PC, machine=with_pcie(PC.machine, [3.9]))
    assert speed(narrow, "-cmoe") < speed(PC, "-cmoe") / 2
    assert speed(narrow, "") == speed(PC, "")
    assert speed(narrow, "-cmoe --no-op-offload") == speed(PC, "-cmoe --no-op-offload") < speed(PC, "-cmoe -ub 2048")
    assert speed(narrow, "-cmoe", tokens=31) == speed(PC, "-cmoe", tokens=31)
    assert speed(narrow, "-cmoe", tokens=32) < speed(PC, "-cmoe", tokens=32)


@pytest.mark.parametrize("pinning", ["--load-mode none", "--load-mode mlock", "--no-mmap", "--direct-io"])
def test_pinned_weights_cross_faster_and_depend_less_on_the_ram(pinning):
    slow_ram = replace(PC, machine=replace(PC.machine, ram_bandwidth=25))
    gain, gain_with_slow_ram = (speed(pc, f"-cmoe {pinning}") / speed(pc, "-cmoe") for pc in (PC, slow_ram))
    assert 1.3 < gain < 2.3 and gain < gain_with_slow_ram
    assert speed(PC, pinning) == speed(PC, "")
    assert speed(PC, f"-cmoe {pinning} --no-host") == speed(PC, "-cmoe --load-mode mmap+mlock") == speed(PC, "-cmoe")


def test_a_tensor_split_pays_for_its_sums_on_the_link():
    two = scenario_of("RTX 4090", "RTX 4090", model="Qwen3.5-27B")
    narrow = replace(two, machine=with_pcie(two.machine, [3.9]))
    assert 2 * speed(narrow, "-sm tensor") < speed(two, "-sm tensor") < speed(two, "") == speed(narrow, "")


def test_a_short_prompt_pays_for_a_whole_crossing():
    dense = scenario_of("RTX 5090", model="Qwen3.5-27B")
    short, full = (tokens / speed(dense, "-ngl 10", tokens=tokens) for tokens in (64, 512))
    assert 0.7 * full < short < full
    assert 513 / speed(dense, "-ngl 10", tokens=513) > full


def test_cards_overlap_only_on_a_prompt_of_several_micro_batches():
    one, two = (scenario_of(*["RTX 3090"] * count, model="Llama-3.1-8B") for count in (1, 2))
    assert speed(two, "", tokens=512) == pytest.approx(speed(one, "", tokens=512))
    assert 1.1 < speed(two, "", tokens=4096) / speed(one, "", tokens=4096) < 2


def test_on_the_cpu_it_grows_with_the_threads_up_to_the_cores():
    cpu = scenario_of(model="Llama-3.1-8B", cores=8)
    assert speed(cpu, "-t 2") < speed(cpu, "-t 2 -tb 4") < speed(cpu, "-t 8") == speed(cpu, "-t 64") == speed(cpu, "")


def test_is_unknown_for_an_unknown_card_or_invalid_flags():
    assert speed(scenario_of(Gpu("Unheard of", 80000)), "") is None
    assert speed(PC, "-ctv q8_0 -fa off") is None
    assert speed(scenario_of(Gpu("Unheard of", 80000, bandwidth=500)), "") > 0
