"""Workers' cards in the estimate, against loads of build 11434 that `tests.support.record_workers` recorded."""

import json
import shlex
from dataclasses import replace

import pytest

from llamadial.app.launch import prepare
from llamadial.config.argv import from_args
from llamadial.fit.estimate import estimate
from llamadial.fit.solver import fastest_placement
from tests.fit.memory_accuracy import DATA
from tests.support.remote_cards import scenario_of

CASES = [json.loads(line) for line in (DATA / "recordings" / "b11434-rpc.jsonl").read_text().splitlines()]


def errors_of(case):
    """A virtual card has no driver, so what is allowed for one is left out."""
    config = from_args(shlex.split(case["flags"]))
    found = estimate(scenario_of(case["model"], case["cards"], case["workers"], config.get("mmproj")), config)
    return [use.buffers_mib + use.scratch_mib - held for use, held in zip(found.gpus, case["held_mib"], strict=True)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['model']} {case['flags']}")
def test_each_card_is_within_128_mib_of_what_it_held(case):
    assert max(map(abs, errors_of(case))) <= 128


@pytest.mark.parametrize("case", CASES[:2], ids=lambda case: case["model"])
def test_8_gb_and_a_workers_12_gb_hold_what_neither_holds_alone(case):
    config = from_args(shlex.split(case["flags"]))
    assert estimate(scenario_of(case["model"], [8192], [[12288]]), config).verdict == "fits"
    alone = config.without({"rpc", "tensor-split"})
    assert {estimate(scenario_of(case["model"], [mib], []), alone).verdict for mib in (8192, 12288)} == {"over"}


def test_the_solver_fills_a_worker_too():
    scenario = scenario_of("Qwen3.5-27B-IQ3_XXS", [8192], [[12288]])
    found = fastest_placement(scenario, from_args(["--rpc", "box1:1", "-c", "65536"])).estimate
    assert found.verdict == "fits"
    assert {layer.device for layer in found.layers} == {0, 1}


def test_the_pinned_split_has_a_share_for_the_worker_and_for_each_card():
    scenario = scenario_of("Llama-3.1-8B-Q4_K_M", [8192, 8192], [[16384]])
    launch = prepare(scenario, from_args(["-c", "4096", "--rpc", "box1:1"]), None)
    assert launch.config.get("tensor-split") == "17,8,8"
    assert launch.devices == {0: "RPC0", 1: "CUDA0", 2: "CUDA1"}


def test_no_split_is_pinned_while_a_workers_cards_are_unknown():
    launch = prepare(scenario_of("Llama-3.1-8B-Q4_K_M", [8192, 8192], []), from_args(["--rpc", "box1:1"]), None)
    assert "tensor-split" not in launch.config.flags
    assert "box1:1" in launch.estimate.approximate[0]


def test_rpc_is_given_before_the_flags_that_name_its_devices():
    scenario = scenario_of("Llama-3.1-8B-Q4_K_M", [8192], [[12288]])
    launch = prepare(scenario, from_args(["-c", "4096", "-dev", "RPC0,CUDA0", "--rpc", "box1:1"]), None)
    assert launch.argv[1:3] == ["--rpc", "box1:1"]
    assert launch.estimate.verdict == "fits"


def test_hiding_this_pcs_cards_leaves_a_workers():
    scenario = scenario_of("Llama-3.1-8B-Q4_K_M", [8192, 8192], [[12288]])
    config = from_args(["--rpc", "box1:1"]).with_env({"CUDA_VISIBLE_DEVICES": "1"})
    assert prepare(scenario, config, None).devices == {0: "RPC0", 2: "CUDA0"}


def test_an_integrated_card_still_works_beside_a_worker():
    scenario = scenario_of("Llama-3.1-8B-Q4_K_M", [8192], [[12288]])
    remote, local = scenario.machine.gpus
    scenario = replace(scenario, machine=replace(scenario.machine, gpus=(remote, replace(local, integrated=True))))
    assert all(use.weights_mib for use in estimate(scenario, from_args(["--rpc", "box1:1", "-c", "4096"])).gpus)
