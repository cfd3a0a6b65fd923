"""What the window shows is what runs, and what the user has made is kept."""

import pytest
from PySide6.QtCore import Qt

from llamadial.app.host.settings import SETTINGS, NamedBuild
from llamadial.app.launch.dry_run import check
from llamadial.app.presets import library
from llamadial.ui.models.download import DownloadDialog
from llamadial.ui.zoo.save import SaveDialog
from llamadial.zoo.format.preset import load_preset
from llamadial.zoo.store import user_presets
from tests.support.window import settled, type_into

TINY, SECOND_ONLY = "tiny-dense-Q8_0", {"GGML_VK_VISIBLE_DEVICES": "1"}


@pytest.mark.parametrize("set_by", ["the configuration", "the build"])
def test_a_hidden_card_renumbers_the_others_once(qtbot, wait, server_binary, gpus, make_workspace, skeleton, set_by):
    gpus("NVIDIA GeForce RTX 3060:120", "NVIDIA GeForce RTX 5090:3072")
    with SETTINGS.edit() as settings:
        settings.builds = [NamedBuild("Mine", str(server_binary), SECOND_ONLY if set_by == "the build" else {})]
    workspace = make_workspace()
    wait(workspace.app.open_model({"model": str(skeleton(TINY))}))
    config = workspace.tuner.config.with_flags({"ctx-size": 1024, "port": 0, "tensor-split": None, "device": None})
    workspace.tuner.set_config(config.with_env({} if set_by == "the build" else SECOND_ONLY))
    found = wait(check(workspace.tuner.launch)).estimate
    assert (found.grade, found.verdict) == ("checked", "fits") and found.gpus[-1].weights_mib
    wait(workspace.app.start_tuned())
    assert wait(workspace.session.wait_ready())
    watch = workspace.session.telemetry
    qtbot.waitUntil(lambda: any(watch.held_mib()), timeout=20_000)
    assert {name: card.name for name, card in watch.devices().items()} == {"Vulkan0": "NVIDIA GeForce RTX 5090"}


@pytest.mark.parametrize("page", ["Tune", "Server"])
def test_launching_a_model_that_is_not_here_asks_before_downloading(qtbot, server_binary, window, page):
    shown = window.page(page)
    (shown if page == "Tune" else shown.header).launch.click()
    settled(qtbot, dialog := window.findChild(DownloadDialog))
    assert dialog.isVisible() and window.workspace.session.command is None


def test_a_flag_that_the_build_lacks_is_invalid(wait, server_binary, workspace, skeleton):
    wait(workspace.app.open_model({"model": str(skeleton(TINY))}))
    workspace.tuner.edit({"ctx-sise": 9})
    assert (
        workspace.tuner.launch.estimate.verdict == "invalid" and "--ctx-sise" in workspace.tuner.launch.estimate.problem
    )


def test_placement_is_really_handed_to_llama_cpp(qtbot, wait, window, workspace):
    wait(workspace.tuner.start_fitted())
    assert "n-cpu-moe" in workspace.tuner.config.flags
    window.page("Tune").sections["GPUs"].heading.click()
    window.page("Tune").sections["GPUs"].grid.fields["fit"].editor.click()
    assert workspace.tuner.launch.estimate.forecast and not {"-ngl", "-ncmoe"} & set(workspace.tuner.launch.argv)


def test_a_missing_projector_does_not_hide_the_draft(qtbot, wait, workspace, skeleton):
    wait(workspace.app.open_model({"model": str(skeleton("tiny-hybrid-moe-Q4_K_M"))}))
    workspace.tuner.edit({"spec-draft-model": str(skeleton(TINY)), "mmproj": "gone.gguf"})
    settled(qtbot, workspace)
    assert "gone.gguf" in workspace.tuner.findings[0].message and workspace.tuner.scenario.draft.name == TINY


def test_a_quant_that_is_not_on_disk_comes_back_after_a_restart(qtbot, wait, start_app, skeleton):
    app = start_app(str(skeleton(TINY)))
    settled(qtbot, app.workspace)
    type_into(qtbot, app.window.page("Tune").dials.quant.field, "Q5_K_M")
    tuned = app.workspace.tuner.config
    wait(app.end())
    settled(qtbot, workspace := start_app().workspace)
    assert (workspace.tuner.config, workspace.tuner.variant.where) == (tuned, "derived")
    assert [variant.layout.quant for variant in workspace.tuner.document.variants if variant.where == "disk"] == [
        "Q8_0"
    ]


def test_a_preset_is_tuned_with_its_build_and_replaced_without_loss(qtbot, wait, server_binary, window, skeleton):
    workspace = window.workspace
    wait(
        workspace.computer.change_settings(
            builds=[*workspace.computer.builds, NamedBuild("Fork", str(server_binary), fork="flashhead")]
        )
    )
    text = f"llamadial: 1\nname: Theirs\nmodel: {{file: {TINY}.gguf}}\nbuild: {{fork: flashhead}}\nnotes: Good\n"
    user_presets.add([load_preset(text + "source: {author: somebody}\nflags: {ctx-size: 1024, host: 0.0.0.0}")])
    wait(workspace.app.open_model({"model": str(skeleton(TINY))}))
    wait(workspace.app.open_preset(library.find_preset("Theirs")))
    assert workspace.computer.build.name == "Fork"
    workspace.tuner.edit({"ctx-size": 2048})
    dialog = SaveDialog(workspace, window)
    for button in dialog.save, dialog.banner.button:
        button.click()
        settled(qtbot, dialog)
    saved = library.find_preset("Theirs")
    assert (saved.notes, saved.source.author, saved.build.fork) == ("Good", "somebody", "flashhead")
    assert saved.flags["ctx-size"] == "2048" and "--host" in library.left_out(saved)[0]


def test_each_key_on_the_map_is_a_step_to_undo(qtbot, window, workspace):
    results = window.page("Tune").results
    results.tabs.setCurrentIndex(1)
    qtbot.waitUntil(lambda: bool(results.map.rows))
    before = len(workspace.tuner.history.past)
    for _ in range(3):
        qtbot.keyClick(results.map, Qt.Key.Key_Right)
    assert len(workspace.tuner.history.past) == before + 3
