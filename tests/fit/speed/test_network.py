"""The network's cost, against traffic of build 11434 that `tests.support.record_workers` counted."""

import json
import shlex
from dataclasses import replace

import pytest

from llamadial.config.argv import from_args
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.estimator import main_context
from llamadial.fit.solver import fastest_placement
from llamadial.fit.speed import decode_speed, prefill_speed
from llamadial.fit.speed.network import traffic_of, transfers
from tests.fit.memory_accuracy import DATA
from tests.support.remote_cards import over, scenario_of

CASES = [json.loads(line) for line in (DATA / "recordings" / "b11434-rpc-traffic.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['model']} {case['flags']}")
def test_the_traffic_is_as_counted(case):
    scenario = scenario_of(case["model"], case["cards"], case["workers"])
    context = main_context(scenario, from_args(shlex.split(case["flags"])))
    token, ubatch = traffic_of(context, 1, 600)["box1:1"], traffic_of(context, 512, 600)["box1:1"]
    assert token.trips == case["token"][1]
    assert token.size == pytest.approx(case["token"][0], rel=0.3)
    assert ubatch.size == pytest.approx(case["ubatch"][0], rel=0.3)


@pytest.mark.parametrize("speed", [decode_speed, prefill_speed])
def test_a_slower_network_is_slower(speed):
    scenario, config = scenario_of("Qwen3.5-27B-IQ3_XXS", [8192], [[12288]]), from_args(["-c", "8192"])
    priced = estimate(scenario, config)
    fast, slow = (speed(over(scenario, megabits=megabits), config, priced).mid for megabits in (10_000, 50))
    assert slow < 0.9 * fast


def test_a_token_waits_one_round_trip_and_an_idle_worker_costs_nothing():
    scenario = scenario_of("Llama-3.1-8B-Q4_K_M", [8192], [[12288]])

    def seconds(flags, round_trip_ms):
        config = from_args(["-c", "4096", *flags])
        return 1 / decode_speed(over(scenario, round_trip_ms=round_trip_ms), config, estimate(scenario, config)).mid

    assert seconds([], 21) - seconds([], 1) == pytest.approx(0.02)
    assert seconds(["-dev", "CUDA0"], 21) == seconds(["-dev", "CUDA0"], 1)


def test_a_gigabit_link_sends_a_gib_in_about_nine_seconds():
    scenario = over(scenario_of("Llama-3.1-8B-Q4_K_M", [8192], [[12288]]), megabits=1000, round_trip_ms=1)
    priced = estimate(scenario, from_args(["-c", "4096"]))
    mib, seconds = transfers(scenario.machine, priced)
    assert mib == priced.gpus[0].weights_mib
    assert seconds / (mib / 1024) == pytest.approx(9.1, abs=0.1)


def test_the_solver_keeps_blocks_with_experts_in_ram_on_this_pc():
    scenario = over(scenario_of("Qwen3.5-35B-A3B-Q4_K_M", [8192], [[12288]]), megabits=1000)
    scenario = replace(scenario, machine=replace(scenario.machine, ram_bandwidth=60))
    config = from_args(["--rpc", "box1:1", "-c", "32768"])
    assert fastest_placement(scenario, config).config.get("device") == "CUDA0,RPC0"
    assert "device" not in fastest_placement(scenario, config, {"device"}).config.flags
