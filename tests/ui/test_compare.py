from PySide6.QtCore import Qt

from llamadial.app.presets import library
from tests.support.window import settled

LEFT = Qt.MouseButton.LeftButton


def cells(table):
    lines = range(table.rowCount())
    return {
        table.verticalHeaderItem(line).text(): [table.item(line, at).text() for at in range(table.columnCount())]
        for line in lines
    }


def test_pins_stand_side_by_side_and_one_is_tuned_again(qtbot, window, workspace):
    results, tuner = window.page("Tune").results, workspace.tuner
    view = results.pinned
    results.tabs.setCurrentIndex(2)
    for context in 8192, 65536:
        tuner.edit({"ctx-size": context, "n-cpu-moe": 20})
        qtbot.mouseClick(view.pin, LEFT)
    settled(qtbot, view)
    shown = cells(view.table)
    assert shown["A chat holds"] == ["8,192 tokens", "65,536 tokens"]
    assert [name for name in shown if name.startswith("--")] == ["--ctx-size"]
    view.table.selectColumn(0)
    qtbot.mouseClick(view.open, LEFT)
    settled(qtbot, view)
    assert tuner.config.get("ctx-size") == "8192"
    qtbot.mouseClick(view.unpin, LEFT)
    settled(qtbot, view)
    assert cells(view.table)["A chat holds"] == ["65,536 tokens"]


def test_a_preset_is_pinned_from_the_zoo(qtbot, window):
    window.show_page("Zoo")
    zoo, entry = window.page("Zoo"), library.all_presets().entries[0]
    zoo.acts.pin(entry)
    settled(qtbot, zoo.acts)
    qtbot.mouseClick(zoo.banner.button, LEFT)
    view = window.page("Tune").results.pinned
    settled(qtbot, view)
    assert view.isVisible() and view.table.horizontalHeaderItem(0).text() == entry.preset.name
