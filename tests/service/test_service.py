"""The service and its commands, with the real llama-server."""

import asyncio
import contextlib
import json
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from llamadial.app.host.kept import KEPT, StartRequest
from llamadial.app.presets import library
from llamadial.base.origin import Origin
from llamadial.errors import UserError
from llamadial.link import client, local_socket, messages
from llamadial.link.link import read_message
from llamadial.service.mirror import connected
from llamadial.service.overview import overview
from llamadial.service.servers import news, starting
from tests.support import services
from tests.support.running import small_config
from tests.support.services import command, llamadial, until
from tests.support.serving import asynchronous, eventually

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs signals or a socket file")


@pytest.fixture(autouse=True)
def saved(server_binary, skeleton, port):
    """Both ask for the same port."""
    for name in "Chat", "Small":
        config = small_config(skeleton("tiny-dense-Q8_0"), "--port", port, "--no-warmup")
        library.save_preset(library.preset_from(name, config))


def servers(cli):
    return {one["name"]: one for one in cli("status", "--json")["servers"]}


def ready(cli, name, other_than=None):
    return until(
        lambda: (one := servers(cli).get(name)) and one["state"] == "ready" and one["pid"] != other_than and one
    )


def is_gone(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@contextlib.contextmanager
def greeted(version=None, purpose="use"):
    connection, known = local_socket.connect()
    with connection, connection.makefile("rb") as source:
        connection.sendall(
            messages.encode(messages.Hello(version or messages.version(), purpose, Origin.here(), known.client))
        )
        yield connection, source, read_message(source, messages.Welcome)


def test_start_status_log_and_stop(cli, port):
    assert cli("status") == "No server is running.\n" and not local_socket.path().exists()
    assert f"Chat is ready at http://127.0.0.1:{port}" in cli("start", "chat")
    assert "already running" in cli("start", "Chat") and "already running" in cli("run", "Chat", status=2)
    assert "other flags" in cli("start", "Chat", "--", "-c", 512, status=2)
    assert cli("start", "Small", "--json")["servers"][0]["url"] == f"http://127.0.0.1:{port + 1}"
    listed = servers(cli)
    assert [(one["state"], one["kept"]) for one in listed.values()] == [("ready", True)] * 2
    assert "listening on" in cli("log", "--server", "Chat")
    assert cli("log", "--server", "Chat", "--json")["shape"]["n_ctx"] == 1024
    assert cli("stop", "chat", "--json") == {"stopped": ["Chat"]} and is_gone(listed["Chat"]["pid"])
    assert "No server or set" in cli("stop", "Chat", status=2) and "No server named" in cli(
        "log", "--server", "Chat", status=2
    )
    assert cli("stop", "--all") == "Stopped Small.\n" and not KEPT.load().servers


def test_a_running_preset_goes_by_its_new_name_once_it_is_renamed(cli):
    cli("start", "Chat")
    cli("zoo", "rename", "Chat", "Talk")
    assert list(servers(cli)) == ["Talk"] == [one.request.name for one in KEPT.load().servers]
    assert cli("stop", "Talk") and not KEPT.load().servers


def test_a_start_that_fails_says_why_and_does_not_stay(cli):
    assert "does not know “--no-such-flag”" in cli("start", "Chat", "--", "--no-such-flag", status=1)
    assert not servers(cli) and not KEPT.load().servers


@on_linux
def test_what_stays_comes_back_on_its_port_and_nothing_outlives_the_service(cli, port, monkeypatch):
    llamadial("start", "Chat")
    llamadial("start", "Small")
    cli("stop", "Chat")
    os.kill(first := ready(cli, "Small")["pid"], signal.SIGKILL)
    second = ready(cli, "Small", first)["pid"]
    os.kill(service := cli("status", "--json")["service_pid"], signal.SIGKILL)
    until(lambda: is_gone(second) and is_gone(service))
    monkeypatch.delenv("LLAMADIAL_SERVER")  # the build is that of the start
    third = ready(cli, "Small")
    assert third["url"].endswith(f":{port + 1}") and list(servers(cli)) == ["Small"]
    cli("service", "stop")
    assert is_gone(third["pid"]) and not servers(cli)
    client.started()
    assert ready(cli, "Small")["url"] == third["url"]


@pytest.mark.parametrize("asked", [False, True])
def test_after_a_reboot_servers_come_back_only_if_that_was_asked(cli, asked):
    cli("start", "Chat")
    cli("service", "stop")
    with KEPT.edit() as kept:
        kept.boot_time, kept.after_reboot = 1, asked
    client.started()
    assert ready(cli, "Chat") if asked else until(lambda: not KEPT.load().servers) and not servers(cli)


@on_linux
def test_commands_at_once_share_one_service_and_no_port_and_the_service_then_ends(cli, port):
    with ThreadPoolExecutor(3) as threads:
        said = list(
            threads.map(lambda name: llamadial("start", name, "--json")["servers"][0], ["Chat", "Small", "Chat"])
        )
    assert said[0]["pid"] == said[2]["pid"]
    assert {one["url"] for one in said} == {f"http://127.0.0.1:{one}" for one in (port, port + 1)}
    service = psutil.Process(cli("status", "--json")["service_pid"])
    assert not any("Qt" in one.path for one in service.memory_maps())
    assert stat.S_IMODE(local_socket.folder().stat().st_mode) == 0o700
    assert not [one for one in service.net_connections("tcp") if one.status == psutil.CONN_LISTEN]
    cli("stop", "--all")
    until(lambda: is_gone(service.pid))


def test_a_server_gets_the_folder_and_the_variables_of_whoever_starts_it(cli, tmp_path, monkeypatch, skeleton):
    cli("start", "Small")
    (tmp_path / "keys.txt").write_text("from-a-file\n")
    monkeypatch.chdir(tmp_path)
    cli("start", "Chat", "--", "--api-key-file", "keys.txt")
    monkeypatch.setenv("LLAMA_API_KEY", "from-a-variable")
    monkeypatch.setenv("OTHER_PROGRAMS_SECRET", "hunter2")
    cli("start", skeleton("tiny-dense-Q8_0"), "--", "-c", 512, "--port", 0)
    monkeypatch.delenv("LLAMA_API_KEY")
    monkeypatch.chdir(tmp_path.parent)
    keys = [cli("connect", "openai", name, "--show-key", "--json")["api_key"] for name in servers(cli)]
    assert keys == [None, "from-a-file", "from-a-variable"]
    assert "hunter2" not in KEPT.path.read_text()


@on_linux
def test_a_server_gets_the_cores_and_the_priority_of_whoever_starts_it(cli):
    client.started()
    core, nice = max(os.sched_getaffinity(0)), min(os.nice(0) + 3, 19)
    subprocess.run(["taskset", "-c", str(core), "nice", "-n", "3", *command("start", "Chat")], check=True)
    cli("start", "Small")
    limited, usual = (psutil.Process(one["pid"]) for one in servers(cli).values())
    assert (limited.cpu_affinity(), limited.nice()) == ([core], nice)
    assert (set(usual.cpu_affinity()), usual.nice()) == (os.sched_getaffinity(0), os.nice(0))


@on_linux
def test_a_client_that_is_killed_in_mid_start_leaves_no_server(cli):
    client.started()
    with subprocess.Popen(command("start", "Chat"), stderr=subprocess.DEVNULL) as process:
        pid = until(lambda: servers(cli).get("Chat", {}).get("pid"))
        process.kill()
    if not KEPT.load().servers:  # unless it had just become ready
        until(lambda: is_gone(pid) and not servers(cli))
    assert "Small is ready" in cli("start", "Small")


@pytest.mark.parametrize(
    "junk",
    [
        b"GET / HTTP/1.1\r\nOrigin: https://example.com\r\n\r\n",
        (2**31).to_bytes(4, "big"),
        b"\0\0\0\3\xc1\xc1\xc1",
        b"\0\0\x10\0" + b"\x91" * 4096,
        messages.encode({"type": "Call", "id": "one"}),
    ],
    ids=["http", "oversized", "damaged", "nested", "mistyped"],
)
def test_a_bad_message_ends_only_its_connection(junk):
    link = client.started()
    with greeted() as (connection, source, _), contextlib.suppress(ConnectionError):
        connection.sendall(junk)
        assert source.read(1) == b""
    assert link.ask(overview).servers == []


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("os:system", ["true"]),
        ("llamadial.base.files:write_atomic", ["x", ""]),
        (messages.name_of(starting.start), [7]),
    ],
)
def test_only_operations_can_be_called_and_only_with_their_types(name, arguments):
    client.started()
    with greeted() as (connection, source, _):
        connection.sendall(messages.encode(messages.Call(1, name, arguments)))
        problem = read_message(source, messages.Result).problem
    assert "no operation" in problem or "expected form" in problem


def test_a_port_admits_only_who_has_the_secret(monkeypatch):
    monkeypatch.setattr(local_socket, "USES_SOCKET_FILE", False)
    link, (connection, _) = client.started(), local_socket.connect()
    with connection:
        connection.sendall(messages.encode(messages.Hello(messages.version(), "stop", None, "a guess")))
        assert connection.recv(1) == b""
    assert link.ask(overview).servers == []
    services.end_all()


def test_a_client_that_stops_reading_holds_up_nobody(cli):
    client.started()
    with greeted() as (connection, _, _):
        for call in range(200):
            connection.sendall(messages.encode(messages.Call(call, messages.name_of(news.watch), [])))
        assert "Chat is ready" in cli("start", "Chat")
        assert "ended" in cli("service", "stop")


def test_a_full_disk_costs_only_the_return_after_a_restart(cli, monkeypatch, caplog):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("tempfile.mkstemp", full)
    assert "Chat is ready" in cli("start", "Chat")
    assert "no space left on device. So this will not outlast" in caplog.text
    assert ready(cli, "Chat")["kept"] and cli("stop", "Chat")


def test_an_idle_service_of_another_version_is_replaced_and_a_busy_one_is_named(cli, monkeypatch):
    cli("start", "Chat")
    with monkeypatch.context() as newer:
        newer.setattr(client, "messages", type("Newer", (), vars(messages) | {"version": lambda: "9.0"}))
        assert client.running() is None
        with pytest.raises(UserError, match=r"is running “Chat”.*llamadial service stop"):
            client.started()
    cli("stop", "Chat")
    with greeted("9.0", "replace") as (_, source, welcome):
        assert (welcome.busy_with, source.read(1)) == ([], b"")
    assert not local_socket.path().exists()


@asynchronous
async def test_a_later_client_gets_the_history_and_many_starts_leave_nothing_behind(cli):
    await asyncio.to_thread(cli, "start", "Chat")
    async with connected() as pool:
        (chat,) = pool.sessions
        assert (chat.state, chat.mine, chat.launch.estimate.shape.n_ctx) == ("ready", False, 1024)
        assert chat.facts.load.buffers and chat.samples and any("load_tensors" in line for line in chat.log.lines)
        async with httpx.AsyncClient(trust_env=False) as http:
            await http.post(f"{chat.url}/completion", json={"prompt": "a", "n_predict": 4}, timeout=60)
        await eventually(lambda: chat.facts.requests)
        for round_ in range(6):
            ((small, _),) = await pool.start(StartRequest("Small"))
            pid = small.pid
            assert round_ % 2 or await small.wait_ready()  # every other one is stopped as it loads
            await pool.stop([small])
            assert is_gone(pid) and pool.sessions == [chat]


def test_differences_carry_only_what_changed():
    old, new = {"a": {"x": 1, "y": [1]}, "b": {1: 2}, "c": 3}, {"a": {"x": 1, "y": [1, 2]}, "b": {2: 2}, "c": 3}
    changes = news.differences(old, new)
    assert news.patched(old, changes) == new and '"x"' not in json.dumps(changes) and "c" not in changes[1]
