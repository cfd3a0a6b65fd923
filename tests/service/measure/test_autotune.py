"""Auto-tune with the real llama-server, and the rules of its search."""

import asyncio
import os
import subprocess
import time
from dataclasses import replace

import psutil
import pytest

from llamadial.app.presets import library
from llamadial.errors import UserError
from llamadial.server.api.benchmark import Run, Stopwatch, Workload
from llamadial.service.measure.autotune import Autotuner
from llamadial.service.measure.trials import Autotune, judge, last_autotune
from tests.support.running import SMALL, hold_vram, launch_for, running, small_config
from tests.support.services import command, until

WORKLOAD = Workload((256,), tokens=16, repeats=3)
QUICK = "--depth", "256", "--tokens", "16"


@pytest.fixture
def config(server_binary, skeleton):
    return small_config(skeleton("tiny-dense-Q8_0"), "-ub", 128)


def runs(*speeds):
    return [Run(2048, 1000, speed, 2) for speed in speeds]


def tuner_for(session, launch, knobs, listener=lambda: None, scenario=None):
    tuning = Autotune("Test", dict(launch.asked.flags), knobs=knobs, goal="decode")
    return Autotuner(session, launch.with_scenario(scenario or launch.scenario), tuning, WORKLOAD, listener)


@pytest.mark.parametrize(
    ("challenger", "outcome"),
    [((53, 54, 55), "faster"), ((50.5, 56, 60), "noise"), ((51.1, 51.2, 51.3), "noise"), ((40, 41, 42), "slower")],
)
def test_noise_is_no_win(challenger, outcome):
    assert judge(runs(*challenger), runs(49, 50, 51), "decode").outcome == outcome


def test_the_goal_weighs_reading_against_writing():
    reader, writer = [Run(2048, 2000, 40, 1)], [Run(2048, 500, 50, 4)]
    outcomes = [judge(reader, writer, goal).outcome for goal in ("decode", "prefill", "balanced")]
    assert outcomes == ["slower", "faster", "faster"]


def test_on_the_cpu_it_leaves_a_setting_that_is_really_slow(cli, server_binary, skeleton):
    """Far more threads than cores spend their time waiting for each other."""
    flags = *SMALL, "-t", 8 * os.cpu_count()
    words = *QUICK, "--keep", "ubatch", "--save", "Best", "--json"
    tuning = cli("tune", skeleton("tiny-dense-Q8_0"), *words, "--", *flags)
    assert [trial["outcome"] for trial in tuning["trials"][:3]] == ["start", "faster", "recheck"]
    assert tuning["ending"] == "finished" and tuning["gain"] > 0.2
    saved = library.config_of(library.find_preset("Best"))
    assert saved.integer("threads", 0) <= os.cpu_count() and "host" not in saved.flags


def test_a_trial_that_runs_out_of_memory_is_survived_and_not_outdone(gpus, server_binary, skeleton):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380")
    config = small_config(skeleton("tiny-hybrid-moe-Q4_K_M"), "-ncmoe", 4, "-ub", 64)

    async def story():
        async with running(config) as session:
            launch = session.launch
            held = session.samples[-1].gpus[0].server_mib
            await session.stop()
            hold_vram(0, os.getpid(), 16380 - held - 2)  # a game that the estimate does not know of
            scenario = replace(launch.scenario, margin_mib=launch.estimate.gpu_spare_mib[0] - 1)
            tuner = tuner_for(session, launch, ("experts", "threads"), scenario=scenario)
            await tuner.run(120)
            assert session.state in ("stopped", "failed") and session.pid is None
            return tuner.tuning

    tuning = asyncio.run(story())
    outcomes = {trial.flags.get("n-cpu-moe"): trial for trial in tuning.trials if trial.flags["threads"] == "1"}
    assert tuning.trials[0].outcome == "start"
    assert outcomes["3"].out_of_memory and "Vulkan0" in outcomes["3"].note
    assert {trial.outcome for trial in tuning.trials if trial.flags.get("n-cpu-moe") == "2"} == {"skipped"}
    assert any(trial.runs for trial in tuning.trials[tuning.trials.index(outcomes["3"]) :])
    assert tuning.ending == "finished" and tuning.best.runs


def test_a_start_that_runs_out_of_memory_retreats(gpus, server_binary, skeleton):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380")

    async def story():
        launch = await launch_for(small_config(skeleton("tiny-hybrid-moe-Q4_K_M"), "-ub", 32))
        hold_vram(0, os.getpid(), 16380 - 30)
        async with running() as session:
            scenario = replace(launch.scenario, margin_mib=launch.estimate.gpu_spare_mib[0] - 1)
            tuner = tuner_for(
                session, launch, ("experts",), lambda: tuner.tuning.best and session.pid and halt(), scenario
            )
            halt = (task := asyncio.create_task(tuner.run(120))).cancel
            await asyncio.wait([task])
            return tuner.tuning

    tuning = asyncio.run(story())
    assert [trial.verdict for trial in tuning.trials] == ["Out of memory", "Starting point"]
    assert tuning.ending == "cancelled" and last_autotune() == tuning


def test_a_win_that_the_pc_itself_caused_is_taken_back(config, monkeypatch):
    """Everything is twice as fast from the second launch on, as when a download ends."""
    measure, count = Stopwatch.run, 0

    async def drifting(self, *arguments):
        nonlocal count
        count += 1
        return Run((await measure(self, *arguments)).depth, 1000, 50 if count <= 1 + WORKLOAD.repeats else 100, 1)

    monkeypatch.setattr(Stopwatch, "run", drifting)

    async def story():
        async with running() as session:
            tuner = tuner_for(session, await launch_for(config), ("ubatch",))
            await tuner.run(120)
            return tuner.tuning

    tuning = asyncio.run(story())
    assert [trial.outcome for trial in tuning.trials] == ["start", "noise", "recheck", "noise"]


def test_it_ends_with_its_budget_and_when_the_user_takes_the_server(config):
    async def story():
        async with running() as session:
            launch = await launch_for(config)
            hurried, displaced = (tuner_for(session, launch, ("ubatch",)) for _ in range(2))
            await hurried.run(0.05)
            assert (hurried.tuning.ending, session.pid) == ("out-of-time", None)
            task = asyncio.create_task(displaced.run(120))
            await session.until(lambda: session.state == "ready")
            await session.start(launch, "Mine")
            await task
            assert displaced.tuning.ending == "cancelled" and await session.wait_ready()

    asyncio.run(story())


def test_a_failure_that_is_not_memory_ends_it_with_the_cause(config):
    async def story():
        async with running() as session:
            await tuner_for(session, await launch_for(config.with_flags({"no-such-flag": True})), ()).run(60)

    with pytest.raises(UserError, match="no-such-flag"):
        asyncio.run(story())


def test_killing_the_service_loses_no_trial_and_leaves_no_server(cli, config):
    words = "tune", config.get("model"), *QUICK, "--keep", "threads", "--", *SMALL, "-ub", "128"
    with subprocess.Popen(command(*words), stderr=subprocess.PIPE) as app:
        assert b"at most 15" in app.stderr.readline() and b"Starting point" in app.stderr.readline()
        (service,) = psutil.Process(app.pid).children()
        servers = until(lambda: last_autotune() and service.children())
        service.kill()
    while any(server.is_running() and server.status() != psutil.STATUS_ZOMBIE for server in servers):
        time.sleep(0.01)
    last = cli("tune", "--last", "--json")
    assert last["ending"] == "interrupted" and last["args"] == last["trials"][0]["args"]
    resumed = cli("tune", "--resume", *QUICK, "--json")
    assert resumed["ending"] == "finished" and resumed["trials"][0] == last["trials"][0] and resumed["trials"][2:]


@pytest.mark.parametrize(("words", "said"), [((), "Name a"), (("--budget", "soon"), "15m"), (("--last",), "No auto")])
def test_bad_input_is_named(cli, words, said):
    assert said in cli("tune", *words, status=2)
