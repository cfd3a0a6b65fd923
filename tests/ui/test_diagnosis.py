"""The buttons that lead from a failure to a build or a model, and from a repository to its draft head."""

import pytest
from PySide6.QtCore import Qt

from llamadial.ui.builds.dialog import BuildsDialog
from tests.support.serving import LOGS

pytest_plugins = "tests.support.online"


@pytest.fixture
def pasted(window, workspace, wait, qtbot):
    def first_banner(name):
        window.show_page("Server")
        wait(workspace.pool.paste((LOGS / "faults" / f"{name}.log").read_text(encoding="utf-8")))
        findings = window.page("Server").overview.findings
        qtbot.waitUntil(lambda: bool(findings.banners) and findings.banners[0].isVisible())
        return findings.banners[0]

    return first_banner


def test_a_build_that_is_too_old_leads_to_the_builds(pasted, window, qtbot):
    pasted("projector-too-new").button.click()
    qtbot.waitUntil(lambda: window.findChild(BuildsDialog) is not None)


def test_a_file_that_cannot_be_read_leads_to_the_models(pasted, window, qtbot):
    pasted("ollama-blob").button.click()
    qtbot.waitUntil(window.page("Models").isVisible)


def test_a_draft_head_is_downloaded_with_its_model(window, workspace, fake_hub, skeleton, qtbot):
    fake_hub.publish("o/M-GGUF", {"M-Q8_0.gguf": skeleton("tiny-dense-Q8_0"), "mtp-M-Q8_0.gguf": b"head" * 2**19})
    window.show_page("Models")
    page = window.page("Models")
    page.tabs.setCurrentWidget(hub := page.hub)
    hub.query.setText("o/M-GGUF")
    qtbot.keyClick(hub.query, Qt.Key.Key_Return)
    qtbot.waitUntil(hub.draft.isVisible)
    assert hub.draft.text() == "With the MTP draft (2 MiB)"
    hub.draft.click()
    hub.download.click()
    qtbot.waitUntil(lambda: hub.download.text() == "Downloaded", timeout=30_000)
    assert any(path.endswith("mtp-M-Q8_0.gguf") for path, _ in fake_hub.requests)
