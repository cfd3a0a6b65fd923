import socket
import sys

import pytest

from llamadial.config.endpoints import typed_endpoint
from llamadial.errors import UserError
from llamadial.server.rpc import protocol
from tests.support.workers import FakeWorker


@pytest.mark.parametrize("version", [(7, 0, 0), (3, 6, 1), (9, 2, 0)])
def test_a_worker_tells_its_version_and_its_devices(version):
    with FakeWorker((12288, 11988), (6000, 5000), version=version) as worker:
        answer = protocol.ask(worker.endpoint)
    assert answer.devices == ((12288, 11988), (6000, 5000))
    assert answer.protocol == ".".join(map(str, version))
    assert answer.round_trip_ms > 0


@pytest.mark.parametrize(
    ("fault", "said"), [("lost", "lost mid-reply"), ("mute", "stopped mid-reply"), ("garbled", "not understood")]
)
def test_a_worker_that_fails_is_named(fault, said):  # with the usual patience, so that a slow start is not silence
    with FakeWorker(fault=fault) as worker, pytest.raises(UserError, match=f"{worker.endpoint}.*{said}"):
        protocol.ask(worker.endpoint)


def test_a_worker_that_is_down_is_named(port):
    with pytest.raises(UserError, match=f"127.0.0.1:{port} is down"):
        protocol.ask(f"127.0.0.1:{port}")


def test_a_busy_worker_is_left_no_question_to_answer(monkeypatch):
    """Answering a client that has gone is what ends a real one."""
    with FakeWorker() as worker:
        worker.idle.clear()
        with monkeypatch.context() as patch, pytest.raises(UserError, match=f"{worker.endpoint} is silent"):
            patch.setattr(protocol, "PATIENCE_SECONDS", 0.4)
            protocol.ask(worker.endpoint)
        worker.idle.set()
        assert protocol.ask(worker.endpoint).devices
        assert worker.clients[0] == []


def test_a_worker_with_a_client_on_this_pc_is_not_even_connected_to(monkeypatch):
    connected, connect = [], socket.create_connection
    monkeypatch.setattr(socket, "create_connection", lambda to, *more: connected.append(to) or connect(to, *more))
    user = "in use by" if sys.platform == "win32" else "process"  # Wine does not tell whose a connection is
    with FakeWorker() as worker:
        with socket.create_connection(worker.address), pytest.raises(protocol.InUse, match=user):
            protocol.ask(f"localhost:{worker.address[1]}")
        assert connected == [worker.address]


def test_a_build_accepts_its_own_major_version_up_to_its_minor():
    assert protocol.is_compatible("7.1.0", "7.0.4")
    assert not any(protocol.is_compatible("7.1.0", other) for other in ("7.2.0", "6.1.0", "8.0.0"))


@pytest.mark.parametrize("typed", ["box", " Box:50052 ", "tcp://box:50052/"])
def test_an_address_as_people_type_it(typed):
    assert typed_endpoint(typed) == "box:50052"


@pytest.mark.parametrize("typed", ["", "box:", "box:0", "box:70000", "[::1]:50052", "a b:1", "a:1,b:2", "-x:1"])
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(UserError, match="not a worker’s address"):
        typed_endpoint(typed)
