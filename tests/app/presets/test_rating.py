import pytest

from llamadial.app.presets.rating import Judge
from llamadial.fit.engine import Engine
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Machine
from llamadial.zoo.format.listing import Entry
from llamadial.zoo.format.preset import ModelFile, Preset
from llamadial.zoo.store import model_index


def rated(file, **flags):
    judge = Judge(Machine((gpu_named("RTX 3090", 24576),), ram_mib=65536), {"": Engine()})
    flags = {name.replace("_", "-"): value for name, value in flags.items()}
    return judge.rate(Entry(Preset(name="A", model=ModelFile(file=file), flags=flags), "Club"))


@pytest.mark.parametrize(
    ("file", "flags", "verdict"),
    [
        ("Novel-1.0-9b-Q4_K_M.gguf", {}, "fits"),
        ("Novel-27B-Q5_K_M.gguf", {}, None),
        ("Novel-35B-A3B-Q8_0.gguf", {}, "over"),
        ("Novel-35B-A3B-Q8_0.gguf", {"n_cpu_moe": "20"}, None),
        ("Novel-35B-A3B-Q8_0.gguf", {"n_gpu_layers": "all"}, "over"),
        ("Novel-35B-A3B-Q8_0.gguf", {"n_gpu_layers": "auto"}, None),
        ("Novel-Flash-Q8_0.gguf", {}, None),
    ],
)
def test_an_unknown_model_is_judged_by_its_name_only_where_that_is_clear(file, flags, verdict):
    rating = rated(file, **{"n_gpu_layers": "99"} | flags)
    assert (rating.verdict, rating.estimate) == (verdict, None)


def test_a_quant_that_is_only_assumed_is_named():
    rating = rated("Qwen3.5-9B-Compact.gguf")
    assert "priced as the catalogue's Q4_K_M" in rating.caveat
    assert rating.quality is None


def test_filling_the_card_by_fit_is_no_sign_of_suiting_it():
    spilt, whole = (rated("Qwen3.5-27B-Q4_K_M.gguf", ctx_size=size, fit="on") for size in ("262144", "8192"))
    assert rated("Qwen3.5-9B-Q4_K_M.gguf", ctx_size="8192").rank < whole.rank < spilt.rank


def test_the_next_step_is_launch_only_for_a_preset_that_would_start(skeleton):
    assert rated("Qwen3.5-9B-Q4_K_M.gguf", ctx_size="8192").next_step == "find"
    model_index.remember(path := skeleton("tiny-dense-Q8_0"))
    here, other_quant = rated(path.name, ctx_size="512"), rated("tiny-dense-Q4_K_M.gguf")
    assert (here.next_step, here.substitute) == ("launch", None)
    assert (other_quant.next_step, other_quant.substitute) == ("refit", path)
    assert rated(path.name, cache_type_v="q8_0", flash_attn="off").next_step == "refit"
