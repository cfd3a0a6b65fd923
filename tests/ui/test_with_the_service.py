"""The window as one client of the service, beside commands and other windows."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from PySide6.QtGui import QDesktopServices, QGuiApplication

from llamadial.app.presets import library
from llamadial.link import client
from llamadial.ui.server.question import QuitDialog
from tests.support.running import small_config
from tests.support.services import llamadial
from tests.support.window import ask

LONG = 60_000
REAL_SPAWN = client.spawn
OTHER_WINDOW = """
import asyncio
from llamadial.app.presets import library
from tests.benchmark.common import in_window
async def launch(application):
    await application.workspace.app.start_preset(library.find_preset("Tiny"))
    await asyncio.Event().wait()
in_window(launch)
"""


@pytest.fixture
def config(server_binary, skeleton):
    library.save_preset(library.preset_from("Tiny", config := small_config(skeleton("tiny-dense-Q8_0"))))
    return config


def ready(qtbot, workspace):
    qtbot.waitUntil(lambda: workspace.session.state == "ready", timeout=LONG)
    return workspace.session


def test_a_commands_server_is_shown_with_its_history_and_outlasts_a_killed_service(
    config, qtbot, wait, start_app, monkeypatch, shown_errors
):
    monkeypatch.setattr(client, "spawn", REAL_SPAWN)
    llamadial("start", "Tiny")
    app = start_app()
    server = ready(qtbot, app.workspace)
    assert server.title == "Tiny" and any("llama_model_loader" in line for line in server.log.lines)
    app.window.show_page("Server")
    assert "stays when you quit" in app.window.page("Server").header.details.text()

    first = psutil.Process(server.pid)
    first.parent().kill()
    qtbot.waitUntil(lambda: app.workspace.session.pid not in (None, first.pid), timeout=LONG)
    assert wait(ask(ready(qtbot, app.workspace), "/health")) == {"status": "ok"}
    assert not first.is_running() or first.status() == psutil.STATUS_ZOMBIE
    assert "service has ended, which stopped “Tiny”" in shown_errors()[0]
    assert app.window.close() and app.finished.is_set()  # with no question, since the server is not its own


def test_a_second_window_sees_the_firsts_server_which_ends_when_that_is_killed(config, qtbot, workspace):
    with subprocess.Popen([sys.executable, "-c", OTHER_WINDOW], cwd=Path(__file__).parents[2]) as other:
        try:
            process = psutil.Process(ready(qtbot, workspace).pid)
            assert workspace.session.title == "Tiny" and not workspace.pool.own
        finally:
            other.kill()
    qtbot.waitUntil(lambda: workspace.session.state == "stopped", timeout=LONG)
    assert not process.is_running()


def test_closing_offers_to_keep_the_windows_server_and_a_command_then_has_it(config, qtbot, wait, start_app):
    app = start_app()
    wait(app.workspace.app.start(config, "Mine"))
    pid = ready(qtbot, app.workspace).pid
    assert not app.window.close() and not app.window.close()
    [dialog] = app.window.findChildren(QuitDialog)
    dialog.keep.click()
    qtbot.waitUntil(app.finished.is_set, timeout=LONG)
    wait(app.end())
    [listed] = llamadial("status", "--json")["servers"]
    assert (listed["name"], listed["state"], listed["pid"]) == ("Mine", "ready", pid)


def test_an_attached_server_is_remembered_until_it_is_detached(config, qtbot, wait, start_app):
    app = start_app()
    wait(app.workspace.app.start(config.with_flags({"api-key": "sesame"}), "Elsewhere"))
    url = ready(qtbot, app.workspace).url
    wait(app.workspace.pool.keep(app.workspace.pool.own))
    wait(app.workspace.pool.watch(url, "sesame", None))
    wait(app.end())

    pool = (app := start_app()).workspace.pool
    qtbot.waitUntil(lambda: [one.source for one in pool.sessions if one.active] == ["launched", "attached"])
    wait(pool.stop(pool.sessions[-1:]))
    wait(app.end())
    assert not start_app().workspace.pool.attached


def test_opening_the_web_page_puts_the_key_at_hand(config, qtbot, wait, window, workspace, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (opened := []).append)
    wait(workspace.app.start(config.with_flags({"api-key": "sesame"}), "Tiny"))
    server = ready(qtbot, workspace)
    window.page("Server").header.web.click()
    qtbot.waitUntil(lambda: bool(opened), timeout=LONG)
    assert [url.toString() for url in opened] == [f"{server.url}/"]
    assert QGuiApplication.clipboard().text() == "sesame" and "has been copied" in window.banner.message.text()


def test_a_sleeping_model_reads_as_asleep_and_holds_no_vram(config, gpus, qtbot, wait, request):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380:600")
    window = request.getfixturevalue("window")
    wait(window.workspace.app.start(config.with_flags({"sleep-idle-seconds": 1}), "Tiny"))
    page = window.page("Server")
    placement = page.overview.placement

    def held():
        return {name: mib for bar in placement.bars.bars for name, _, mib in bar.parts if mib > 5}

    qtbot.waitUntil(lambda: placement.layers.text() == "Asleep" and held() == {"Other programs": 600}, timeout=LONG)
    assert page.header.details.text().startswith("Asleep") and "Tiny is asleep" in window.status.state.text()
