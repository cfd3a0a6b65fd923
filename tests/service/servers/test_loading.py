"""A load's progress, and the warning when it has none."""

import sys

import psutil
import pytest

from llamadial.service.servers import loading, observer
from tests.support.serving import asynchronous, eventually, ids, launch_of, serving


@pytest.mark.skipif(sys.platform == "win32", reason="it suspends the server by a signal")
@pytest.mark.parametrize("flags", ["", "--port {port}"])
@asynchronous
async def test_a_load_that_hangs_is_remarked_on_and_left_to_go_on(server_binary, skeleton, monkeypatch, port, flags):
    monkeypatch.setattr(loading, "QUIET_SECONDS", 0.3)
    monkeypatch.setattr(observer, "TICK", 0.1)
    async with serving() as session:
        await session.start(await launch_of(skeleton("tiny-dense-Q8_0"), f"-c 512 {flags.format(port=port)}"), "Tiny")
        (server := psutil.Process(session.pid)).suspend()
        await eventually(lambda: "load-stalled" in ids(session.findings))
        assert session.state == "loading" and 0 <= session.telemetry.loading.fraction < 1
        server.resume()
        assert await session.wait_ready()
        assert "load-stalled" not in ids(session.findings) and session.telemetry.loading is None
