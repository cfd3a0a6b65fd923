import asyncio
import gc
import os
import socket
import subprocess
import sys
import threading
from dataclasses import replace

import psutil
import pytest

from llamadial.app.host.settings import SETTINGS
from llamadial.server import preflight
from llamadial.server.api import client
from llamadial.server.log.lines import CHUNK, MAX_LINES
from llamadial.service.servers import observer, orphans
from llamadial.service.servers import session as sessions
from llamadial.service.servers.telemetry import Telemetry
from tests.support.serving import asynchronous, eventually, ids, launch_of, serving, stand_in

DENSE = "tiny-dense-Q8_0"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(observer, "TICK", 0.05)
    monkeypatch.setattr(sessions, "GRACE_SECONDS", 0.2)
    monkeypatch.setattr(sessions, "RESTART_PAUSES", (0.01, 0.02))


@asynchronous
async def test_killed(server_binary, skeleton):
    async with serving(await launch_of(skeleton(DENSE), "-c 512")) as session:
        psutil.Process(session.pid).kill()
        await eventually(lambda: session.state == "failed")
        assert (session.failure.id, session.restart_in, session.pid) == ("killed", None, None)
        assert session.facts.shape.n_ctx == 512


@asynchronous
async def test_frozen(server_binary, skeleton, monkeypatch):
    async with serving(await launch_of(skeleton(DENSE), "-c 512")) as session:
        monkeypatch.setattr(client, "PATIENCE", 0.2)
        server = psutil.Process(session.pid)
        server.suspend()
        await eventually(lambda: "not-answering" in ids(session.findings))
        server.resume()
        await eventually(lambda: "not-answering" not in ids(session.findings))
        server.suspend()
    assert (session.state, server.is_running()) == ("stopped", False)


@asynchronous
async def test_restarts_back_off_and_give_up():
    with SETTINGS.edit() as settings:
        settings.restart_after_crash = True
    async with serving(stand_in()) as session:
        pauses = []
        session.subscribe(lambda: pauses.append(session.restart_in))
        for _ in range(3):
            await eventually(lambda: session.state == "ready")
            pid = session.pid
            psutil.Process(pid).kill()
            await eventually(lambda: session.pid != pid and (session.state == "failed" or session.pid))  # noqa: B023
        await eventually(lambda: session.state == "failed" and not session.restart_in)
        assert list(dict.fromkeys(filter(None, pauses))) == [0.01, 0.02]
        assert "restarted" in ids(session.findings)


@asynchronous
async def test_a_server_that_never_loaded_is_not_restarted():
    with SETTINGS.edit() as settings:
        settings.restart_after_crash = True
    async with serving(replace(stand_in(), script="print('no luck'); raise SystemExit(3)"), ready=False) as session:
        assert (
            session.failure.message
            == "llama-server ended before it was ready: it exited with status 3, after printing “no luck”."
        )
        assert session.restart_in is None


@asynchronous
async def test_a_flood_is_taken_in_small_bites_and_only_its_end_is_kept(monkeypatch):
    bites, feed = [], Telemetry.feed
    monkeypatch.setattr(Telemetry, "feed", lambda watch, lines: (bites.append(len(lines)), feed(watch, lines)))
    flood = "sys.stdout.write(('x' * 15 + '\\n') * 1_000_000 + 'end\\n'); sys.stdout.flush(); time.sleep(600)"
    async with serving(stand_in(flood)) as session:
        await eventually(lambda: session.log.lines[-1] == "end", 120)
        assert (session.log.total, len(session.log.lines)) == (1_000_002, MAX_LINES)
        assert max(bites) <= CHUNK / 16 + 1


@asynchronous
async def test_an_endless_flood_can_be_stopped():
    async with serving(
        stand_in("while True: print('slot release: id  1 | task 2 | stop processing: n_tokens = 3')")
    ) as session:
        await eventually(lambda: session.log.total > 1000)
    assert session.state == "stopped"


@asynchronous
async def test_a_hundred_quick_launches_leave_nothing(server_binary, skeleton, port):
    launch, me = await launch_of(skeleton(DENSE), f"-c 512 --port {port}"), psutil.Process()

    def ours():
        return [thread for thread in threading.enumerate() if thread.daemon]

    async with serving(launch) as session:
        await session.stop()
        gc.collect()
        files, threads, others = me.num_fds(), len(ours()), set(me.children())
        for turn in range(100):
            starting = asyncio.create_task(session.start(launch, "again"))
            await asyncio.sleep(turn % 10 * 0.006)
            await asyncio.gather(starting, session.stop() if turn % 3 else session.start(launch, "instead"))
    await eventually(lambda: set(me.children()) <= others and me.num_fds() <= files and len(ours()) <= threads)
    assert session.state == "stopped"
    socket.create_server(("127.0.0.1", port)).close()


@asynchronous
async def test_a_model_or_binary_that_vanishes(server_binary, skeleton, tmp_path):
    model = tmp_path / "Modèle à moi.gguf"
    model.symlink_to(skeleton(DENSE))
    launch = await launch_of(model, "-c 512")
    async with serving(replace(launch, build=replace(launch.build, path=tmp_path / "gone")), ready=False) as session:
        assert session.failure.message == f"Cannot start {tmp_path / 'gone'}: no such file or directory."
        await session.start(launch, "there")
        assert await session.wait_ready()
        assert session.facts.load.model == str(model)
        model.unlink()
        await session.start(launch, "gone")
        assert session.failure.message == f"The file {model} is missing."


@asynchronous
async def test_a_fault_in_watching_is_reported_and_the_server_lives(monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: reported.append(kind))
    async with serving(stand_in()) as session:
        monkeypatch.setattr(Telemetry, "examine", lambda watch: 1 / 0)
        await eventually(lambda: reported)
        assert (reported, session.state) == ([ZeroDivisionError], "ready")
        assert await session.client.get("/health")


@asynchronous
async def test_a_damaged_settings_folder_stops_no_launch(home):
    home.write_text("a file where the folder should be")
    async with serving(stand_in()) as session:
        assert session.findings == []


@pytest.mark.skipif(sys.platform != "linux", reason="the folder follows XDG_CONFIG_HOME")
def test_a_config_file_of_llama_cpp_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert ids(preflight.influences(reads_ini=True)) == []
    (tmp_path / "llama.cpp").mkdir()
    (tmp_path / "llama.cpp" / "config.ini").touch()
    assert (ids(preflight.influences(reads_ini=True)), ids(preflight.influences(reads_ini=False))) == (
        ["config-file"],
        [],
    )


def test_a_server_from_an_earlier_run_is_known_by_identity_and_stopped():
    with subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"]) as orphan:
        orphans.record(orphan.pid, "Old")
        orphans.stop_leftovers()
        assert orphan.poll() is None  # its owner lives
        (ours,) = orphans.RECORDS.load().servers
        ended = orphans.Identity(os.getpid(), 1.0)
        reused = orphans.Started("Another process had this id", orphans.Identity(orphan.pid, 1.0), ended)
        with orphans.RECORDS.edit() as records:
            records.servers = [reused]
        orphans.stop_leftovers()
        assert orphan.poll() is None
        with orphans.RECORDS.edit() as records:
            records.servers = [orphans.Started("Old", ours.server, ended)]
        orphans.stop_leftovers()
        assert ours.server.find() is None
