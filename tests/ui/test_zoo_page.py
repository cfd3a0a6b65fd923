"""The Zoo, and the ways into and out of it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from llamadial.config.argv import from_args
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Machine
from llamadial.ui.exporting.dialog import ExportDialog
from llamadial.ui.importing.dialog import ImportDialog
from llamadial.ui.window import Window
from llamadial.ui.zoo.missing import MissingDialog
from llamadial.ui.zoo.share import ShareDialog
from llamadial.ui.zoo.sources import SourcesDialog
from llamadial.ui.zoo.trash import TrashDialog
from llamadial.zoo.store import model_index, user_presets
from tests.support.window import settled, type_into

TUNED = "Qwen3.5 35B at 64k on a 4060 Ti"
POST = "Try this:\n\n```\nllama-server -m Qwen3.5-35B-A3B-Q4_K_M.gguf –ctx-size 64k --host 0.0.0.0 --tools all\n```"


def zoo_of(qtbot, window):
    window.show_page("Zoo")
    settled(qtbot, zoo := window.page("Zoo"))
    return zoo


def choose(qtbot, zoo, name):
    qtbot.waitUntil(lambda: zoo.table.select(lambda rating: rating.preset.name == name), timeout=30_000)
    return zoo.table.current()


def imported(qtbot, window, text, allow=()):
    dialog = ImportDialog(window.workspace, window, text)
    dialog.open()
    qtbot.waitUntil(dialog.add.isEnabled)
    for held, box in dialog.found.consent.boxes.items() if allow else ():
        box.setChecked(held.name in allow)
    qtbot.waitUntil(dialog.isActiveWindow)
    with qtbot.waitSignal(dialog.accepted):
        qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    settled(qtbot, zoo := window.page("Zoo"))
    return zoo.table.current().preset


def test_a_preset_too_large_is_refitted_and_launches(qtbot, server_binary, gpus, make_workspace, skeleton, port):
    gpus("NVIDIA GeForce RTX 3060:12288:400")
    model_index.remember(skeleton("Qwen3.5-35B-A3B-Q4_K_M"))
    qtbot.addWidget(window := Window(make_workspace()))
    window.show()
    zoo = zoo_of(qtbot, window)
    assert choose(qtbot, zoo, TUNED).estimate.verdict == "over"
    assert zoo.detail.verdict.message.text().startswith("Too large")

    window.workspace.tuner.tune_for(Machine((gpu_named("RTX 5090", 32607),), hypothetical=True))
    zoo.detail.refit.click()
    qtbot.waitUntil(lambda: zoo.table.current().preset.name == f"{TUNED} in Q4_K_M, re-fitted", timeout=60_000)
    assert [card.name for card in zoo.table.current().preset.hardware.gpus] == ["NVIDIA GeForce RTX 3060"]
    window.workspace.tuner.tune_for(None)
    settled(qtbot, zoo)
    rating = zoo.table.current()
    assert rating.estimate.verdict == "fits" and zoo.detail.tabs.currentWidget() is zoo.detail.compare
    assert int(rating.preset.flags["n-cpu-moe"]) > 16 and rating.preset.flags["ctx-size"] == "65536"

    rating.preset.flags.update({"port": str(port), "warmup": "false", "mmap": "true"})  # pinning would read 14 GiB
    zoo.detail.launch.click()
    qtbot.waitUntil(lambda: window.workspace.session.state in ("ready", "failed"), timeout=150_000)
    session = window.workspace.session
    assert (session.failure, session.facts.shape) == (None, rating.estimate.shape)
    assert zoo.table.currentIndex().siblingAtColumn(1).data().startswith("Running")


def test_every_row_has_a_verdict_and_the_search_narrows_them(qtbot, window):
    zoo = zoo_of(qtbot, window)
    assert len(zoo.table.rows) > 20 and all(rating.estimate for rating in zoo.table.rows)
    qtbot.keyClicks(zoo.filters.search, "flashhead")
    qtbot.waitUntil(lambda: ["FlashHead" in rating.preset.name for rating in zoo.table.rows] == [True])


def test_the_filters_narrow_by_use_and_fit_and_a_columns_title_orders(qtbot, window):
    window.workspace.tuner.tune_for(Machine((gpu_named("RTX 3060", 12288),), ram_mib=65536, hypothetical=True))
    zoo = zoo_of(qtbot, window)
    zoo.filters.purpose.setCurrentText("Coding")
    assert {rating.fits for rating in zoo.table.rows} == {True, False}
    zoo.filters.fitting.click()
    zoo.table.horizontalHeader().sectionClicked.emit(2)
    seconds = [rating.seconds["agent"] for rating in zoo.table.rows]
    assert len(seconds) > 3 and seconds == sorted(seconds)
    qtbot.waitUntil(lambda: zoo.detail.title.text() == zoo.table.rows[0].preset.name)
    assert (zoo.filters.order.currentText(), zoo.table.current()) == ("Quickest", zoo.table.rows[0])


def test_a_machine_that_keeps_changing_does_not_keep_the_list_from_appearing(qtbot, window):
    window.show_page("Zoo")
    zoo, tuner = window.page("Zoo"), window.workspace.tuner

    def listed():
        tuner.machine_changed.emit()
        return bool(zoo.table.rows)

    qtbot.waitUntil(listed, timeout=30_000)
    tuner.tune_for(Machine((gpu_named("RTX 3060", 12288),), ram_mib=65536, hypothetical=True))
    settled(qtbot, zoo)
    assert not zoo.table.rows[0].gpus  # the Zoo is for this PC, whichever machine is being tuned for


def test_launching_without_the_model_asks_where_it_is(qtbot, window):
    zoo = zoo_of(qtbot, window)
    choose(qtbot, zoo, TUNED)
    zoo.detail.launch.click()
    qtbot.waitUntil(lambda: window.findChild(MissingDialog) is not None)
    assert window.findChild(MissingDialog).locate.isVisible() and window.workspace.session.launch is None


def test_only_what_is_ticked_is_allowed(qtbot, window):
    preset = imported(qtbot, window, POST, allow=["host"])
    assert preset.flags["ctx-size"] == "65536"
    assert "host" in preset.local.flags and "tools" not in preset.local.flags


def test_a_shared_post_imports_back(qtbot, window):
    original = choose(qtbot, zoo_of(qtbot, window), TUNED).preset
    ShareDialog(original, window).copy.click()
    preset = imported(qtbot, window, QGuiApplication.clipboard().text())
    assert (preset.flags, preset.model, preset.measurements) == (original.flags, original.model, original.measurements)


def test_a_deleted_preset_waits_in_the_trash(qtbot, window):
    name, zoo = imported(qtbot, window, POST).name, window.page("Zoo")
    zoo.acts.delete(zoo.table.current().entry)
    settled(qtbot, zoo.acts, zoo)
    assert user_presets.find(name) is None
    settled(qtbot, trash := TrashDialog(window.workspace, window))
    trash.restore.click()
    settled(qtbot, trash)
    assert user_presets.find(name) and trash.table.rows == []


def test_a_source_is_listed_despite_one_bad_file(qtbot, window, tmp_path):
    (folder := tmp_path / "club").mkdir()
    (folder / "good.yaml").write_text("llamadial: 1\nname: From the club\nflags: {ctx-size: 4096}\n")
    (folder / "bad.yaml").write_text("llamadial: 1\nname: [")
    zoo = zoo_of(qtbot, window)
    settled(qtbot, dialog := SourcesDialog(window.workspace, window))
    qtbot.wait(1)
    type_into(qtbot, dialog.location, str(folder))
    choose(qtbot, zoo, "From the club")
    assert zoo.skipped.text() == "1 could not be read"


@pytest.mark.parametrize(("form", "expected"), [("bash", "--fit off"), ("ini", "[Mine]"), ("opencode", '"context"')])
def test_what_an_export_shows_is_what_it_saves(qtbot, window, skeleton, tmp_path, form, expected):
    dialog = ExportDialog(window.workspace, "Mine", from_args(["-m", str(skeleton("tiny-dense-Q8_0"))]), window, form)
    settled(qtbot, dialog)
    dialog.write_to(path := tmp_path / "export")
    settled(qtbot, dialog)
    assert expected in dialog.text.toPlainText() and path.read_text("utf-8") == dialog.text.toPlainText()


def test_enter_presses_the_main_button_which_for_a_missing_model_gets_it(qtbot, window):
    zoo = zoo_of(qtbot, window)
    assert zoo.table.select(lambda rating: rating.next_step == "find")
    qtbot.keyClick(zoo.table, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: window.findChild(MissingDialog) is not None)
    assert [button.property("role") for button in (zoo.detail.get, zoo.detail.launch)] == ["primary", ""]
