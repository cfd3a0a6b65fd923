"""The Tune page, driven by mouse and keyboard."""

import os
import shlex
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt

from llamadial.fit.estimate import estimate
from llamadial.fit.result import HOST
from llamadial.fit.solver import sweep
from llamadial.hardware.cards import gpu_named
from llamadial.ui.models.machine_dialog import MachineDialog
from llamadial.ui.tune.all_flags import AllFlagsDialog
from tests.support.window import drag, settled, type_into

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(window):
    window.page("Tune").results.tabs.setCurrentIndex(1)  # the map is worked out only while it is shown
    return window.page("Tune")


def command(page):
    return " ".join(shlex.split(page.command.toPlainText(), posix=os.name != "nt"))


def test_the_first_window_works_with_no_gpu_model_or_build(qtbot, page, workspace):
    assert workspace.computer.build is None
    assert "Hypothetical" in page.choosers.machine.text()
    assert "approximate" in page.results.verdict.source.text()
    assert page.results.verdict.headline.text().startswith("Fits")
    assert " tok/s" in page.results.verdict.writes.value.text()
    drag(qtbot, page.dials.placement.slider, 0)
    assert page.results.verdict.headline.text().startswith("Over by")


def test_everything_follows_a_drag_and_one_undo_takes_it_back(qtbot, page, workspace):
    drag(qtbot, page.dials.placement.slider, 0)
    before = workspace.tuner.config, page.results.bars.bars
    drag(qtbot, page.dials.placement.slider, 14)
    assert "-ncmoe 14" in command(page)
    assert page.results.bars.bars[0].used < before[1][0].used - 5000
    assert dict(page.results.strip.rows)["Experts"].count(HOST) == 14
    qtbot.mouseClick(page.undo, LEFT)
    assert (workspace.tuner.config, page.results.bars.bars) == before
    qtbot.mouseClick(page.undo, LEFT)
    assert not page.undo.isEnabled()
    qtbot.mouseClick(page.redo, LEFT)
    qtbot.mouseClick(page.redo, LEFT)
    assert page.dials.placement.slider.value() == 14


def test_the_command_states_what_the_server_would_otherwise_choose(page):
    for stated in "--fit off", "--host 127.0.0.1", "--port 8080", "-c 32768", "-ngl 41":
        assert stated in command(page)


@pytest.mark.parametrize("cards", [1, 2, 3])
def test_tracks_and_map_show_the_verdict_of_every_stop(qtbot, page, workspace, cards):
    workspace.tuner.tune_for(
        replace(workspace.tuner.machine, gpus=(gpu_named("RTX 3060", 24000 // cards - 2000),) * cards)
    )
    workspace.tuner.lock("split", True)
    workspace.tuner.edit({"n-cpu-moe": 10})
    settled(qtbot, workspace, page.results)
    dials = page.dials

    def along(axis, config):
        return [
            estimate(workspace.tuner.scenario, config.with_flags(axis.changes(value))).verdict for value in axis.values
        ]

    config = workspace.tuner.launch.config
    assert dials.context.slider.verdicts == along(dials.contexts, config)
    assert dials.placement.slider.verdicts == along(dials.placements, config)
    assert len(set(dials.placement.slider.verdicts)) > 1
    for experts in 0, 20, 40:
        assert page.results.map.rows[experts].verdicts == along(
            dials.contexts, config.with_flags({sweep.EXPERTS: experts})
        )


def test_the_point_of_the_map_moves_both_sliders(qtbot, page, workspace):
    settled(qtbot, workspace, page.results)
    fit_map = page.results.map
    qtbot.mouseClick(fit_map, LEFT, pos=fit_map.position_of(page.dials.contexts.nearest(131072), 25).toPoint())
    assert "-c 131072" in command(page)
    assert "-ncmoe 25" in command(page)
    qtbot.keyClick(fit_map, Qt.Key.Key_Up)
    assert page.dials.placement.field.text() == "26"


def test_values_can_be_typed_and_a_bad_one_is_explained(qtbot, window, page):
    type_into(qtbot, page.dials.context.field, "64k")
    assert "-c 65536" in command(page)
    type_into(qtbot, page.dials.context.field, "<b>lots")
    assert "“<b>lots” is not a number of tokens" in window.banner.message.text()
    assert page.dials.context.field.text() == "65,536"


def test_quants_on_disk_are_exact_and_the_rest_approximate(qtbot, wait, page, workspace, skeleton):
    skeleton("Qwen3.5-35B-A3B-Q6_K")
    wait(workspace.app.open_model({"model": str(skeleton("Qwen3.5-35B-A3B-Q4_K_M"))}))
    settled(qtbot, workspace)
    assert [variant.layout.quant for variant in workspace.tuner.document.variants if variant.where == "disk"] == [
        "Q4_K_M",
        "Q6_K",
    ]
    type_into(qtbot, page.dials.quant.field, "q6_k")
    assert str(skeleton("Qwen3.5-35B-A3B-Q6_K")) in command(page)
    assert not workspace.tuner.launch.estimate.approximate
    drag(qtbot, page.dials.quant.slider, 0)
    assert "approximate" in page.dials.quant.note.text()
    assert "approximate" in page.results.verdict.source.text()


def test_a_dense_model_has_a_slider_for_gpu_layers(qtbot, wait, page, workspace, skeleton):
    wait(workspace.app.open_model({"model": str(skeleton("tiny-dense-Q8_0"))}))
    assert page.dials.placement.name.text() == "GPU layers"
    drag(qtbot, page.dials.placement.slider, 2)
    assert "-ngl 2" in command(page)
    workspace.tuner.undo()
    workspace.tuner.undo()
    assert page.dials.placement.name.text() == "Experts on CPU"


def test_fit_it_for_me_finds_the_edge(qtbot, window, page, workspace):
    qtbot.mouseClick(page.solve.button, LEFT)
    settled(qtbot, workspace, page.solve)
    slider = page.dials.placement.slider
    assert slider.verdicts.index("fits") == slider.value()
    assert window.banner.isVisible()


def test_a_locked_slider_stays(qtbot, window, page, workspace):
    drag(qtbot, page.dials.placement.slider, 1)
    qtbot.mouseClick(page.dials.placement.lock, LEFT)
    qtbot.mouseClick(page.solve.button, LEFT)
    settled(qtbot, workspace, page.solve)
    assert "-ncmoe 1 " in command(page)
    assert window.banner.property("tone") == "warning"


def test_advice_is_fixed_in_one_click(qtbot, page, workspace):
    workspace.tuner.edit({"n-cpu-moe": 30})
    type_into(qtbot, page.cache.fields["parallel"].editor.lineEdit(), "2")
    assert page.dials.context.note.text() == "16,384 tokens a conversation"
    settled(qtbot, workspace)
    (banner,) = (banner for banner in page.results.findings.banners if "16,384" in banner.message.text())
    qtbot.mouseClick(banner.button, LEFT)
    assert workspace.tuner.launch.estimate.shape.n_ctx_slot == 32768


def test_every_section_sets_its_flags(qtbot, window, page):
    for section in page.sections.values():
        qtbot.mouseClick(section.heading, LEFT)
    fields = {flag: field.editor for section in page.sections.values() for flag, field in section.grid.fields.items()}
    type_into(qtbot, fields["port"], "9001")
    qtbot.keyClick(fields["flash-attn"], Qt.Key.Key_Down)
    qtbot.mouseClick(fields["kv-offload"], LEFT, pos=QPoint(8, fields["kv-offload"].height() // 2))
    for stated in "--port 9001", "-fa on", "-nkvo":
        assert stated in command(page)
    type_into(qtbot, fields["threads"], "many")
    assert "takes a whole number" in window.banner.message.text()
    assert fields["threads"].text() == ""


def test_a_projector_is_priced_and_a_missing_one_is_named(qtbot, wait, page, workspace, skeleton):
    wait(workspace.app.open_model({"model": str(skeleton("Qwen3.5-35B-A3B-Q4_K_M"))}))
    workspace.tuner.edit({"mmproj": str(skeleton("mmproj-Qwen3.5-35B-A3B-F16"))})
    settled(qtbot, workspace)
    assert workspace.tuner.launch.estimate.gpus[0].projector_mib == pytest.approx(858 + 248, abs=8)
    workspace.tuner.edit({"mmproj": "gone.gguf"})
    settled(qtbot, workspace)
    assert any("gone.gguf" in finding.message for finding in page.results.findings.findings)


def test_any_flag_of_the_real_build_can_be_found_by_its_help(qtbot, server_binary, page, workspace):
    dialog = AllFlagsDialog(workspace, page)
    dialog.open()
    qtbot.keyClicks(dialog.search, "minimum ctx size")
    assert dialog.table.current().name == "fit-ctx"
    type_into(qtbot, dialog.value.lineEdit(), "8192")
    dialog.env.setPlainText("not a variable")
    dialog.reject()
    assert "Line 1" in dialog.banner.message.text()
    dialog.env.setPlainText("GGML_CUDA_GRAPH_OPT=1")
    dialog.reject()
    assert "--fit-ctx 8192" in command(page)
    assert "GGML_CUDA_GRAPH_OPT=1" in command(page)


def test_another_machine_gets_a_bar_for_each_card(qtbot, page, workspace):
    dialog = MachineDialog(workspace, page)
    dialog.open()
    dialog.cards[0].setCurrentText("RTX 4090")
    dialog.cards[1].setCurrentText("RTX 5090")
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert [bar.title for bar in page.results.bars.bars] == ["RTX 4090 · CUDA0", "RTX 5090 · CUDA1", "RAM"]
    assert " -ts " in command(page)


def test_a_file_that_is_no_model_changes_nothing(qtbot, window, workspace, tmp_path, shown_errors):
    before = workspace.tuner.config
    (tmp_path / "broken.gguf").write_bytes(b"GGUF\3\0\0\0")
    window.open_file(tmp_path / "broken.gguf")
    qtbot.waitUntil(lambda: bool(shown_errors()))
    assert "broken.gguf" in shown_errors()[0]
    assert workspace.tuner.config == before


def test_undo_takes_back_a_typed_value_while_its_field_has_the_focus(qtbot, window, page, workspace):
    window.activateWindow()
    for field in page.dials.context.field, page.cache.fields["parallel"].editor:
        before = workspace.tuner.config
        field.setFocus()
        qtbot.waitUntil(field.hasFocus)
        type_into(qtbot, field if field is page.dials.context.field else field.lineEdit(), "64")
        assert workspace.tuner.config != before
        qtbot.keyClick(window.windowHandle(), Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
        assert workspace.tuner.config == before


def test_the_map_leaves_a_locked_slider_alone(qtbot, page, workspace):
    settled(qtbot, workspace, page.results)
    qtbot.mouseClick(page.dials.context.lock, LEFT)
    fit_map = page.results.map
    qtbot.mouseClick(fit_map, LEFT, pos=fit_map.position_of(page.dials.contexts.nearest(131072), 25).toPoint())
    assert "-c 32768" in command(page) and "-ncmoe 25" in command(page)


def test_sampling_shows_what_the_model_recommends(qtbot, wait, page, workspace, skeleton):
    wait(workspace.app.open_model({"model": str(skeleton("tiny-dense-Q8_0"))}))
    variants = workspace.tuner.document.variants
    settled(qtbot, workspace)
    for at, one in enumerate(variants):
        variants[at] = replace(
            one, layout=replace(one.layout, metadata={**one.layout.metadata, "general.sampling.temp": 0.6000000238})
        )
    workspace.tuner.reprice()
    qtbot.mouseClick(page.sections["Sampling"].heading, LEFT)
    fields = page.sections["Sampling"].grid.fields
    assert [fields[flag].editor.placeholderText() for flag in ("temp", "top-k")] == ["0.6, the model’s", "40"]
    type_into(qtbot, fields["temp"].editor, "0.8")
    assert "--temp 0.8" in command(page)
