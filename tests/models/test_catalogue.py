import pytest
from msgspec.structs import replace

from llamadial.app.host.models.quants import all_variants, variant_in
from llamadial.errors import UserError
from llamadial.fit.estimate import estimate
from llamadial.fit.speed.traffic import active_size
from llamadial.hardware.machine import Gpu
from llamadial.models.catalogue import entries, match
from llamadial.models.layout import load_layout
from llamadial.models.quants import USUAL_QUANTS
from tests.support.scenarios import flags, scenario_of

# As reported in public llama.cpp logs: tensors, billions of parameters, and one file's GiB.
REPORTED = [
    ("Qwen3.5-35B-A3B", 733, 34.66, "Q8_0", 34.36),
    ("Qwen3.6-35B-A3B", 733, 34.66, "UD-Q4_K_XL", 20.81),
    ("Qwen3.6-35B-A3B-MTP", 753, 35.51, "UD-Q4_K_S", 19.91),
    ("Qwen3.5-122B-A10B", 879, 122.11, "Q4_K_M", 71.27),
    ("Qwen3.5-27B", 851, 26.90, "Q3_K_M", 12.57),
    ("Qwen3.6-27B", 851, 26.90, "UD-Q8_K_XL", 32.89),
    ("Qwen3.6-27B-MTP", 866, 27.32, "UD-Q4_K_XL", 16.67),
    ("Qwen3.5-9B", 427, 8.95, "Q8_0", 8.86),
    ("Qwen3-30B-A3B", 579, 30.53, "BF16", 56.89),
    ("Gemma-4-26B-A4B", 658, 25.23, "UD-Q4_K_XL", 15.90),
    ("Gemma-4-31B", 833, 30.70, "BF16", 57.18),
    ("gpt-oss-20b", 459, 20.91, "Q4_K_M", 10.81),
    ("gpt-oss-120b", 687, 116.83, "MXFP4", 59.02),
    ("GLM-4.7-Flash", 844, 29.94, "BF16", 55.79),
    ("Llama-3.1-8B", 292, 8.03, "Q4_0", 4.33),
]
# Files whose every type is known, so that the shapes alone must give their published size.
PLAIN = ("Q8_0", "MXFP4")


@pytest.mark.parametrize(("name", "tensors", "billions", "quant", "gib"), REPORTED)
def test_layouts_match_the_published_files(name, tensors, billions, quant, gib):
    layout = match(name).layout(quant)
    assert (len(layout.tensors), round(layout.n_params / 1e9, 2), layout.quant) == (tensors, billions, quant)
    assert layout.size_bytes / 2**30 == pytest.approx(gib, rel=0.035)


@pytest.mark.parametrize("name", ["Qwen3.6-35B-A3B-MTP-Q4_K_M", "gemma-4-26B-A4B-Q4_K_M", "GLM-4.7-Flash-Q4_K_M"])
def test_blocks_cache_what_those_of_a_loadable_file_do(name, skeleton):
    def caches(layout):
        return [(b.kv_heads, b.key_length, b.value_length, b.window, b.state_size) for b in layout.blocks]

    assert caches(match(name).layout()) == caches(load_layout(skeleton(name)))


def test_every_entry_is_approximate_and_found_by_its_name_and_repository():
    for entry in entries():
        assert entry.layout().approximate
        assert match(entry.name) is entry
        assert match(f"{entry.repo}/{entry.file_name()}") is entry


@pytest.mark.parametrize("entry", [entry for entry in entries() if entry.repo], ids=lambda entry: entry.name)
def test_a_row_is_as_large_as_its_published_files_and_can_be_priced(entry):
    assert entry.default_quant in entry.quants
    assert entry.least_build
    for quant, size in entry.quants.items():
        assert entry.layout(quant).size_bytes == pytest.approx(size, rel=0.005)
    unadjusted = replace(entry, files={})
    for quant in entry.quants.keys() & PLAIN:
        assert unadjusted.layout(quant).size_bytes == pytest.approx(entry.quants[quant], rel=0.025)
    assert unadjusted.layout().size_bytes == pytest.approx(entry.quants[entry.default_quant], rel=0.11)
    priced = estimate(scenario_of(Gpu("Card", 400_000), model=entry.name), flags("-c 8192 -np 1 -ngl 999"))
    assert priced.verdict == "fits"


def test_inkling_caches_each_pass_and_its_buffer_grows_with_context_times_micro_batch():
    """As published: 26.07B parameters, 32 KiB a token, and 240 MiB for the windows of 40 sliding passes."""
    scenario = scenario_of(Gpu("Card", 80_000), model="Inkling-2-Mini")

    def card(context, ubatch):
        return estimate(scenario, flags(f"-c {context} -ub {ubatch} -np 1 -ngl 99")).gpus[0]

    assert round(scenario.model.n_params / 1e9, 2) == 26.07
    assert card(32768, 512).cache_mib == 1024 + 240
    assert card(65536, 256).compute_mib == pytest.approx(card(32768, 512).compute_mib, rel=0.02)
    assert card(89600, 1024).compute_mib > 16 * 1024
    assert active_size(scenario.model)[0] == pytest.approx(3.99e9, rel=0.05)


def test_only_published_quants_are_offered_where_the_repository_lacks_the_usual_ones():
    first = variant_in(flags("-hf ggml-org/Inkling-2-Mini-GGUF:IQ4_NL"))
    (variants,) = all_variants(first)
    assert [variant.layout for variant in variants] == list(map(match("Inkling-2-Mini").layout, ("IQ4_NL", "Q8_0")))


def test_sizes_follow_the_quant():
    entry = entries()[0]
    assert entry.layout(USUAL_QUANTS[0]).size_bytes < entry.layout().size_bytes < entry.layout("q8_0").size_bytes
    assert entry.layout() is entry.layout(entry.default_quant)
    with pytest.raises(UserError, match="not a quant"):
        entry.layout("tiny")


def test_the_projector_has_the_published_size():
    projector = match("Qwen3.5-35B-A3B").projector()
    assert (projector.is_projector, len(projector.tensors)) == (True, 334)
    assert projector.size_bytes / 2**20 == pytest.approx(860.98, rel=0.005)
    assert match("gpt-oss-20b").projector() is None


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Qwen3.6-35B-A3B-Heretic-Q4_K_M.gguf", "Qwen3.6-35B-A3B"),
        ("unsloth/Qwen3.6-27B-MTP-GGUF:Q4_K_M", "Qwen3.6-27B-MTP"),
        ("Qwen3.6-35B-A3B (MTP build)", "Qwen3.6-35B-A3B-MTP"),
        ("Gemma 4 26B-A4B QAT UD-Q4_K_XL (unsloth)", "Gemma-4-26B-A4B"),
        (r"C:\models\qwen3_5_9b-q8_0.gguf", "Qwen3.5-9B"),
        ("Qwen3.6-40B-FF6core-Deck-Eleanor-H-Uncen-NEO-MAX-MTP-Q8_0.gguf", "Qwen3.6-40B"),
        ("GLM-4.7-Flash-REAP-23B-A3B-Q4_K_M.gguf", None),
        ("unsloth/DeepSeek-V4-Flash-0731-GGUF:UD-IQ2_M", "DeepSeek-V4-Flash-0731"),
        ("NVIDIA-Nemotron-3.5-Lightning-30B-A3B-Q4_0.gguf", "Nemotron-3.5-Lightning-30B-A3B"),
        ("Qwen3.5-27B-A3B", None),
        ("Llama-3.1-70B", None),
        ("", None),
    ],
)
def test_matches_names_as_people_write_them(text, name):
    assert getattr(match(text), "name", None) == name
