"""More hardware is never worse: the plan, `solve` and re-fit on machines that differ by one thing."""

import os
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llamadial.fit.solver.choice import recommended
from llamadial.fit.solver.goals import fastest_placement
from llamadial.fit.solver.placement import Candidate
from llamadial.fit.solver.point import point_of
from llamadial.fit.solver.recommendation import completed
from llamadial.fit.solver.request import PlanRequest
from llamadial.fit.speed.turn import USES
from llamadial.hardware.cards import gpu_named
from tests.support.scenarios import flags, scenario_of

EXAMPLES = settings(max_examples=int(os.environ.get("LLAMADIAL_PLAN_EXAMPLES", "10")))
CARDS = st.sampled_from(
    [
        gpu_named(*card)
        for card in [
            ("RTX 4070", 12282, 600),
            ("RTX 3060", 12288),
            ("RTX 4060", 8188, 900),
            ("RTX 4060 Ti", 16380),
            ("RTX 5060 Ti", 16311),
            ("RTX 3090", 24576, 300),
            ("RTX 5090", 32607),
            ("Tesla P100", 16384),
            ("Tesla P40", 24576),
            ("GTX 1060", 6144),
        ]
    ]
)
MODELS = "Qwen3.5-9B", "Qwen3.6-27B-MTP", "Qwen3.6-35B-A3B-MTP", "Gemma-4-31B", "Gemma-4-26B-A4B", "gpt-oss-120b"
JOBS = st.tuples(
    st.sampled_from(MODELS),
    st.sampled_from(list(USES)),
    st.sampled_from([16384, 65536, 131072]),
    st.sampled_from(["f16", "q8_0"]),
    st.sampled_from(["plan", "plan", "solve"]),
)


def seconds(job, cards, ram_mib=65536):
    model, use, tokens, cache, by = job
    scenario = scenario_of(*cards, model=model, ram_mib=ram_mib, cores=8)
    config = flags(f"-ctk {cache} -ctv {cache}")
    if by == "plan":
        point = recommended(scenario, config, PlanRequest(USES[use], tokens, set(config.flags)))
    else:
        solution = fastest_placement(scenario, config.with_flags({"ctx-size": tokens}), turn=USES[use])
        point = point_of(scenario, Candidate(solution.config, solution.estimate), USES[use])
    return point.seconds if point.fits else float("inf")


@EXAMPLES
@given(JOBS, st.lists(CARDS, max_size=2), CARDS)
def test_another_card(job, cards, another):
    assert seconds(job, [another, *cards]) <= 1.03 * seconds(job, cards)


@EXAMPLES
@given(JOBS, st.lists(CARDS, min_size=1, max_size=2), st.sampled_from([500, 2000, 8000]))
def test_more_vram(job, cards, mib):
    larger = replace(cards[0], total_mib=cards[0].total_mib + mib)
    assert seconds(job, [larger, *cards[1:]]) <= 1.03 * seconds(job, cards)


@EXAMPLES
@given(JOBS, st.lists(CARDS, min_size=1, max_size=2), st.sampled_from([12000, 16384, 32768]), st.sampled_from([1.2, 2]))
def test_more_ram(job, cards, mib, factor):
    assert seconds(job, cards, mib * factor) <= 1.03 * seconds(job, cards, mib)


@EXAMPLES
@given(JOBS, st.lists(CARDS, min_size=2, max_size=3))
def test_the_order_of_the_cards_does_not_matter(job, cards):
    assert seconds(job, cards[::-1]) == pytest.approx(seconds(job, cards), rel=0.01)


@pytest.mark.parametrize("order", [1, -1])
def test_a_card_with_more_bandwidth_that_reads_slowly_is_left_out(order):
    cards = [gpu_named("RTX 4070", 12282, 600), gpu_named("Tesla P100", 16384)][::order]
    scenario, config = scenario_of(*cards, model="Qwen3.5-9B"), flags("-c 65536")
    answers = (
        recommended(scenario, config, PlanRequest(USES["agent"], 65536)),
        fastest_placement(scenario, config),
        completed(scenario, config, USES["agent"]),
    )
    assert {answer.config.get("device") for answer in answers} == {"CUDA0" if order == 1 else "CUDA1"}
