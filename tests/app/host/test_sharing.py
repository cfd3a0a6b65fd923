"""Sharing, with a stand-in worker. The tests write the files of its cache as the real one does."""

import asyncio
import contextlib
import os
import shutil
import socket
from dataclasses import replace
from types import SimpleNamespace

import pytest

from llamadial.app.host.workers.sharing import Sharing
from llamadial.server.builds.probe import Build, Device
from llamadial.server.rpc import tensor_cache
from tests.support.workers import build_with_worker

WHOLE = {"af63dc4c8601ec8c": b"a", "85944171f73967e8": b"foobar"}  # from FNV's published test values
FOOBAR = "85944171f73967e8"


@pytest.fixture
def build(server_binary, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**40))
    tensor_cache.folder().mkdir(parents=True)
    return Build("test", build_with_worker(tmp_path / "build", server_binary))


def save(name, content):
    (tensor_cache.folder() / name).write_bytes(content)


def cached():
    return {path.name for path in tensor_cache.folder().iterdir()}


def uses_cache(sharing):
    return [line for line in sharing.log.lines if "local cache" in line][-1].endswith("on")


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


@contextlib.asynccontextmanager
async def shared(build, **options):
    sharing = Sharing()
    task = asyncio.create_task(sharing.run(build, "127.0.0.1", 0, **options))
    try:
        await until(lambda: sharing.state == "idle" and sharing.devices)
        yield sharing
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


def after_a_start(build, **options):
    async def start():
        async with shared(build, **options) as sharing:
            return cached(), uses_cache(sharing)

    return asyncio.run(start())


@pytest.mark.parametrize("damaged", [b"foo", b"", b"fooBar"])
def test_a_damaged_file_is_gone_before_the_worker_listens_even_if_it_was_once_whole(build, damaged):
    for name, content in WHOLE.items():
        save(name, content)
    assert after_a_start(build) == (set(WHOLE), True)
    save(FOOBAR, damaged)
    assert after_a_start(build) == (set(WHOLE) - {FOOBAR}, True)


def test_the_longest_unused_files_make_way_for_the_limit_and_for_a_full_disk(build, monkeypatch):
    for name, content in WHOLE.items():
        save(name, content)
    os.utime(tensor_cache.folder() / FOOBAR, (1, 1))
    assert after_a_start(build, cache_limit_mib=6 / 2**20) == (set(WHOLE) - {FOOBAR}, True)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    assert after_a_start(build) == (set(), False)


def test_a_write_that_falls_short_cuts_off_the_client_but_one_under_way_does_not(build, caplog):
    async def story():
        async with shared(build) as sharing:
            await until(lambda: "Client connection closed" in sharing.log.lines)  # the check that it listens
            with socket.create_connection((sharing.host, sharing.port), 20) as client:
                await until(lambda: sharing.state == "serving")
                save(FOOBAR, b"foo")
                assert await tensor_cache.TensorCache(1).check(sharing._is_written)
                sharing._on_output([f"[set_tensor] saved to '{tensor_cache.folder() / FOOBAR}'"])
                assert await asyncio.to_thread(client.recv, 1) == b""
            await until(lambda: not uses_cache(sharing))

    asyncio.run(story())
    assert not cached()
    assert "Load the model again" in caplog.text


def test_a_file_that_is_damaged_while_the_worker_idles_is_deleted_and_a_second_worker_keeps_out(build):
    async def story():
        save(FOOBAR, b"foobar")
        async with shared(build) as first, shared(build) as second:
            save(FOOBAR, b"foo")
            await until(lambda: not cached())
            assert (uses_cache(first), uses_cache(second)) == (True, False)

    asyncio.run(story())


def test_an_integrated_gpu_is_not_offered_beside_a_card(build, monkeypatch):
    monkeypatch.setattr("llamadial.app.host.machine.ram_bandwidth", lambda: 50)
    devices = Device("Vulkan0", "AMD Radeon 780M", 16000, 16000), Device("Vulkan1", "RTX 3060", 12288, 11988)

    async def offered():
        async with shared(replace(build, devices=devices)) as sharing:
            return sharing.devices

    assert asyncio.run(offered()) == ["NVIDIA GeForce RTX 3060 (Vulkan1)"]
