"""Findings and their buttons, and the card that tells where a request's time went."""

import asyncio

import pytest
from PySide6.QtCore import Qt

from llamadial.ui.builds.dialog import BuildsDialog
from tests.support.running import small_config
from tests.support.serving import LOGS
from tests.support.window import ask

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


def test_a_live_server_tells_why_a_reply_was_slow(server_binary, window, workspace, skeleton, wait, qtbot):
    window.show_page("Server")
    wait(workspace.app.start(small_config(skeleton("tiny-dense-Q8_0"), "-c", 256, "-np", 1), "Tiny"))
    server, card = workspace.session, window.page("Server").overview.requests
    assert wait(server.wait_ready()) and not card.isVisible()

    async def send(*lengths):
        bodies = ({"prompt": [300 + n] * n, "n_predict": 60, "grammar": "root ::= [a-z]{900}"} for n in lengths)
        await asyncio.gather(*(ask(server, "/completion", body) for body in bodies))

    wait(send(240))
    qtbot.waitUntil(lambda: "reply-cut" in [finding.id for finding in server.findings], timeout=30_000)
    wait(send(20, 21))
    qtbot.waitUntil(lambda: [one.outcome for one in card.table.rows] == ["finished", "finished", "cut"], timeout=30_000)
    assert card.isVisible() and card.summary.text().startswith("Request 3:")
    assert card.table.current().predicted_seconds > 0

    card.table.selectRow(2)
    wait(send(22))
    qtbot.waitUntil(lambda: len(card.table.rows) == 4, timeout=30_000)
    assert "cut off by a full context" in card.summary.text()  # the user's choice stays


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
