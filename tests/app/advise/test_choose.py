from dataclasses import replace
from functools import cache

import msgspec
import pytest

from llamadial.app.advise.choose import Chooser
from llamadial.app.advise.recommend import recommend
from llamadial.app.advise.survey import Survey, survey
from llamadial.app.advise.whatif import Upgrade
from llamadial.app.host.settings import SETTINGS
from llamadial.config.argv import from_args
from llamadial.fit.ability.abilities import Written
from llamadial.fit.engine import Engine
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Machine, with_ram
from llamadial.models import catalogue

FEW = "Qwen3.8-Flash-Next", "Qwen3.8-27B", "Qwen3.6-35B-A3B", "Qwen3.5-9B"


def pc_of(card, mib, ram_gib, names=None, backend="cuda"):
    machine = Machine((gpu_named(card, mib, 600),) if card else (), backend, windows=False, hypothetical=True)
    rows = tuple(row for row in catalogue.bundled() if names is None or row.name in names)
    return Survey(with_ram(machine, ram_gib * 1024), Engine(), rows)


def advice_of(pc, use="agent", tokens=None):
    chooser = Chooser(pc, use, tokens)
    return chooser.with_others(chooser.advice())


@cache
def on_a_3090():
    return advice_of(pc_of("RTX 3090", 24576, 64, FEW))


@pytest.mark.parametrize(
    ("pc", "name"),
    [
        (pc_of("", 0, 8), "Qwen3.5-4B"),
        (pc_of("RTX 3060", 12288, 32), "Qwen3.6-35B-A3B"),
        (pc_of("RTX 4060 Ti", 16380, 64, FEW), "Qwen3.8-27B"),
        (pc_of("RTX 3090", 24576, 64), "Qwen3.8-27B"),
        (pc_of("Radeon 8060S", 122880, 128, backend="vulkan"), "Qwen3.8-Flash-Next"),
    ],
)
def test_an_agents_pick_is_what_owners_run_and_leaves_ram_for_the_system(pc, name):
    picks = Chooser(pc, "agent").advice().picks
    assert picks[0].name == name
    assert all(pick.preview.verdict == "fits" and pick.preview.context >= 65536 for pick in picks)
    assert all(pick.ram_mib < pc.machine.ram_mib - 3072 for pick in picks)


def test_the_three_picks_keep_their_promises():
    best, faster, strongest = on_a_3090().picks
    assert [pick.name for pick in on_a_3090().models] == [*(FEW[index] for index in (1, 2, 0, 3))]
    assert faster.seconds * 2 <= best.seconds < strongest.seconds
    assert faster.ability.mid < best.ability.mid < strongest.ability.mid
    assert (best.preview.context, best.effort, best.bits) == (131072, "xhigh", 4)
    flags = from_args(best.args).flags
    assert (flags["reasoning"], flags["chat-template-kwargs"]) == ("on", '{"reasoning_effort":"xhigh"}')
    assert (flags["hf-repo"], flags["mmproj-auto"]) == (best.spec, "false")


def test_a_model_that_the_build_cannot_load_is_no_pick_and_names_the_build():
    advice = advice_of(replace(pc_of("RTX 3090", 24576, 64, FEW), engine=Engine(9222)))
    assert FEW[0] not in [pick.name for pick in advice.picks]
    assert advice.others[0].name == FEW[0] and "build 10666 or later" in advice.others[0].obstacle
    assert advice.notes[0].startswith(f"{FEW[0]} would be the strongest. It needs llama.cpp build 10666")


def test_a_download_must_fit_the_disk_and_what_has_arrived_counts():
    pc, best = replace(pc_of("RTX 3090", 24576, 64, FEW[1:]), free_disk=7 * 2**30), on_a_3090().picks[0]
    advice = Chooser(pc, "agent").advice()
    assert [pick.name for pick in advice.picks] == ["Qwen3.5-9B"]
    assert "7.0 GiB is free" in advice.notes[0]
    resumed = Chooser(replace(pc, arrived={best.spec: best.size - 2**30}), "agent").advice().picks[0]
    assert (resumed.spec, resumed.missing) == (best.spec, 2**30)


def test_long_replies_measured_here_lower_the_effort():
    written = tuple((Written("qwen 3 8 27 b", effort, "agent"), n) for effort, n in (("xhigh", 9000), ("medium", 600)))
    best = Chooser(replace(pc_of("RTX 3090", 24576, 64, FEW[1:2]), written=written), "agent").advice().picks[0]
    assert (best.effort, best.basis) == ("medium", "measured here")


def test_files_here_need_no_download_and_an_unrated_one_is_still_planned(skeleton, tmp_path):
    for name in "Qwen3.5-35B-A3B-Q4_K_M", "tiny-dense-Q8_0":
        (tmp_path / f"{name}.gguf").symlink_to(skeleton(name))
    with SETTINGS.edit() as settings:
        settings.model_folders = [str(tmp_path)]
    few = pc_of("RTX 3090", 24576, 64, ["Qwen3.5-35B-A3B"])
    pc = replace(survey(few.machine, Engine()), rows=few.rows)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(pc), type=Survey) == pc
    here, unrated = recommend(pc, "chat", 8192, every=True).models
    assert (here.missing, here.config.get("model")) == (0, str(tmp_path / "Qwen3.5-35B-A3B-Q4_K_M.gguf"))
    assert (unrated.name, unrated.ability, unrated.label, unrated.preview.verdict) == ("tiny-dense", None, None, "fits")


def test_an_answer_is_kept_until_the_pc_changes(monkeypatch):
    pc = pc_of("RTX 3090", 24576, 64, FEW[3:])
    first = recommend(pc, "chat", every=True)
    monkeypatch.delattr("llamadial.app.advise.recommend.Chooser")
    assert recommend(pc, "chat", every=True) == first
    with pytest.raises(NameError):
        recommend(replace(pc, margin_mib=513), "chat")


def test_an_unknown_card_gets_picks_without_times_and_a_tiny_pc_gets_none():
    (best, *_) = Chooser(pc_of("Future 9000", 24576, 32, FEW[1:]), "agent").advice().picks
    assert (best.name, best.seconds, best.preview.speed) == ("Qwen3.8-27B", None, None)
    advice = advice_of(pc_of("", 0, 1))
    assert not advice.models and advice.notes[0].startswith("No model fits")


def test_an_upgrade_keeps_the_desktop_and_the_slot_and_each_card_has_its_own_link():
    old = replace(gpu_named("RTX 3060", 12288, 900), pcie=7.9)
    machine = Machine((old,), ram_mib=32000, ram_busy_mib=7000, ram_bandwidth=40)
    after = Upgrade((gpu_named("RX 7900 XTX", 24560),), gpu_named("RTX 3090", 24576), 32768).applied(machine)
    assert [(gpu.name, gpu.busy_mib, gpu.pcie) for gpu in after.gpus] == [
        ("RTX 3090", 900, 7.9),
        ("RX 7900 XTX", 0, 31.5),
    ]
    assert (after.backend, after.ram_mib, after.ram_busy_mib, after.ram_bandwidth) == ("vulkan", 64768, 7000, 40)
