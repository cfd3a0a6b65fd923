"""Fixtures that stand in for the hub, GitHub and conda-forge. Load with `pytest_plugins = "tests.support.online"`."""

import sys

import pytest

from llamadial.base import web
from tests.support.hub import Hub
from tests.support.releases import Channel, GitHub
from tests.support.web import Site


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(web, "RETRY_PAUSES", (0, 0))


@pytest.fixture
def fake_hub(monkeypatch, impatient):
    with Site() as cdn, Hub(cdn) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        monkeypatch.delenv("HF_HUB_OFFLINE")
        yield hub


@pytest.fixture
def github(monkeypatch, impatient):
    with GitHub() as site:
        monkeypatch.setenv("LLAMADIAL_RELEASES_URL", f"{site.url}/releases")
        yield site


@pytest.fixture
def channel(tmp_path, monkeypatch):
    if sys.platform == "win32":
        pytest.importorskip("rattler", reason="Wine 8 lacks bcryptprimitives.dll", exc_type=ImportError)
    monkeypatch.setenv("LLAMADIAL_CONDA_CHANNEL", (tmp_path / "channel").as_uri())
    return Channel(tmp_path / "channel")
