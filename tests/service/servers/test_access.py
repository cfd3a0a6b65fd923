"""Who can reach a launched server, and who can read its keys."""

import dataclasses
import json
import shutil
from pathlib import Path

import httpx
import psutil
import pytest

from llamadial.app.host.benchmarks import kept_results
from llamadial.app.launch import prepare
from llamadial.app.presets import library
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.fit.advice import advise
from llamadial.fit.compat.access import with_key_if_needed
from llamadial.fit.engine import Engine
from llamadial.fit.scenario import Scenario
from llamadial.hardware.machine import Machine
from llamadial.models.layout import load_layout
from tests.support.serving import asynchronous, ids, launch_of, serving


@pytest.mark.parametrize(
    ("build", "flags", "origins", "open_"),
    [
        (None, {}, "localhost", False),
        (None, {"cors-origins": "https://chat.example"}, "https://chat.example", False),
        (None, {"cors-origins": "*"}, "*", True),
        (9222, {}, "", True),
        (9222, {"api-key": "k"}, "", False),
    ],
)
def test_only_local_pages_are_admitted_or_a_key_is_offered(skeleton, build, flags, origins, open_):
    scenario = Scenario(load_layout(skeleton("tiny-dense-Q8_0")), Machine(), Engine(build))
    launch = prepare(scenario, Config(flags), None)
    found = [one for one in advise(scenario, launch.given, launch.estimate) if one.id == "open-to-web-pages"]
    assert launch.config.get("cors-origins") == origins
    assert [len(one.fix.changes["api-key"]) > 32 for one in found] == ([True] if open_ else [])


def test_a_configuration_of_ours_gets_a_key_only_where_nothing_else_helps():
    assert with_key_if_needed(Config(), Engine()) == Config()
    assert with_key_if_needed(Config(), Engine(9222)).get("api-key")
    assert with_key_if_needed(own := Config(env={"LLAMA_API_KEY": "k"}), Engine(9222)) == own


@pytest.mark.parametrize("build", ["itself", "one that lacks the variable", "a wrapper that drops variables"])
@asynchronous
async def test_keys_lock_the_server_and_are_not_in_the_process_list(
    server_binary, skeleton, build, tmp_path, monkeypatch
):
    if "wrapper" in build:
        (wrapper := tmp_path / "llama-server").write_text(f'#!/bin/sh\nexec env -i "{server_binary}" "$@"\n')
        wrapper.chmod(0o755)
        monkeypatch.setenv("LLAMADIAL_SERVER", str(wrapper))
    launch = await launch_of(skeleton("tiny-dense-Q8_0"), "--api-key hunter2 --hf-token hf_secret")
    assert launch.text.startswith("LLAMA_API_KEY=hunter2 HF_TOKEN=hf_secret ") == ("wrapper" not in build)
    if "lacks" in build:
        launch = dataclasses.replace(launch, build=dataclasses.replace(launch.build, help=()))
    async with serving(launch) as session, httpx.AsyncClient(trust_env=False) as http:
        listed = " ".join(psutil.Process(session.pid).cmdline())
        assert "hunter2" not in listed and "hf_secret" not in listed
        assert (await http.get(f"{session.url}/props")).status_code == 401
        assert await session.client.get("/props")
        assert "open-to-web-pages" not in ids(session.findings)


@pytest.mark.parametrize("host", ["::1", "[::1]", "[::]", " ::1 ,127.0.0.1"])
def test_an_ipv6_host_has_one_pair_of_brackets(host):
    assert Address.of(Config({"host": host, "port": "8080"})).url == "http://[::1]:8080"


def test_keys_that_an_earlier_release_stored_with_benchmarks_are_removed(home):
    home.mkdir()
    file = Path(shutil.copy(Path(__file__).parents[2] / "data/stored/v1/benchmarks.json", home))
    stored = json.loads(file.read_text())
    stored["results"][0] |= {"flags": {"host": "0.0.0.0", "api-key": "hunter2"}, "env": {"HF_TOKEN": "hf_secret"}}
    file.write_text(json.dumps(stored))
    result = kept_results()[0]
    assert result.runs and result.reusable == Config()
    assert "hunter2" not in file.read_text() and "hf_secret" not in file.read_text()


@pytest.mark.parametrize(("build", "keyed"), [(9222, True), (11434, False)])
def test_a_saved_plan_gets_a_key_where_the_build_cannot_limit_origins(cli, skeleton, build, keyed):
    cli("plan", "--gpu", "RTX 4090", "--build", build, "--save", "Mine", "--", "-m", skeleton("tiny-dense-Q8_0"))
    assert bool(library.config_of(library.find_preset("Mine")).get("api-key")) == keyed


def test_engine_prints_no_token(server_binary, cli):
    cli("engine", "add", "mine", server_binary, "--env", "HF_TOKEN=hf_secret", "--env", "GGML_VK_DEBUG=0")
    assert "hf_secret" not in cli("engine")
    assert cli("engine", "--json")["builds"][0]["env"] == {"HF_TOKEN": "***", "GGML_VK_DEBUG": "0"}
