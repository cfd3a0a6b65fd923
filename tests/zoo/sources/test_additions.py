import datetime

import pytest

from llamadial.app.host.models.abilities import current_abilities
from llamadial.app.host.models.choices import model_choices
from llamadial.errors import UserError
from llamadial.models import catalogue
from llamadial.zoo.sources import additions, subscriptions

TODAY = datetime.date.today()
ROW = """
  - name: Newt-2-9B
    repo: newt/Newt-2-9B-GGUF
    default_quant: Q4_K_M
    summary: A model that came after the release.
    family: qwen35
    sizes: {blocks: 32, embd: 4096, ff: 12288, heads: 16, kv_heads: 4, v_heads: 32, inner: 4096}
    files: {Q4_K_M: 5.7, Q8_0: 9.53}
    thinking: switch
    build: 12900
"""
OWN_FAMILY = """
  - name: Eft-1B
    repo: newt/Eft-1B-GGUF
    default_quant: Q8_0
    summary: "2026"
    tied: true
    family:
      architecture: eft
      every: [norms, attention, values, plain]
      parts: {plain: {ffn_up: embd ff, ffn_down: ff embd, scale: "1"}}
    sizes: {vocab: 32000, context: 8192, blocks: 20, embd: 2048, ff: 8192, heads: 16, kv_heads: 4, head: 128,
            window: 512, sliding: [true, false]}
    files: {Q8_0: 1.0}
"""
SCORES = """
scores:
  - title: The club's runs
    url: https://example.com/runs
    date: TODAY
    licence: CC0
    by: independent
    scores:
      SWE-bench Verified: {Newt-2-9B: 74.5}
      Our own test: {Newt-2-9B: 12}
""".replace("TODAY", TODAY.isoformat())


@pytest.fixture
def publish(tmp_path):
    def write(rows=ROW, scores="", mark="llamadial-catalogue: 1", encoding="utf-8"):
        (folder := tmp_path / "club").mkdir(exist_ok=True)
        (folder / "models.yaml").write_text(f"{mark}\nmodels:{rows}{scores}", encoding=encoding)
        return str(folder)

    return write


def added():
    return [entry.name for entry in catalogue.entries() if entry.source]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_source_adds_models_and_scores_until_it_is_removed(publish, cli, encoding):
    assert "2 models, 1 score, 1 skipped" in cli(
        "zoo", "subscribe", publish(ROW + OWN_FAMILY, SCORES, encoding=encoding)
    )
    assert list(subscriptions.listings()["club"].problems) == ["models.yaml: The club's runs: Our own test"]
    entry, known = catalogue.match("Newt-2-9B-Q8_0.gguf"), current_abilities()
    assert (entry.least_build, added()) == (12900, ["Newt-2-9B", "Eft-1B"])
    assert "“club” names the repository newt/Newt-2-9B-GGUF" in entry.provenance
    assert any(choice.note.startswith(entry.repo) for choice in model_choices())
    assert known.of(entry.layout(), "agent").mid > known.named("Qwen3.5-9B", "agent").mid
    assert known.as_of >= TODAY
    assert known.of(catalogue.match("Eft-1B").layout(), "agent") is None
    assert (
        cli("fit", "--gpu", "Card:8192", "--json", "--", "-hf", "newt/Eft-1B-GGUF", "-c", "4096")["verdict"] == "fits"
    )
    cli("zoo", "unsubscribe", "club")
    assert (added(), current_abilities().named("Newt-2-9B", "agent")) == ([], None)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Bad-1", "Qwen3.8-27B-UD", "cannot replace"),
        ("build: 12900", "stem: gemma-4-31B-it", "cannot replace"),
        ("Bad-1", "newt-2-9b", "twice"),
        ("Bad-1", "Qwen", "version or size"),
        ("Bad-1", "<b>Bad</b>", "not a valid name"),
        ("newt/Newt-2-9B-GGUF", "../elsewhere", "owner/name"),
        ("family: qwen35", "family: qwen99", "no family named"),
        ("build: 12900", "vision: llama", "lacks the size"),
        ("build: 12900", "pattern: XY", "lacks the size, part or mark “X”"),
        ("build: 12900", "flags: --tools all", "unknown field"),
        ("embd: 4096, ", "", "lacks the size, part or mark “embd”"),
        ("embd: 4096", "embd: 0", "would be empty"),
        ("embd: 4096", "embd: -1", "at “sizes[...]”"),
        ("blocks: 32", "blocks: 4000000000", "limit of 1,024 blocks"),
        ("blocks: 32", "blocks: 1000", "limit of 8,192 tensors"),
        ("blocks: 32", "blocks: 0", "no blocks"),
        ("Q4_K_M: 5.7", "Q4_K_M: 57", "cannot make a Q4_K_M of 57 GB"),
        ("Q4_K_M: 5.7", "Q4_K_M: nan", "at “files[...]”"),
        ("Q8_0: 9.53", "TINY: 9.53", "not a quant"),
        ("default_quant: Q4_K_M", "default_quant: Q6_K", "default one"),
        ("thinking: switch", "thinking: hard", "must be one of"),
    ],
)
def test_a_bad_row_is_skipped_by_name(publish, old, new, cause):
    bad = ROW.replace("name: Newt-2-9B", "name: Bad-1").replace(old, new)
    subscriptions.subscribe(publish(ROW + bad))
    ((name, problem),) = subscriptions.listings()["club"].problems.items()
    assert name == f"models.yaml: {new if old == 'Bad-1' else 'Bad-1'}"
    assert cause in problem
    assert added() == ["Newt-2-9B"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("74.5", "745", "above 100"), (TODAY.isoformat(), "2999-01-01", "future"), ("    licence: CC0\n", "", "licence")],
)
def test_bad_scores_are_skipped(publish, old, new, cause):
    subscriptions.subscribe(publish(ROW, SCORES.replace(old, new)))
    assert cause in " ".join(subscriptions.listings()["club"].problems.values())
    assert current_abilities().named("Newt-2-9B", "agent") is None


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rows": " ["}, "models.yaml: The YAML is broken"),
        ({"mark": "llamadial-catalogue: 2"}, "reads only"),
        ({"rows": ROW * (additions.MAX_MODELS + 1)}, "limit of 500 models"),
        ({"rows": ROW + "#" * 2**20}, "models.yaml"),
    ],
    ids=["broken", "newer", "many", "large"],
)
def test_the_last_good_copy_stays(publish, tmp_path, change, cause):
    subscriptions.subscribe(publish())
    publish(**change)
    (tmp_path / "club" / "preset.yaml").write_text("llamadial: 1\nname: Good\n")
    assert cause in subscriptions.refresh("club").problem
    assert added() == ["Newt-2-9B"]


def test_a_row_that_turns_bad_stays_as_it_was_and_one_that_is_taken_out_goes(publish):
    subscriptions.subscribe(publish(ROW + OWN_FAMILY))
    publish(ROW.replace("qwen35", "other"))
    assert subscriptions.refresh("club").skipped == 1
    assert (added(), catalogue.match("Newt-2-9B").family) == (["Newt-2-9B"], "qwen35")


def test_a_source_with_nothing_usable_is_refused(publish):
    with pytest.raises(UserError, match="Newt-2-9B: There is no family"):
        subscriptions.subscribe(publish(ROW.replace("qwen35", "other")))
