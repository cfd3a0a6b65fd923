"""Router mode with the real llama-server."""

import asyncio
from dataclasses import replace

import pytest

from llamadial.app.host.builds.discovery import open_build
from llamadial.app.host.machine import this_machine
from llamadial.app.launch import Target
from llamadial.app.presets import library
from llamadial.app.presets.routing import RouterPlan
from llamadial.errors import UserError
from llamadial.hardware.machine import Gpu, Machine
from llamadial.hardware.monitor import Monitor
from llamadial.server.api.benchmark import Plan
from llamadial.server.api.router import list_models, unload
from llamadial.service.measure.benchmark import Benchmark
from llamadial.service.servers import router
from tests.support.running import running, small_config

NAMES = ["Dense, 2 slots", "Hybrid"]


@pytest.fixture(autouse=True)
def saved(server_binary, skeleton, tmp_path):
    dense = small_config(skeleton("tiny-dense-Q8_0"), "-np", 2, "--slot-save-path", tmp_path / "new" / "slots")
    hybrid = small_config(skeleton("tiny-hybrid-moe-Q4_K_M"), "-c", 2048, "--api-key", "its-own")
    for name, config in zip(NAMES, (dense, hybrid), strict=True):
        library.save_preset(library.preset_from(name, config))
    return dense


async def routing_for(plan):
    build = await open_build()
    return router.work_out(plan, Target(this_machine(build, Monitor().sample()), build))


async def states(session):
    return {model.id: model.state for model in await list_models(session.client)}


async def slot_size(session, model):
    """As a client would learn it, which also loads the model."""
    return (await session.client.get("/props", timeout=60, model=model))["default_generation_settings"]["n_ctx"]


def test_models_load_unload_and_show_their_shape(port):
    async def story():
        async with running() as session:
            await router.start(session, await routing_for(RouterPlan(NAMES, alias="", port=port, api_key="key")))
            assert await states(session) == {"Dense-2-slots": "unloaded", "Hybrid": "unloaded"}
            with pytest.raises(UserError, match="not loaded"):
                await Benchmark(session, Plan()).run()
            await router.load(session, "Dense-2-slots")
            await session.until(lambda: session.facts.serving.shape.n_ctx_slot)
            assert session.facts.children["Dense-2-slots"].shape.n_ctx_slot == 512
            result = await Benchmark(session, Plan((64,), 8, 1)).run()
            assert (result.title, result.flags["parallel"]) == ("Dense-2-slots", "2")
            await router.load(session, "Hybrid")
            assert await states(session) == {"Dense-2-slots": "unloaded", "Hybrid": "loaded"}
            await unload(session.client, "Hybrid")
            assert set((await states(session)).values()) == {"unloaded"}

    asyncio.run(story())


@pytest.mark.parametrize("reloads", [True, False])
def test_the_alias_keeps_clients_working_when_its_model_is_swapped(port, monkeypatch, reloads):
    if not reloads:  # as an older build would behave
        monkeypatch.setattr(router.router, "list_models", lambda client, reload=False: list_models(client))

    async def story():
        async with running() as session:
            routing = await routing_for(RouterPlan(NAMES, port=port))
            await router.start(session, routing)
            pid = session.pid
            assert await slot_size(session, "default") == await slot_size(session, "Dense-2-slots") == 512
            await router.swap(session, routing, "Hybrid")
            assert await slot_size(session, "default") == await slot_size(session, "Hybrid") == 2048
            assert await states(session) == {"default": "loaded", "Dense-2-slots": "unloaded"}
            assert (session.pid == pid) == reloads

    asyncio.run(story())


def test_a_child_that_runs_out_of_memory_is_explained_and_foreseen(gpus, port):
    gpus("NVIDIA GeForce RTX 4060 Ti:16380:16360")

    async def story():
        async with running() as session:
            routing = await routing_for(RouterPlan(NAMES, port=port, models_max=2))
            assert next(routing.findings()).id == "router-over"
            await router.start(session, routing)
            with pytest.raises(UserError, match=r"did not load.*memory"):
                await router.load(session, "Hybrid")
            assert session.state == "ready"

    asyncio.run(story())


def test_a_routed_preset_answers_to_its_own_aliases(saved, port):
    for name, aliases in ("One", "mine,shared"), ("Two", "shared, yours"):
        library.save_preset(library.preset_from(name, saved.with_flags({"alias": aliases})))

    async def story():
        async with running() as session:
            routing = await routing_for(RouterPlan(["One", "Two"], port=port))
            assert "goes to “One”" in next(one.message for one in routing.findings() if one.id == "router-alias")
            await router.start(session, routing)
            listed = {model.id: set(model.aliases) for model in await list_models(session.client)}
            assert listed == {"default": {"One", "mine", "shared"}, "Two": {"yours"}}
            assert await slot_size(session, "yours") == 512

    asyncio.run(story())


@pytest.mark.parametrize(
    ("limits", "plan", "origins", "warned"),
    [
        (True, {}, "localhost", False),
        (True, {"origins": "https://chat.example"}, "https://chat.example", False),
        (True, {"origins": "*"}, "*", True),
        (False, {}, "", True),
        (False, {"api_key": "key"}, "", False),
    ],
)
def test_only_local_pages_may_call_the_router_unless_the_user_says_so(limits, plan, origins, warned):
    build = asyncio.run(open_build())
    flags = build.engine.flags | {"--cors-origins"} if limits else build.engine.flags - {"--cors-origins"}
    build = replace(build, engine=replace(build.engine, flags=flags))
    routing = router.work_out(RouterPlan(NAMES, **plan), Target(Machine(), build))
    assert routing.config.get("cors-origins") == origins
    assert ("router-any-origin" in [finding.id for finding in routing.findings()]) == warned


def test_the_warning_names_the_models_that_do_not_fit_together(saved):
    for name, context in ("A", 300_000), ("B", 200_000), ("C", 1024):
        library.save_preset(library.preset_from(name, saved.with_flags({"ctx-size": context})))
    build = asyncio.run(open_build())

    def routing_on(mib, most):
        target = Target(Machine((Gpu("Card", mib),), "vulkan", hypothetical=True), build)
        return router.work_out(RouterPlan(["C", "B", "A"], models_max=most, api_key="key"), target)

    needs = {name: launch.estimate.gpus[0].need_mib for name, launch in routing_on(99_999, 1).launches.items()}
    assert not list(routing_on(needs["A"] + needs["C"] + 1, 1).findings())
    routing = routing_on(needs["A"] + needs["C"] + 1, 3)
    assert routing.fits("AC") and routing.fits("BC") and not routing.fits("AB")
    assert next(routing.findings()).message.startswith("“A” and “B” together would overfill the Card")
    assert dict(routing.at_most("Router").cards) == {"Card 0": pytest.approx(sum(needs.values()))}


@pytest.mark.parametrize(
    ("flags", "env", "plan", "said"),
    [
        ({}, {}, RouterPlan([]), "at least one"),
        ({}, {}, RouterPlan(NAMES, alias="my model"), "my-model"),
        ({}, {}, RouterPlan(NAMES, alias="Hybrid"), "could not tell"),
        ({"cache-type-k": "f16", "no-such-flag": 1}, {}, RouterPlan(["Odd"]), "--no-such-flag"),
        ({"reasoning-budget-message": "a; b"}, {}, RouterPlan(["Odd"]), "“Odd” cannot be routed"),
        ({}, {"CUDA_VISIBLE_DEVICES": "1"}, RouterPlan(["Hybrid", "Odd"]), "CUDA_VISIBLE_DEVICES"),
    ],
)
def test_what_a_router_cannot_do_is_refused_with_the_reason(saved, flags, env, plan, said):
    library.save_preset(library.preset_from("Odd", saved.with_flags(flags).with_env(env)))
    with pytest.raises(UserError, match=said):
        asyncio.run(routing_for(plan))
