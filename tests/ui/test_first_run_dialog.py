import httpx
import pytest
from PySide6.QtCore import Qt

from llamadial.app.host.settings import SETTINGS
from llamadial.app.presets.library import find_preset
from llamadial.models import library
from llamadial.ui.first_run.dialog import FirstRunDialog
from tests.support.releases import launcher

pytest_plugins = "tests.support.online"
NAME, REPO = "Qwen3.5-9B", "unsloth/Qwen3.5-9B-GGUF"


@pytest.fixture
def empty_pc(server_binary, gpus, monkeypatch, make_workspace, port):
    """A graphics card and nothing else."""
    gpus("NVIDIA GeForce RTX 4060 Ti:16380:600")
    monkeypatch.delenv("LLAMADIAL_SERVER")
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    workspace = make_workspace()
    workspace.tuner.edit({"port": port})
    return workspace


def opened(workspace, qtbot, select=True):
    dialog = FirstRunDialog(workspace)
    dialog.open()
    qtbot.waitUntil(dialog.start.isEnabled, timeout=60_000)
    assert not select or dialog.choice.table.select(lambda one: one.name == NAME)
    return dialog


def click(qtbot, button):
    qtbot.waitUntil(button.isVisible, timeout=60_000)
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def test_from_an_empty_home_to_a_server_that_answers(empty_pc, github, fake_hub, server_binary, skeleton, qtbot):
    model, cdn = skeleton("tiny-hybrid-moe-Q4_K_M"), fake_hub.cdn
    github.publish_build("b9222", launcher(server_binary))
    dialog = opened(empty_pc, qtbot)
    fake_hub.publish(REPO, {f"{NAME}-{dialog.choice.table.current().quant}.gguf": model})
    assert (empty_pc.computer.build, github.requests, fake_hub.requests) == (None, [], [])

    cdn.hold_after = 2**23
    click(qtbot, dialog.start)
    qtbot.waitUntil(lambda: dialog.steps[1].bar.bar.value() > 100, timeout=60_000)
    assert "It sees NVIDIA GeForce RTX 4060 Ti" in dialog.steps[0].note.text()
    click(qtbot, dialog.pause)
    click(qtbot, dialog.close_button)
    assert [model.problem for model in library.scan()] == ["Its download has not finished."]
    assert not SETTINGS.load().first_run_done

    cdn.release.set()
    dialog = opened(empty_pc, qtbot, select=False)
    assert dialog.choice.table.current().name == NAME
    assert dialog.choice.plan.text().startswith("Downloads the last ")
    click(qtbot, dialog.start)
    qtbot.waitUntil(lambda: not dialog.pause.isVisible(), timeout=120_000)
    assert dialog.chat.isVisible(), [step.note.text() for step in dialog.steps]
    resumed_at = int(cdn.requests[-1][1]["Range"].removeprefix("bytes=").partition("-")[0])
    assert 2**22 < resumed_at < model.stat().st_size
    assert len([path for path, _ in github.requests if path.startswith("/download")]) == 1

    session, question = empty_pc.session, {"prompt": "Hi", "max_tokens": 2}
    reply = httpx.post(f"{session.url}/v1/completions", json=question, timeout=60, trust_env=False)
    assert reply.json()["usage"]["completion_tokens"] == 2
    assert session.facts.gpus()["Vulkan0"].weights_mib > 30
    assert SETTINGS.load().first_run_done
    assert find_preset(NAME).model.repo == REPO
    with qtbot.waitSignal(empty_pc.tool_requested, check_params_cb=lambda tab: tab == "Connect"):
        click(qtbot, dialog.agent)


def test_a_failed_step_says_why_and_can_be_left(empty_pc, github, qtbot):
    github.limited_until = 1
    dialog = opened(empty_pc, qtbot)
    click(qtbot, dialog.start)
    click(qtbot, dialog.back)
    assert "limit on requests" in dialog.steps[0].note.text()
    with qtbot.waitSignal(empty_pc.page_requested, check_params_cb=lambda page: page == "Models"):
        click(qtbot, dialog.own)
