"""Benchmarks of the real llama-server."""

import asyncio
import os
import signal

import pytest

from llamadial.app.host.benchmarks import forget_result, keep_result, kept_results, measurements_of
from llamadial.app.host.calibration.speeds import calibrations, speed_factors
from llamadial.app.presets import library
from llamadial.editor.controller import Controller
from llamadial.editor.last_state import LastState
from llamadial.errors import UserError
from llamadial.server.api.benchmark import Workload, parse_depths
from llamadial.service.measure.benchmark import Benchmark, benchmark
from tests.support.running import SMALL, running, small_config
from tests.support.serving import asynchronous, eventually

QUICK = Workload((64, 256), tokens=16, repeats=2)
QUICK_OPTIONS = "--depths", "64,full", "--tokens", "16", "--repeats", "2"


@pytest.fixture
def config(server_binary, skeleton):
    return small_config(skeleton("tiny-dense-Q8_0"))


def test_a_benchmark_is_kept_goes_into_its_preset_and_calibrates(config, monkeypatch):
    monkeypatch.setattr("llamadial.fit.speed.calibration._MOST_CORRECTION", 1e9)  # the test's machine may be busy
    library.save_preset(library.preset_from("Tiny", config))
    progress = []

    async def story():
        async with running(library.config_of(library.find_preset("Tiny")), "Tiny") as session:
            benchmark = Benchmark(session, QUICK, lambda: progress.append(benchmark.done))
            result = await benchmark.run()
            await session.until(lambda: session.facts.request_count == 5)
            return result, list(session.facts.requests)[1:], session.launch

    result, logged, launch = asyncio.run(story())
    assert [(one.prefill_tokens, one.decode_tokens) for one in logged] == [(64, 16)] * 2 + [(256, 16)] * 2
    for run, request in zip(result.runs, logged, strict=True):
        assert run.decode_tps == pytest.approx(request.decode_tps, rel=0.01)
        assert run.first_token_seconds >= 0.9 * run.depth / run.prefill_tps
    assert progress == sorted(progress) and progress[-1] == 1
    assert (result.complete, result.config, result.hardware.backend) == (True, launch.config, "cpu")
    assert kept_results() == [result]
    measured = library.find_preset("Tiny").measurements
    assert [(one.kind, one.depth) for one in measured] == [("measured", 64), ("measured", 256)]
    assert measured[0].decode_tps == measurements_of(launch.config)[0].decode_tps
    (calibration,) = calibrations()
    speeds = [speed.median for one in result.points for speed in (one.decode_tps, one.prefill_tps)]
    assert (calibration.id, [lesson.tps for lesson in calibration.lessons]) == (result.id, speeds)
    taught = speed_factors()
    assert taught and forget_result(result) == calibration and speed_factors() == {}
    keep_result(result, calibration)
    assert speed_factors() == taught


@asynchronous
async def test_a_benchmark_goes_into_a_preset_that_was_saved_after_the_launch(config):
    app = Controller()
    await app.begin(LastState())
    await app.open_model(config.flags)
    await app.start_tuned()
    assert await app.session.wait_ready()
    library.save_preset(library.preset_from("Later", app.tuner.config, app.tuner.scenario, app.computer.build))
    app.tuner.mark_saved("Later")
    app.presets_changed.emit()
    await eventually(lambda: app.session.title == "Later")
    await (await app.pool.service()).follow(benchmark, lambda _: None, app.session.id, Workload((64,), 8, 1))
    await app.pool.release()
    await eventually(lambda: not app.tasks.busy())
    assert [one.depth for one in library.find_preset("Later").measurements] == [64]


def test_a_preset_gets_no_result_of_other_flags(config):
    library.save_preset(library.preset_from("Tiny", config.with_flags({"ubatch-size": 128})))

    async def story():
        async with running(config, "Tiny") as session:
            await Benchmark(session, Workload((64,), 8, 1)).run()

    asyncio.run(story())
    assert library.find_preset("Tiny").measurements == ()


@pytest.mark.parametrize("how", ["cancel", "kill"])
def test_what_was_measured_survives_an_early_end(config, how):
    async def story():
        async with running(config) as session:

            def end():
                if "writing" in benchmark.stage and benchmark.result and not ended:
                    ended.append(task.cancel() if how == "cancel" else os.kill(session.pid, signal.SIGKILL))

            ended, benchmark = [], Benchmark(session, Workload((64,), 400, 50), end)
            task = asyncio.create_task(benchmark.run())
            with pytest.raises(asyncio.CancelledError if how == "cancel" else UserError):
                await task
            if how == "cancel":
                assert await session.client.get("/health") == {"status": "ok"}

    asyncio.run(story())
    (result,) = kept_results()
    assert result.runs and not result.complete


def test_the_command_launches_measures_and_hides_the_key(cli, gpus, server_binary, skeleton):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380:600")
    model = skeleton("tiny-hybrid-moe-Q4_K_M")
    result = cli("bench", model, *QUICK_OPTIONS, "--json", "--", *SMALL, "-np", "2", "--api-key", "hunter2")
    assert [point["depth"] for point in result["points"]] == [64, 512 - 16 - 32]
    decode = result["points"][0]["decode_tps"]
    assert 0 < decode["low"] <= decode["median"] <= decode["high"]
    need = cli("fit", "--json", "--", "-m", model, *SMALL, "-np", "2")["gpus"][0]
    assert result["peak_vram_mib"][0] == pytest.approx(need["need_mib"] - need["overhead_mib"], abs=32)
    listed = cli("bench", "--list")
    assert "RTX 4060 Ti" in listed and "hunter2" not in f"{result} {listed}"


def test_the_command_measures_a_server_that_it_did_not_start(cli, config):
    async def story():
        async with running(config.with_flags({"api-key": "secret"})) as session:
            words = "bench", "--url", session.url, *QUICK_OPTIONS, "--json"
            assert "API key" in await asyncio.to_thread(cli, *words, status=2)
            result = await asyncio.to_thread(cli, *words, "--api-key", "secret")
            assert session.state == "ready"
            return result

    result = asyncio.run(story())
    assert (result["title"], result["complete"]) == ("tiny-dense-Q8_0", True)
    assert config.get("model") in result["args"]


@pytest.mark.parametrize("shared", [False, True])
def test_all_slots_are_filled_at_once_and_each_is_timed(config, shared):
    async def story():
        async with running(config.with_flags({"parallel": 2, "kv-unified": shared})) as session:
            result = await Benchmark(session, Workload(parse_depths("full"), 32, 1, together=True)).run()
            await session.until(lambda: session.facts.request_count >= 4)
            return result, list(session.facts.requests)[-2:]

    result, logged = asyncio.run(story())
    (point,) = result.points
    assert 400 < point.depth < 512 and [one.prefill_tokens for one in logged] == [point.depth] * 2
    assert not any(one.alone for one in logged) and ("each holds only 512" in result.note) == shared
    assert len(point.slots) == 2 and point.decode_tps.median == sum(slot.decode_tps.median for slot in point.slots)
    assert kept_results() == [result] and not calibrations() and not measurements_of(result.config)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ((), "--url"),
        (("--depths", "deep"), "not a number"),
        (("--depths", "4"), "at least"),
        (("--repeats", "0"), "1 and"),
    ],
)
def test_bad_input_is_named(cli, words, said):
    assert said in cli("bench", *words, status=2)


def test_depths_come_down_to_the_slot():
    assert Workload(parse_depths("1k, 4096 64K;Full"), tokens=256).within(8192).depths == (1024, 4096, 7904)
    with pytest.raises(UserError, match="no room"):
        Workload().within(256)
