from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.solver.goals import best_quant, fastest_placement, longest_context
from llamadial.fit.speed.decode import decode_speed
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Gpu
from llamadial.models.catalogue import entries, match
from llamadial.models.quants import USUAL_QUANTS
from tests.fit.solver_loads import edge
from tests.support.scenarios import flags, scenario_of

PC = scenario_of("RTX 4060 Ti 16GB", ram_mib=65536)
DENSE = scenario_of("RTX 4060 Ti 16GB", model="Qwen3.5-27B")


def verdict(scenario, config, **changes):
    return estimate(scenario, config.with_flags({name.replace("_", "-"): v for name, v in changes.items()})).verdict


def counts(solution):
    return list(map(int, solution.config.get("tensor-split").split(",")))


@settings(max_examples=40)
@given(
    st.sampled_from([entry.name for entry in entries()]),
    st.lists(st.sampled_from(["GTX 1060", "RTX 4060", "RTX 3060", "RTX 5080", "RTX 3090"]), min_size=1, max_size=2),
    st.sampled_from([4096, 32768, 131072]),
    st.sampled_from([0, 512, 2048]),
    st.sampled_from([None, 9222]),
)
def test_keeps_the_margin_and_no_split_has_room_for_one_more_block(model, cards, context, margin, build):
    scenario = scenario_of(*cards, model=model, margin_mib=margin, engine=Engine(build))
    solution = fastest_placement(scenario, flags(f"-c {context}"), {"device"})
    assert solution.fits
    assert solution.estimate == estimate(scenario, solution.config)
    layers, experts = solution.config.integer("n-gpu-layers", 0), solution.config.integer("n-cpu-moe", 0)
    if layers <= scenario.model.n_blocks:
        layers += 1
    elif not experts:
        return
    else:
        experts -= 1
    for first in range(layers + 1) if len(cards) > 1 else [layers]:
        more = {"n_gpu_layers": layers, "n_cpu_moe": experts, "tensor_split": f"{first},{layers - first}"}
        assert verdict(scenario, solution.config, **more) != "fits"


@pytest.mark.parametrize(
    ("model", "cards"),
    [
        ("tiny-hybrid-moe-Q4_K_M", ["A:4220:4000"]),
        ("tiny-hybrid-moe-Q4_K_M", ["A:175", "B:160"]),
        ("tiny-dense-Q8_0", ["A:152"]),
    ],
)
def test_the_answer_really_loads_and_is_at_the_edge(server_binary, gpus, skeleton, model, cards):
    solution, spare, with_one_more = edge(server_binary, skeleton(model), cards, 16, "-c 16384 -np 1 -ub 64")
    assert solution.fits
    assert spare == pytest.approx(solution.estimate.spare_mib, abs=4)
    assert with_one_more < 16 + 4


def test_explains_its_choice():
    solution = fastest_placement(PC, flags("-c 65536 -ngl 20 -cmoe -ot attn=CPU --fit on --temp 0.6"))
    experts = solution.config.get("n-cpu-moe")
    assert solution.config == flags(f"-c 65536 -ngl 41 -ncmoe {experts} --fit off --temp 0.6")
    assert f"all 41 layers on the RTX 4060 Ti 16GB, with the experts of {experts} layers" in solution.explanation
    assert "one more layer" in solution.explanation


@pytest.mark.parametrize(
    ("given", "locked"),
    [("-ncmoe 3", "n-cpu-moe"), ("-cmoe", "n-cpu-moe"), ("-ngl 30", "n-gpu-layers"), ("", "cpu-moe")],
)
def test_what_is_locked_stays(given, locked):
    config = flags(f"-c 65536 {given}")
    solution = fastest_placement(PC, config, {locked})
    assert solution.fits
    kept = ["n-gpu-layers"] if locked == "n-gpu-layers" else ["n-cpu-moe", "cpu-moe"]
    assert [solution.config.get(name) for name in kept] == [config.get(name) for name in kept]


def test_a_locked_split_stays_and_costs_experts():
    pair, config = scenario_of("RTX 3060", "RTX 4060"), flags("-c 32768 -ts 1,1")
    free, locked = fastest_placement(pair, config), fastest_placement(pair, config, {"tensor-split"})
    assert locked.config.get("tensor-split") == "1,1"
    assert locked.config.integer("n-cpu-moe", 0) > free.config.integer("n-cpu-moe", 0)


@pytest.mark.parametrize("order", [1, -1])
def test_fills_the_faster_card_first(order):
    scenario = scenario_of(*["RTX 3060", "RTX 3090"][::order], model="Qwen3.6-40B")
    solution = fastest_placement(scenario, flags("-c 32768"), {"device"})
    slow, fast = counts(solution)[::order]
    assert verdict(scenario, solution.config, tensor_split="{},{}".format(*[slow - 1, fast + 1][::order])) != "fits"
    small = fastest_placement(replace(scenario, model=match("Llama-3.1-8B").layout()), flags("-c 8192"))
    assert small.config.get("device") == ("CUDA1" if order == 1 else "CUDA0")


def test_leaves_equal_cards_equal_room():
    solution = fastest_placement(scenario_of(*["RTX 3090"] * 4, model="gpt-oss-120b"), flags("-c 32768"), {"device"})
    spare = solution.estimate.gpu_spare_mib
    assert max(spare) - min(spare) < 2 * solution.model.blocks[0].size / 2**20


def test_leaves_out_a_full_card_and_devices_of_another_machine():
    busy = scenario_of(gpu_named("RTX 3090", 24576, 24000), "RTX 3060")
    assert fastest_placement(busy, flags("-c 8192")).config.get("device") == "CUDA1"
    three = scenario_of(*busy.machine.gpus, "RTX 4070")
    assert fastest_placement(three, flags("-c 8192"), {"device"}).fits
    assert fastest_placement(PC, flags("-c 8192 -dev CUDA0,CUDA3 -ts 1,2")).fits


def test_without_a_card_it_judges_ram():
    assert "in RAM" in fastest_placement(scenario_of(ram_mib=32768), flags("-c 8192")).explanation
    assert not fastest_placement(scenario_of(ram_mib=8192), flags("-c 8192")).fits


def test_says_what_would_fit_and_each_remedy_does():
    config = flags("-c 32768 -np 1 -ngl 99")
    scenario = scenario_of(Gpu("Card", 17700), model="Qwen3.5-27B")
    solution = fastest_placement(scenario, config, {"n-gpu-layers"})
    layers = fastest_placement(scenario, config).config.get("n-gpu-layers")
    tokens = longest_context(scenario, config).config.integer("ctx-size", 0)
    quant = best_quant(scenario, config, map(match("Qwen3.5-27B").layout, USUAL_QUANTS)).model.quant
    assert not solution.fits
    assert solution.explanation.endswith(
        f"It would fit with --n-gpu-layers {layers}, a q8_0 cache, {tokens // 1024}k of context or the quant {quant}."
    )


def test_says_how_much_is_missing_when_nothing_else_helps():
    solution = fastest_placement(scenario_of("GTX 1650", model="gpt-oss-120b", ram_mib=8192), flags("-c 8192"))
    assert solution.explanation.startswith("No placement fits: RAM is")
    assert solution.explanation.endswith("GiB more RAM.")


@pytest.mark.parametrize("text", ["-ctv q8_0 -fa off", "-np 999", "-sm what"])
def test_invalid_flags_are_named_by_every_goal(text):
    pair, config = scenario_of("RTX 3060", "RTX 3060"), flags(text)
    for solution in fastest_placement(pair, config), longest_context(pair, config), best_quant(pair, config, []):
        assert not solution.fits
        assert estimate(pair, config).problem in solution.explanation


def test_the_longest_context_is_at_the_edge_of_the_placement():
    solution = longest_context(PC, flags("-c 4096 -ncmoe 16"))
    tokens = solution.config.integer("ctx-size", 0)
    assert (solution.fits, solution.config.get("n-cpu-moe")) == (True, "16")
    assert verdict(PC, solution.config, ctx_size=tokens + 1024) != "fits"


@pytest.mark.parametrize(
    ("text", "tokens"), [("", 262144), ("-np 2", 524288), ("--rope-scaling yarn --rope-scale 1.5", 393216)]
)
def test_the_longest_context_stops_at_what_the_model_can_use(text, tokens):
    assert longest_context(scenario_of("RTX 5090"), flags(f"-cmoe {text}")).estimate.shape.n_ctx == tokens


def test_a_higher_speed_leaves_a_shorter_context():
    solutions = [longest_context(PC, flags(""), min_tps=tps) for tps in (30, 40, 50)]
    for tps, (config, priced) in zip((30, 40, 50), [(one.config, one.estimate) for one in solutions], strict=True):
        tokens = priced.shape.n_ctx_slot
        longer = fastest_placement(PC, config.with_flags({"ctx-size": config.integer("ctx-size", 0) + 1024}))
        assert decode_speed(PC, config, priced, tokens).mid >= tps
        assert decode_speed(PC, longer.config, longer.estimate, tokens + 1024).mid < tps
    assert all(a.estimate.shape.n_ctx > b.estimate.shape.n_ctx for a, b in pairwise(solutions))
    assert "is the most" in longest_context(PC, flags(""), min_tps=500).explanation
    assert "unknown" in longest_context(scenario_of(Gpu("Card", 16384)), flags(""), min_tps=5).explanation


def test_a_larger_file_that_loses_more_is_not_the_best_quant():
    plain, better = (match("Qwen3.5-27B").layout(quant) for quant in ("Q4_0", "IQ4_XS"))
    assert plain.size_bytes > better.size_bytes
    assert best_quant(scenario_of("RTX 3090"), flags("-c 8192"), [plain, better]).model is better


def test_no_better_quant_than_the_best_fits():
    layouts, config = [match("Qwen3.5-27B").layout(quant) for quant in USUAL_QUANTS], flags("-c 32768")
    solution = best_quant(DENSE, config, layouts)
    larger = [layout for layout in layouts if layout.size_bytes > solution.model.size_bytes]
    assert solution.fits
    assert {verdict(replace(DENSE, model=layout), config) for layout in larger} <= {"tight", "over"}
    assert best_quant(DENSE, config, layouts, min_tps=5).model in larger
    assert best_quant(DENSE, config, larger).explanation.startswith("Not even")
