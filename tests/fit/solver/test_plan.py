from dataclasses import replace

import pytest

from llamadial.errors import UserError
from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.solver.choice import choose, nearest, recommended
from llamadial.fit.solver.goals import fastest_placement
from llamadial.fit.solver.placement import Candidate, best_placement
from llamadial.fit.solver.point import point_of
from llamadial.fit.solver.request import Head, PlanRequest
from llamadial.fit.speed.turn import USES
from llamadial.hardware.machine import Gpu
from llamadial.models.catalogue import match
from llamadial.models.stand_in import stand_in_head
from tests.fit.plan_loads import served
from tests.support.scenarios import flags, scenario_of
from tests.support.serving import asynchronous

CARD = "RTX 4060 Ti 16GB"
MOE = scenario_of(CARD, ram_mib=65536)
DENSE = replace(MOE, model=match("Qwen3.5-27B").layout("IQ3_XXS"))


def planned(scenario, use, tokens, given=""):
    config = flags(given)
    return recommended(scenario, config, PlanRequest(USES[use], tokens, set(config.flags)))


def only_placed(scenario, use, tokens):
    solution = fastest_placement(scenario, flags(f"-c {tokens}"))
    return point_of(scenario, Candidate(solution.config, solution.estimate), USES[use])


@pytest.mark.parametrize("use", USES)
def test_a_smaller_cache_and_one_slot_keep_a_dense_model_on_the_card(use):
    point = planned(DENSE, use, 102400)
    assert (point.fits, point.uses_ram, point.estimate.cache_types) == (True, False, ("q8_0", "q8_0"))
    assert (point.estimate.shape.n_parallel, point.estimate.shape.n_ctx_slot) == (1, 102400)
    assert point.beats(only_placed(DENSE, use, 102400), 1.1)


def test_experts_in_ram_get_a_large_micro_batch_for_long_prompts_only():
    agent = planned(MOE, "agent", 65536)
    assert agent.estimate.shape.n_ubatch >= 2048
    assert agent.beats(only_placed(MOE, "agent", 65536), 1.2)
    assert planned(MOE, "chat", 65536).estimate.shape.n_ubatch <= 512


@pytest.mark.parametrize("use", USES)
def test_a_model_that_fits_with_room_keeps_its_cache(use):
    assert planned(scenario_of("RTX 4090", model="Llama-3.1-8B"), use, 65536).estimate.cache_types == ("f16", "f16")


@pytest.mark.parametrize(
    "given", ["-ctk f16", "-ctv q4_0", "-ub 128", "-b 1024", "-ngl 40", "-fa off", "-np 3", "-np 2 -kvu -ncmoe 30"]
)
def test_given_flags_stay_and_one_conversation_gets_its_context(given):
    for scenario in MOE, DENSE:
        point = planned(scenario, "agent", 20000, given)
        assert point.config.flags.items() >= flags(given).flags.items()
        assert point.fits
        assert 20000 <= point.estimate.shape.n_ctx_slot < 20256


def test_only_what_the_build_has_is_offered():
    small = replace(scenario_of("RTX 3060 12GB", model="Qwen3.6-27B-MTP"), engine=Engine(8000))
    assert planned(small, "agent", 65536).config.flags.keys().isdisjoint({"n-cpu-ffn", "spec-type"})
    assert (
        planned(scenario_of("RTX 5090", model="Qwen3.6-27B-MTP"), "chat", 32768).config.get("spec-type") == "draft-mtp"
    )


def test_a_smaller_cache_makes_room_for_drafting():
    scenario = scenario_of("RTX 3090", model="Qwen3.6-27B-MTP", ram_mib=65536)
    assert not planned(scenario, "agent", 122880, "--spec-type none -ctk f16").uses_ram
    point = planned(scenario, "agent", 122880)
    assert (point.config.get("spec-type"), point.estimate.cache_types) == ("draft-mtp", ("q8_0", "q8_0"))


def test_the_faster_card_goes_first_when_it_must_read_prompts_for_weights_in_ram():
    scenario = scenario_of("RTX 3060 12GB", "RTX 5090", model="Qwen3.5-122B-A10B", ram_mib=65536)
    point, kept = (planned(scenario, "agent", 131072, given) for given in ("", "-dev CUDA0,CUDA1"))
    assert (point.config.get("device").split(",")[0], kept.config.get("device")) == ("CUDA1", "CUDA0,CUDA1")
    assert point.beats(kept, 1.2)
    assert planned(replace(scenario, model=MOE.model), "agent", 131072).config.get("device") == "CUDA1"


def test_keys_that_would_break_a_family_are_never_chosen():
    llama = scenario_of("RTX 4060", model="Llama-3.1-8B", ram_mib=65536)
    qwen2 = replace(llama, model=replace(llama.model, architecture="qwen2"))
    assert [planned(one, "agent", 65536).estimate.cache_types[0] for one in (llama, qwen2)] == ["q4_0", "q8_0"]
    assert planned(qwen2, "agent", 65536, "-ctk q4_0 -ctv q4_0").quality.word == "heavy"


def test_an_input_to_embed_fits_in_one_micro_batch():
    scenario = scenario_of("RTX 4060", model="Qwen3-Embedding-0.6B")
    pooled = (planned(scenario, "documents", 4096, f"--embedding --pooling {how}") for how in ("mean", "last"))
    assert [point.estimate.shape.n_ubatch for point in pooled] == [4096, 512]


def test_a_card_of_unknown_speed_gets_the_same_advice_but_no_time():
    unknown = replace(DENSE, machine=replace(DENSE.machine, gpus=(Gpu("Mystery", 16380),)))
    point = planned(unknown, "chat", 102400)
    assert (point.speeds, point.uses_ram, point.estimate.cache_types) == (None, False, ("q8_0", "q8_0"))


def test_the_options_trade_time_against_loss_and_none_beats_another():
    quants = [match("Qwen3.5-35B-A3B").layout(quant) for quant in ("IQ1_M", "IQ3_XXS", "Q3_K_M", "Q6_K", "BF16")]
    options = choose(MOE, flags(""), PlanRequest(USES["agent"], 65536), quants, lambda: None).options
    assert list(options) == ["Recommended", "Fastest", "Best quality"]
    middle, fast, fine = options.values()
    assert middle.scenario.model is MOE.model
    assert fast.seconds < middle.seconds < fine.seconds
    assert 0.2 > fast.quality.mid > middle.quality.mid > fine.quality.mid
    assert all(point.fits for point in options.values())


def options_of(card, model, quant, use, tokens):
    scenario = replace(scenario_of(card, ram_mib=65536), model=match(model).layout(quant))
    quants = [match(model).layout(other) for other in ("Q2_K", "Q3_K_S", "IQ4_XS", "Q6_K")]
    return choose(scenario, flags(""), PlanRequest(USES[use], tokens), quants, lambda: None).options


def test_a_file_that_overflows_the_card_gets_the_best_that_does_not_and_nothing_too_slow():
    options = options_of(CARD, "Qwen3.5-27B", "Q4_K_M", "agent", 65536)
    assert options["Recommended"].uses_ram
    assert {point.scenario.model.quant for point in options.values() if point.is_whole} & {"Q3_K_S", "IQ4_XS"}
    assert all(point.speeds.decode.mid >= 8 for point in list(options.values())[1:])


def test_weights_in_ram_are_pinned_only_where_it_has_room():
    assert planned(MOE, "agent", 65536).config.get("load-mode") == "none"
    assert planned(replace(MOE, engine=Engine(9222)), "agent", 65536).config.get("mmap") == "false"
    for scenario in scenario_of(CARD, ram_mib=12000), scenario_of(CARD), scenario_of("RTX 5090", ram_mib=65536):
        assert "load-mode" not in planned(scenario, "agent", 65536).config.flags


def test_like_cards_work_on_each_layer_together_where_the_build_can():
    twins = scenario_of("RTX 5060 Ti 16GB", "RTX 5060 Ti 16GB", model="Qwen3.5-27B")
    assert planned(twins, "chat", 32768).config.get("split-mode") == "tensor"
    vulkan = replace(twins, machine=replace(twins.machine, backend="vulkan"))
    for scenario in replace(twins, engine=Engine(8000)), vulkan:
        assert "split-mode" not in planned(scenario, "chat", 32768).config.flags


def test_a_long_document_gets_the_largest_micro_batch():
    assert planned(MOE, "documents", 65536).estimate.shape.n_ubatch == 8192


def test_a_separate_head_drafts_for_a_file_without_mtp_blocks():
    scenario = scenario_of("RTX 3090", model="Qwen3.5-27B")
    head = Head(stand_in_head(scenario.model, "mtp"), {"spec-draft-model": "mtp.gguf"})
    point = recommended(scenario, flags(""), PlanRequest(USES["chat"], 16384, head=head))
    assert (point.config.get("spec-draft-model"), point.scenario.draft) == ("mtp.gguf", head.layout)
    assert point.beats(planned(scenario, "chat", 16384), 1.2)


def test_fastest_takes_no_far_worse_quant_for_a_little_time():
    assert "Fastest" not in options_of("RTX 4090", "Llama-3.1-8B", "Q4_K_M", "chat", 16384)
    assert options_of("RTX 3090", "Qwen3.5-27B", "BF16", "chat", 32768)["Fastest"].scenario.model.quant == "IQ4_XS"


def test_best_quality_needs_no_download_where_a_larger_cache_does_as_well():
    options = options_of("RTX 3090", "Gemma-4-31B", "Q4_K_M", "chat", 81920)
    first, finest = options["Recommended"], options["Best quality"]
    assert (finest.scenario.model, finest.estimate.cache_types) == (first.scenario.model, ("f16", "f16"))
    assert finest.quality.mid < first.quality.mid


def test_when_nothing_holds_the_context_the_longest_that_fits_comes_nearest():
    cramped = scenario_of("RTX 4060", model="Llama-3.1-8B", ram_mib=1500)
    point = nearest(cramped, flags(""), PlanRequest(USES["chat"], 131072))
    assert point.fits
    assert 16384 < point.estimate.shape.n_ctx_slot < 131072
    assert not planned(cramped, "chat", point.estimate.shape.n_ctx_slot + 4096).fits


def test_a_context_beyond_training_is_stretched_within_reason():
    scenario = scenario_of("RTX 5090", model="Llama-3.1-8B")
    assert planned(scenario, "chat", 200000).estimate.shape.n_ctx_slot >= 200000
    for tokens in -5, 10, 10**7:
        with pytest.raises(UserError, match="makes no sense"):
            planned(scenario, "chat", tokens)


@pytest.mark.parametrize("model", ["Qwen3.5-35B-A3B", "Gemma-4-31B"])
@pytest.mark.parametrize("cards", [("RTX 3060 12GB", "RTX 3090"), ("RTX 4060", "RTX 4060", "RTX 3060 12GB")])
def test_the_quick_split_is_within_two_steps_of_the_exact_one(model, cards):
    scenario, config = scenario_of(*cards, model=model), flags("-c 200000")
    exact, quick = (best_placement(scenario, config, (), None, None, quick).config for quick in (False, True))
    assert estimate(scenario, quick).verdict == "fits"
    assert all(abs(quick.integer(flag, 0) - exact.integer(flag, 0)) <= 2 for flag in ("n-cpu-moe", "n-gpu-layers"))


@pytest.mark.parametrize(
    ("model", "cards", "use", "tokens"),
    [
        ("tiny-dense-Q8_0", ["RTX 3060:200"], "chat", 32768),
        ("tiny-hybrid-moe-Q4_K_M", ["RTX 3060:4240:4000"], "agent", 16384),
        ("tiny-dense-Q8_0", ["RTX 3090:220", "RTX 3060:190"], "documents", 32768),
    ],
)
@asynchronous
async def test_a_real_server_keeps_the_margin_and_reads_a_long_prompt(
    server_binary, gpus, skeleton, model, cards, use, tokens
):
    gpus(*cards)
    option, read, free_mib, _ = await served(skeleton(model), use, tokens, margin_mib=16)
    assert option.fits
    assert read > option.launch.estimate.shape.n_ubatch
    assert free_mib >= 16
