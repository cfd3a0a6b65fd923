import pytest

from llamadial.app.launch import Target, assemble
from llamadial.editor.drafts import with_method
from llamadial.fit.engine import Engine
from llamadial.hardware.machine import Gpu, Machine
from tests.support import further_skeletons
from tests.support.scenarios import flags

TARGET = Target(Machine((Gpu("Card", 48_000),), "cuda"))
REPO = "unsloth/Qwen3.5-35B-A3B-GGUF:Q4_K_M"


def test_a_repository_wins_over_a_file(skeleton):
    config = flags(f"-hf {REPO}").with_flags({"model": str(skeleton("tiny-dense-Q8_0"))})
    assert assemble(config, TARGET).scenario.model.architecture == "qwen35moe"


@pytest.mark.parametrize(
    ("text", "skeleton_mib"),
    [("--spec-type draft-mtp", 1121), ("--spec-type draft-dflash", 2253), ("-hfd o/r --spec-type draft-dspark", 2253)],
)
def test_a_head_that_is_not_downloaded_is_guessed_at(text, skeleton_mib):
    found = assemble(flags(f"-hf {REPO} --no-mmproj -c 65536 -np 1 {text}"), TARGET).estimate
    assert found.gpus[0].draft_mib == pytest.approx(skeleton_mib, rel=0.2)
    assert any("not downloaded yet" in why for why in found.approximate)


@pytest.mark.parametrize(
    ("build", "draft", "before", "after"),
    [
        (None, "plain", "", "draft-simple"),
        (9222, "plain", "", ""),
        (None, "head", "draft-simple,ngram-mod", "draft-dflash,ngram-mod"),
        (None, None, "draft-dflash,ngram-mod", "ngram-mod"),
    ],
)
def test_the_method_follows_the_draft(skeleton, tmp_path, build, draft, before, after):
    head = further_skeletons.dflash(256)
    head.n_vocab = 0
    head.write(tmp_path / "unnamed.gguf")
    files = {"plain": str(skeleton("tiny-dense-Q8_0")), "head": str(tmp_path / "unnamed.gguf")}
    config = flags("").with_flags({"model": files["plain"]})
    scenario = assemble(config, Target(TARGET.machine, assumed=Engine(build))).scenario
    config = config.with_flags({"spec-draft-model": files.get(draft), "spec-type": before or None})
    assert with_method(scenario, config).get("spec-type") == after
