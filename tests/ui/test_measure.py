"""The parts of the Measure tab that load a model of their own, with the real llama.cpp."""

import pytest

from llamadial.app.host.builds import registry
from llamadial.app.host.builds.installed import Copy, Installed
from llamadial.app.presets import library
from llamadial.fit.findings import Fix
from llamadial.service.measure.blind import BlindRequest
from tests.support.releases import launcher
from tests.support.running import small_config
from tests.support.window import settled


@pytest.fixture
def config(server_binary, skeleton):
    return small_config(skeleton("tiny-dense-Q8_0"), "-ctk", "q8_0", "-l", "300+100")


def opened(window, name):
    window.show_page("Server")
    window.page("Server").show_tool(name)
    return window.page("Server").tool(name)


def run(qtbot, tab):
    runner = tab.runner
    qtbot.waitUntil(lambda: "That takes" in runner.forecast.text(), timeout=60_000)
    runner.start.click()
    settled(qtbot, tab)
    assert not runner.problem.isVisible(), runner.problem.message.text()


def test_what_is_tuned_is_measured_against_its_unaltered_self(config, window, wait, qtbot):
    wait(window.workspace.app.open(config, "Tiny"))
    tab = opened(window, "Quality")
    run(qtbot, tab)
    (result,) = tab.table.rows
    assert (result.reference.flags, result.other.flags) == ({}, {"cache-type-k": "q8_0"})
    assert "The difference is negligible" in tab.details.text()


def test_answers_get_their_names_after_the_choice(config, window, wait, qtbot, monkeypatch):
    monkeypatch.setattr("random.choice", lambda both: both[1])
    monkeypatch.setattr("llamadial.ui.measure.answers.BlindRequest", lambda *given: BlindRequest(*given, 4))
    library.save_preset(library.preset_from("<b>Other</b>", config))
    wait(window.workspace.app.open(config, "Tiny"))
    tab = opened(window, "Answers")
    qtbot.waitUntil(lambda: "“The other”" in tab.runner.forecast.text() and not tab.runner.start.isEnabled())
    tab.second.choose("Preset: <b>Other</b>")
    tab.prompts.setPlainText("Hello")
    run(qtbot, tab)
    assert [heading.text() for heading in tab.headings] == ["Answer A", "Answer B"]
    tab.votes[1].click()
    assert [heading.text() for heading in tab.headings] == ["Answer A: <b>Other</b>", "Answer B: Tiny (your choice)"]


def test_a_findings_button_goes_back_to_the_earlier_build(config, server_binary, window, wait, qtbot, tmp_path):
    copies = [Copy(version, str(tmp_path / version / "llama-server")) for version in ("b2", "b1")]
    for copy in copies:
        (tmp_path / copy.version).mkdir()
        (server := tmp_path / copy.version / "llama-server").write_bytes(launcher(server_binary))
        server.chmod(0o755)
    registry.record("ours", Installed("official", "cpu", *copies))
    workspace, page = window.workspace, window.page("Server")
    wait(workspace.app.start(config, "Tiny", "ours"))
    page.overview.findings.fix_chosen.emit(Fix("Go back to b1", {}, "rollback"))
    settled(qtbot, page)
    assert "back at b1" in page.banner.message.text()
    page.banner.button.click()
    qtbot.waitUntil(lambda: workspace.session.launch.build.version == "b1", timeout=60_000)
