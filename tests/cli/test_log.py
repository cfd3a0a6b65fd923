import io
import sys

from tests.support.serving import LOGS


def test_json(cli):
    answer = cli("log", LOGS / "b11434-split-slots.log", "--json")
    assert list(answer["shape"].values()) == [8192, 4096, 4096, 2, False, 2048, 512]
    assert answer["gpus"] == [
        {
            "device": "Vulkan0",
            "name": "NVIDIA GeForce RTX 4060 Ti",
            "weights_mib": 29.08,
            "cache_mib": 44.84,
            "compute_mib": 43.27,
            "projector_mib": 0,
            "draft_mib": 0,
            "overhead_mib": None,
            "need_mib": 117.19,
        }
    ]
    found = [(finding["id"], finding["severity"]) for finding in answer["findings"]]
    assert found == [("context-divided", "warning"), ("weights-mapped", "info")]


def test_text_from_standard_input_as_powershell_saves_it(cli, monkeypatch):
    text = (LOGS / "b11434-split-slots.log").read_text(encoding="utf-8").replace("\n", "\r\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-16"))))
    printed = " ".join(cli("log", "-").split())
    assert "n_ctx_slot 4,096" in printed
    assert "Share one cache: -kvu" in printed or "Share one cache: --kv-unified" in printed


def test_a_router_gives_its_model(cli):
    answer = cli("log", LOGS / "b11434-router.log", "--json")
    assert answer["shape"] == answer["models"]["tiny"]["shape"] != dict.fromkeys(answer["shape"])


def test_it_never_prints_nothing(cli, tmp_path):
    (tmp_path / "cut.log").write_text("ggml_cuda_init: found 1 CUDA devices:\n")
    assert "ends before the server is ready" in cli("log", tmp_path / "cut.log")
    (tmp_path / "well.log").write_text("main: server is listening on http://127.0.0.1:8080\n")
    assert "nothing wrong" in cli("log", tmp_path / "well.log")


def test_bad_input(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("Nothing here.")
    assert "no line of a llama.cpp log" in cli("log", tmp_path / "notes.txt", status=2)
    assert "Cannot read" in cli("log", tmp_path / "gone.log", status=2)
