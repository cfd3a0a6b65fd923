from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt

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
    assert shown["A conversation holds"] == ["8,192 tokens", "65,536 tokens"]
    assert [name for name in shown if name.startswith("--")] == ["--ctx-size"]
    view.table.selectColumn(0)
    qtbot.mouseClick(view.open, LEFT)
    settled(qtbot, view)
    assert tuner.config.get("ctx-size") == "8192"
    qtbot.mouseClick(view.unpin, LEFT)
    settled(qtbot, view)
    assert cells(view.table)["A conversation holds"] == ["65,536 tokens"]


def test_the_tabs_and_the_pin_button_stay_put_when_the_model_changes(qtbot, window, workspace, wait, skeleton):
    results = window.page("Tune").results
    results.tabs.setCurrentIndex(2)

    def places():
        settled(qtbot, workspace)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        return [part.mapTo(window, QPoint()) for part in (results.tabs, results.pinned.pin)]

    with_experts = places()
    wait(workspace.app.open_model({"model": str(skeleton("tiny-dense-Q8_0"))}))
    assert places() == with_experts and len(results.strip.rows) == 1


def test_a_preset_is_pinned_from_the_zoo(qtbot, window):
    window.show_page("Zoo")
    zoo, entry = window.page("Zoo"), library.all_presets().entries[0]
    zoo.acts.pin(entry)
    settled(qtbot, zoo.acts)
    qtbot.mouseClick(zoo.banner.button, LEFT)
    view = window.page("Tune").results.pinned
    settled(qtbot, view)
    assert view.isVisible() and view.table.horizontalHeaderItem(0).text() == entry.preset.name
