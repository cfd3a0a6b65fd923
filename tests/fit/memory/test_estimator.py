"""The estimate against recorded loads, and the rules that no recording here can show."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llamadial.config.config import Config
from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.result import HOST
from llamadial.hardware.machine import Gpu
from llamadial.models.gguf import Header
from llamadial.models.layout import layout_of
from tests.fit.memory_accuracy import RECORDINGS, layout, scored
from tests.support.scenarios import flags, scenario_of

ONE, TWO = scenario_of("RTX 5090"), scenario_of("RTX 4090", "RTX 5090")
OLDER = replace(ONE, engine=Engine(9222))
TURBO = replace(ONE, engine=Engine(fork="turboquant"))
MTP = scenario_of("RTX 5090", model="Qwen3.6-35B-A3B-MTP")
STATE = 62.8125  # one slot's recurrent state in the 35B models
YARN = "--rope-scaling yarn --yarn-orig-ctx 262144 --rope-scale 1.72"


def priced(text, scenario=ONE):
    return estimate(scenario, flags(text))


@pytest.mark.parametrize("name", [*RECORDINGS, "reported"])
def test_accuracy(name):
    score = scored(name)
    assert score.inexact == []
    assert score.median <= 16 and score.ninetieth <= 128
    assert score.far_too_low <= 0.02


@pytest.mark.parametrize(
    ("scenario", "text", "slot"),
    [
        (ONE, "-c 450000 -np 1", 262144),
        (ONE, f"-c 450000 -np 1 {YARN}", 450048),
        (OLDER, f"-c 450000 -np 1 {YARN}", 262144),
        (OLDER, "-c 450000 -np 1 --override-kv qwen35moe.context_length=int:500000", 450048),
        (TURBO, "-c 450000 -np 1", 450048),
        (ONE, "-c 65536 --kv-unified-per-slot 8192", 8192),
    ],
)
def test_what_a_slot_gets(scenario, text, slot):
    assert priced(text, scenario).shape.n_ctx_slot == slot


@pytest.mark.parametrize(("env", "k", "mib"), [({}, "q8_0", 3193), ({"TURBO_AUTO_ASYMMETRIC": "0"}, "turbo3", 1717)])
def test_the_turboquant_fork_keeps_k_at_q8_0_unless_told_not_to(env, k, mib):
    found = estimate(TURBO, Config(flags("-c 450000 -np 1 -ctk turbo3 -ctv turbo3").flags, env))
    assert (found.cache_types, round(found.gpus[0].cache_mib - STATE)) == ((k, "turbo3"), mib)


def test_the_first_override_that_matches_wins():
    kept = priced(r"-c 4096 -ot blk\.0\.=CUDA0 -ncmoe 2")
    assert [layer.experts for layer in kept.layers[:3]] == [0, HOST, 0]
    assert priced(r"-c 4096 -ncmoe 2 -ot blk\.0\.=CUDA0").layers[0].experts == HOST


@pytest.mark.parametrize("text", ["-sm none -mg 1", "-dev CUDA1", "-ts 0,1"])
def test_one_card_of_two(text):
    idle, used = priced(f"-c 4096 {text}", TWO).gpus
    assert idle.weights_mib == 0 and used.weights_mib == priced("-c 4096").gpus[0].weights_mib


def test_a_cache_kept_in_ram():
    on, off = priced("-c 65536 -np 1"), priced("-c 65536 -np 1 -nkvo")
    assert (on.gpus[0].cache_mib, off.gpus[0].cache_mib, off.host.cache_mib) == (1280 + STATE, 0, 1280 + STATE)


@pytest.mark.parametrize(("engine", "copies"), [(Engine(9222), 17), (Engine(), 4)])
def test_drafting_multiplies_the_recurrent_state(engine, copies):
    [use] = priced("-c 65536 -np 1 --spec-type draft-mtp", replace(MTP, engine=engine)).gpus
    assert use.cache_mib == 1280 + copies * STATE and use.draft_mib > 128


def test_cuda_unpacks_a_quantised_cache_and_vulkan_does_not():
    text, vulkan = "-c 262144 -np 1 -ctk q8_0 -ctv q8_0", scenario_of("RTX 5090", backend="vulkan")
    assert priced(text).gpus[0].compute_mib - priced(text, vulkan).gpus[0].compute_mib == pytest.approx(512, abs=40)
    assert priced(text, OLDER).gpus[0].overhead_mib - priced(text).gpus[0].overhead_mib == 512


def test_scratch_grows_with_the_micro_batch_and_without_flash_attention_with_the_context():
    assert [priced(f"-c 65536 -b 4096 -ub {size}").gpus[0].scratch_mib for size in (512, 4096)] == [16, 78]
    [short], [long] = (priced(f"-c {size} -np 1 -fa off").gpus for size in (16384, 32768))
    assert short.scratch_mib == long.scratch_mib and long.overhead_mib - short.overhead_mib == 256


def test_a_quantised_v_turns_flash_attention_on_where_it_has_no_kernel():
    text = "-c 4096 -ctk iq4_nl -ctv iq4_nl"
    assert priced(text).flash_attn and priced(text).verdict == "fits" and priced(text, OLDER).verdict == "invalid"


@pytest.mark.parametrize(("scenario", "n_ctx"), [(ONE, 2 * 262144), (OLDER, 262144)])
def test_fit_gives_each_slot_the_trained_length(scenario, n_ctx):
    assert priced("--fit on -np 2 -ctk q4_0 -ctv q4_0", scenario).shape.n_ctx == n_ctx


def test_a_lazily_read_table_stays_on_disk():
    gemma, text = replace(ONE, model=layout("gemma-4-E4B-Q4_K_M")), "-c 4096 -ot per_layer_token_embd=CUDA0"
    loaded, lazy = priced(text, gemma), priced(f"{text} -lzm on", gemma)
    assert loaded.gpus[0].weights_mib - lazy.gpus[0].weights_mib == 1512
    assert loaded.host.weights_mib == lazy.host.weights_mib


def test_fewer_image_tokens_shrink_the_projector():
    seeing = replace(ONE, projector=layout("mmproj-Qwen3.5-35B-A3B-F16"))
    [whole], [small] = (priced(f"-c 4096 {text}", seeing).gpus for text in ("", "--image-max-tokens 529"))
    weights = seeing.projector.size_bytes / 2**20
    assert whole.projector_mib - weights == pytest.approx(4 * (small.projector_mib - weights))


def test_a_head_needs_its_own_method():
    found = priced("-c 4096 --spec-type draft-simple", replace(ONE, draft=layout("dflash-Qwen3.5-35B-A3B-Q4_K_M")))
    assert found.verdict == "invalid" and "Use --spec-type draft-dflash" in found.problem


def test_unified_memory_is_counted_once():
    halo = scenario_of(Gpu("Radeon 8060S", 32768, integrated=True), ram_mib=32768, backend="vulkan")
    found = priced("-c 65536", halo)
    assert found.host_spare_mib == pytest.approx(32768 - found.gpus[0].need_mib - found.host.need_mib)
    assert priced("-c 65536", replace(halo, machine=replace(halo.machine, ram_busy_mib=14000))).verdict == "over"


def test_ram_grows_by_the_checkpoints_and_the_prompt_cache():
    assert priced("-c 8192 -np 2").host.growth_mib == 2 * 32 * STATE + 8192
    assert priced("-c 8192 -np 2 --ctx-checkpoints 0 --cache-ram 0").host.growth_mib == 0


@pytest.mark.parametrize(
    ("scenario", "text"), [(ONE, "--pooling cls"), (ONE, "--pooling mean -ub 768"), (OLDER, "--pooling mean")]
)
def test_three_slots_of_embeddings_that_do_start(scenario, text):
    assert priced(f"-c 8192 -np 3 --embeddings {text}", scenario).problem == ""


def test_what_is_not_known_is_marked():
    metadata = {key.replace("qwen35moe", "novel"): value for key, value in ONE.model.metadata.items()}
    novel = layout_of([Header(metadata | {"general.architecture": "novel"}, ONE.model.tensors)], "novel")
    assert any("“novel” is not known" in why for why in priced("-c 4096", replace(ONE, model=novel)).approximate)
    assert any("“q3_x” is not known" in why for why in priced("-c 4096 -ctk q3_x").approximate)
    assert any("runs on the CPU" in why for why in priced("-c 4096 -ctk iq4_nl -ctv iq4_nl").approximate)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("-ctv q8_0 -fa off", "needs flash attention"),
        ("-np 1000", "at most 256 slots"),
        ("-np 3 --embeddings --pooling mean", "3 slots divide the micro-batch of 512"),
        ("-dev CUDA7", "CUDA7"),
        ("-ot (=CPU", "("),
        ("--spec-type draft-mtp", "no MTP blocks"),
        ("--override-kv a=b", "--override-kv takes"),
    ],
)
def test_what_llama_cpp_refuses_is_invalid(text, cause):
    found = priced(f"-c 4096 {text}")
    assert found.verdict == "invalid" and cause in found.problem


def test_a_pattern_that_takes_for_ever_is_refused():
    found = priced(r"-c 4096 -ot ^(.|.|.)*(.|.)*[!#]=CPU")
    assert found.verdict == "invalid" and "too long" in found.problem


@given(st.integers(0, 45), st.integers(0, 45), st.integers(0, 9), st.integers(1, 9))
def test_placement_moves_weights_and_loses_none(layers, experts, first, second):
    found = priced(f"-c 4096 -ngl {layers} -ncmoe {experts} -ts {first},{second}", TWO)
    total = found.host.weights_mib + sum(use.weights_mib for use in found.gpus)
    assert total == pytest.approx(TWO.model.size_bytes / 2**20, abs=1)
