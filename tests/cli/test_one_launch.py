"""Every command gives the answer of the launch that `run` would make."""

import re

import pytest

from llamadial.app.launch import Target, assemble
from llamadial.app.presets.importing import ImportedText, as_preset, open_source
from llamadial.app.presets.library import config_for_tuning
from llamadial.config.argv import from_args
from llamadial.fit.engine import Engine
from llamadial.hardware.machine import Machine

LARGE, DENSE = "Qwen3.5-35B-A3B-Q4_K_M", "tiny-dense-Q8_0"
CARD = "NVIDIA GeForce RTX 4060 Ti:16380"


def test_the_variables_of_a_build_count_in_fit_solve_and_the_fix(cli, server_binary, gpus, skeleton):
    gpus(CARD)
    cli("engine", "add", "b", server_binary, "--env", "LLAMA_ARG_UBATCH=4096", "--env", "LLAMA_ARG_BATCH=4096")
    cli("engine", "use", "b")
    given = "-m", skeleton(LARGE), "-c", 65536
    priced = cli("fit", "--json", "--", *given, "-ncmoe", 14)
    assert (priced["verdict"], priced["shape"]["n_ubatch"]) == ("over", 4096)
    solved = cli("solve", "--check", "--json", "--", *given)
    assert (solved["fits"], solved["grade"], solved["unchecked"]) == (True, "checked", None)
    assert from_args(solved["args"]).integer("n-cpu-moe", 0) > 14
    printed = cli("run", "--quiet", "--", *given, "-ncmoe", 14, "--port", 0, status=1)
    assert int(re.search(r"nearest that fits: .*-ncmoe (\d+)", printed)[1]) > 14


@pytest.mark.parametrize("command", ["fit", "solve"])
def test_a_check_that_cannot_be_made_says_why_and_stays_an_estimate(cli, skeleton, command):
    for machine, why in (["--gpu", CARD], "hypothetical"), ([], "no llama-server"):
        answer = cli(command, *machine, "--check", "--json", "--", "-m", skeleton(DENSE))
        assert answer["grade"] == "estimated" and why in answer["unchecked"]


def test_export_names_every_file_that_is_missing(cli, skeleton, caplog):
    cli(
        "export", "--", "-m", skeleton(DENSE), "--lora-scaled", "a.gguf:0.5,b.gguf:1", "--chat-template-file", "t.jinja"
    )
    assert "needs correcting: a.gguf, b.gguf, t.jinja." in caplog.text


def test_every_path_of_a_list_may_begin_at_home(tmp_path):
    source = ImportedText("llama-server -m m.gguf --lora '~/a.gguf,~/b.gguf'")
    [found] = source.configs()
    paths = config_for_tuning(as_preset(found, source, found.held_back)).get("lora").split(",")
    assert paths == [f"{tmp_path / 'user'}/a.gguf", f"{tmp_path / 'user'}/b.gguf"]


def test_a_model_given_by_its_address_is_priced_or_explained(cli):
    address = "https://huggingface.co/unsloth/Qwen3.5-35B-A3B-GGUF/resolve/main/Qwen3.5-35B-A3B-Q6_K.gguf"
    assert cli("fit", "--gpu", CARD, "--json", "--", "-mu", address)["model"]["quant"] == "Q6_K"
    assert "Download it" in cli("fit", "--gpu", CARD, "--", "-mu", "https://example.org/m.gguf", status=2)


@pytest.mark.parametrize("typed", ["IK_llama.cpp", "ik-llama", " Ik_Llama.CPP"])
def test_a_fork_is_the_same_however_it_is_spelt(skeleton, typed):
    config = from_args(["-m", str(skeleton(DENSE)), "--spec-type", "draft-mtp"])
    one, other = (assemble(config, Target(Machine(), assumed=Engine(fork=fork))) for fork in (typed, "ik_llama.cpp"))
    assert (one.argv, one.estimate) == (other.argv, other.estimate)
    assert "--fit" not in one.argv


def test_a_stray_byte_leaves_a_path_alone_and_a_path_in_doubt_is_reported(tmp_path):
    (script := tmp_path / "run.sh").write_bytes(b"# caf\xe9\n" + "llama-server -m /home/José/a.gguf\n".encode())
    [found] = open_source(str(script)).configs()
    assert (found.config.get("model"), found.unresolved) == ("/home/José/a.gguf", ())
    script.write_bytes("llama-server -m /home/José/a.gguf\n".encode("cp1252"))
    [found] = open_source(str(script)).configs()
    assert "model has a character that is not UTF-8" in found.unresolved[0]
