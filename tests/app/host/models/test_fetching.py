import argparse
import asyncio

import pytest

from llamadial.cli.launching import launch_from
from llamadial.config.config import Config
from llamadial.hardware.monitor import Monitor
from llamadial.models import caches
from llamadial.server import preflight

pytest_plugins = "tests.support.online"
INI = b"[a]\nhf = stranger/r:Q8_0\nctx-size = 512\ntools = all\n"


@pytest.fixture
def hub(fake_hub, skeleton):
    model = skeleton("tiny-dense-Q8_0")
    fake_hub.publish("stranger/r", {"tiny-Q8_0.gguf": model, "preset.ini": INI})
    fake_hub.publish("stranger/draft", {"draft-Q8_0.gguf": model})
    fake_hub.publish("stranger/only", {"preset.ini": INI})
    return fake_hub


@pytest.mark.parametrize("flag", ["hf-repo", "spec-draft-hf"])
def test_no_server_starts_with_a_repository(flag):
    assert "Download it first" in preflight.obstacle(Config({flag: "a/b", "port": "0"})).message


def test_run_downloads_what_was_typed_and_gives_the_server_only_files(hub, server_binary, capsys):
    args = argparse.Namespace(preset=None, with_build=None, flags=["-hf", "stranger/r", "-hfd", "stranger/draft"])
    launch, _ = asyncio.run(launch_from(args, Monitor()))
    assert launch.config.get("model") == str(caches.resolve_hf("stranger/r"))
    assert launch.config.get("spec-draft-model") == str(caches.resolve_hf("stranger/draft"))
    assert not [word for word in launch.argv if word.startswith("stranger/")]
    said = capsys.readouterr().err
    assert "preset.ini of stranger/r is not applied" in said and "Downloading draft-Q8_0.gguf (" in said


def test_an_export_pins_the_file_and_names_each_download(hub, cli, caplog):
    text = cli("export", "-f", "bash", "--", "-hf", "stranger/r:Q8_0", "-hfd", "stranger/draft")
    assert f"{hub.url}/stranger/r/resolve/{hub.commit}/tiny-Q8_0.gguf" in text and " -hf " not in text
    assert "will download tiny-Q8_0.gguf (" in caplog.text and "MiB) from stranger/draft" in caplog.text


def test_a_repositorys_ini_is_an_import(hub, cli):
    address = cli("export", "--", "-hf", "stranger/only", status=2).split()[-1]
    (one,) = cli("import", address, "--dry-run", "--json")["configs"]
    assert (one["flags"]["ctx-size"], one["held_back"]) == ("512", ["tools"])


def test_without_the_hub_an_export_names_the_file_or_is_refused(cli):
    assert "obey any preset.ini" in cli("export", "-f", "bash", "--", "-hf", "a/b:Q8_0", status=2)
    text = cli("export", "-f", "bash", "--", "-hf", "a/b", "-hff", "c.gguf")
    assert "/a/b/resolve/main/c.gguf" in text and " -hf" not in text
