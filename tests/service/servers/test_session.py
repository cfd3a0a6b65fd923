import asyncio
import os
import socket
from dataclasses import replace

import psutil
import pytest

from llamadial.app.launch import prepare, prepare_router
from llamadial.app.launch.dry_run import check
from llamadial.config.config import Config
from llamadial.fit.engine import Engine
from llamadial.service.servers import observer
from tests.support.serving import asynchronous, eventually, ids, launch_of, serving

CARD = "NVIDIA GeForce RTX 4060 Ti:4096:300"
DENSE, MOE = "tiny-dense-Q8_0", "tiny-hybrid-moe-Q4_K_M"
pytestmark = pytest.mark.usefixtures("server_binary")


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(observer, "TICK", 0.1)


@asynchronous
async def test_a_launch_shows_its_shape_learns_the_overhead_and_frees_the_card(skeleton, gpus):
    gpus(CARD)
    launch = await launch_of(skeleton(MOE), "-c 8192 -np 2")
    states = []
    async with serving() as session:
        session.subscribe(lambda: states.append(session.state))
        await session.start(launch, "two slots")
        assert await session.wait_ready()
        assert psutil.Process(session.pid).cmdline() == launch.argv
        assert session.facts.shape == launch.estimate.shape
        assert session.facts.shape.n_ctx_slot == 4096
        assert ids(session.findings) == ["context-divided", "open-to-web-pages"]
        logged, estimated = session.facts.gpus()["Vulkan0"], launch.estimate.gpus[0]
        assert (logged.weights_mib, logged.cache_mib) == pytest.approx(
            (estimated.weights_mib, estimated.cache_mib), abs=0.1
        )
        held = session.samples[-1].gpus[0].server_mib
    assert list(dict.fromkeys(states)) == ["starting", "loading", "ready", "stopped"]
    assert (session.pid, session.samples[-1].gpus[0].used_mib) == (None, pytest.approx(300, abs=1))
    measured = (await check(await launch_of(skeleton(MOE), "-c 8192 -np 2"))).estimate
    assert (measured.grade, measured.gpus[0].need_mib) == ("measured", pytest.approx(held, abs=2))


@pytest.mark.parametrize("believed_mib", [None, 8192])
@asynchronous
async def test_out_of_memory_names_the_card_and_offers_what_fits(skeleton, gpus, believed_mib):
    """With `believed_mib`, the estimate wrongly said that it would fit."""
    gpus("NVIDIA GeForce RTX 4060 Ti:2048:100")
    launch = await launch_of(skeleton(DENSE), "-c 1048576 -np 8")
    if believed_mib:
        machine = launch.scenario.machine
        machine = replace(machine, gpus=(replace(machine.gpus[0], total_mib=launch.estimate.gpus[0].need_mib + 150),))
        launch = prepare(replace(launch.scenario, machine=machine), launch.asked, launch.build)
    async with serving(launch, ready=False) as session:
        failure = session.failure
        assert failure.message.startswith("RTX 4060 Ti (Vulkan0) ran out of memory")
        await session.start(
            prepare(launch.scenario, launch.asked.with_flags(failure.fix.changes), launch.build), "fixed"
        )
        assert await session.wait_ready(), session.failure


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--no-such-flag", "not know “--no-such-flag”"),
        ("-fa off -ctv q8_0", "flash attention"),
        ("--port 70000", "not a port"),
    ],
)
@asynchronous
async def test_bad_flags_fail_with_their_cause(skeleton, flags, cause):
    async with serving(await launch_of(skeleton(DENSE), f"-c 512 {flags}"), ready=False) as session:
        assert cause in session.failure.message


@asynchronous
async def test_a_port_in_use_names_its_owner_and_offers_another(skeleton):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        launch = await launch_of(skeleton(DENSE), f"-c 512 --port {taken.getsockname()[1]}")
        async with serving(launch, ready=False) as session:
            assert f"(process {os.getpid()})" in session.failure.message
            assert session.failure.fix.changes["port"] > taken.getsockname()[1]


@asynchronous
async def test_the_environment_changes_nothing_silently(skeleton, monkeypatch, port):
    monkeypatch.setenv("LLAMA_ARG_UBATCH", "64")
    monkeypatch.setenv("LLAMA_API_KEY", "inherited")
    for name in "http_proxy", "HTTP_PROXY", "ALL_PROXY":
        monkeypatch.setenv(name, f"http://127.0.0.1:{port}")
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    launch = await launch_of(skeleton(DENSE), "-c 1024")
    launch = prepare(launch.scenario, launch.asked, replace(launch.build, env={"LLAMA_ARG_BATCH": "768", "MINE": "1"}))
    assert (launch.config.get("batch-size"), launch.env) == ("768", {"MINE": "1"})
    async with serving(launch) as session:
        assert (session.facts.shape.n_batch, session.facts.shape.n_ubatch) == (768, 512)
        assert ids(session.findings) == ["variables-ignored"]
        assert "LLAMA_ARG_UBATCH" in session.findings[0].message
        assert len(await session.client.get("/slots")) == 4


@asynchronous
async def test_verbosity_suits_the_build(skeleton):
    launch = await launch_of(skeleton(DENSE))
    old = prepare(replace(launch.scenario, engine=Engine(8871)), launch.asked, None)
    assert (launch.config.get("verbosity"), old.config.get("verbosity")) == ("4", "")


@asynchronous
async def test_a_build_that_sees_no_gpu(skeleton, gpus):
    gpus(CARD)
    launch = await launch_of(skeleton(DENSE), "-c 512 -dev none")
    async with serving(replace(launch, build=replace(launch.build, devices=()))) as session:
        assert "cannot see your NVIDIA GeForce RTX 4060 Ti" in session.findings[0].message


@asynchronous
async def test_watching_lets_it_sleep_and_follows_its_slots(skeleton, monkeypatch):
    async with serving(await launch_of(skeleton(DENSE), "-c 8192 -np 1", sleep_after=1)) as session:
        await eventually(lambda: session.facts.sleeping)
        readings = len(session.samples)
        await eventually(lambda: len(session.samples) > readings + 3)
        assert session.facts.sleeping
        body = {"prompt": "Hello", "n_predict": 8000, "ignore_eos": True}
        reply = asyncio.create_task(session.client.post("/completion", body, timeout=None))
        await eventually(lambda: session.decode_tps and session.facts.slots[0].tokens > 10)
        monkeypatch.setattr(observer, "TICK", 1)  # at its real pace, watching must not hide that a client has left
        reply.cancel()
        await eventually(lambda: not session.facts.slots[0].busy)
        assert session.facts.slots[0].tokens < 8000
        assert session.facts.shape.n_ctx == 8192


@asynchronous
async def test_a_router_shows_each_child_and_stop_takes_them_too(skeleton, tmp_path, port):
    (tmp_path / "models.ini").write_text(f"[tiny]\nmodel = {skeleton(DENSE)}\nc = 1024\nnp = 2\nwarmup = false\n")
    build = (await launch_of(skeleton(DENSE))).build
    config = Config({"models-preset": str(tmp_path / "models.ini"), "port": str(port)})
    async with serving(prepare_router(config, build)) as session:
        assert (session.facts.router, session.facts.children) == (True, {})
        await session.client.post("/models/load", {"model": "tiny"})
        await eventually(lambda: session.facts.children and session.facts.serving.ready)
        assert session.facts.children["tiny"].shape.n_ctx_slot == 512
        (child,) = psutil.Process(session.pid).children()
    assert not child.is_running()
