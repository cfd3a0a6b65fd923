import asyncio
from dataclasses import replace

import httpx
import pytest

from llamadial.app.host.calibration.replies import REPLIES
from llamadial.app.host.calibration.speeds import calibrations
from llamadial.app.launch import prepare
from llamadial.server.api.benchmark import Workload
from llamadial.server.facts import Request
from llamadial.service.measure.benchmark import Benchmark
from llamadial.service.servers.served_speeds import ServedSpeeds
from tests.support.running import running, small_config
from tests.support.scenarios import flags, scenario_of

LAUNCH = prepare(scenario_of("RTX 5090"), flags("-c 65536"), None)
USUAL = Request(depth=9000, prefill_tokens=2000, prefill_tps=5000, decode_tokens=200, decode_tps=150)


def test_the_middle_one_of_a_few_requests_stands_for_all():
    served, requests = ServedSpeeds(), [replace(USUAL, decode_tps=tps) for tps in (90, 160, 150)]
    assert served.note(LAUNCH, requests[:2], 2) is None
    assert [lesson.tps for lesson in served.note(LAUNCH, requests, 3).lessons] == [150, 5000]
    assert served.note(LAUNCH, requests, 3) is None


@pytest.mark.parametrize("change", [{"alone": False}, {"depth": None}, {"prefill_tokens": 20, "decode_tokens": 5}])
def test_a_request_that_was_short_or_shared_the_server_teaches_nothing(change):
    assert ServedSpeeds().note(LAUNCH, [replace(USUAL, **change)] * 5, 5) is None


def test_requests_that_are_not_trusted_are_passed_over_for_good():
    served = ServedSpeeds()
    assert served.note(LAUNCH, [USUAL] * 10, 10, trusted=False) is None
    assert served.note(LAUNCH, [USUAL] * 11, 11) is None


def test_a_real_servers_requests_calibrate_but_a_benchmarks_count_only_once(server_binary, skeleton, monkeypatch):
    monkeypatch.setattr("llamadial.fit.speed.calibration._MOST_CORRECTION", 1e9)  # the test's machine may be busy
    monkeypatch.setattr("llamadial.service.servers.telemetry.speed_findings", lambda *_: ())
    body = {"prompt": [300] * 260, "n_predict": 40, "ignore_eos": True, "cache_prompt": False}

    async def story():
        async with running(small_config(skeleton("tiny-dense-Q8_0"))) as session, httpx.AsyncClient() as http:
            await Benchmark(session, Workload((260,), 40, 3)).run()
            await session.telemetry.read_machine()
            assert [one.source for one in calibrations()] == ["benchmark"]
            for _ in range(3):
                await http.post(f"{session.client.url}/completion", json=body, timeout=60)
            await session.until(lambda: len(calibrations()) == 2)
            await session.until(lambda: [row.tokens for row in REPLIES.load().rows] == [[40, 40, 40]])

    asyncio.run(asyncio.wait_for(story(), 90))
    learnt = calibrations()[0]
    assert learnt.source == "requests" and learnt.ratio("prefill") and learnt.ratio("decode")
