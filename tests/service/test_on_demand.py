"""Sets that load on demand, with the real llama-server."""

import asyncio
import contextlib

import httpx
import pytest

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.host.kept import StartRequest
from llamadial.app.launch import Target
from llamadial.app.launch.target import detect_target
from llamadial.app.presets import library
from llamadial.app.presets.on_demand import routing_of
from llamadial.app.presets.sets import OnDemand, PresetSet, find_set, save_set
from llamadial.errors import UserError
from llamadial.fit.engine import Engine
from llamadial.hardware.machine import Gpu, Machine
from llamadial.server.api.benchmark import Workload
from llamadial.server.api.router import list_models, unload
from llamadial.service.measure.benchmark import benchmark
from llamadial.service.mirror import connected
from llamadial.service.servers import router
from tests.support.running import small_config
from tests.support.services import until
from tests.support.serving import asynchronous
from tests.support.skeleton import MODELS

NAMES = ["Dense, 2 slots", "Hybrid"]


@pytest.fixture(autouse=True)
def saved(server_binary, skeleton, tmp_path):
    dense = small_config(skeleton("tiny-dense-Q8_0"), "-np", 2, "--slot-save-path", tmp_path / "new" / "slots")
    hybrid = small_config(skeleton("tiny-hybrid-moe-Q4_K_M"), "-c", 2048, "--api-key", "its-own")
    for name, config in zip(NAMES, (dense, hybrid), strict=True):
        library.save_preset(library.preset_from(name, config))
    return dense


def routing_for(presets, target=None, **settings):
    return routing_of("Desk", PresetSet(tuple(presets), OnDemand(**settings)), target or detect_target())


@contextlib.asynccontextmanager
async def started(presets, **settings):
    """Gives the link and the set's server."""
    save_set("Desk", PresetSet(tuple(presets), OnDemand(port=0, **settings)))
    async with connected() as servers:
        ((server, _),) = await servers.start(StartRequest("Desk"))
        assert await server.wait_ready(), server.failure
        yield servers.link, server


async def states(server):
    return {model.id: model.state for model in await list_models(await server.connect())}


async def slot_size(server, model):
    """As a client would learn it, which also loads the model."""
    return (await (await server.connect()).get("/props", 60, model=model))["default_generation_settings"]["n_ctx"]


def test_chat_and_embedding_share_an_address_load_when_asked_and_sleep_when_idle(cli, saved, tmp_path, port):
    model = MODELS["tiny-dense-Q8_0"]()
    model.keys["pooling_type"] = 1
    model.write(path := tmp_path / "embedder.gguf")
    library.save_preset(library.preset_from("Embed", small_config(path, "--embedding", "-np", 1)))
    cli("set", "save", "Desk", "Embed", NAMES[0], "--on-demand", "--port", port, "--idle", 2)
    planned = cli("connect", "continue", "Desk", "--show-key", "--json")
    assert (planned["base_url"], planned["model"]) == (f"http://127.0.0.1:{port}/v1", "default")
    assert "model: Embed" in planned["files"][0]["text"]

    def models():
        return {one["name"]: one["state"] for one in cli("status", "--json")["servers"][0]["models"]}

    cli("start", "Desk")
    assert models() == {"Embed": "unloaded", "default": "unloaded"}
    with httpx.Client(base_url=planned["base_url"], trust_env=False, timeout=60) as http:
        assert http.post("/embeddings", json={"model": "Embed", "input": "a"}).status_code == 401  # as 9222 needs
        http.headers["Authorization"] = f"Bearer {planned['api_key']}"
        assert http.post("/completions", json={"model": "default", "prompt": "a", "max_tokens": 2}).is_success
        assert http.post("/embeddings", json={"model": "Embed", "input": "a"}).is_success
    assert cli("connect", "continue", "--show-key", "--json") == planned
    until(lambda: models() == {"Embed": "sleeping", "default": "sleeping"})
    assert cli("status", "--json")["servers"][0]["sleeping"]


@asynchronous
async def test_models_load_unload_and_show_their_shape():
    async with started(NAMES, alias="", api_key="key", models_max=1) as (link, server):
        assert await states(server) == {"Dense-2-slots": "unloaded", "Hybrid": "unloaded"}
        with pytest.raises(UserError, match="not loaded"):
            await link.follow(benchmark, print, server.id, Workload())
        await link.call(router.load, server.id, "Dense-2-slots")
        await server.until(lambda: server.facts.serving.shape.n_ctx_slot)
        assert server.facts.children["Dense-2-slots"].shape.n_ctx_slot == 512
        await link.follow(benchmark, (told := []).append, server.id, Workload((64,), 8, 1))
        assert (told[-1].result.title, told[-1].result.flags["parallel"]) == ("Dense-2-slots", "2")
        await link.call(router.load, server.id, "Hybrid")
        assert await states(server) == {"Dense-2-slots": "unloaded", "Hybrid": "loaded"}
        await unload(await server.connect(), "Hybrid")
        assert set((await states(server)).values()) == {"unloaded"}


@pytest.mark.parametrize("reloads", [True, False])
@asynchronous
async def test_the_stable_name_keeps_clients_working_when_its_model_is_swapped(monkeypatch, reloads):
    if not reloads:  # as an older build would behave
        monkeypatch.setattr(router.router, "list_models", lambda client, reload=False: list_models(client))
    async with started(NAMES) as (link, server):
        pid = server.pid
        assert await slot_size(server, "default") == await slot_size(server, "Dense-2-slots") == 512
        await link.call(router.swap, server.id, "Hybrid")
        await server.until(lambda: server.routing.aliased == "Hybrid" and server.state == "ready")
        assert await slot_size(server, "default") == await slot_size(server, "Hybrid") == 2048
        assert await states(server) == {"default": "loaded", "Dense-2-slots": "unloaded"}
        assert (server.pid == pid) == reloads and find_set("Desk")[1].on_demand.target == "Hybrid"


@asynchronous
async def test_a_child_that_runs_out_of_memory_is_explained_and_foreseen(gpus):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380:16360")
    async with started(NAMES) as (link, server):
        assert next(server.routing.findings()).id == "router-over"
        with pytest.raises(UserError, match=r"did not load.*memory"):
            await link.call(router.load, server.id, "Hybrid")
        assert server.state == "ready"


@asynchronous
async def test_a_routed_preset_answers_to_its_own_aliases(saved):
    for name, aliases in ("One", "mine,shared"), ("Two", "shared, yours"):
        library.save_preset(library.preset_from(name, saved.with_flags({"alias": aliases})))
    async with started(["One", "Two"]) as (_, server):
        assert "goes to “One”" in next(one.message for one in server.findings if one.id == "router-alias")
        listed = {model.id: set(model.aliases) for model in await list_models(await server.connect())}
        assert listed == {"default": {"One", "mine", "shared"}, "Two": {"yours"}}
        assert await slot_size(server, "yours") == 512


def test_a_preset_with_a_key_is_served_only_with_one(saved):
    library.save_preset(library.preset_from("Other", saved.with_flags({"api-key": "another"})))
    routing = routing_for(NAMES)
    assert routing.config.get("api-key") == "its-own" and "its-own" not in routing.ini()
    assert routing_for(["Hybrid", "Other"], api_key="the set's").config.get("api-key") == "the set's"
    with pytest.raises(UserError, match="key of its own"):
        routing_for(["Hybrid", "Other"])


def test_a_member_that_cannot_be_served_is_named_and_the_rest_are(saved, tmp_path):
    library.save_preset(library.preset_from("Odd", saved.with_flags({"no-such-flag": 1})))
    routing = routing_for(["Gone", "Odd", "Hybrid"])
    said = [one.message for one in routing.findings() if one.id == "member-missing"]
    assert list(routing.models) == ["default"] and "“Gone” is gone" in said[0] and "--no-such-flag" in said[1]


@pytest.mark.parametrize(
    ("build", "settings", "origins", "warned"),
    [
        (11434, {}, "localhost", False),
        (11434, {"origins": "https://chat.example"}, "https://chat.example", False),
        (11434, {"origins": "*"}, "*", True),
        (9222, {}, "", True),
        (9222, {"api_key": "key"}, "", False),
    ],
)
def test_only_local_pages_may_call_the_router_unless_the_user_says_so(build, settings, origins, warned):
    routing = routing_for(NAMES[:1], Target(Machine(), assumed=Engine(build)), **settings)
    assert routing.config.get("cors-origins") == origins
    assert ("router-any-origin" in [finding.id for finding in routing.findings()]) == warned


def test_the_warning_names_the_models_that_do_not_fit_together(saved):
    for name, context in ("A", 300_000), ("B", 200_000), ("C", 1024):
        library.save_preset(library.preset_from(name, saved.with_flags({"ctx-size": context})))
    build = asyncio.run(open_build())

    def routing_on(mib, most):
        target = Target(Machine((Gpu("Card", mib),), "vulkan", hypothetical=True), build)
        return routing_for(["C", "B", "A"], target, models_max=most, api_key="key")

    needs = {name: launch.estimate.gpus[0].need_mib for name, launch in routing_on(99_999, 1).launches.items()}
    assert not list(routing_on(needs["A"] + needs["C"] + 1, 1).findings())
    rooms = needs["A"] + needs["C"], needs["A"] + needs["B"], sum(needs.values())
    assert [routing_on(room + 1, None).config.get("models-max") for room in rooms] == ["1", "2", "3"]
    routing = routing_on(needs["A"] + needs["C"] + 1, 3)
    assert routing.fits("AC") and routing.fits("BC") and not routing.fits("AB")
    assert next(routing.findings()).message.startswith("“A” and “B” together would overfill the Card")
    assert dict(routing.at_most("Router").cards) == {"Card 0": pytest.approx(sum(needs.values()))}


@pytest.mark.parametrize(
    ("flags", "env", "presets", "alias", "said"),
    [
        ({}, {}, [], "", "at least one"),
        ({}, {}, NAMES, "my model", "my-model"),
        ({}, {}, NAMES, "Hybrid", "could not tell"),
        ({"reasoning-budget-message": "a; b"}, {}, ["Odd"], "", "“Odd” cannot be served on demand"),
        ({}, {"CUDA_VISIBLE_DEVICES": "1"}, ["Hybrid", "Odd"], "", "CUDA_VISIBLE_DEVICES"),
    ],
)
def test_what_a_router_cannot_do_is_refused_with_the_reason(saved, flags, env, presets, alias, said):
    library.save_preset(library.preset_from("Odd", saved.with_flags(flags).with_env(env)))
    with pytest.raises(UserError, match=said):
        routing_for(presets, alias=alias)
