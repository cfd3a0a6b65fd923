import asyncio

import pytest

from llamadial.app.launch import prepare_router
from llamadial.config.address import Address
from llamadial.config.config import Config
from llamadial.errors import UserError
from llamadial.fit.result import Shape
from llamadial.server.api.client import parse_address
from llamadial.server.process.child import Child
from llamadial.service.servers import observer
from llamadial.service.servers.attach import read_pasted
from tests.support.serving import LOGS, asynchronous, eventually, ids, launch_of, serving, stand_in

DENSE = "tiny-dense-Q8_0"


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(observer, "TICK", 0.1)


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("9931", "http://127.0.0.1:9931"),
        (" 0.0.0.0:8080/ ", "http://127.0.0.1:8080"),
        ("HTTPS://Box.example/llama/v1/", "https://box.example/llama"),
        ("[::]:81/v1/chat/completions", "http://[::1]:81"),
    ],
)
def test_addresses_as_people_give_them(typed, address):
    assert parse_address(typed) == address


@pytest.mark.parametrize("typed", ["", "two words", "ftp://box", "box:port", "99999", "http://["])
def test_what_is_no_address(typed):
    with pytest.raises(UserError, match="is not an address"):
        parse_address(typed)


def test_our_own_address_follows_the_flags():
    flags = {"host": "::,0.0.0.0", "port": "81", "api-prefix": "/llm/", "ssl-key-file": "k", "ssl-cert-file": "c"}
    assert Address.of(Config(flags)).url == "https://[::1]:81/llm"


@asynchronous
async def test_by_address_with_a_key_it_may_sleep_and_is_not_ours_to_stop(server_binary, skeleton):
    launch = await launch_of(skeleton(DENSE), "-c 2048 -np 2 --api-key secret", sleep_after=1)
    async with serving(launch) as owner, serving() as session:
        with pytest.raises(UserError, match="needs an API key"):
            await session.attach(owner.url)
        await session.attach(f"{owner.url}/v1", "secret")
        assert await session.wait_ready()
        assert (session.facts.shape, session.pid) == (Shape(n_ctx_slot=1024, n_parallel=2), None)
        assert session.telemetry.pid == owner.pid
        await eventually(lambda: session.facts.sleeping)
        readings = len(session.samples)
        session.look_closely()
        await eventually(lambda: len(session.samples) > readings + 3)
        assert owner.facts.sleeping
        await session.stop()
        assert owner.state == "ready"
        await session.attach(owner.url, "secret")
        await owner.stop()
        await eventually(lambda: session.state == "failed")
        assert session.failure.id == "gone"


@asynchronous
async def test_watching_a_router_loads_no_model(server_binary, skeleton, tmp_path, port):
    sections = (f"[{name}]\nmodel = {skeleton(DENSE)}\nc = 1024\nwarmup = false\n" for name in ("one", "two"))
    (tmp_path / "models.ini").write_text("".join(sections))
    config = Config({"models-preset": str(tmp_path / "models.ini"), "port": str(port)})
    async with serving(prepare_router(config, (await launch_of(skeleton(DENSE))).build)) as owner, serving() as session:
        await session.attach(str(port))
        await owner.client.post("/models/load", {"model": "two"})
        await eventually(lambda: session.facts.serving.slots)
        assert session.facts.children["two"].shape.n_ctx_slot == 1024
        assert list(owner.facts.children) == ["two"]


@asynchronous
async def test_by_address_and_log_file(server_binary, skeleton, tmp_path, port):
    log = tmp_path / "server.log"
    launch = await launch_of(skeleton(DENSE), f"-c 2048 -np 2 --port {port} --log-file {log}")
    lines = []
    child = await Child.start(launch.argv, {}, lines.extend)
    try:
        await eventually(lambda: any("listening on" in line for line in lines))
        async with serving() as session:
            await session.attach(str(port), log=log)
            assert await session.wait_ready()
            assert session.facts.shape == launch.estimate.shape
            await session.client.post("/completion", {"prompt": "Hello", "n_predict": 4, "ignore_eos": True})
            await eventually(lambda: session.facts.requests and session.facts.requests[0].decode_tokens == 4)
    finally:
        await child.stop(grace=0)


@asynchronous
async def test_a_log_file_is_followed_into_its_next_run(tmp_path):
    whole = (LOGS / "b11434-split-slots.log").read_bytes()
    middle, log = whole.index(b"print_timing"), tmp_path / "server.log"
    log.write_bytes(whole[:middle])
    async with serving() as session:
        await session.attach(log=log)
        assert (session.state, ids(session.findings)) == ("ready", ["context-divided", "weights-mapped"])
        with log.open("ab") as file:
            file.write(whole[middle:])
        await eventually(lambda: session.state == "stopped")
        assert session.facts.requests[0].decode_tps == 8.89
        log.write_bytes((LOGS / "b11434-out-of-memory.log").read_bytes())
        await eventually(lambda: session.state == "failed")
        assert ids(session.findings) == ["out-of-memory"]


@pytest.mark.parametrize("log", sorted(LOGS.glob("*.log")), ids=lambda path: path.stem)
def test_a_pasted_log_gives_the_findings_of_the_command(log, cli):
    async def pasted():
        return [finding.as_json() for finding in (await read_pasted(log.read_text(encoding="utf-8"))).findings]

    assert asyncio.run(pasted()) == cli("log", log, "--json")["findings"]


@asynchronous
async def test_a_failed_attach_leaves_our_server_running(tmp_path, port):
    async with serving(stand_in()) as session:
        for attempt, words in [
            (session.attach(str(port)), "No server answers"),
            (session.attach(session.url), "is not llama-server"),
            (session.attach(log=tmp_path / "gone.log"), "is missing"),
            (session.attach(), "Give the server’s address"),
            (read_pasted("A shopping list"), "no line of a llama.cpp log"),
        ]:
            with pytest.raises(UserError, match=words):
                await attempt
        assert (session.state, session.source) == ("ready", "launched")
