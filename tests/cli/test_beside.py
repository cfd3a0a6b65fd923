"""`--beside`: pricing and solving with room left for other servers."""

import asyncio

import pytest

from llamadial.app.host.models.sample import config_of_file
from llamadial.app.launch import Target, assemble
from llamadial.app.presets import library
from tests.support.running import running, small_config
from tests.support.scenarios import scenario_of
from tests.support.serving import asynchronous
from tests.support.skeleton import MODELS

CARD = "NVIDIA GeForce RTX 4060 Ti:16380:600"
DENSE, LARGE = "tiny-dense-Q8_0", "Qwen3.5-35B-A3B-Q4_K_M"


def test_the_solver_leaves_room_for_each_neighbour(cli, skeleton):
    library.save_preset(library.preset_from("Small", small_config(skeleton(DENSE), "-c", 200_000, "--port", 8080)))
    need = cli("fit", "--gpu", CARD, "--json", "--", "-m", skeleton(DENSE), "-c", 200_000)["gpus"][0]["need_mib"]
    flags = "--json", "--", "-m", skeleton(LARGE), "-c", 32768
    solved = cli("solve", "--gpu", CARD, "--beside", "Small", "--beside", skeleton(DENSE), *flags)
    small, file = solved["beside"]
    assert (small["name"], small["gpus_mib"]) == ("Small", [need])
    assert 16380 - 600 - need - file["gpus_mib"][0] - solved["gpus"][0]["need_mib"] >= 512
    assert solved["args"][solved["args"].index("--port") + 1] == "8082"
    assert "no preset" in cli("fit", "--gpu", CARD, "--beside", "Nothing", *flags, status=2)


@pytest.mark.parametrize("ours", [True, False])
@asynchronous
async def test_a_neighbour_that_runs_is_not_also_busy_memory(cli, server_binary, gpus, skeleton, port, ours):
    gpus(CARD)
    config = small_config(skeleton(DENSE), "--port", port)
    library.save_preset(library.preset_from("Small", config))
    async with running(None if ours else config, "started some other way"):
        if ours:
            await asyncio.to_thread(cli, "start", "Small")
        priced = await asyncio.to_thread(cli, "fit", "--beside", "Small", "--json", "--", "-m", skeleton(LARGE))
    assert priced["gpus"][0]["busy_mib"] == pytest.approx(600 + priced["beside"][0]["gpus_mib"][0], abs=1)


def test_an_embedding_model_that_is_named_by_its_file_is_taken_as_one(cli, server_binary, tmp_path):
    model = MODELS[DENSE]()
    model.keys["pooling_type"] = 1
    model.write(path := tmp_path / "embedder.gguf")
    [file] = cli("connect", "openai", path, "--json")["files"]
    assert "client.embeddings.create" in file["text"]
    launch = assemble(config_of_file(str(path)), Target(scenario_of("RTX 5090").machine))
    assert launch.config.embeds and launch.estimate.shape.n_ubatch == launch.estimate.shape.n_ctx
    planned = cli("plan", "--gpu", CARD, "--json", "--", "-m", path)["options"][0]
    assert "--embedding" in planned["args"] and planned["decode_tps"] is None
