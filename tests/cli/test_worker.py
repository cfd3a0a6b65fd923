import signal
import socket
import subprocess
import sys

import pytest

from llamadial.server.rpc.protocol import ask
from tests.support.workers import FakeWorker, build_with_worker

CARD = "--gpu", "RTX 4060:8188"


@pytest.fixture
def fit(cli, skeleton):
    model = skeleton("Llama-3.1-8B-Q4_K_M")
    return lambda *flags, machine=CARD: cli("fit", *machine, "--json", "--", "-m", model, "-c", 4096, *flags)


@pytest.fixture
def worker_build(server_binary, tmp_path, monkeypatch):
    monkeypatch.setenv("LLAMADIAL_SERVER", str(build_with_worker(tmp_path / "build", server_binary)))


def messages(report):
    return {finding["id"]: finding["message"] for finding in report["findings"]}


def test_fit_lists_the_workers_devices_first(fit):
    with FakeWorker((6000, 5000), (4000, 4000)) as one, FakeWorker((12288, 12000)) as two:
        report = fit("--rpc", f"{one.endpoint},{two.endpoint}")
    sizes = [(gpu["total_mib"], gpu["busy_mib"]) for gpu in report["gpus"]]
    assert sizes == [(6000, 1000), (4000, 0), (12288, 288), (8188, 0)]
    assert all(gpu["weights_mib"] for gpu in report["gpus"])
    assert not report["approximate"]


def test_a_worker_in_use_is_priced_as_last_seen_and_not_asked(fit):
    with FakeWorker() as worker:
        before = fit("--rpc", worker.endpoint)
        with socket.create_connection(worker.address):
            asked = sum(map(len, worker.clients))
            during = fit("--rpc", worker.endpoint)
        assert sum(map(len, worker.clients)) == asked
    assert during["gpus"] == before["gpus"]
    assert "worker-unusable" not in messages(during)


@pytest.mark.parametrize(("address", "said"), [("127.0.0.1:{}", "is down"), ("127.0.0.1", "not a worker’s address")])
def test_fit_names_a_worker_that_cannot_be_asked(fit, port, address, said):
    report = fit("--rpc", address.format(port))
    assert said in messages(report)["worker-unusable"]
    assert len(report["gpus"]) == 1


def test_a_hypothetical_card_stands_in_for_the_worker_that_the_flags_name(fit):
    with FakeWorker() as worker:
        report = fit("--rpc", worker.endpoint, machine=(*CARD, "--remote-gpu", "RTX 3090", "--network", 2500))
        assert not worker.clients
    assert [gpu["name"] for gpu in report["gpus"]] == [f"RTX 3090 at {worker.endpoint}", "RTX 4060"]


def test_workers_are_added_listed_and_removed(cli, port):
    with FakeWorker() as worker:
        cli("worker", "add", worker.endpoint, "--card", "rtx 4070", "--network", 2500)
    assert "is down" in cli("worker", "add", f"127.0.0.1:{port}", status=2)
    (listed,) = cli("worker", "list", "--json")["workers"]
    assert (listed["card"], listed["network_mbit"]) == ("RTX 4070", 2500)
    assert listed["devices"] == [{"total_mib": 12288, "free_mib": 11988}]
    assert "is down" in listed["problem"]
    cli("worker", "remove", worker.endpoint)
    assert cli("worker", "list", "--json") == {"workers": []}


def test_a_worker_of_another_version_than_the_builds_is_named(cli, worker_build):
    with FakeWorker(version=(4, 0, 0)) as worker:
        (listed,) = cli("worker", "add", worker.endpoint, "--json")["workers"]
    assert f"{worker.endpoint} speaks version 4.0.0 of RPC, and your build speaks 7.0.0" in listed["problem"]


def test_a_strangers_worker_is_held_back_and_never_asked(cli, skeleton, tmp_path, home):
    with FakeWorker() as worker:
        script = tmp_path / "theirs.sh"
        script.write_text(f"llama-server -m {skeleton('tiny-dense-Q8_0')} --rpc {worker.endpoint}")
        assert "--rpc" in cli("import", script)
        (saved,) = (home / "presets").glob("*.yaml")
        assert "--rpc" not in cli("export", saved)
        assert not worker.clients


def test_sharing_on_a_network_needs_a_yes(cli):
    assert "no password" in cli("worker", "--host", "192.0.2.7", status=2)


def test_a_build_without_a_worker_says_so(cli, server_binary):
    assert "has no RPC worker" in cli("worker", "--port", 0, status=2)


def test_sharing_listens_on_loopback_until_it_is_stopped(worker_build, port):
    argv = [sys.executable, "-m", "llamadial", "worker", "--port", str(port)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert f"at 127.0.0.1:{port}. Only this PC" in process.stdout.readline()
            assert ask(f"127.0.0.1:{port}").devices
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
