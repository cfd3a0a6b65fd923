import asyncio
import json
from dataclasses import replace

import httpx
import pytest

from llamadial.app.host.calibration.replies import LEAST_REPLIES
from llamadial.app.host.models.abilities import current_abilities, note_replies
from llamadial.config.config import Config
from llamadial.fit.ability.abilities import Abilities
from llamadial.fit.ability.efforts import EFFORTS, effort_in
from llamadial.fit.ability.scale import SCALE, Score, place
from llamadial.fit.speed.turn import USES
from llamadial.models.catalogue import Catalogue, bundled, match
from llamadial.models.scores import bundled_reports
from llamadial.server.facts import Request
from tests.fit import ability_fit
from tests.support.running import running, small_config
from tests.support.scenarios import flags

KNOWN = Abilities(Catalogue(bundled()))


def layout(name, quant=None):
    return match(name).layout(quant)


def renamed(model, name, **metadata):
    return replace(model, name=name, metadata={**model.metadata, **metadata})


def agentic(*scores):
    return place([Score(*score) for score in scores]).ability({"agentic": 1}, SCALE)


def test_the_shipped_scale_is_the_fit_of_the_shipped_scores():
    """A change to the scores needs `python -m tests.fit.ability_fit --fit`."""
    models = ability_fit.published()
    assert {score.benchmark for scores in models.values() for score in scores} == SCALE.benchmarks.keys()
    again = ability_fit.fitted(SCALE, models, 3)
    for scores in models.values():
        assert place(scores, again).general.mean == pytest.approx(place(scores).general.mean, abs=0.2)
    toll = ability_fit.fitted_toll(list(ability_fit.quant_losses(SCALE)))
    assert toll.points == pytest.approx(SCALE.toll.points, rel=0.1)


def test_makers_scores_predict_the_independent_ones():
    rows = list(ability_fit.left_out(SCALE, ability_fit.published(), rounds=0))
    errors = [abs(guess.mean - truth.mean) for _, domain, guess, truth in rows if domain == "agentic"]
    assert len(errors) >= 25
    assert sum(errors) / len(errors) < 6.5


def test_every_score_may_be_passed_on():
    for report in bundled_reports():
        assert report.licence in ("CC BY 4.0", "MIT", "none stated; single published figures")
        assert report.url.startswith("https://")
        assert "artificialanalysis" not in report.url
        assert not any(name.startswith(("AA", "LiveBench")) for name in report.scores)


def test_an_independent_score_counts_for_more_than_a_makers():
    high, low = ("SWE-bench Verified", 78), ("SWE-bench Verified", 62)
    assert agentic((*high, True), (*low, False)).mean > agentic((*high, False), (*low, True)).mean + 2
    assert agentic(*[(*high, False)] * 50).variance > 2 * agentic(*[(*high, True)] * 5).variance


def test_one_wild_score_moves_a_model_little():
    usual = [("SWE-bench Verified", 73, True), ("Terminal-Bench 2.1", 52, True), ("SWE-bench Pro", 49, True)]
    assert agentic(*usual, ("Vibe Code Bench (Vals)", 3, True)).mean == pytest.approx(agentic(*usual).mean, abs=2)


@pytest.mark.parametrize("use", USES)
def test_the_catalogue_is_rated_with_ranges(use):
    rated = {entry.name: KNOWN.of(entry.layout(), use) for entry in bundled() if entry.repo and entry.chats}
    assert len(rated) >= 35
    assert KNOWN.age_text.startswith("Scores as reported up to ")
    assert all(0 < one.low < one.mid < one.high for one in rated.values())
    order = "Llama-3.1-8B", "Qwen3.5-4B", "Qwen3.5-9B", "Qwen3.6-35B-A3B", "Qwen3.8-27B", "Qwen3.8-Flash-Next"
    assert sorted(order, key=lambda name: rated[name].mid) == list(order)
    thin, thick = rated["Qwen3-Coder-30B-A3B"], rated["Qwen3.6-35B-A3B"]
    assert thin.high - thin.low > 1.5 * (thick.high - thick.low)


def test_quant_and_cache_take_more_from_a_small_model_and_widen_the_range():
    def toll(name, quant, cache="f16"):
        return KNOWN.of(layout(name, quant), "agent", cache_types=(cache, cache)).toll

    assert toll("Qwen3.5-2B", "Q3_K_S") > toll("Qwen3.5-9B", "Q3_K_S") > toll("Qwen3.5-27B", "Q3_K_S")
    assert toll("Qwen3.5-2B", "BF16", "q4_0") > toll("Qwen3.5-27B", "BF16", "q4_0") > toll("Qwen3.5-27B", "BF16") == 0
    coarse, fine = (KNOWN.of(layout("Qwen3.8-27B", quant), "agent") for quant in ("UD-Q2_K_XL", "Q8_0"))
    assert coarse.high - coarse.low > 2 * (fine.high - fine.low)
    assert KNOWN.named("unsloth/Qwen3.8-27B-GGUF", "agent").mid > fine.mid > coarse.mid


@pytest.mark.parametrize(
    ("name", "metadata", "borrowed"),
    [
        ("Qwen_Qwen3.6-27B-IQ4_XS", {}, ""),
        ("unsloth_Qwen3.6-27B-MTP-GGUF_Qwen3.6-27B-UD-Q4_K_XL", {}, ""),
        ("qwen3_6_27b.i1-q4_k_m", {"general.base_model.0.name": "Qwen3.6 27B"}, ""),
        ("Qwopus-Q4_K_M", {"general.base_model.0.name": "Qwen3.6 27B"}, "Qwen3.6-27B"),
        ("Qwopus", {"general.base_model.1.repo_url": "https://huggingface.co/Qwen/Qwen3.6-27B/"}, "Qwen3.6-27B"),
        ("Qwen3.6-27B-Heretic-Q4_K_M", {}, "Qwen3.6-27B"),
        ("Qwopus-Q4_K_M", {}, None),
        ("Qwopus", {"general.base_model.0.name": 7}, None),
        ("Qwopus", {"general.base_model.0.name": "Qwen3.6 27B Base"}, None),
        ("Qwen3.6-27B-Base-Q4_K_M", {}, None),
        ("Grown", {"general.base_model.0.name": "Qwen3.5 9B"}, None),
    ],
)
def test_a_fine_tune_borrows_its_bases_score_and_says_so(name, metadata, borrowed):
    base = layout("Qwen3.6-27B")
    own, found = KNOWN.of(base, "chat"), KNOWN.of(renamed(base, name, **metadata), "chat")
    assert (found and found.borrowed_from) == borrowed
    if found:
        assert (found.mid, found.low < own.low, "Borrowed" in found.basis) == (own.mid, bool(borrowed), bool(borrowed))


def test_more_effort_writes_more_for_a_gain_and_its_flags_read_back():
    assert {entry.thinking for entry in bundled()} <= {None, *EFFORTS}
    mine = flags(
        """--reasoning-effort high --chat-template-kwargs {"preserve_thinking":true,"enable_thinking":false}"""
    )
    for efforts in EFFORTS.values():
        assert [effort.loss for effort in efforts] == sorted((effort.loss for effort in efforts), reverse=True)
        assert efforts[0].writes["chat"] <= efforts[-1].writes["chat"]
        assert effort_in(Config(), efforts).default
        for effort in efforts:
            assert effort_in(effort.applied(mine), efforts) is effort
            assert json.loads(effort.applied(mine).get("chat-template-kwargs"))["preserve_thinking"]
    model = layout("Qwen3.8-27B")
    off, _, medium, xhigh = KNOWN.efforts(model)
    assert medium.applied(Config()).flags == {
        "reasoning": "on",
        "chat-template-kwargs": '{"reasoning_effort":"medium"}',
    }
    assert KNOWN.of(model, "agent", off).mid < KNOWN.of(model, "agent", medium).mid < KNOWN.of(model, "agent").mid
    assert [KNOWN.turn(model, use, xhigh).basis for use in ("agent", "chat")] == ["reported", "guess"]
    assert effort_in(flags("--reasoning-budget 0 --chat-template-kwargs [broken"), (off, xhigh)) is off


def test_an_unknown_model_thinks_as_its_template_does():
    def efforts(template):
        model = renamed(layout("Qwen3.5-9B"), "Stranger", **{"tokenizer.chat_template": template})
        return [effort.name for effort in KNOWN.efforts(model)]

    assert list(map(efforts, ("{% if enable_thinking %}", "<think>", "{{ text }}"))) == [
        ["off", "on"],
        ["on"],
        ["none"],
    ]


def test_this_pcs_replies_replace_the_reported_length_once_there_are_enough():
    model, reply = layout("Qwen3.8-27B"), Request(depth=40000, prefill_tokens=900, decode_tokens=310)
    _, _, medium, xhigh = KNOWN.efforts(model)

    def written(use, effort):
        turn, basis = current_abilities().turn(layout("Qwen3.8-27B", "Q8_0"), use, effort)
        return turn.written, basis

    note_replies(model, medium.applied(Config()), [reply] * (LEAST_REPLIES - 1) + [replace(reply, decode_tokens=1)])
    assert written("agent", medium) == (620, "reported")
    note_replies(model, medium.applied(Config()), [reply])
    assert written("agent", medium) == (310, "measured here")
    assert written("agent", xhigh) == (550, "guess")
    assert written("chat", medium) == (medium.writes["chat"], "guess")


def test_an_efforts_flags_reach_a_real_servers_template(server_binary, skeleton, tmp_path):
    (template := tmp_path / "chat.jinja").write_text(
        "{{ reasoning_effort }} {{ enable_thinking }} {% for one in messages %}{{ one.content }}{% endfor %}"
        "{% if add_generation_prompt %}{% if enable_thinking %}<think>{% else %}<think></think>{% endif %}{% endif %}"
    )
    config = small_config(skeleton("tiny-dense-Q8_0")).with_flags({"chat-template-file": str(template)})
    off, _, medium, _ = EFFORTS["qwen3.8"]

    async def prompt(effort):
        async with running(effort.applied(config)) as session, httpx.AsyncClient() as http:
            body = {"messages": [{"role": "user", "content": "hi"}]}
            return (await http.post(f"{session.client.url}/apply-template", json=body)).json()["prompt"].lower().split()

    assert asyncio.run(prompt(medium))[:2] == ["medium", "true"]
    assert asyncio.run(prompt(off))[0] == "false"
