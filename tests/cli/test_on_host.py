"""`--on`: the commands, through a real sshd, on a box with a virtual card and a real server."""

import random
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from llamadial.app.host.kept import StartRequest
from llamadial.app.presets import library
from llamadial.base import host
from llamadial.base.jobs import Job
from llamadial.cli.on_host import chosen
from llamadial.config.config import Config
from llamadial.link import link
from llamadial.link.messages import ping
from llamadial.models import hub
from llamadial.models.download import download
from llamadial.service.overview import overview
from llamadial.service.servers.operations import stop_named
from llamadial.service.servers.starting import start
from tests.support.box import CARD
from tests.support.services import until

pytest_plugins = "tests.support.box"


@pytest.fixture
def on_box(box, cli):
    return lambda *words, **options: cli("--on", "box", *words, **options)


def answers(url):
    try:
        return httpx.get(f"{url}/models", trust_env=False, timeout=30).is_success
    except httpx.HTTPError:
        return False


def test_a_laptop_preset_runs_on_the_box_and_its_forward_survives_a_cut(box, on_box, cli, skeleton, port):
    flags = {"model": str(skeleton("tiny-dense-Q8_0")), "ctx-size": "512", "api-key": "the-laptops-key"}
    library.save_preset(library.preset_from("Tiny", Config(flags)))
    (server,) = on_box("start", "Tiny", "--json", "--", "--port", port)["servers"]
    assert (server["state"], server["vram_mib"] > 0) == ("ready", True)
    assert cli("status", "--json")["servers"] == []

    settings = on_box("connect", "openai", "--json")
    assert (settings["api_key"], settings["context"]) == (None, 512)
    assert f":{port}/" not in (url := settings["base_url"])
    assert httpx.get(f"{url.removesuffix('/v1')}/props", trust_env=False).json()["model_path"] == str(box.model)
    box.network.cut()
    assert not answers(url)
    box.network.mend()
    assert answers(url)

    assert on_box("stop", "Tiny", "--json") == {"stopped": ["Tiny"]}
    cli("host", "disconnect", "box")
    assert not answers(url)


def test_models_and_plans_are_the_boxs_and_its_presets_come_home(box, on_box, cli, home):
    (model,) = (one for one in on_box("models", "--json")["models"] if one["name"] == "tiny-dense")
    assert (model["path"], model["verdict"]) == (str(box.model), "fits")
    on_box("plan", "--save", "Planned", "--", "-m", f"~/{box.model.relative_to(box.home)}", "--api-key", "the-boxs-key")
    preset = library.find_preset("Planned")
    assert (preset.hardware.gpus[0].name, preset.local) == (CARD, None)
    assert not any(b"the-boxs-key" in file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert "cannot be done on box" in on_box("worker", status=2)


def test_a_download_and_a_load_go_on_when_the_link_is_cut(box, port):
    content, cdn = random.Random(1).randbytes(600_000), box.hub.cdn
    box.hub.publish("o/r", {"M-Q8_0.gguf": content})
    cdn.hold_after = 200_000
    with chosen("box"), ThreadPoolExecutor() as threads:
        remote, job = host.other(), Job()
        downloading = threads.submit(download, hub.pick("o/r"), job)
        until(lambda: job.progress.total)
        config = Config({"model": str(box.model), "ctx-size": "512", "port": str(port)})
        remote.link._submit(start, (StartRequest("Loading", config),), lambda *_: box.network.cut())
        until(lambda: not remote.is_open and "Out of touch" in job.progress.stage)
        cdn.release.set()
        until(lambda: list(box.disk.rglob("snapshots/*/M-Q8_0.gguf")) and answers(f"http://127.0.0.1:{port}"))
        box.network.mend()
        assert (box.disk / str(downloading.result(60).relative_to(box.home))).read_bytes() == content
        assert cdn.sent == len(content)
        (server,) = remote.link.ask(overview).servers
        assert (server.name, server.kept) == ("Loading", True)
        remote.link.ask(stop_named, None)


def test_a_link_that_falls_silent_is_noticed(box, monkeypatch):
    with chosen("box"):
        monkeypatch.setattr(link, "_DEAD_SECONDS", 0.5)
        box.network.is_silent = True
        with pytest.raises(host.OutOfTouch, match="out of touch with box"):
            host.other().link.ask(ping)
