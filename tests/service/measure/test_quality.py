"""`llamadial quality` and `blind` with the real llama.cpp, and the rules that all such measurements share."""

import io
import re
import subprocess

import gguf
import httpx
import numpy as np
import psutil
import pytest

from llamadial.app.launch.target import detect_target
from llamadial.app.presets import library
from llamadial.base.files import read_text
from llamadial.config.argv import from_args
from llamadial.editor.compare import Pin, figures_of
from llamadial.fit.speed.turn import USES
from llamadial.service.measure.quality import Text
from llamadial.zoo.format.preset import load_preset
from tests.support.releases import launcher
from tests.support.running import small_config
from tests.support.services import command, until

QUICK = "--context", "128", "--tokens", "512"


@pytest.fixture(scope="session")
def model(skeleton, tmp_path_factory):
    """A tiny model with random weights. A skeleton's are zeros, which no cache type changes."""
    path = tmp_path_factory.mktemp("random") / "Random-Q8_0.gguf"
    path.write_bytes(skeleton("tiny-dense-Q8_0").read_bytes())
    random = np.random.default_rng(0)
    simple = gguf.GGMLQuantizationType.F32, gguf.GGMLQuantizationType.Q8_0
    for tensor in gguf.GGUFReader(path, "r+").tensors:
        shape = tuple(reversed(tensor.shape.tolist()))
        values = random.normal(0, 0.1, shape) if shape[1:] else np.ones(shape)
        if tensor.tensor_type in simple:
            tensor.data[:] = gguf.quantize(values.astype(np.float32), tensor.tensor_type)
        else:  # Q6_K, which the library cannot write: random bytes, and a small scale at the end of each block
            blocks = tensor.data.reshape(-1, 210)
            blocks[:] = random.integers(0, 256, blocks.shape)
            blocks[:, -2:] = np.array([1e-4], np.float16).view(np.uint8)
    return path


@pytest.fixture
def presets(server_binary, model):
    for name, flags in ("Exact", ()), ("Lean", ("-ctk", "q4_0", "-ctv", "q4_0", "-np", 2, "--jinja", "--api-key", "k")):
        library.save_preset(library.preset_from(name, small_config(model, "-fa", "on", *flags)))
    return "Exact", "Lean"


def test_it_agrees_with_the_tool_and_goes_into_the_preset_and_compare(cli, presets, model, server_binary, tmp_path):
    text, saved = tmp_path / "mine.txt", tmp_path / "logits"
    text.write_text(Text.ours("documents").content, "utf-8")
    tool = [server_binary.with_name("llama-perplexity"), "-m", model, "-c", "128", "-fa", "on", "-t", "1"]
    subprocess.run([*tool, "-f", text, "--chunks", "4", "--kl-divergence-base", saved], capture_output=True, check=True)
    words = "--kl-divergence", "--kl-divergence-base", saved, "-ctk", "q4_0", "-ctv", "q4_0"

    def last_row():
        """The tool can exit before it has printed it."""
        told = subprocess.run([*tool, *words], capture_output=True, check=True, encoding="utf-8").stdout
        return re.search(r"(?m)^ +4 .* ([\d.]+) ± +\S+ +\S+ ± +\S+ % +([\d.]+) ±", told)

    kld, same_top = until(last_row).groups()

    text.write_text(read_text(text), "utf-16", newline="\r\n")  # as Notepad can save it
    result = cli("quality", *presets, "--text", text, *QUICK, "--json")
    assert 0 < result["kld"]["low"] < result["kld"]["mid"] < result["kld"]["high"]
    assert result["kld"]["mid"] == pytest.approx(float(kld), rel=0.02)
    assert result["same_top"] == pytest.approx(float(same_top) / 100, abs=0.01)
    assert (result["tokens"], result["preset"]) == (4 * 63, "Lean")

    shared = cli("zoo", "share", "Lean")
    (measurement,) = load_preset(shared).measurements
    assert measurement.kld == result["kld"]["mid"] and measurement.against.startswith("Random-Q8_0 on ")
    assert "llamadial: 2" in shared and "mine.txt" not in shared and "llamadial: 1" in cli("zoo", "share", "Exact")
    assert "KL divergence" in cli("zoo", "share", "Lean", "--markdown")
    configs, target = [library.config_of(library.find_preset(name)) for name in presets], detect_target()
    exact, lean = (figures_of(Pin("", config), target, "chat", USES["chat"]) for config in configs)
    assert (exact.divergence, lean.divergence) == (None, measurement)
    later = library.preset_from("Later", configs[1].with_flags({"ctx-size": 512}), lean.launch.scenario, target.build)
    assert later.measurements == (measurement,)


def test_what_cannot_be_compared_is_refused_with_the_cause(cli, server_binary, model, skeleton, tmp_path, monkeypatch):
    assert "different models" in cli("quality", model, skeleton("tiny-hybrid-moe-Q4_K_M"), status=2)
    assert "different vocabularies (1,024 and" in cli("quality", model, skeleton("Llama-3.1-8B-Q4_K_M"), status=2)
    (renamed := tmp_path / "renamed.gguf").write_bytes(model.read_bytes().replace(b"tok3", b"tak3"))
    assert "different vocabularies, so" in cli("quality", model, renamed, status=2)
    (text := tmp_path / "text").write_bytes("Größe".encode("cp1252"))
    assert "not UTF-8" in cli("quality", model, model, "--text", text, status=2)
    text.write_text("Too short.")
    assert "needs 1,024 tokens" in cli("quality", model, model, "--text", text, status=2)
    assert re.search(r"takes about .* up to \d+ MiB of disk", cli("quality", model, model, "--dry-run"))
    monkeypatch.setattr("llamadial.service.measure.quality.free_scratch_bytes", lambda: 2**20)
    assert "1 MiB is free" in cli("quality", model, model, status=2)
    (alone := tmp_path / "llama-server").write_bytes(launcher(server_binary))
    alone.chmod(0o755)
    cli("engine", "add", "alone", alone)
    assert "no llama-perplexity" in cli("quality", model, model, "--with-build", "alone", status=2)


def test_a_kill_leaves_no_process_and_no_file(server_binary, model, home):
    with subprocess.Popen(command("quality", model, model, "--", "-t", 1), stderr=subprocess.PIPE) as client:
        assert b"of disk" in client.stderr.readline()

        def writing():
            tools = (one for one in psutil.Process(client.pid).children(True) if "--file" in one.cmdline())
            return next(tools, None)

        tool = until(writing)
        tool.suspend()
        tool.parent().kill()  # the service
        assert client.wait() == 2
    until(lambda: not tool.is_running() or tool.status() == psutil.STATUS_ZOMBIE)
    assert not [*(home / "cache/scratch").iterdir()]


def test_a_server_in_the_way_is_left_alone_unless_it_may_be_paused(cli, gpus, presets, monkeypatch):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380")
    with monkeypatch.context() as its_shell:
        its_shell.setenv("LLAMA_API_KEY", "only in its own shell")
        cli("start", "Exact")
    cli("settings", "margin_mib", "16300")
    (before,) = cli("status", "--json")["servers"]
    words = "blind", *presets, "--prompt", "Hello", "--tokens", "4", "--json"
    assert "beside “Exact”" in cli(*words, status=2)
    assert cli("status", "--json")["servers"][0]["pid"] == before["pid"]
    assert len(cli(*words, "--pause")["pairs"]) == 1
    (after,) = until(lambda: [one for one in cli("status", "--json")["servers"] if one["state"] == "ready"])
    assert after["name"] == "Exact" and after["pid"] != before["pid"]
    assert httpx.get(f"{after['url']}/slots", trust_env=False).status_code == 401


def test_answers_are_shuffled_and_unnamed_until_the_last_choice(cli, server_binary, model, tmp_path, monkeypatch):
    for name, flags in ("Short", ["-n", "2"]), ("Long", []):
        library.save_preset(
            library.preset_from(name, from_args(["-m", str(model), "-t", "1", "-l", "300+100", *flags]))
        )
    (prompts := tmp_path / "prompts.txt").write_text("One\nline more\n---\nTwo\n --- \n")
    orders = iter([0, 1])
    monkeypatch.setattr("random.choice", lambda both: both[next(orders)])
    monkeypatch.setattr("sys.stdin", io.StringIO("what?\nb\nA\n"))
    answers, _, names = cli("blind", "Short", "Long", "--prompts", prompts, "--tokens", "8").partition("\nPrompt 1.")
    assert "One\nline more" in answers and len(re.findall(r"Answer [AB] \(.* s for \d tokens", answers)) == 4
    assert "Short" not in answers and "Long" not in answers
    assert "Prompt 2. Answer A: Long. Answer B: Short." in names and "“Long” won 2 of 2" in names
