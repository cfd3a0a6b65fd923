"""Sets, and several servers on the Server page, with the real llama-server."""

import psutil
import pytest
from PySide6.QtCore import Qt

from llamadial.app.presets import library
from llamadial.app.presets.sets import SETS, PresetSet
from llamadial.ui.widgets.dialogs import Dialog
from tests.support.running import small_config
from tests.support.window import settled

LONG = 60_000


@pytest.fixture
def page(server_binary, gpus, skeleton, request):
    gpus("NVIDIA GeForce RTX 4090:2048:100", "NVIDIA GeForce RTX 3060:2048")
    for name, card in ("Chat", "Vulkan0"), ("Q&A", "Vulkan1"):
        library.save_preset(library.preset_from(name, small_config(skeleton("tiny-dense-Q8_0"), "-dev", card)))
    window = request.getfixturevalue("window")
    window.show_page("Server")
    return window.page("Server")


def held(bar):
    return {name for name, _, mib in bar.parts if mib > 1}


def test_a_set_is_saved_and_started_and_each_server_is_shown_restarted_and_lost_alone(page, qtbot, workspace):
    page.show_tool("Always on")
    sets, header, top = page.tool("Always on"), page.header, page.tabs.y()
    qtbot.waitUntil(lambda: sets.form.presets.count() == 2)
    for row in range(2):
        sets.form.presets.item(row).setCheckState(Qt.CheckState.Checked)
    settled(qtbot, sets)
    assert [held(bar) for bar in sets.bars.bars[:2]] == [{"Chat", "Other programs"}, {"Q&A"}]
    sets.save.click()
    qtbot.keyClick(sets.findChild(Dialog), Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: SETS.load().sets == {"Chat + Q&A": PresetSet(("Chat", "Q&A"))})
    settled(qtbot, sets)

    sets.start.click()
    qtbot.waitUntil(lambda: [one.state for one in workspace.pool.running] == ["ready"] * 2, timeout=LONG)
    chat, other = workspace.pool.running
    settled(qtbot, sets)
    assert [sets.members.model().index(1, column).data() for column in range(3)] == ["Q&A", "Ready", f"{other.url}/v1"]
    header.switcher.buttons[other, ""].click()
    page.show_tool("Programs")
    settled(qtbot, connect := page.tool("Programs"))
    assert connect.address.text() == f"{other.url}/v1" and chat.url in connect.files[0].text.toPlainText()
    page.tabs.setCurrentIndex(0)
    assert [button.accessibleName() for button in header.switcher.buttons.values()] == ["Chat", "Q&A"]
    assert page.tabs.y() == top
    bars = page.overview.placement.bars
    qtbot.waitUntil(lambda: bool(bars.bars) and held(bars.bars[0]) == {"Chat", "Other programs"}, timeout=LONG)
    assert [bar.title for bar in bars.bars] == ["RTX 4090 (Vulkan0)", "RTX 3060 (Vulkan1)", "RAM"]

    header.switcher.buttons[chat, ""].click()
    pids = chat.pid, other.pid
    header.restart.click()
    qtbot.waitUntil(lambda: chat.state == "ready" and chat.pid not in (None, pids[0]), timeout=LONG)
    header.switcher.buttons[other, ""].click()
    psutil.Process(chat.pid).kill()
    qtbot.waitUntil(lambda: "failed: Chat" in page.window().status.state.text(), timeout=LONG)
    header.switcher.buttons[chat, ""].click()
    header.stop.click()  # a set's server would be restarted
    qtbot.waitUntil(header.dismiss.isVisible, timeout=LONG)
    header.dismiss.click()
    qtbot.waitUntil(header.title.isVisible)
    assert (header.title.text(), other.state, other.pid) == ("Q&A", "ready", pids[1])
