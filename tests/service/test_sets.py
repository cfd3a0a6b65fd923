"""Sets of presets: saving, pricing, exporting and starting them."""

import asyncio
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import yaml

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.host.kept import KEPT
from llamadial.app.presets import library
from llamadial.app.presets.sets import OnDemand, PresetSet, edit_sets, load_sets, save_set
from llamadial.base.background import Background, finish_all
from llamadial.editor.launcher import Launcher
from llamadial.editor.servers import ShownServers
from llamadial.errors import UserError
from llamadial.zoo.importers import read_configs
from llamadial.zoo.store import user_presets
from tests.support.running import small_config
from tests.support.serving import asynchronous

CARD = "NVIDIA GeForce RTX 4060 Ti:16380:600"
DENSE, MOE = "tiny-dense-Q8_0", "tiny-hybrid-moe-Q4_K_M"
DESK = {"name": "Desk", "presets": ["Chat", "Small"], "on_demand": False, "port": None, "idle_seconds": None}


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
        (["save", "Other", "Chat", "--port", "1"], "go with --on-demand"),
        (["save", "Other", "Chat", "--on-demand", "--port", "70000"], "0 to 65535"),
        (["fit", "Nothing"], "no set named"),
    ],
)
def test_what_cannot_be_a_set_is_refused(cli, words, said):
    assert said in cli("set", *words, status=2)
    assert cli("set", "list", "--json") == [DESK]


@pytest.mark.parametrize("killed", ["never", "before the file changes", "after the file changes"])
def test_a_renamed_preset_stays_in_its_sets_even_if_the_rename_is_killed(cli, killed):
    save_set("Routed", PresetSet(("Small", "Chat"), OnDemand(target="Chat")))
    with edit_sets() as kept:
        kept.at_login, kept.renaming = "Chat", None if killed == "never" else ("Chat", "Talk")
    if killed == "never":
        cli("zoo", "rename", "Chat", "Talk")
    elif killed == "after the file changes":
        user_presets.rename(user_presets.find("Chat").path, "Talk")
    kept, name = load_sets(), "Chat" if killed == "before the file changes" else "Talk"
    assert kept.sets["Routed"] == PresetSet(("Small", name), OnDemand(target=name))
    assert (kept.sets["Desk"].presets, kept.at_login) == ((name, "Small"), name)


def test_a_preset_takes_no_sets_name_and_its_deletion_names_its_sets(cli):
    assert "name of a set" in cli("zoo", "rename", "Chat", "desk", status=2)
    assert "part of the set “Desk”" in cli("zoo", "delete", "Chat")


def test_the_router_plan_of_an_earlier_release_becomes_a_set(cli, home):
    shutil.copy(Path(__file__).parents[1] / "data/stored/v1/router.json", home)
    served = OnDemand(6, 0, "alias 3", "target 4", 5, True, "api_key 7")
    assert load_sets().sets["Router"] == PresetSet(("presets 2",), served) and not (home / "router.json").exists()
    assert list(load_sets().sets) == ["Desk", "Router"]


def test_a_member_that_is_gone_is_named_and_the_rest_start(cli, server_binary, port):
    cli("zoo", "delete", "Chat")
    assert cli("set", "fit", "Desk", "--json")["left_out"][0]["name"] == "Chat"
    said = cli("start", "Desk", status=1)
    assert "The preset “Chat” is gone" in said and f"Small is ready at http://127.0.0.1:{port}" in said
    assert cli("stop", "Desk", "--json") == {"stopped": ["Small"]}


def test_a_member_that_runs_already_keeps_its_port_and_is_not_started_again(cli, server_binary, port):
    pid = cli("start", "Small", "--json")["servers"][0]["pid"]
    assert [one["port"] for one in cli("set", "fit", "Desk", "--json")["presets"]] == [port + 1, port]
    assert f":{port + 1}/" in cli("connect", "openai", "Desk", "--json")["base_url"]
    chat, small = cli("start", "Desk", "--json")["servers"]
    assert (chat["url"], small["pid"]) == (f"http://127.0.0.1:{port + 1}", pid)


def test_stopping_a_set_also_forgets_a_member_that_was_started_by_itself(cli, server_binary):
    cli("start", "Small")
    cli("start", "Desk")
    assert sorted(cli("stop", "Desk", "--json")["stopped"]) == ["Chat", "Small"]
    assert cli("status", "--json")["servers"] == [] and not KEPT.load().servers


def test_a_presets_own_build_decides_its_price_its_export_and_its_start(cli, server_binary, gpus, skeleton):
    gpus("NVIDIA GeForce RTX 4090:24564", "NVIDIA GeForce GTX 1650:4096:4090")
    cli("engine", "add", "Both", server_binary)
    cli("engine", "add", "Second card", server_binary, "--env", "GGML_VK_VISIBLE_DEVICES=1")
    cli("engine", "use", "Both")
    build = asyncio.run(open_build("Second card"))
    library.save_preset(library.preset_from("Own", small_config(skeleton(DENSE)), build=build))
    cli("set", "save", "Alone", "Own")
    priced = cli("set", "fit", "Alone", "--json")
    assert (priced["verdict"], len(priced["presets"][0]["gpus"])) == ("over", 1)
    assert "GGML_VK_VISIBLE_DEVICES=1" in cli("set", "export", "Alone", "-f", "llama-swap")
    assert "memory" in cli("start", "Alone", status=1)


@asynchronous
async def test_a_failure_leaves_the_rest_of_the_set_and_others_end_only_if_it_can_start(server_binary, skeleton):
    library.save_preset(library.preset_from("Broken", small_config(skeleton(DENSE), "-dev", "CUDA7")))
    for name, *presets in ("First", "Broken", "Small"), ("Second", "Chat", "Broken"), ("Third", "Chat"):
        save_set(name, PresetSet(tuple(presets)))
    launcher = Launcher(pool := ShownServers(Background()))
    try:
        await launcher.start_set("First")
        servers = pool.named("First")
        assert [(one.title, one.state) for one in servers] == [("Broken", "failed"), ("Small", "ready")]
        with pytest.raises(UserError, match="Nothing was stopped"):
            await launcher.start_set("Second", alone=True)
        assert pool.running == servers[1:]
        await launcher.start_set("Third", alone=True)
        assert [(one.title, one.port) for one in pool.running] == [("Chat", servers[1].port)]
    finally:
        await finish_all()


@pytest.mark.skipif(sys.platform == "win32", reason="it is ended by a signal")
def test_a_set_runs_in_the_foreground_and_none_of_it_outlives_the_command(server_binary, port):
    command = [sys.executable, "-m", "llamadial", "set", "run", "Desk"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert f"Small: ready at http://127.0.0.1:{port + 1}\n" in process.stdout
            assert httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    for one in port, port + 1:
        with pytest.raises(httpx.ConnectError):
            httpx.get(f"http://127.0.0.1:{one}/health", trust_env=False)
