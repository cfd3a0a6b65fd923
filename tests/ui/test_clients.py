"""The Connect and Self-test tabs, with the real llama-server."""

import json

import pytest
from PySide6.QtGui import QGuiApplication

from llamadial.service.servers.selftest import CHECKS
from llamadial.ui.server.page import ServerPage
from tests.support.running import small_config
from tests.support.window import settled, type_into

LONG = 60_000


@pytest.fixture
def tab_on(server_binary, skeleton, qtbot, wait, workspace):
    """`tab_on(name, *flags)` launches a server, and gives that tab of its page."""
    qtbot.addWidget(page := ServerPage(workspace))
    page.show()

    def launch(name, *flags):
        wait(workspace.app.start(small_config(skeleton("tiny-dense-Q8_0"), *flags), "Tiny"))
        assert wait(workspace.session.wait_ready())
        page.show_tool(name)
        settled(qtbot, tab := page.tool(name))
        return page, tab

    return launch


def test_connect_hides_the_key_copies_it_and_tries_the_server(tab_on, qtbot, workspace):
    _, tab = tab_on("Programs", "-np", 4, "--api-key", "sesame", "--alias", "tiny")
    assert (tab.model.text(), tab.context.text()) == ("tiny", "256 tokens")
    assert "sesame" not in tab.key.text() + tab.files[0].text.toPlainText()
    tab.files[0].copy.click()
    options = json.loads(QGuiApplication.clipboard().text())["provider"]["llama-server"]["options"]
    assert options == {"baseURL": f"{workspace.session.url}/v1", "apiKey": "sesame"}
    tab.show_key.click()
    assert tab.key.text() == "sesame" and "sesame" in tab.files[0].text.toPlainText()
    type_into(qtbot, tab.prompt.question, "Hello")
    qtbot.waitUntil(lambda: "tok/s" in tab.prompt.speed.text(), timeout=LONG)


def test_an_embedding_server_is_offered_only_what_suits_it(tab_on, qtbot):
    page, tab = tab_on("Programs", "--embedding", "--pooling", "mean")
    offered = [tab.tools.item(row).text() for row in range(tab.tools.count()) if not tab.tools.isRowHidden(row)]
    assert offered == ["Continue", "Open WebUI", "OpenAI Python client"]
    assert tab.tools.currentItem().text() == "Continue" and not tab.prompt.isVisible()
    page.show_tool("Self-test")
    settled(qtbot, tab := page.tool("Self-test"))
    assert [check.id for check, line in tab.lines.items() if line.message.isVisible()] == ["reranking", "embeddings"]


def test_the_self_test_names_a_fault_and_its_fix_mends_it(tab_on, qtbot, workspace):
    page, tab = tab_on("Self-test", "--no-cache-prompt")
    line = tab.lines[next(check for check in CHECKS if check.id == "cache")]
    assert "tokens, which takes about" in tab.forecast.text()
    tab.deep.click()
    tab.run.click()
    settled(qtbot, tab)
    assert line.verdict.text() == "Set-up fault"
    line.fix.click()
    qtbot.waitUntil(page.banner.button.isVisible)
    page.banner.button.click()
    qtbot.waitUntil(lambda: not tab.test.outcomes, timeout=LONG)
    assert "--no-cache-prompt" not in workspace.session.launch.argv
