"""Builds that are newer than any recording, by what others report of them."""

from dataclasses import replace

import pytest

from llamadial.fit.advice.companions import unused_draft
from llamadial.fit.drafting import drafting_of
from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.estimator import main_context
from llamadial.fit.scenario import Scenario
from llamadial.hardware.machine import Gpu, Machine
from tests.fit.memory_accuracy import layout
from tests.support.scenarios import flags, scenario_of

CARD = Gpu("Card", 48_000)


@pytest.mark.parametrize("kind", ["draft-dflash2", "draft-lilicorr", "draft-of-next-year"])
def test_a_newer_name_for_a_draft_head_is_priced_as_that_head(kind):
    model, draft = layout("Qwen3.6-35B-A3B-MTP-Q4_K_M"), layout("dflash-Qwen3.5-35B-A3B-Q4_K_M")
    scenario, config = (
        Scenario(model, Machine((CARD,), "cuda"), Engine(12400), draft=draft),
        flags(f"--spec-type {kind}"),
    )
    found = estimate(scenario, config)
    assert found.gpus == estimate(scenario, flags("--spec-type draft-dflash")).gpus
    assert unused_draft(scenario, config, found) is None
    assert any(kind in doubt for doubt in found.approximate) == (kind == "draft-of-next-year")


@pytest.mark.parametrize(
    ("build", "drafted", "reported_mib"), [(12800, 3, 163.2), (12800, 7, 176.8), (11434, 3, 598.5), (None, 7, 1197)]
)
def test_the_recurrent_state_kept_for_drafting_is_as_reported_for_qwen_27b(build, drafted, reported_mib):
    draft = layout("dflash-Qwen3.5-35B-A3B-Q4_K_M")
    scenario = replace(scenario_of(CARD, model="Qwen3.5-27B", engine=Engine(build)), draft=draft)
    config = flags(f"--spec-type draft-dflash --spec-draft-n-max {drafted}")
    state = sum(block.state_size for block in scenario.model.blocks) * main_context(scenario, config).state_copies
    assert state / 2**20 == pytest.approx(reported_mib, abs=0.1)
    assert any("reported" in doubt for doubt in estimate(scenario, config).approximate) == (build == 12800)


@pytest.mark.parametrize("unknown", ["--spec-type suffix", "--load-mode later", "--split-mode graph", "--new-flag"])
def test_an_unknown_flag_or_value_makes_the_estimate_approximate(unknown):
    engine = Engine(13000, choices={"split-mode": frozenset({"layer", "graph"})})
    found = estimate(Scenario(layout("tiny-dense-Q8_0"), Machine((CARD,), "cuda"), engine), flags(unknown))
    assert found.verdict == "fits" and [doubt for doubt in found.approximate if unknown in doubt]


def test_a_stage_of_ik_llama_carries_its_length():
    scenario = Scenario(layout("Qwen3.6-35B-A3B-MTP-Q4_K_M"), Machine(), Engine(fork="ik_llama.cpp"))
    assert drafting_of(scenario, flags("--spec-type ngram-mod:n_max=64,n_min=2,mtp:n_max=2"))[:2] == ("mtp", 2)
