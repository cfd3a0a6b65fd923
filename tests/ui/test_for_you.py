import httpx
import pytest
from PySide6.QtCore import Qt

from llamadial.app.host.settings import SETTINGS
from llamadial.app.presets.library import find_preset
from llamadial.fit.speed import Speed
from llamadial.models import catalogue, library
from llamadial.service.measure.probe import ProbeResult
from llamadial.ui.models.machine_dialog import MachineDialog
from llamadial.ui.models.pick_card import PickDialog
from llamadial.ui.settings import SettingsDialog
from llamadial.ui.window import Window
from tests.support.hub import TOKEN
from tests.support.releases import launcher

pytest_plugins = "tests.support.online"
NAME, REPO, BEST = "Qwen3.5-9B", "unsloth/Qwen3.5-9B-GGUF", "Best for this job"


@pytest.fixture
def window(server_binary, gpus, monkeypatch, make_workspace, port, qtbot):
    """A graphics card and nothing else, with a catalogue of two models."""
    gpus("NVIDIA GeForce RTX 4060 Ti:16380:600")
    monkeypatch.delenv("LLAMADIAL_SERVER")
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    monkeypatch.setattr("llamadial.base.web.free_space", lambda folder: 2**40)
    workspace = make_workspace()
    workspace.tuner.edit({"port": port})
    few = catalogue.Catalogue(tuple(row for row in catalogue.bundled() if row.name in (NAME, "Qwen3.5-2B")))
    monkeypatch.setattr(catalogue, "current", lambda: few)
    qtbot.addWidget(made := Window(workspace, "Models"))
    made.show()
    return made


def answered(window, qtbot):
    tab = window.page("Models").for_you
    qtbot.waitUntil(lambda: bool(tab.table.rows) and not window.workspace.tasks.busy("picks"), timeout=60_000)
    return tab


def click(qtbot, button):
    qtbot.waitUntil(button.isVisible, timeout=60_000)
    button.click()


def test_from_an_empty_home_to_a_server_that_answers(
    window, github, fake_hub, server_binary, skeleton, qtbot, tmp_path, monkeypatch
):
    async def crawling(config, target, listener, depth):
        """A probe on a virtual card would time nothing real."""
        slow = Speed(0.5, 1, 2)
        return ProbeResult(NAME, "b9222", {}, True, depth, slow, slow, None, None, 2, 100, (), "kept", (), 1)

    monkeypatch.setattr("llamadial.service.measure.probing.probe", crawling)
    model, cdn, workspace = skeleton("tiny-hybrid-moe-Q4_K_M"), fake_hub.cdn, window.workspace
    github.publish_build("b9222", launcher(server_binary))
    settings = SettingsDialog(workspace, window)
    settings.folder.setText(str(tmp_path))
    settings.token.setText(f" {TOKEN}\n")
    settings.open()
    with qtbot.waitSignal(settings.accepted, timeout=30_000):
        qtbot.keyClick(settings, Qt.Key.Key_Return)
    click(qtbot, window.page("Models").for_you.jobs["agent"])
    tab = answered(window, qtbot)
    best, steps = tab.cards[BEST], tab.progress.steps
    assert (best.name.text(), best.ability.text(), SETTINGS.load().use) == (NAME, "Good at coding", "agent")
    fake_hub.publish(REPO, {f"{NAME}-{best.pick.quant}.gguf": model})
    fake_hub.gated.add(REPO)
    assert (workspace.computer.build, github.requests, fake_hub.requests) == (None, [], [])

    cdn.hold_after = 2**23
    click(qtbot, best.run)
    qtbot.waitUntil(lambda: workspace.setup.phase == "halted", timeout=60_000)
    assert "Go back to see" in steps["Measure how fast it will be"].note.text() and not fake_hub.requests
    assert "It sees NVIDIA GeForce RTX 4060 Ti" in steps["Get llama.cpp"].note.text()
    click(qtbot, tab.progress.resume)
    qtbot.waitUntil(lambda: steps["Download the model"].bar.bar.value() > 100, timeout=60_000)
    click(qtbot, tab.progress.pause)
    click(qtbot, tab.progress.back)
    (begun,) = library.scan()
    assert begun.problem and begun.path.is_relative_to(tmp_path)

    cdn.release.set()
    qtbot.waitUntil(lambda: best.run.text() == "Resume and run", timeout=60_000)
    click(qtbot, best.run)
    qtbot.waitUntil(lambda: workspace.setup.phase != "working", timeout=120_000)
    assert tab.progress.chat.isVisible(), [step.note.text() for step in steps.values()]
    resumed_at = int(cdn.requests[-1][1]["Range"].removeprefix("bytes=").partition("-")[0])
    assert 2**22 < resumed_at < model.stat().st_size

    session, question = workspace.session, {"prompt": "Hi", "max_tokens": 2}
    url, key = f"{session.url}/v1/completions", session.launch.config.get("api-key")
    assert httpx.post(url, json=question, trust_env=False).status_code == 401  # build 9222 admits any web page
    reply = httpx.post(url, json=question, headers={"Authorization": f"Bearer {key}"}, timeout=60, trust_env=False)
    assert reply.json()["usage"]["completion_tokens"] == 2
    assert (find_preset(NAME).model.repo, find_preset(NAME).flags["reasoning"]) == (REPO, "on")
    with qtbot.waitSignal(workspace.tool_requested, check_params_cb=lambda name: name == "Connect"):
        click(qtbot, tab.progress.agent)
    assert window.page_name == "Server"
    qtbot.waitUntil(lambda: window.page("Server").tool("Programs").currentIndex() == 1, timeout=30_000)


def test_a_failed_step_says_why_and_any_model_can_be_tuned_instead(window, github, qtbot):
    github.limited_until = 1
    tab = answered(window, qtbot)
    click(qtbot, tab.cards[BEST].run)
    click(qtbot, tab.progress.back)
    assert "limit on requests" in tab.progress.steps["Get llama.cpp"].note.text()
    pick, at = answered(window, qtbot).plot.positions()[-1]
    qtbot.mouseClick(tab.plot, Qt.MouseButton.LeftButton, pos=at.toPoint())
    click(qtbot, tab.details)
    click(qtbot, tab.findChild(PickDialog).tune)
    qtbot.waitUntil(lambda: window.page_name == "Tune", timeout=30_000)
    assert window.workspace.tuner.config.get("hf-repo") == pick.spec


def test_an_upgrade_and_another_machine_start_from_this_pc(window, qtbot):
    tab = answered(window, qtbot)
    click(qtbot, tab.whatif)
    tab.upgrade.card.setCurrentText("RTX 5090")
    qtbot.waitUntil(tab.upgrade.then.isVisible, timeout=60_000)
    assert tab.upgrade.verdict.text().startswith(f"The best stays {NAME}, which then replies")
    dialog = MachineDialog(window.workspace, window)
    dialog.open()
    dialog.cards[1].setCurrentText("RTX 3090")
    dialog.links[1].setCurrentText("PCIe 3.0 x4, 3.9 GB/s")
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    first, second = window.workspace.advisor.machine.gpus
    assert (first.busy_mib, second.busy_mib, second.pcie) == (pytest.approx(600, abs=32), 0, 3.9) and first.pcie > 4
    assert not answered(window, qtbot).cards[BEST].run.isEnabled()
