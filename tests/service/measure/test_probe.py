import asyncio
import sys
from dataclasses import replace

import psutil
import pytest

from llamadial import paths
from llamadial.app.launch.target import detect_target
from llamadial.config.argv import from_args
from llamadial.hardware.load import OtherLoad
from llamadial.models.catalogue import KnownModel
from llamadial.service.measure import probe as probing
from llamadial.service.measure import slice_timing
from llamadial.service.measure.slice_timing import Run, timing_of

QUICK = "--", "-t", "1", "-ub", "64"


@pytest.fixture(autouse=True)
def quick_and_quiet(monkeypatch):
    monkeypatch.setattr(probing, "_SECONDS", 1)
    monkeypatch.setattr(slice_timing, "MOST_WRITTEN", 4)
    monkeypatch.setattr(OtherLoad, "disturbs", lambda *_: False)


def files():
    return list((paths.cache() / "scratch").iterdir())


def test_a_probe_of_a_file_calibrates_its_prediction_and_replaces_the_last(cli, server_binary, skeleton):
    model = skeleton("tiny-hybrid-moe-Q4_K_M")
    assert "tokens a second" in cli("probe", model, *QUICK)
    probed = cli("probe", model, "--json", *QUICK)
    assert [one["placement"] for one in probed["placements"]] == ["on the CPU"]
    assert [(one["id"], one["source"]) for one in cli("calibration", "--json")] == [(probed["calibration"], "probe")]
    priced = cli("fit", "--json", "--", *probed["args"])
    for speed in "prefill_tps", "decode_tps":
        assert priced[speed] == probed[speed] != probed[f"unprobed_{speed}"]
    assert files() == []


def test_with_a_card_it_is_timed_whole_mapped_and_pinned(cli, server_binary, skeleton, gpus):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380:600")
    probed = cli("probe", skeleton("tiny-hybrid-moe-Q4_K_M"), "--json", *QUICK)
    assert [one["placement"] for one in probed["placements"]] == [
        "on the RTX 4060 Ti",
        "with its experts mapped in RAM",
        "with its experts pinned in RAM",
    ]
    assert probed["fits"] and "-ngl" in probed["args"]


def test_a_model_that_is_not_downloaded_is_probed_and_a_busy_pc_discards_it(cli, server_binary, monkeypatch):
    sizes = {"blocks": 6, "embd": 256, "heads": 2, "kv_heads": 1, "experts": 16, "used": 2, "expert_ff": 256}
    tiny = KnownModel("Tiny", "Q8_0", "", "qwen3moe", sizes | {"vocab": 2048, "ff": 256})
    monkeypatch.setattr("llamadial.models.catalogue.match", lambda _: tiny)
    monkeypatch.setattr(OtherLoad, "disturbs", lambda *_: True)
    probed = cli("probe", "Tiny:Q4_K_M", "--json", *QUICK)
    assert (probed["model"], probed["calibration"]) == ("Tiny-Q4_K_M", None)
    assert "Other programs were busy" in probed["notes"][0] and probed["decode_tps"]["mid"] > 0
    assert cli("calibration", "--json") == []


def test_plain_attention_stands_in_for_a_slice_that_does_not_load(cli, server_binary, skeleton, monkeypatch):
    whole = probing.slice_of
    monkeypatch.setattr(probing, "slice_of", lambda *given: _without_norms(whole(*given)))
    probed = cli("probe", skeleton("tiny-hybrid-moe-Q4_K_M"), "--json", *QUICK)
    assert "stood in" in probed["notes"][0] and probed["calibration"]


def _without_norms(piece):
    return replace(piece, tensors=tuple(tensor for tensor in piece.tensors if "norm" not in tensor.name))


def test_a_cancelled_probe_leaves_no_server_and_no_file(server_binary, skeleton):
    config, target = from_args(["-m", str(skeleton("tiny-dense-Q8_0"))]), detect_target()
    servers = []

    async def cancelled():
        def listen(stage, _):
            if stage.startswith("Timing"):
                servers.extend(child for child in psutil.Process().children(True) if "llama" in child.name())
                assert sys.platform != "linux" or files() == []  # so that not even a kill can leave one
                task.cancel()

        task = asyncio.create_task(probing.probe(config, target, listen))
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancelled())
    assert servers and not any(server.is_running() for server in servers) and files() == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["no-such-model"], "neither a file nor"),
        (["Qwen3.5-9B-Q4_K_M.gguf"], "neither a file nor"),
        (["Qwen3.5-9B", "--", "-m", "other.gguf"], "only once"),
        (["Qwen3.5-9B", "--", "--embeddings"], "writes no replies"),
        (["Qwen3.5-9B", "--", "-ctv", "q8_0", "-fa", "off"], "flash attention"),
        (["Qwen3.5-9B:Q9_Z"], "Q9_Z"),
    ],
)
def test_refuses_what_it_cannot_time(cli, server_binary, words, message):
    assert message in cli("probe", *words, status=2)


def test_a_full_micro_batch_is_extrapolated_from_undisturbed_runs_with_their_fixed_cost():
    runs = [Run(32, 1.32, 8, 0.1, False), Run(128, 9, 8, 0.9, True), Run(128, 2.28, 8, 0.1, False)]
    timing = timing_of(runs, 512)
    assert (timing.prefill_tps, timing.decode_tps) == pytest.approx((512 / 6.12, 10))
    assert (timing.discarded, timing.disturbed, timing_of(runs[:2], 512).disturbed) == (1, False, True)
