import asyncio

import pytest
from PySide6.QtCore import Qt

from llamadial.app.host.workers import sharing
from llamadial.ui.models.machine_dialog import MachineDialog
from llamadial.ui.workers.dialog import WorkersDialog
from tests.support.serving import eventually
from tests.support.window import settled, type_into
from tests.support.workers import FakeWorker, build_with_worker


def opened(qtbot, workspace):
    qtbot.addWidget(dialog := WorkersDialog(workspace))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
    dialog.open()
    return dialog


def test_a_worker_is_added_by_its_address_and_becomes_a_card(qtbot, window, workspace):
    tuner, dialog = workspace.tuner, opened(qtbot, workspace)
    with FakeWorker((12288, 11000)) as worker:
        type_into(qtbot, dialog.address, f" {worker.endpoint} ")
        settled(qtbot, dialog, workspace)
    assert tuner.launch.config.get("rpc") == worker.endpoint
    assert tuner.launch.devices[0] == "RPC0"
    assert tuner.scenario.machine.gpus[0].busy_mib == 1288
    assert tuner.launch.estimate.gpus[0].weights_mib
    assert dialog.table.current().devices_text == "10.7 GiB free of 12.0 GiB"

    dialog.card.setCurrentText("RTX 4070")
    dialog.card.activated.emit(dialog.card.currentIndex())
    settled(qtbot, dialog, workspace)
    assert tuner.scenario.machine.gpus[0].name == f"RTX 4070 at {worker.endpoint}"

    dialog.remove.click()
    settled(qtbot, dialog, workspace)
    assert not dialog.table.rows
    assert not tuner.scenario.machine.links


def test_a_worker_that_is_down_is_named_and_not_added(qtbot, workspace, port):
    dialog = opened(qtbot, workspace)
    type_into(qtbot, dialog.address, f"127.0.0.1:{port}")
    settled(qtbot, dialog)
    assert f"127.0.0.1:{port} is down" in dialog.banner.message.text()
    assert not dialog.table.rows
    assert not workspace.tuner.endpoints


def test_a_worker_that_is_started_late_is_taken_up(qtbot, workspace, port, monkeypatch):
    monkeypatch.setattr("llamadial.editor.tuner._ASK_WORKERS_AFTER_SECONDS", 0.05)
    tuner = workspace.tuner
    tuner.watch(True)
    tuner.edit({"rpc": f"127.0.0.1:{port}"})
    qtbot.waitUntil(lambda: any(link.problem for link in tuner.machine.links))
    with FakeWorker(port=port):
        qtbot.waitUntil(lambda: tuner.scenario.machine.n_remote == 1, timeout=20_000)


def test_a_hypothetical_machine_has_remote_cards(qtbot, workspace):
    qtbot.addWidget(dialog := MachineDialog(workspace, None))
    dialog.cards[0].setCurrentText("RTX 4060 Ti 16GB")
    dialog.cards[1].setCurrentText("RTX 4070")
    dialog.remote[1].setChecked(True)
    dialog.network.setCurrentText("10 Gbit/s")
    dialog._use()
    launch = workspace.tuner.launch
    assert list(launch.devices.values()) == ["RPC0", "CUDA0"]
    assert launch.scenario.machine.links[0].megabits == 10_000
    assert launch.config.get("rpc") == launch.scenario.machine.links[0].endpoint


@pytest.fixture
def worker_build(server_binary, tmp_path, monkeypatch):
    monkeypatch.setenv("LLAMADIAL_SERVER", str(build_with_worker(tmp_path / "build", server_binary)))


def test_the_switch_shares_this_pc_on_loopback(qtbot, worker_build, make_workspace, port):
    workspace = make_workspace()
    card, shared = opened(qtbot, workspace).sharing, workspace.computer.sharing
    card.port.setValue(port)
    card.switch.click()
    qtbot.waitUntil(lambda: f"RTX 3060 (CUDA0) at 127.0.0.1:{port}" in card.state.text(), timeout=30_000)
    assert "  local cache    : on" in shared.log.lines
    card.switch.click()
    qtbot.waitUntil(lambda: shared.state == "off")


def test_another_address_is_listened_on_only_after_the_warning(qtbot, workspace, monkeypatch):
    started = []
    monkeypatch.setattr(sharing, "own_addresses", lambda: ["127.0.0.1", "192.0.2.7"])
    monkeypatch.setattr(workspace.computer.sharing, "start", lambda *given: started.append(given[1]))
    card = opened(qtbot, workspace).sharing
    card.host.setCurrentIndex(1)
    card.switch.click()
    assert "no password" in card.banner.message.text()
    assert not started
    assert not card.switch.isChecked()
    card.banner.button.click()
    assert started == ["192.0.2.7"]


def test_a_worker_that_is_removed_while_it_is_asked_stays_removed(workspace, wait):
    computer = workspace.computer

    async def remove_meanwhile(worker):
        await computer.refresh_workers([worker.endpoint])
        assert list(computer.workers) == [worker.endpoint]
        worker.idle.clear()
        asking = asyncio.ensure_future(computer.refresh_workers([worker.endpoint]))
        await eventually(lambda: worker.waiting)
        await computer.forget_worker(worker.endpoint)
        worker.idle.set()
        await asking

    with FakeWorker() as worker:
        wait(remove_meanwhile(worker))
    assert not computer.workers
