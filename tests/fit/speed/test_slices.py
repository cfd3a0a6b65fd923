from collections import Counter
from dataclasses import replace

import pytest

from llamadial.base.units import MIB
from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.speed import decode_speed, prefill_speed
from llamadial.fit.speed.calibration import factors_from
from llamadial.fit.speed.measured import lesson_from_speed, lessons_from_slice
from llamadial.fit.speed.slices import slice_of, without_last_ffn
from llamadial.hardware.pcie import with_pcie
from llamadial.models.catalogue import match
from tests.support.scenarios import flags, scenario_of

PC = scenario_of("RTX 4090", ram_bandwidth=60)
SLOWER = replace(PC, machine=replace(with_pcie(PC.machine, [8]), ram_bandwidth=30))


def speeds(scenario, text, lessons=()):
    scenario, config = replace(scenario, speed_factors=factors_from(lessons)), flags(f"-c 8192 -np 1 -b 512 {text}")
    return [speed(scenario, config, estimate(scenario, config)) for speed in (prefill_speed, decode_speed)]


def mids(*arguments):
    return [speed.mid for speed in speeds(*arguments)]


def probed(believed, real, placements=("", "-cmoe", "-cmoe --load-mode none")):
    """What a probe teaches on a machine that is believed to be one and is really the other."""
    piece, lessons = slice_of(believed.model, 2560 * MIB), []
    for text in placements:
        prefill, decode = (
            mids(replace(real, model=without_last_ffn(piece)), text)[0],
            mids(replace(real, model=piece), text)[1],
        )
        config = flags(f"-c 8192 -np 1 -b 512 {text}")
        lessons += lessons_from_slice(believed.model, replace(believed, model=piece), config, prefill, decode, 0)
    return lessons


def test_a_slice_has_each_sort_of_block_with_its_real_shapes_and_no_mtp():
    model = match("Qwen3.6-35B-A3B-MTP").layout()
    piece = slice_of(model, 2560 * MIB)
    assert {bool(block.heads) for block in piece.blocks} == {False, True} and not piece.n_mtp
    for own, real in zip(piece.blocks, model.blocks, strict=False):
        assert {name: one.shape for name, one in own.tensors.items()} == {n: t.shape for n, t in real.tensors.items()}
    assert piece.n_vocab / model.n_vocab == pytest.approx(piece.n_blocks / 40, rel=0.01)


def test_a_slice_does_not_take_the_better_types_of_the_first_blocks_alone():
    model = match("Llama-3.1-8B").layout("Q4_K_M")
    first, own = (
        Counter(block.tensors["ffn_down.weight"].type for block in layout.blocks[:2])
        for layout in (model, slice_of(model, 1280 * MIB, 3))
    )
    assert (first, own) == ({"q6_k": 2}, {"q4_k": 1, "q6_k": 1})


def test_a_large_moe_gives_up_experts_to_fit():
    piece = slice_of(match("gpt-oss-120b").layout(), 1280 * MIB)
    assert (piece.n_experts, piece.n_experts_used) == (16, 4) and piece.size_bytes < 1280 * MIB
    assert piece.blocks[0].tensors["ffn_up_exps.weight"].shape == (2880, 2880, 16)


@pytest.mark.parametrize("text", ["", "-ncmoe 15", "-cmoe --load-mode none", "-ncmoe 30 -b 2048 -ub 2048"])
def test_three_placements_of_a_slice_give_the_whole_model_at_any(text):
    assert mids(PC, text, probed(PC, SLOWER)) == pytest.approx(mids(SLOWER, text), rel=0.08)


def test_a_probe_calibrates_models_of_any_size_but_only_on_its_kind_of_build():
    believed, real = (scenario_of(model="Qwen3.5-27B", ram_bandwidth=gbps, cores=8) for gbps in (60, 6))
    lessons, small = probed(believed, real, [""]), replace(believed, model=match("Qwen3.5-0.8B").layout())
    own, other = speeds(believed, "", lessons)[1], speeds(small, "", lessons)[1]
    assert own.mid == pytest.approx(mids(real, "")[1], rel=0.05) and own.calibrated
    assert other.mid < mids(small, "")[1] / 4 and not other.calibrated
    conda = replace(believed, engine=Engine(blas=True))
    assert speeds(conda, "", lessons) == speeds(conda, "")


def test_a_measurement_of_the_model_itself_beats_its_probe():
    config = flags("-c 8192 -np 1 -b 512")
    lessons = [lesson_from_speed(PC, config, estimate(PC, config), "decode", 100), *probed(PC, PC)]
    measured, only_probed = speeds(PC, "", lessons)[1], speeds(PC, "", lessons[1:])[1]
    assert measured.mid == pytest.approx(100) and measured.high / measured.low < only_probed.high / only_probed.low
