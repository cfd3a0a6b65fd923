"""Dry runs of the real llama-server, and what they correct."""

import asyncio
from dataclasses import replace

import psutil
import pytest

from llamadial.app.advise.solve import solve
from llamadial.app.launch.dry_run import check
from llamadial.fit.solver import sweep
from llamadial.server import dry_run
from llamadial.server.process.child import Child
from tests.support.serving import asynchronous, eventually, launch_of, serving

DENSE, MOE = "tiny-dense-Q8_0", "tiny-hybrid-moe-Q4_K_M"
pytestmark = pytest.mark.usefixtures("server_binary")


@asynchronous
async def test_a_dry_run_checks_the_estimate_once_and_loads_nothing(skeleton, gpus, monkeypatch, tmp_path):
    gpus("NVIDIA GeForce RTX 4060 Ti:4096:300", "NVIDIA GeForce RTX 3060:2048")
    launch = await launch_of(skeleton(MOE), f"-c 32768 -ncmoe 2 -kvu -np 2 --log-file {tmp_path / 'mine.log'}")
    monkeypatch.setattr("llamadial.fit.memory.context.Context.kv_size", lambda context, kind: 0)
    checked = (await check(launch)).estimate
    assert checked.grade == "checked"
    assert [use.cache_mib for use in checked.gpus] == pytest.approx(
        [use.cache_mib for use in launch.estimate.gpus], abs=1
    )
    assert not (tmp_path / "mine.log").exists()
    assert psutil.Process().children() == []
    monkeypatch.setattr(Child, "start", None)
    assert (await check(launch)).estimate == checked


@asynchronous
async def test_a_dry_run_tells_what_the_build_refuses(skeleton):
    checked = (await check(await launch_of(skeleton(DENSE), "--no-such-flag"))).estimate
    assert (checked.verdict, "“--no-such-flag”" in checked.problem) == ("invalid", True)


@asynchronous
async def test_the_verdict_the_track_and_the_solver_agree_once_the_build_has_spoken(skeleton, gpus):
    gpus("NVIDIA GeForce RTX 4090:24564:3750")
    launch = await launch_of(skeleton("Qwen3.5-27B-IQ3_XXS"), "-c 131072 -np 2 -ub 2048")
    launch = launch.with_scenario(replace(launch.scenario, margin_mib=256))
    checked = await check(launch)
    assert checked.estimate.verdict == "over"
    contexts = sweep.context_axis(checked.scenario.model)
    assert sweep.track(checked.scenario, checked.config, contexts)[contexts.nearest(131072)] == "over"
    solved = await solve(launch)
    assert (solved.fits, solved.launch.estimate.grade) == (True, "checked")
    assert solved.launch.config.integer("n-gpu-layers", 0) < launch.config.integer("n-gpu-layers", 0)
    assert f"keeps {solved.launch.estimate.spare_mib:,.0f} MiB spare" in solved.explanation


@asynchronous
async def test_a_dry_run_can_be_cancelled_and_runs_beside_a_server(skeleton):
    launch = await launch_of(skeleton(DENSE), "-c 768")
    cancelled = asyncio.create_task(check(launch))
    await eventually(lambda: dry_run._running or cancelled.done())
    cancelled.cancel()
    await asyncio.wait([cancelled])
    await eventually(lambda: not psutil.Process().children())
    async with serving(launch):
        other = await launch_of(skeleton(DENSE), "-c 1280")
        assert (await check(other)).estimate.grade == "checked"  # on the CPU there is nothing to take from it
