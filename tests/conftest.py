"""Fixtures for all tests: an empty home, skeleton models, the real llama-server and virtual GPUs."""

import contextlib
import json
import os
import secrets
import socket
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from llamadial.cli.main import main
from llamadial.link import client
from llamadial.ui.qt.garbage import Collector
from tests.support import services
from tests.support.manual import unlisted_fields
from tests.support.vgpu import vgpu

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

SERVER = Path(os.environ.get("LLAMADIAL_TEST_SERVER") or Path(__file__).parents[1] / ".cache/llama/bin/llama-server")


def needs(condition, what):
    """Skip without `what`, except in CI, where a skipped test would hide a broken set-up."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}; `python tests/run.py` installs it")


@pytest.fixture(autouse=True)
def garbage(collector):
    """As in the app, Qt's objects must not be collected on a worker thread, even after their own test."""
    yield
    collector.collect()


@pytest.fixture(scope="session")
def collector():
    return Collector()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty LLAMADIAL_HOME, none of the developer's own models or settings, and nothing to reach online.

    A service that the test's own process needs runs on a thread of it, where it sees the test's patches.
    """
    for name in list(os.environ):
        if name.startswith(("LLAMA_", "HF_", "HUGGINGFACE_")) or name in ("LLAMADIAL_SERVER", "MODEL_ENDPOINT"):
            monkeypatch.delenv(name)
    for name, value in {
        "LLAMADIAL_HOME": tmp_path / "home",
        "HOME": tmp_path / "user",
        "USERPROFILE": tmp_path / "user",
        "HF_HOME": tmp_path / "huggingface",
        "LLAMA_CACHE": tmp_path / "huggingface" / "hub",
        "HF_HUB_OFFLINE": 1,
        "LLAMADIAL_RELEASES_URL": "off",
        "LLAMADIAL_CONDA_CHANNEL": (tmp_path / "channel").as_uri(),
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(
        "llamadial.app.host.calibration.speeds.measure_ram_bandwidth", lambda: 50.0
    )  # slow, and never the same twice
    monkeypatch.setattr(client, "spawn", services.spawn)
    yield tmp_path / "home"
    services.end_all()


@pytest.fixture(scope="session")
def skeleton(tmp_path_factory):
    """`skeleton(name)` gives the path of a skeleton model. The files are sparse and shared: link, never copy."""
    from tests.support.skeleton import MODELS

    folder = tmp_path_factory.mktemp("skeletons")

    def path_of(name):
        path = folder / f"{name}.gguf"
        if not path.exists():
            MODELS[name]().write(path)
        return path

    return path_of


@pytest.fixture
def server_binary(monkeypatch):
    """The real llama-server, named in LLAMADIAL_SERVER. Without `gpus` it runs on the CPU."""
    needs(SERVER.is_file(), "llama-server")
    monkeypatch.setenv("LLAMADIAL_SERVER", str(SERVER))
    return SERVER


@pytest.fixture
def gpus(monkeypatch):
    """`gpus("NAME:TOTAL_MIB[:BUSY_MIB]", ...)` plugs in virtual cards, for this process's NVML and for its children."""
    needs(sys.platform == "linux", "Linux with gcc and Mesa's Vulkan driver")
    vgpu.load_nvml()

    def plug_in(*cards):
        for name, value in vgpu.environment(list(cards)).items():
            monkeypatch.setenv(name, value)

    return plug_in


@pytest.fixture
def port():
    """A free port, as are the next three. They lie below those that the system hands to outgoing connections."""
    while True:
        first = 10_000 + 4 * secrets.randbelow(5000)
        with contextlib.suppress(OSError), contextlib.ExitStack() as probes:
            for one in range(first, first + 4):
                probes.enter_context(socket.socket()).bind(("127.0.0.1", one))
            return first


@pytest.fixture
def cli(capsys):
    """`cli("fit", ...)` runs a command in process and gives what it printed, parsed if it has `--json`.

    With `status=2` it gives the error message instead.
    """

    def run(*words, status=0):
        words = list(map(str, words))
        capsys.readouterr()
        returned = main(words)
        out, err = capsys.readouterr()
        assert returned == status, err
        if status == 2 or "--json" not in words:
            return err if status == 2 else out
        assert not unlisted_fields(json.loads(out)), "docs/cli.md must list these fields"
        return json.loads(out)

    return run
