"""What holds on every page: notices, and the keyboard."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from llamadial.app.host.settings import SETTINGS
from llamadial.ui.importing.dialog import ImportDialog
from llamadial.ui.widgets.token_box import TokenBox
from tests.support.window import settled, type_into

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def press(qtbot, window):
    """`press(widget, key)` gives the widget the focus, and sends the key by way of the window's shortcuts."""

    def send(widget, key, modifier=Qt.KeyboardModifier.NoModifier):
        window.activateWindow()
        widget.setFocus()
        qtbot.waitUntil(widget.hasFocus)
        qtbot.keyClick(window.windowHandle(), key, modifier)

    return send


def test_a_notice_moves_nothing_and_ends_with_its_cause_or_its_page(qtbot, window, workspace):
    page = window.page("Tune")
    settled(qtbot, workspace)
    before = page.geometry()
    type_into(qtbot, page.dials.context.field, "lots")
    qtbot.wait(20)
    assert window.banner.isVisible() and page.geometry() == before
    type_into(qtbot, page.dials.context.field, "4k")
    assert not window.banner.isVisible()
    type_into(qtbot, page.dials.context.field, "lots")
    window.show_page("Models")
    assert not window.banner.isVisible()


def test_enter_presses_the_focused_button(window, workspace, press):
    workspace.tuner.edit({"ctx-size": 2048})
    press(window.page("Tune").undo, Qt.Key.Key_Return)
    assert workspace.tuner.config.get("ctx-size") != "2048"
    press(window.buttons["Models"], Qt.Key.Key_Return)
    assert window.page_name == "Models"


def test_down_goes_from_a_search_to_its_results(qtbot, window, press):
    window.show_page("Zoo")
    zoo = window.page("Zoo")
    qtbot.waitUntil(zoo.table.isVisible, timeout=60_000)
    press(zoo.filters.search, Qt.Key.Key_Down)
    assert zoo.table.hasFocus() and zoo.table.current()


def test_the_focus_scrolls_into_view(qtbot, window, press):
    page = window.page("Tune")
    for section in page.sections.values():
        section.heading.click()
    qtbot.wait(100)
    assert page.all_flags.visibleRegion().isEmpty()
    press(page.all_flags, Qt.Key.Key_Shift)
    assert not page.all_flags.visibleRegion().isEmpty()


def test_pasting_a_command_imports_it(window, press):
    QGuiApplication.clipboard().setText("llama-server -m a.gguf -c 4096")
    press(window.page("Tune").dials.context.slider, Qt.Key.Key_V, CONTROL)
    assert window.findChild(ImportDialog).isVisible()


def test_the_model_menu_searches_the_library(qtbot, window, workspace, skeleton):
    with SETTINGS.edit() as settings:
        settings.model_folders = [str(skeleton("tiny-dense-Q8_0").parent)]
    menu = window.page("Tune").choosers.models
    menu.popup(window.pos())
    qtbot.waitUntil(lambda: bool(menu.found))
    type_into(qtbot, menu.search, "Q8 TINY")
    qtbot.waitUntil(lambda: workspace.tuner.document.title == "tiny-dense")


def test_tokens_may_be_typed_short(qtbot, workspace):
    qtbot.addWidget(box := TokenBox("Reply", "Its length", 256, 8, 16384))
    type_into(qtbot, box, "4k")
    workspace.tuner.edit({"ubatch-size": "1k", "n-predict": "1.5k"})
    assert (box.value(), workspace.tuner.config.get("ubatch-size"), workspace.tuner.config.get("n-predict")) == (
        4096,
        "1024",
        "1536",
    )


def test_ctrl_f_goes_to_the_pages_search(window, press):
    window.page("Models").tabs.setCurrentIndex(1)
    window.show_page("Models")
    press(window.buttons["Models"], Qt.Key.Key_F, CONTROL)
    assert window.page("Models").local.filter.hasFocus()
