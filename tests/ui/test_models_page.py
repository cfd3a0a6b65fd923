import shutil

import pytest
from PySide6.QtCore import Qt

from llamadial.app.advise.preview import Preview
from llamadial.app.host.settings import SETTINGS
from llamadial.models import caches, hub
from llamadial.ui.models.download import DownloadDialog
from llamadial.ui.models.page import ModelsPage

pytest_plugins = "tests.support.online"


@pytest.fixture
def page(workspace, qtbot):
    qtbot.addWidget(page := ModelsPage(workspace))
    page.tabs.setCurrentWidget(page.local)
    page.show()
    return page


@pytest.fixture
def repo(fake_hub, skeleton):
    files = {"M-Q8_0.gguf": skeleton("tiny-dense-Q8_0"), "M-Q4_K_M.gguf": skeleton("tiny-hybrid-moe-Q4_K_M")}
    fake_hub.publish("o/M-GGUF", files)
    return "o/M-GGUF"


def judged(qtbot, tab, count):
    qtbot.waitUntil(lambda: len(tab.rows) == count and all(one.basis for one in tab.rows), timeout=30_000)
    return [one.result.text if isinstance(one.result, Preview) else one.result for one in tab.rows]


def enter(qtbot, page, text):
    page.tabs.setCurrentWidget(page.hub)
    page.hub.query.setText(text)
    qtbot.keyClick(page.hub.query, Qt.Key.Key_Return)


def test_a_file_that_was_opened_is_listed_without_its_neighbours(page, workspace, skeleton, wait, qtbot):
    skeleton("tiny-hybrid-moe-Q4_K_M")
    wait(workspace.app.open_model({"model": str(path := skeleton("tiny-dense-Q8_0"))}))
    judged(qtbot, page.local, 1)
    assert page.local.rows[0].model.path == path


def test_verdicts_are_known_after_a_restart(page, workspace, skeleton, wait, qtbot, monkeypatch):
    wait(workspace.app.open_model({"model": str(skeleton("tiny-dense-Q8_0"))}))
    first = judged(qtbot, page.local, 1)
    qtbot.waitUntil(lambda: not page.local.tasks.busy())
    monkeypatch.delattr("llamadial.app.advise.preview_cache.local_preview")
    qtbot.addWidget(again := ModelsPage(workspace))
    again.tabs.setCurrentWidget(again.local)
    again.show()
    assert judged(qtbot, again.local, 1) == first


def test_a_folder_is_scanned_judged_filtered_and_tuned(page, workspace, skeleton, tmp_path, qtbot):
    local, folder = page.local, tmp_path / "my mödels"
    qtbot.waitUntil(lambda: local.empty.title.text() == "No models on this PC yet")
    folder.mkdir()
    (folder / "a-Q4_0.gguf").write_bytes(b"noise")
    good = shutil.copy(skeleton("tiny-dense-Q8_0"), folder / "b-Q8_0.gguf")
    local.set_folders([str(folder)])
    broken, fitting = judged(qtbot, local, 2)
    assert (broken, fitting in ("Fits on the GPU", "Runs on the CPU")) == ("a-Q4_0.gguf is not a GGUF file.", True)
    assert SETTINGS.load().model_folders == [str(folder)]
    assert not local.launch.isVisible()
    local.filter.setText("b-q8")
    with qtbot.waitSignal(workspace.page_requested):
        local.tune.click()
    assert workspace.tuner.config.get("model") == str(good)


def test_quants_are_judged_and_tuned_before_any_download(page, workspace, repo, fake_hub, qtbot):
    assert not fake_hub.requests
    enter(qtbot, page, "m-gguf")
    judged(qtbot, page.hub, 2)
    assert page.hub.quants.current().remote.quant == "Q4_K_M"
    page.hub.tune.click()
    qtbot.waitUntil(
        lambda: [variant.where for variant in workspace.tuner.document.variants] == ["hub", "hub"], timeout=30_000
    )
    assert fake_hub.cdn.sent < 2**22


def test_a_paused_download_is_resumed_from_the_list_of_models(page, repo, fake_hub, qtbot):
    enter(qtbot, page, f"-hf {repo}:Q8_0")
    judged(qtbot, page.hub, 2)
    fake_hub.cdn.hold_after = 2**21
    page.hub.download.click()
    (transfer,) = page.hub.downloads.active.values()
    qtbot.waitUntil(lambda: transfer.job.progress.done > 2**20)
    assert page.downloads.isVisible()
    transfer.task.cancel()
    page.tabs.setCurrentWidget(page.local)
    assert judged(qtbot, page.local, 1) == ["Its download has not finished."]
    fake_hub.cdn.release.set()
    page.local.resume.click()
    dialog = page.findChild(DownloadDialog)
    qtbot.waitUntil(lambda: dialog.start.text() == "Resume")
    with qtbot.waitSignal(dialog.downloaded, timeout=30_000) as caught:
        dialog.start.click()
    qtbot.waitUntil(page.local.launch.isVisible, timeout=30_000)
    assert [one.model.path for one in page.local.rows] == caught.args
    assert not page.downloads.isVisible()


def test_an_unfinished_download_can_be_discarded(page, repo, fake_hub, qtbot):
    local, fake_hub.cdn.hold_after = page.local, 2**21
    transfer = local.downloads.start(hub.pick(f"{repo}:Q4_K_M"), projector=False)
    qtbot.waitUntil(lambda: transfer.job.progress.done > 2**20)
    local.rescan()
    judged(qtbot, local, 1)
    assert (local.table.model().index(0, 3).data(), local.discard.isVisible()) == ("Downloading", False)
    transfer.task.cancel()
    fake_hub.cdn.release.set()
    qtbot.waitUntil(lambda: local.discard.isVisible() and not local.tasks.busy())
    local.discard.click()
    local.banner.button.click()
    qtbot.waitUntil(lambda: not local.rows)
    assert not list(caches.hub_cache().rglob("*.incomplete"))


def test_a_gated_repository_is_explained_once(page, fake_hub, qtbot):
    fake_hub.publish("o/gated", {"M-Q4_0.gguf": b"a", "M-Q8_0.gguf": b"bb"})
    fake_hub.gated.add("o/gated")
    enter(qtbot, page, "o/gated")
    qtbot.waitUntil(lambda: "is gated" in page.hub.banner.message.text())
    assert len(fake_hub.requests) == 2


def test_the_dialog_offers_the_nearest_quant_and_its_download_outlives_it(workspace, repo, fake_hub, qtbot):
    dialog = DownloadDialog(workspace, repo, "Q6_K_L")
    dialog.open()
    qtbot.waitUntil(dialog.start.isEnabled)
    assert "has no Q6_K_L. The nearest is" in dialog.banner.message.text()
    assert not fake_hub.cdn.requests
    with qtbot.waitSignal(workspace.noticed, timeout=30_000) as caught:
        dialog.start.click()
        dialog.close_button.click()
    assert caught.args[1] == "good"


def test_the_dialog_says_when_the_hub_is_out_of_reach(workspace, qtbot):
    dialog = DownloadDialog(workspace, "o/r", "Q8_0")
    dialog.open()
    qtbot.waitUntil(dialog.banner.button.isVisible)
    assert ("HF_HUB_OFFLINE" in dialog.banner.message.text(), dialog.start.isEnabled()) == (True, False)
    dialog.reject()
