import pytest

from llamadial import paths
from llamadial.app.presets import library
from llamadial.zoo.lint import check
from llamadial.zoo.store import model_index

CARD_16, CARD_12 = ("--gpu", "RTX 4060 Ti:16380"), ("--gpu", "RTX 3060:12288")
TUNED = "Qwen3.5 35B at 64k on a 4060 Ti"


def listed(cli, *options):
    return {one["name"]: one for one in cli("zoo", "list", "--json", *options)["presets"]}


def test_the_bundled_zoo_passes_its_own_check(cli):
    report = cli("zoo", "check", paths.BUNDLED_PRESETS, "--json")
    assert (report["files"], report["errors"]) == (len(list(paths.BUNDLED_PRESETS.iterdir())), 0)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("llamadial: 1\nname: B", "which model"),
        ("llamadial: 1\nname: a\nmodel: a.gguf", "same name"),
        ("llamadial: 1\nname: B\nmodel: a.gguf\nflags: {api-key: k}", "holds a key"),
        ("llamadial: 1\nname: B\nmodel: /home/ann/a.gguf", "home folder"),
        ("llamadial: 1\nname: B\nflags: {c: many}", "whole number"),
    ],
)
def test_check_names_the_file_and_its_fault(cli, tmp_path, text, said):
    (tmp_path / "a.yaml").write_text("llamadial: 1\nname: A\nmodel: a.gguf")
    (tmp_path / "b.yaml").write_text(text)
    cli("zoo", "check", tmp_path, status=2)
    (error,) = (problem for problem in check(tmp_path)[1] if problem.severity == "error")
    assert error.file == "b.yaml"
    assert said in error.message


def test_every_preset_has_a_verdict_before_any_download_and_those_that_fit_come_first(cli):
    rows = listed(cli, *CARD_16)
    verdicts = [row["verdict"] for row in rows.values()]
    assert verdicts == sorted(verdicts, key={"fits": 0, "tight": 0, "over": 1, "invalid": 2}.__getitem__)
    assert all(row["approximate"] and "model" in row["missing"] for row in rows.values())
    assert listed(cli, "--gpu", "RTX 3090:24576")[TUNED]["verdict"] == "fits"
    assert listed(cli, *CARD_12)[TUNED]["verdict"] == "over"
    assert rows["Qwen3.6 35B at 450k with turbo3 and YaRN on a 5090"]["missing_fork"] == "turboquant"


def test_filters(cli):
    assert {row["hardware"]["backend"] for row in listed(cli, *CARD_16, "--tuned-with", "rocm").values()} == {"rocm"}
    seeing = listed(cli, *CARD_16, "--for", "vision", "--fits", "--sort", "turn").values()
    assert {("vision" in row["uses"], row["verdict"] != "over") for row in seeing} == {(True, True)}
    smallest = {"Qwen3.6 35B at 32k on a 6 GB laptop", "Qwen3.6 35B at 64k on a GTX 1060"}
    assert listed(cli, *CARD_16, "--max-vram", "6144").keys() == smallest
    assert list(listed(cli, *CARD_16, "--model", "gemma", "--card", "3090")) == ["Gemma 4 12B at 256k on a 3090"]


def test_refitting_keeps_the_intent_and_changes_the_placement(cli):
    result = cli("zoo", "refit", TUNED, *CARD_12, "--json")
    changed = {change["name"]: change for change in result["changes"]}
    assert int(changed["--n-cpu-moe"]["after"]) > 16
    assert not changed.keys() & {"--ctx-size", "--parallel", "--kv-unified", "--cache-type-k", "--batch-size", "model"}
    assert next(iter(listed(cli, *CARD_12).items()))[0] == result["saved_as"]
    assert library.find_preset(result["saved_as"]).measurements == ()
    assert cli("zoo", "refit", TUNED, *CARD_12, "--json")["saved_as"] == result["saved_as"]


def test_a_preset_for_two_cards_or_a_fork_is_refitted_to_one_card_and_upstream(cli):
    for name in "Qwen3.6 35B at 524k on a 4090 + 5090", "Qwen3.6 35B at 450k with turbo3 and YaRN on a 5090":
        saved = cli("zoo", "refit", name, *CARD_16, "--json")["saved_as"]
        row, flags = listed(cli, *CARD_16)[saved], library.find_preset(saved).flags
        assert (row["verdict"], row["missing_fork"]) == ("fits", None)
        assert flags["ctx-size"] == library.find_preset(name).flags["ctx-size"]
        assert "tensor-split" not in flags


def test_a_refit_says_all_that_it_changed_and_its_title_follows(cli):
    name = "Qwen3.6 35B at 450k with turbo3 and YaRN on a 5090"
    result = cli("zoo", "refit", name, *CARD_12, "--ram", 24000, "--shorten", "--json")
    tokens = library.find_preset(result["saved_as"]).flags["ctx-size"]
    assert 16384 < int(tokens) < 450000
    assert result["saved_as"].startswith(f"Qwen3.6 35B at {int(tokens) // 1024}k with q8_0 and YaRN")
    assert f"--ctx-size to {tokens} (was 450000)" in result["explanation"]
    assert "--cache-type-k to q8_0 (was turbo3)" in result["explanation"]


def test_a_refit_names_the_quant_that_it_takes_in_place_of_an_absent_one(cli, skeleton):
    model_index.remember(skeleton("Qwen3.5-35B-A3B-Q4_K_M"))
    result = cli("zoo", "refit", "Qwen3.5 35B in Q6 at 64k on a 4060 Ti", *CARD_16, "--json")
    assert result["saved_as"] == "Qwen3.5 35B in Q4_K_M at 64k on a 4060 Ti, re-fitted"
    assert "uses your Qwen3.5-35B-A3B-Q4_K_M" in result["explanation"]


def test_a_model_is_located_once_and_then_found(cli, skeleton):
    with pytest.raises(library.ModelMissing):
        library.config_of(library.find_preset(TUNED))
    cli("zoo", "locate", TUNED, path := skeleton("tiny-dense-Q8_0"))
    assert library.config_of(library.find_preset(TUNED)).get("model") == str(path)


def test_sharing_replaces_a_file_only_when_forced(cli, tmp_path):
    (path := tmp_path / "mine.txt").write_text("mine")
    assert "--force" in cli("zoo", "share", TUNED, "-o", path, status=2) and path.read_text() == "mine"
    cli("zoo", "share", TUNED, "-o", path, "--force")
    assert path.read_text("utf-8").startswith("llamadial: 1")


def test_a_draft_on_the_hub_is_exported_by_its_repository(cli, tmp_path):
    (path := tmp_path / "preset.yaml").write_text("llamadial: 1\nname: x\ndraft: {repo: a/b, quant: Q8_0}\n")
    assert "a/b:Q8_0" in cli("export", path, "-f", "bash", *CARD_16)
