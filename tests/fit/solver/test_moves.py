from dataclasses import replace

from llamadial.config.argv import from_args
from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.moves import KNOBS, effect, moves, placed
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Machine
from llamadial.models import catalogue
from tests.support.scenarios import scenario_of

MOE = catalogue.entries()[0].layout("Q4_K_M")
SMALL_CARD = Scenario(MOE, Machine((gpu_named("RTX 4060 Ti", 16380),), ram_mib=64000, cores=8))
TWO_CARDS = Scenario(MOE, Machine((gpu_named("RTX 4090", 24564), gpu_named("RTX 5090", 32607)), ram_mib=64000, cores=8))


def around(scenario, flags, knobs=tuple(KNOBS)):
    found = {}
    config = placed(scenario, from_args(flags.split()), knobs)
    for move in moves(scenario, config, knobs, 2048, 16):
        found.setdefault(move.knob, []).append(move.config)
    return config, found


def test_with_experts_in_ram_it_tries_them_ubatch_and_threads():
    start, found = around(SMALL_CARD, "-c 65536")
    experts = start.integer("n-cpu-moe", 0)
    assert [one.integer("n-cpu-moe", 0) - experts for one in found.pop("experts")] == [-1, 1, -2]
    assert [one.get("threads") for one in found.pop("threads")] == ["6", "4", "7", "16"]
    ubatches = found.pop("ubatch")
    assert [one.get("ubatch-size") for one in ubatches] == ["1024", "256", "2048"]
    assert {estimate(SMALL_CARD, one).verdict for one in ubatches} == {"fits"}
    assert [one.get("load-mode") for one in found.pop("ram")] == ["none"]
    assert not found


def test_on_two_cards_it_moves_layers_both_ways_and_leaves_threads_alone():
    start, found = around(TWO_CARDS, "-c 65536 -ts 18,23", ("split", "threads"))
    start = start.with_flags({"tensor-split": "18,23"})
    splits = [move.config.get("tensor-split") for move in moves(TWO_CARDS, start, ("split", "threads"), 2048, 16)]
    assert splits == ["16,25", "20,21", "17,24", "19,22"]
    assert "threads" not in found


def test_draft_lengths_only_when_drafting_and_what_is_kept_stays():
    start, found = around(SMALL_CARD, "-ncmoe 30 --spec-type ngram-mod --spec-draft-n-max 4", ("draft",))
    assert [one.get("spec-draft-n-max") for one in found["draft"]] == ["3", "2", "6", "1"]
    assert {one.get("n-cpu-moe") for one in (start, *found["draft"])} == {"30"}


def test_a_cache_of_experts_is_tried_only_where_the_builds_help_has_it():
    newer = replace(SMALL_CARD, engine=Engine(flags=frozenset({"--moe-cache-mib", "--load-mode"})))
    start, found = around(newer, "-c 65536 --load-mode none")
    mapped, cached = found["ram"]
    assert "load-mode" not in mapped.flags
    assert (cached.get("moe-cache-mib"), estimate(newer, cached).verdict) == ("1024", "fits")
    assert cached.integer("n-cpu-moe", 0) > start.integer("n-cpu-moe", 0)


def test_like_cards_try_the_other_split_mode_their_order_and_no_drafting():
    twins = scenario_of("RTX 3090", "RTX 3090", model="Qwen3.6-27B-MTP", ram_mib=64000)
    start, found = around(twins, "-c 65536 --spec-type draft-mtp --spec-draft-n-max 3")
    assert found["split"][0].get("split-mode") == "tensor"
    assert "CUDA1,CUDA0" in {one.get("device") for one in found["split"]}
    assert "spec-type" not in found["draft"][-1].flags
    trials = [start, *found["split"], *found["draft"]]
    assert len({effect(twins, one, estimate(twins, one)) for one in trials}) == len(trials)
