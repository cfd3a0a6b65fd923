from pathlib import Path

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton

from llamadial.app.presets.importing import ImportedText, as_preset
from llamadial.config.config import Config
from llamadial.ui.models.download import DownloadDialog
from llamadial.ui.tune.page import TunePage

pytest_plugins = "tests.support.online"


@pytest.fixture
def page(workspace, qtbot, wait, skeleton):
    qtbot.addWidget(page := TunePage(workspace))
    page.show()
    flags = {"model": str(skeleton("tiny-dense-Q8_0")), "ctx-size": "512", "port": "0", "api-key": "hunter2"}
    wait(workspace.app.open(Config(flags | {"threads": "1", "warmup": "false"}, {"HF_TOKEN": "hunter3"})))
    return page


def test_the_command_hides_keys_but_copies_them(page, qtbot):
    qtbot.waitUntil(lambda: "LLAMA_API_KEY=" in page.command.toPlainText())
    assert "hunter" not in page.command.toPlainText()
    next(one for one in page.findChildren(QPushButton) if one.text() == "Copy").click()
    assert "LLAMA_API_KEY=hunter2" in QGuiApplication.clipboard().text()


def test_pasted_flags_keep_the_port_and_the_keys(page, workspace, wait):
    before, source = workspace.tuner.config, ImportedText("-c 1024 --temp 0.5")
    wait(workspace.app.open_preset(as_preset(source.configs()[0], source)))
    assert workspace.tuner.config == before.with_flags({"ctx-size": 1024, "temp": "0.5", "warmup": None})


def test_a_draft_is_named_with_its_size_and_waits_to_be_asked_for(server_binary, page, workspace, fake_hub, qtbot):
    fake_hub.publish("stranger/draft", {"draft-Q8_0.gguf": Path(workspace.tuner.config.get("model"))})
    workspace.tuner.edit({"spec-draft-hf": "stranger/draft:Q8_0"})
    page.launch.click()
    dialog = page.findChild(DownloadDialog)
    qtbot.waitUntil(lambda: "MiB to download" in dialog.space.text(), timeout=30_000)
    assert not fake_hub.cdn.requests and not workspace.pool.running
    dialog.start.click()
    qtbot.waitUntil(lambda: workspace.session.command is not None, timeout=30_000)
    config = workspace.session.command.config
    assert config.get("spec-draft-model").endswith("draft-Q8_0.gguf") and "spec-draft-hf" not in config.flags
