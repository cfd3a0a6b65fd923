"""Sets of presets: saving, pricing, exporting and starting them."""

import json
import signal
import subprocess
import sys

import httpx
import pytest
import yaml
from llamadial.service.servers.launcher import Launcher
from llamadial.service.servers.sets import start_set

from llamadial.app.presets import library
from llamadial.app.presets.routing import RouterPlan
from llamadial.app.presets.sets import SETS
from llamadial.errors import UserError
from llamadial.hardware.monitor import Monitor
from llamadial.service.servers import router
from llamadial.service.servers.pool import Pool
from llamadial.zoo.importers import read_configs
from tests.support.running import small_config
from tests.support.serving import asynchronous

CARD = "NVIDIA GeForce RTX 4060 Ti:16380:600"
DENSE, MOE = "tiny-dense-Q8_0", "tiny-hybrid-moe-Q4_K_M"


@pytest.fixture(autouse=True)
def saved(cli, skeleton, port):
    """Both ask for the same port."""
    for name, model in ("Chat", MOE), ("Small", DENSE):
        library.save_preset(library.preset_from(name, small_config(skeleton(model), "--port", port, "--no-warmup")))
    cli("set", "save", "Desk", "chat", "Small")


def test_a_set_is_judged_by_what_its_presets_need_together(cli, port, skeleton):
    priced = cli("set", "fit", "desk", "--gpu", CARD, "--json")
    needs = [one["gpus"][0]["need_mib"] for one in priced["presets"]]
    assert [(one["name"], one["port"]) for one in priced["presets"]] == [("Chat", port), ("Small", port + 1)]
    assert (priced["verdict"], priced["spare_mib"]) == ("fits", pytest.approx(16380 - 600 - sum(needs), abs=0.1))
    assert cli("set", "fit", "Desk", "--gpu", f"RTX 4060 Ti:{max(needs) + 1}").startswith("Does not fit")
    beside = cli("fit", "--gpu", CARD, "--beside", "Desk", "--json", "--", "-m", skeleton(DENSE))["beside"]
    assert [one["name"] for one in beside] == ["Chat", "Small"]


def test_a_preset_that_uses_no_card_does_not_hide_what_the_set_leaves_spare(cli, skeleton):
    library.save_preset(library.preset_from("In RAM", small_config(skeleton(DENSE), "-dev", "none")))
    cli("set", "save", "Mixed", "In RAM", "Small")
    priced = cli("set", "fit", "Mixed", "--gpu", CARD, "--json")
    assert priced["spare_mib"] == priced["presets"][1]["gpus"][0]["spare_mib"]


def test_a_set_is_exported_to_run_at_once_and_imports_again(cli, port):
    swap, compose = (cli("set", "export", "Desk", "-f", form, "--gpu", CARD) for form in ("llama-swap", "compose"))
    assert yaml.safe_load(swap)["groups"] == {"desk": {"swap": False, "members": ["Chat", "Small"]}}
    ports = [service["ports"] for service in yaml.safe_load(compose)["services"].values()]
    assert ports == [[f"127.0.0.1:{one}:{one}"] for one in (port, port + 1)]
    assert len(read_configs(swap)) == len(read_configs(compose)) == 2


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["save", "Desk", "Chat"], "already a set"),
        (["save", "Chat", "Small"], "name of a preset"),
        (["save", "Other", "Nothing"], "no preset named"),
        (["save", " ", "Chat"], "needs a name"),
        (["fit", "Nothing"], "no set named"),
    ],
)
def test_what_cannot_be_a_set_is_refused(cli, words, said):
    assert said in cli("set", *words, status=2)
    assert cli("set", "list", "--json") == [{"name": "Desk", "presets": ["Chat", "Small"]}]


def test_a_renamed_preset_stays_in_its_sets_and_routed(cli):
    router.keep_plan(RouterPlan(["Small", "Chat"], target="Chat"))
    with SETS.edit() as kept:
        kept.at_login = "Chat"
    cli("zoo", "rename", "Chat", "Talk")
    assert (router.kept_plan().presets, router.kept_plan().target) == (["Small", "Talk"], "Talk")
    assert (SETS.load().sets, SETS.load().at_login) == ({"Desk": ["Talk", "Small"]}, "Talk")


@asynchronous
async def test_a_failure_leaves_the_rest_of_the_set_and_others_end_only_if_it_can_start(server_binary, skeleton):
    library.save_preset(library.preset_from("Broken", small_config(skeleton(DENSE), "-dev", "CUDA7")))
    launcher = Launcher(pool := Pool(Monitor()))
    try:
        sessions = await start_set(["Broken", "Small"], pool, launcher)
        assert [(one.title, one.state) for one in sessions] == [("Broken", "failed"), ("Small", "ready")]
        with pytest.raises(UserError, match="Nothing was stopped"):
            await start_set(["Chat", "Broken"], pool, launcher, alone=True)
        assert pool.running == sessions[1:]
        await start_set(["Chat"], pool, launcher, alone=True)
        assert [(one.title, one.port) for one in pool.running] == [("Chat", sessions[1].port)]
    finally:
        await pool.stop()


@pytest.mark.skipif(sys.platform == "win32", reason="it is ended by a signal")
def test_a_set_runs_in_the_foreground_and_none_of_it_outlives_the_command(server_binary, home, port):
    command = [sys.executable, "-m", "llamadial", "set", "run", "Desk"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert f"Small: ready at http://127.0.0.1:{port + 1}\n" in process.stdout
            assert httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
            assert len(json.loads((home / "running.json").read_text())["servers"]) == 2
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    for one in port, port + 1:
        with pytest.raises(httpx.ConnectError):
            httpx.get(f"http://127.0.0.1:{one}/health", trust_env=False)
