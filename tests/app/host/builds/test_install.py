"""`llamadial engine`, with builds whose llama-server is a script that becomes the real one."""

import json
from pathlib import Path

import pytest

from llamadial.app.host.builds import registry
from llamadial.app.host.builds.installed import installed
from llamadial.server.builds.install.target import Platform
from tests.support.releases import launcher, tar

pytest_plugins = "tests.support.online"
CARD = "NVIDIA GeForce RTX 4060 Ti"
BLIND = "export GGML_VK_VISIBLE_DEVICES="


def builds(cli, *words):
    return {build["name"]: build for build in cli("engine", *words, "--json")["builds"]}


def test_install_update_go_back_and_remove(cli, github, server_binary, gpus, home):
    gpus(f"{CARD}:16380")
    github.publish_build("b1", launcher(server_binary))
    assert f"b1 (Vulkan) is installed as “official-vulkan”. It sees {CARD}." in cli("engine", "install")
    lasting = home / "builds/official-vulkan/llama-server"
    cli("engine", "use", "official-vulkan")
    assert str(lasting) in cli("export", "--format", "systemd", "--", "-m", "model.gguf")
    assert "is up to date" in cli("engine", "update")
    assert "no earlier version" in cli("engine", "rollback", "official-vulkan", status=2)
    for tag in "b2", "b3":
        github.publish_build(tag, launcher(server_binary))
        cli("engine", "update")
        assert lasting.resolve().parent.name == f"llama-{tag}"
    assert len(list((home / "engines").iterdir())) == 2
    build = builds(cli, "rollback", "official-vulkan")["official-vulkan"]
    assert (build["version"], build["previous_version"]) == ("b2", "b3")
    assert (Path(build["path"]), Path(build["path"]).resolve().parent.name) == (lasting, "llama-b2")
    assert build["devices"] == [{"id": "Vulkan0", "name": CARD, "total_mib": 16380}]
    cli("engine", "remove", "official-vulkan")
    assert not [*(home / "engines").iterdir(), *(home / "builds").iterdir()]


def test_an_install_of_an_earlier_release_gets_a_lasting_path_which_is_restored_if_lost(cli, server_binary, home):
    server = home / "engines/cpu-old/llama-server"
    server.parent.mkdir(parents=True)
    server.write_bytes(launcher(server_binary))
    server.chmod(0o755)
    released = {"source": "official", "backend": "cpu", "current": {"version": "b1", "path": str(server)}}
    (home / "engines.json").write_text(json.dumps({"version": 1, "builds": {"My/Build": released}}))
    named = {"name": "My/Build", "path": str(server), "env": {"A": "1"}}
    (home / "settings.json").write_text(json.dumps({"version": 1, "builds": [named]}))
    for _ in range(2):
        build = builds(cli)["My/Build"]
        assert (build["version"], build["env"], build["problem"]) == ("b1", {"A": "1"}, None)
        assert Path(build["path"]) == home / "builds/my-build/llama-server"
        (home / "builds/my-build").unlink()


def test_without_links_a_build_is_named_by_its_versions_own_folder(cli, github, server_binary, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "symlink_to", refuse)
    for tag, action in ("b1", ("install", "--backend", "cpu")), ("b2", ("update",)):
        github.publish_build(tag, launcher(server_binary))
        assert Path(builds(cli, *action)["official-cpu"]["path"]).parent.name == f"llama-{tag}"


def test_an_update_never_goes_back(cli, github, server_binary):
    for tag in "b9", "b10":
        github.publish_build(tag, launcher(server_binary), prerelease=True)
    cli("engine", "install", "--backend", "cpu")
    github.releases.pop(0)
    assert "b10 (CPU) is up to date" in cli("engine", "update")


@pytest.mark.parametrize(("first", "message"), [("exit 127", "cannot run"), (BLIND, "cannot see your GPU, so it")])
def test_a_bad_update_leaves_the_working_build(cli, github, server_binary, gpus, home, first, message):
    gpus(f"{CARD}:16380")
    github.publish_build("b1", launcher(server_binary))
    cli("engine", "install")
    github.publish_build("b2", launcher(server_binary, first))
    assert message in cli("engine", "update", status=2)
    assert installed()["official-vulkan"].current.version == "b1"
    assert len(list((home / "engines").iterdir())) == 1


def test_a_build_that_cannot_see_the_gpu_says_so(cli, github, server_binary):
    github.publish_build("b1", launcher(server_binary, BLIND))
    (warning,) = cli("engine", "install", "--backend", "vulkan", "--json")["warnings"]
    assert warning == "This build cannot see your GPU. Install or update the card’s Vulkan driver."


@pytest.mark.parametrize("first", ["exit 127", BLIND])
def test_vulkan_steps_in_for_a_cuda_build_that_fails(cli, github, server_binary, gpus, home, monkeypatch, first):
    gpus(f"{CARD}:16380")
    monkeypatch.setattr(
        "llamadial.app.host.builds.install.this_platform",
        lambda: Platform(("cuda", "vulkan", "cpu"), arm=False, cuda=(12, 8)),
    )
    assets = {
        "llama-b1-bin-ubuntu-cuda-12.8-x64.tar.gz": tar({"llama-server": launcher(server_binary, first)}),
        "cudart-llama-b1-bin-ubuntu-cuda-12.8-x64.tar.gz": tar({"libcudart.so.12": b""}),
        "llama-b1-bin-ubuntu-vulkan-x64.tar.gz": tar({"llama-server": launcher(server_binary)}),
    }
    github.publish("b1", assets)
    said = cli("engine", "install", "--json")
    assert [(one["name"], len(one["devices"])) for one in said["builds"] if one["source"]] == [("official-vulkan", 1)]
    assert said["warnings"][0].startswith("The official Vulkan build was taken instead")
    assert len(list((home / "engines").iterdir())) == 1


def test_conda_forges_cuda_comes_before_vulkan_and_a_build_that_cannot_run_is_not_downloaded(
    cli, github, channel, server_binary, gpus, monkeypatch
):
    gpus("Tesla P40:24576")
    pascal = Platform(("cuda", "vulkan", "cpu"), arm=False, cuda=(12, 2), capabilities=((6, 1),))
    monkeypatch.setattr("llamadial.app.host.builds.install.this_platform", lambda: pascal)
    kinds = ("llama-b1-bin-ubuntu-cuda-12.8", "cudart-llama-b1-bin-ubuntu-cuda-12.8", "llama-b1-bin-ubuntu-vulkan")
    github.publish("b1", {f"{kind}-x64.tar.gz": tar({"llama-server": launcher(server_binary)}) for kind in kinds})
    channel.publish("9222", "cuda129_0", launcher(server_binary))
    said = cli("engine", "install", "--json")
    assert [one["name"] for one in said["builds"] if one["source"]] == ["conda-forge-cuda"]
    assert "a driver for CUDA 12.2" in said["warnings"][0]
    assert not [path for path, _ in github.requests if "/download/" in path]


def test_conda_forge_steps_in_and_what_a_killed_install_left_is_swept(cli, github, channel, server_binary, home):
    github.limited_until = 1
    assert "limit on requests" in (failure := cli("engine", "install", status=2))
    assert "conda-forge" in failure
    channel.publish("9222", "cpu_mkl_0", launcher(server_binary))
    killed = registry.new_folder("cpu")
    said = cli("engine", "install", "--backend", "cpu", "--json")
    assert [(one["name"], one["version"]) for one in said["builds"] if one["source"]] == [("conda-forge-cpu", "b9222")]
    assert "limit on requests" in said["warnings"][0]
    assert not killed.exists()


def test_only_what_was_installed_is_deleted(cli, home):
    for name in "cuda-mybuild", "cpu-released":
        (home / "engines" / name).mkdir(parents=True)
    path = str(home / "engines/cpu-released/llama-server")
    released = {"source": "official", "backend": "cpu", "current": {"version": "b1", "path": path}}
    (home / "engines.json").write_text(json.dumps({"version": 1, "builds": {"old": released}}))
    (home / "settings.json").write_text(json.dumps({"version": 1, "builds": [{"name": "old", "path": path}]}))
    cli("engine", "remove", "old")
    assert [folder.name for folder in (home / "engines").iterdir()] == ["cuda-mybuild"]


def test_one_install_at_a_time(cli):
    with registry.install_lock():
        assert "being installed already" in cli("engine", "install", status=2)


def test_named_builds_have_their_own_environments(cli, server_binary, gpus, monkeypatch, tmp_path):
    gpus(f"{CARD}:16380", "NVIDIA GeForce RTX 4090:24564")
    monkeypatch.delenv("LLAMADIAL_SERVER")
    own = tmp_path / "my förk" / "llama-server"
    own.parent.mkdir()
    own.write_bytes(launcher(server_binary))
    own.chmod(0o755)
    cli("engine", "add", "Both", server_binary)
    cli("engine", "add", "Turbo", own.parent, "--env", "GGML_VK_VISIBLE_DEVICES=1", "--fork", "turboquant")
    assert "already a build named" in cli("engine", "add", "Both", server_binary, status=2)
    assert "Write it like NAME=value" in cli("engine", "add", "X", own, "--env", "oops", status=2)
    assert "yours to manage" in cli("engine", "update", "Turbo", status=2)
    found = builds(cli, "use", "Turbo")
    assert [(found[name]["default"], len(found[name]["devices"])) for name in ("Both", "Turbo")] == [
        (False, 2),
        (True, 1),
    ]
    assert found["Turbo"]["fork"] == "turboquant"
    own.rename(moved := own.with_name("moved"))
    assert "Cannot start" in builds(cli)["Turbo"]["problem"]
    cli("engine", "remove", "Turbo")
    assert moved.exists()
    assert "No saved build" in cli("engine", "remove", "Turbo", status=2)


def test_environment_lines():
    text = 'A=1\n\n export B="two words"\nset C = x=y\nD='
    assert registry.parse_env(text) == {"A": "1", "B": "two words", "C": "x=y", "D": ""}
