"""The service in its own process: at rest, asked for its status, flooded with a log, and after a hundred starts."""

import asyncio
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from llamadial.app.host.builds import registry
from llamadial.app.host.kept import StartRequest
from llamadial.app.host.settings import NamedBuild
from llamadial.link import client
from llamadial.service.mirror import connected
from llamadial.service.overview import overview
from tests.benchmark.common import SERVER, TINY, duration, median_seconds, model, report, until
from tests.support.running import small_config

LINES, STARTS, REST_SECONDS = 1_000_000, 100, 30
LINE = "0.01.234.567 I slot update_slots: id  0 | task 7 | n_tokens = 512, memory_seq_rm [512, end)"


def serving():
    try:
        asyncio.run(_serving())
    finally:
        client.stop_service()


async def _serving():
    request = StartRequest("Tiny", small_config(model(TINY), "--no-warmup"))
    async with connected() as servers:
        ((server, _),) = await servers.start(request)
        await server.wait_ready()
        await servers.keep([server])
        service = psutil.Process((await servers.link.call(overview)).service_pid)
    client.close()
    await _at_rest(service)
    took = median_seconds(lambda: subprocess.check_output([sys.executable, "-m", "llamadial", "status"]), 7)
    report("status", duration(took), "0.4 s", took <= 0.4)
    async with connected() as servers:
        await servers.stop(servers.running)
        await _flooded(service, servers, request)
        await _restarted(service, servers, request)


async def _at_rest(service):
    await asyncio.sleep(3)
    before = sum(service.cpu_times()[:2])
    await asyncio.sleep(REST_SECONDS)
    share, held = 100 * (sum(service.cpu_times()[:2]) - before) / REST_SECONDS, _megabytes(service)
    report(
        "service beside an idle server",
        f"{held:.0f} MB, {share:.2f}% of a core",
        "80 MB, 0.5%",
        held < 80 and share < 0.5,
    )


async def _flooded(service, servers, request):
    """A wrapper prints the lines, and then becomes the real server."""
    wrapper = Path(os.environ["LLAMADIAL_HOME"], "llama-server")
    flood = f'case "$*" in *--port*) yes "{LINE}" | head -n {LINES};; esac'
    wrapper.write_text(f'#!/bin/sh\n{flood}\nexec "{SERVER}" "$@"\n')
    wrapper.chmod(0o755)
    await registry.save(NamedBuild("Talkative", str(wrapper)), None)
    ((server, _),), began = await servers.start(StartRequest("Flood", request.config, "Talkative")), time.monotonic()
    await until(lambda: server.log.total > LINES // 5)
    early = _megabytes(service)
    await server.wait_ready()
    grown, took = _megabytes(service) - early, time.monotonic() - began
    report(
        "a million lines through the service",
        f"{duration(took)}, {grown:+.1f} MB after the first fifth",
        "no growth",
        grown < 5,
    )
    await servers.stop([server])


async def _restarted(service, servers, request):
    held, pids = [], []
    for _ in range(STARTS):
        ((server, _),) = await servers.start(request)
        assert await server.wait_ready(), server.failure
        pids.append(server.pid)
        await servers.stop([server])
        held.append((_megabytes(service), service.num_fds(), service.num_threads()))
    megabytes, files, threads = (last - early for last, early in zip(held[-1], held[STARTS // 5], strict=True))
    left = sum(map(psutil.pid_exists, pids)) + len(service.children())
    figure = f"{left} processes left, {megabytes:+.1f} MB, {files:+} files, {threads:+} threads after the first fifth"
    report(
        "a hundred starts and stops", figure, "nothing left", not left and megabytes < 10 and files < 3 and threads < 4
    )


def _megabytes(process):
    return process.memory_info().rss / 1e6
