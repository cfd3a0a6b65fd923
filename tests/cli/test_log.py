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
    assert found == [("context-divided", "info"), ("weights-mapped", "info")]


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
    (tmp_path / "cut.log").write_text("srv    load_model: loading model 'm.gguf'\n")
    assert "stops during the load" in cli("log", tmp_path / "cut.log")
    (tmp_path / "well.log").write_text("main: server is listening on http://127.0.0.1:8080\n")
    assert "nothing wrong" in cli("log", tmp_path / "well.log")


def test_it_tells_where_the_time_of_a_request_went(cli):
    log = LOGS / "requests" / "b11434.log"
    assert "Request 4: 51% of its 6.8 s went to loading the model" in cli("log", log)
    queued = cli("log", log, "--request", 3, "--json")
    assert queued == cli("log", log, "--json")["recent"][2]
    assert ([phase["kind"] for phase in queued["phases"]], queued["predicted_seconds"]) == (
        ["waiting", "reading", "writing"],
        None,
    )
    assert "are 1 to 8" in cli("log", log, "--request", 9, status=2)


def test_bad_input(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("Nothing here.")
    assert "no line of a llama.cpp log" in cli("log", tmp_path / "notes.txt", status=2)
    assert "Cannot read" in cli("log", tmp_path / "gone.log", status=2)
