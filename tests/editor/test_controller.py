"""The application's state, with no window."""

import pytest

from llamadial.app.host.settings import SETTINGS
from llamadial.app.presets import library
from llamadial.config.config import Config
from llamadial.editor.controller import Controller
from llamadial.editor.last_state import LAST_STATE, LastState
from llamadial.errors import UserError
from llamadial.fit.compat.access import can_limit_origins
from llamadial.fit.drafting import drafting_of
from llamadial.fit.solver import sweep
from llamadial.hardware.cards import gpu_named
from llamadial.hardware.machine import Machine, with_ram
from llamadial.server.diagnose.from_log import diagnose
from tests.support.scenarios import flags
from tests.support.serving import asynchronous, eventually

DENSE, MOE, LARGE = "tiny-dense-Q8_0", "tiny-hybrid-moe-Q4_K_M", "Qwen3.5-35B-A3B-Q4_K_M"


async def begun(last=None):
    app = Controller()
    await app.begin(last or LastState())
    return await settled(app)


async def settled(app):
    await eventually(lambda: not app.tasks.busy())
    return app


@pytest.fixture
def in_library(tmp_path, skeleton):
    with SETTINGS.edit() as settings:
        settings.model_folders = [str(tmp_path / "library")]
    (tmp_path / "library").mkdir()
    (tmp_path / "library" / f"{LARGE}.gguf").hardlink_to(skeleton(LARGE))
    return tmp_path / "library" / f"{LARGE}.gguf"


@asynchronous
async def test_another_model_keeps_the_address_with_its_key_and_gets_all_the_cards(skeleton):
    app = await begun()
    app.tuner.edit(flags("--host 0.0.0.0 --api-key-file keys.txt -dev CUDA0 -ub 64").flags)
    await app.open_model({"model": str(skeleton(DENSE))})
    assert app.tuner.config.only({"host", "api-key-file", "device", "ubatch-size"}).flags == {
        "host": "0.0.0.0",
        "api-key-file": "keys.txt",
    }
    await settled(app)


@pytest.mark.parametrize(
    ("chosen", "model", "kept"),
    [
        ("-c 65536 -ctk q4_0 -ctv q4_0", "Llama-3.1-8B-Q4_K_M", ("65536", "q4_0")),
        ("-c 65536 -np 4 --no-kv-unified", "Llama-3.1-8B-Q4_K_M", ("65536", "")),
        ("-c 262144", "gpt-oss-20b-MXFP4", ("131072", "")),
    ],
)
@asynchronous
async def test_another_model_keeps_the_context_and_cache_that_the_user_chose(skeleton, chosen, model, kept):
    app = await begun()
    app.tuner.tune_for(Machine((gpu_named("RTX 4090", 24564),), ram_mib=65536, hypothetical=True))
    app.tuner.edit(flags(chosen).flags)
    await app.open_model({"model": str(skeleton(model))})
    assert (app.tuner.config.get("ctx-size"), app.tuner.config.get("cache-type-k")) == kept
    assert app.tuner.launch.estimate.verdict == "fits"
    await settled(app)


@asynchronous
async def test_a_context_that_the_next_model_cannot_hold_is_not_kept(skeleton):
    app = await begun()
    app.tuner.tune_for(Machine(ram_mib=8192, hypothetical=True))
    app.tuner.edit({"ctx-size": 131072})
    await app.open_model({"model": str(skeleton("Llama-3.1-8B-Q4_K_M"))})
    assert (app.tuner.config.get("ctx-size"), app.tuner.launch.estimate.verdict) == ("16384", "fits")
    await settled(app)


@asynchronous
async def test_a_value_that_the_server_refuses_is_not_taken():
    app = await begun()
    with pytest.raises(UserError, match="--port takes 0 to 65,535, not 99999"):
        app.tuner.edit({"port": "99999"})
    assert "port" not in app.tuner.config.flags


@pytest.mark.parametrize("model", [LARGE, "Qwen3.5-27B-IQ3_XXS"])
@asynchronous
async def test_a_model_opens_with_no_warning(skeleton, model):
    app = await begun()
    app.tuner.tune_for(Machine((gpu_named("RTX 4060 Ti", 16380, 600),), ram_mib=16384, hypothetical=True))
    await app.open_model({"model": str(skeleton(model))})
    assert {finding.severity for finding in (await settled(app)).tuner.findings} <= {"info"}


@asynchronous
async def test_experts_that_an_override_moves_are_shown_locked_and_moved_as_any_others():
    tuner = (app := await begun()).tuner
    tuner.edit({"n-cpu-moe": None, "override-tensor": "exps=CPU,token_embd=CPU"})
    axis = sweep.placement_axis(tuner.scenario.model, tuner.config)
    assert sweep.placement_of(axis, tuner.launch.config, tuner.launch.estimate) == 40
    tuner.lock("placement", True)
    assert (await tuner.solve("speed")).fits
    tuner.edit_unlocked({"ctx-size": 4096, **axis.changes(7)})
    assert (tuner.config.get("ctx-size"), tuner.config.get("n-cpu-moe")) == ("4096", "")
    tuner.edit(axis.changes(7))
    assert tuner.config.get("override-tensor") == "token_embd=CPU"
    assert sweep.placement_of(axis, tuner.launch.config, tuner.launch.estimate) == 7
    await settled(app)


@asynchronous
async def test_the_start_up_model_is_found_in_the_library(in_library):
    tuner = (await begun()).tuner
    assert (tuner.variant.where, tuner.config.get("model")) == ("disk", str(in_library))
    assert not tuner.history.past


@pytest.mark.parametrize("named", ["-m /gone/Qwen3.5-35B-A3B-Q6_K.gguf", "-hf unsloth/Qwen3.5-35B-A3B-GGUF:Q6_K"])
@asynchronous
async def test_a_quant_in_the_library_is_not_offered_as_a_download(in_library, named):
    app = await begun()
    await app.open(flags(named))
    here = [one for one in (await settled(app)).tuner.document.variants if one.where == "disk"]
    assert [one.flags["model"] for one in here] == [str(in_library)]


@asynchronous
async def test_an_edited_preset_says_so_until_it_is_saved_or_undone(skeleton):
    tuner = (app := await begun()).tuner
    await app.open_preset(library.preset_from("Daily", Config({"model": str(skeleton(DENSE))})))
    assert tuner.document.title == "Daily"
    tuner.edit({"ctx-size": 2048})
    assert tuner.document.title == "Daily (edited)"
    await app.remember(b"", "Tune")
    assert (await begun(LAST_STATE.load())).tuner.document.title == "Daily (edited)"
    tuner.undo()
    assert tuner.document.title == "Daily"
    tuner.redo()
    tuner.mark_saved("Longer")
    assert tuner.document.title == "Longer"
    await settled(app)


@asynchronous
async def test_a_stopped_preset_is_started_again_whatever_is_being_tuned(server_binary, skeleton):
    app = await begun()
    await app.open_model({"model": str(skeleton(MOE))})
    assert not app.can_start_again
    await app.start_preset(library.preset_from("Small", flags(f"-m {skeleton(DENSE)} -c 512 -t 1 --port 0")))
    await app.pool.stop([app.session])
    assert app.can_start_again
    await app.start_again()
    assert (app.session.title, app.session.launch.config.get("model")) == ("Small", str(skeleton(DENSE)))
    await app.pool.stop([app.session])
    await settled(app)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("-c 16384 --rope-scaling yarn --rope-scale 4", {"slot-capped": ("warning", "Lift the cap")}),
        ("-c 8192 -np 2 --rope-scaling yarn --rope-scale 2", {"context-divided": ("info", "Share one cache")}),
    ],
)
@asynchronous
async def test_a_finding_is_the_same_before_a_launch_after_it_and_in_its_log(server_binary, skeleton, given, expected):
    app = await begun()
    short = "--override-kv llama.context_length=int:4096 --yarn-orig-ctx 4096"
    await app.open(flags(f"-m {skeleton(DENSE)} {short} {given} -t 1 --port 0 --no-warmup"))
    before = [one for one in (await settled(app)).tuner.findings if one.id in expected]
    assert {one.id: (one.severity, one.fix.label) for one in before} == expected
    await app.start_tuned()
    try:
        assert await app.session.wait_ready()
        assert [one for one in app.session.findings if one.id in expected] == before
        assert [one for one in diagnose(app.session.facts) if one.id in expected] == before
    finally:
        await app.pool.stop([app.session])
    await settled(app)


@asynchronous
async def test_choosing_a_draft_chooses_its_method_in_one_step(skeleton):
    app = await begun()
    await app.open_model({"model": str(skeleton(DENSE))})
    before = (await settled(app)).tuner.config
    app.tuner.edit({"spec-draft-model": str(skeleton(DENSE))})
    await settled(app)
    assert drafting_of(app.tuner.scenario, app.tuner.launch.config).method == "simple"
    app.tuner.undo()
    assert app.tuner.config == before
    await settled(app)


@asynchronous
async def test_another_model_keeps_the_alias_and_the_slots(skeleton):
    app = await begun()
    await app.open_model({"model": str(skeleton(DENSE))})
    app.tuner.edit(flags("--alias coder -np 3 -c 3072").flags)
    await app.open_model({"model": str(skeleton(MOE))})
    assert [app.tuner.config.get(flag) for flag in ("alias", "parallel", "ctx-size")] == ["coder", "3", "3072"]
    await settled(app)


@asynchronous
async def test_locks_and_pins_survive_a_restart_and_an_imagined_machine_does_not(skeleton):
    app = await begun()
    await app.open_model({"model": str(skeleton(DENSE))})
    app.tuner.edit({"ctx-size": 2048})
    app.tuner.lock("cache", True)
    app.pins.add_tuned(app.tuner.document, app.tuner.launch)
    imagined = Machine((gpu_named("RTX 4090", 24564),), ram_mib=16384, hypothetical=True)
    app.tuner.tune_for(imagined)
    await app.remember(b"", "Tune")
    again = await begun(LAST_STATE.load())
    assert again.tuner.locks == {"cache"} and again.tuner.has_own_context
    assert [(pin.title, pin.config) for pin in again.pins.all] == [(pin.title, pin.config) for pin in app.pins.all]
    assert again.tuner.machine.gpus != imagined.gpus and again.described == with_ram(imagined, 16384)


@asynchronous
async def test_a_build_without_cors_origins_gets_a_key_that_stays_the_same(server_binary, skeleton):
    app = await begun()
    key = app.tuner.config.get("api-key")
    assert bool(key) != can_limit_origins(app.computer.engine) and not app.tuner.history.past
    await app.remember(b"", "Tune")
    again = await begun(LAST_STATE.load())
    await again.open_model({"model": str(skeleton(DENSE))})
    assert again.tuner.config.get("api-key") == key
    await settled(again)
