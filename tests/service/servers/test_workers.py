"""With stand-ins for the worker and the server, since the build that the tests run has no RPC."""

import socket
from dataclasses import replace

import pytest

from llamadial.server.facts import Slot
from llamadial.service.servers import observer, workers
from tests.support.serving import asynchronous, eventually, ids, serving, stand_in
from tests.support.workers import FakeWorker

LOST = "ggml/src/ggml-rpc/ggml-rpc.cpp:569: Remote RPC server crashed or returned malformed response"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(observer, "TICK", 0.05)
    monkeypatch.setattr(workers, "SILENT_SECONDS", 0.3)


def using(*endpoints, then="time.sleep(600)"):
    command = stand_in(then)
    return replace(command, config=command.config.with_flags({"rpc": ",".join(endpoints)}))


@asynchronous
async def test_no_server_is_started_on_a_worker_that_is_down(port):
    async with serving(using(f"127.0.0.1:{port}"), ready=False) as session:
        assert session.failure.id == "worker-unusable"
        assert f"127.0.0.1:{port} is down" in session.failure.message
        assert session.failure.fix.changes == {"rpc": None}
        assert not session.log.total


@asynchronous
async def test_nor_on_one_that_another_server_uses():
    with FakeWorker() as worker, socket.create_connection(worker.address):
        async with serving(using(worker.endpoint), ready=False) as session:
            assert f"{worker.endpoint} is in use" in session.failure.message


@asynchronous
async def test_the_worker_that_was_lost_is_told_from_the_other(tmp_path):
    go = tmp_path / "go"
    abort = f"while not os.path.exists({str(go)!r}): time.sleep(0.02)\nprint({LOST!r}, flush=True)\ntime.sleep(600)"
    with FakeWorker() as well, FakeWorker() as lost:
        async with serving(using(well.endpoint, lost.endpoint, then=abort)) as session:
            lost.__exit__()
            go.touch()
            await eventually(lambda: session.state == "failed")
    assert session.failure.id == "rpc-lost"
    assert f"{lost.endpoint} is down" in session.failure.message
    assert well.endpoint not in session.failure.message


@asynchronous
async def test_a_reply_that_stands_still_names_the_worker_without_asking_it():
    with FakeWorker() as worker:
        async with serving(using(worker.endpoint)) as session:
            visits = len(worker.clients)
            session.facts.slots[0] = Slot(busy=True, decoded=5)
            await eventually(lambda: "worker-silent" in ids(session.findings))
            assert worker.endpoint in session.findings[0].message
            session.facts.slots[0] = Slot()
            await eventually(lambda: "worker-silent" not in ids(session.findings))
            assert len(worker.clients) == visits


@asynchronous
async def test_a_worker_that_ends_under_an_idle_server_is_named():
    with FakeWorker() as worker:
        hang_up = "link.sendall(bytes(9))"  # which the worker answers by closing its end
        then = f"import socket\nlink = socket.create_connection({worker.address})\n{hang_up}\ntime.sleep(600)"
        async with serving(using(worker.endpoint, then=then)) as session:
            await eventually(lambda: "worker-gone" in ids(session.findings))
            assert worker.endpoint in session.findings[0].message
