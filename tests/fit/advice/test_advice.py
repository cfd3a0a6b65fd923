from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llamadial.config.config import Config
from llamadial.fit.advice import advise
from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.speed.decode import decode_speed
from llamadial.hardware.machine import Gpu
from tests.support.scenarios import flags, scenario_of

CARD = "RTX 4060 Ti 16GB"
BIG, SMALL = scenario_of("RTX 5090"), scenario_of(CARD)
OLDER = scenario_of("RTX 5090", engine=Engine(9222))
PC = scenario_of("RTX 5090", ram_mib=32768, cores=8)
VISION = scenario_of(CARD, vision=True)
ROOMY = scenario_of(CARD, ram_mib=65536, cores=8)
TWINS = scenario_of("RTX 5060 Ti 16GB", "RTX 5060 Ti 16GB", model="Qwen3.5-27B")
DRAFTING, GEMMA = scenario_of("RTX 3090", model="Qwen3.6-27B-MTP"), scenario_of("RTX 3090", model="Gemma-4-31B")
YARN = "--rope-scaling yarn --yarn-orig-ctx 262144 --rope-scale 1.72"

# The finding, a scenario, flags that raise it, and nearby flags that do not.
CASES = [
    ("context-divided", BIG, "-c 65536 -np 2", "-c 65536 -np 2 -kvu"),
    (
        "context-divided",
        scenario_of("RTX 5090", engine=Engine(flags=frozenset({"-c", "-np"}))),
        "-c 8192 -np 2",
        "-np 1",
    ),
    ("cache-shared", BIG, "-c 65536", "-c 65536 --kv-unified-per-slot 16384"),
    ("beyond-trained-context", BIG, "-c 450000", "-c 524288 -np 2"),
    ("beyond-trained-context", OLDER, f"-c 600000 {YARN}", "-c 524288 -np 2 -kvu"),
    ("slot-capped", OLDER, f"-c 450000 {YARN}", f"-c 450000 {YARN} --override-kv qwen35moe.context_length=int:450048"),
    ("slot-capped", BIG, "-c 900000 -np 2", f"-c 450000 {YARN}"),
    ("context-stretched", BIG, f"-c 65536 {YARN}", "-c 65536"),
    ("cache-reuse-off", BIG, "--cache-reuse 256", "--cache-reuse 0"),
    ("cache-reuse-off", GEMMA, "-c 4096 --cache-reuse 256", "-c 4096 --cache-reuse 256 --swa-full"),
    ("template-is-name", BIG, "--chat-template llama2", "--chat-template llama2 --no-jinja"),
    ("template-is-name", BIG, "--chat-template qwen.jinja", "--chat-template chatml"),
    ("prompt-reread", BIG, "--ctx-checkpoints 0", "--ctx-checkpoints 4"),
    ("prompt-reread", scenario_of("RTX 5090", model="Llama-3.1-8B"), "--no-cache-prompt", "--ctx-checkpoints 0"),
    ("cache-needs-flash-attention", BIG, "-ctv q8_0 -fa off", "-ctk q8_0 -fa off"),
    ("cache-needs-flash-attention", OLDER, "-ctk q8_0 -ctv q4_0", "-ctk q4_0 -ctv q4_0"),
    ("cache-pair-slow", OLDER, "-ctk q8_0 -ctv q4_0 -fa on", "-ctk q8_0 -ctv q8_0 -fa on"),
    ("cache-pair-slow", OLDER, "-ctk q8_0", "-ctk q8_0 -fa off"),
    ("cache-pair-slow", BIG, "-ctk q5_1 -ctv q5_1", "-ctk q5_1 -ctv q5_1 -ngl 0"),
    (
        "cache-type-changed",
        scenario_of(CARD, engine=Engine(fork="turboquant")),
        "-ctk turbo3 -ctv turbo3",
        "-ctv turbo3",
    ),
    ("vram-spill", scenario_of(CARD, windows=True), "-c 65536 -ncmoe 11", "-c 65536 -ncmoe 20"),
    ("cards-unbalanced", scenario_of("RTX 3080", "RTX 3080"), "-c 8192 -ncmoe 18", "-c 8192 -ncmoe 18 -ts 29,12"),
    ("split-reversed", scenario_of("RTX 3090", "RTX 3060"), "-c 8192 -ts 18,38", "-c 8192 -ts 38,18"),
    ("projector-memory", VISION, "-c 8192 -ncmoe 12 --mmproj p", "-c 8192 -ncmoe 12 --mmproj p --no-mmproj-offload"),
    ("projector-memory", VISION, "-c 8192 -ncmoe 20 --mmproj p", "-c 8192 -ncmoe 20 --no-mmproj"),
    ("projector-memory", VISION, "-c 8192 -cmoe -hf a/b", "-c 8192 -cmoe -hf a/b --no-mmproj"),
    ("projector-memory", scenario_of(CARD, vision=True, engine=Engine(9222)), "--fit on", "-c 8192 -cmoe --no-mmproj"),
    (
        "fit-misjudges-draft",
        scenario_of(CARD, model="Qwen3.6-35B-A3B-MTP"),
        "--fit on --spec-type draft-mtp",
        "--fit on",
    ),
    ("one-layer-on-cpu", BIG, "-c 8192 -ngl 40", "-c 8192 -ngl 41"),
    ("ram-growth", PC, "-c 8192 -cmoe", "-c 8192"),
    ("ram-growth", PC, "-c 8192 --cache-ram -1", "-c 8192 --cache-ram 0"),
    ("cache-ram-too-large", PC, "--cache-ram 65536", "--cache-ram 16384"),
    ("cache-ram-too-large", BIG, "--cache-ram 134217728", "--cache-ram 65536"),
    ("pin-weights", ROOMY, "-c 8192 -ncmoe 20", "-c 8192 -ncmoe 20 --load-mode none"),
    ("pinned-no-room", scenario_of(CARD, ram_mib=14000), "-c 8192 -ncmoe 20 --no-mmap", "-c 8192 -ncmoe 20"),
    ("larger-ubatch", ROOMY, "-c 8192 -ncmoe 20 -ub 256", "-c 8192 -ncmoe 20 -ub 2048"),
    ("faster-cards", scenario_of("RTX 4070", "Tesla P100", model="Qwen3.5-9B"), "-c 8192", "-c 8192 -dev CUDA0,CUDA1"),
    ("tensor-split-faster", TWINS, "-c 8192", "-c 8192 -ngl 60"),
    ("draft-faster", DRAFTING, "-c 8192", "-c 8192 --spec-type none"),
    (
        "draft-faster",
        DRAFTING,
        "-c 8192 -np 1 --spec-type draft-mtp --spec-draft-n-max 16",
        "-c 8192 --spec-type draft-mtp",
    ),
    ("too-few-threads", ROOMY, "-c 8192 -cmoe -t 1", "-c 8192 -cmoe -t 7"),
    ("flag-wastes-memory", GEMMA, "-c 32768 -np 1 --swa-full", "-c 2048 -np 1 --swa-full"),
    ("too-many-threads", PC, "-t 16", "-t 8 -tb 16"),
    ("open-to-network", BIG, "--host 0.0.0.0", "--host 0.0.0.0 --api-key k"),
    ("open-to-network", BIG, "--host 192.168.1.5 -ts x", "--host ::1"),
    ("flag-translated", BIG, "--no-mmap", "--load-mode none"),
]


def found(id, scenario, config):
    return next((one for one in advise(scenario, config, estimate(scenario, config)) if one.id == id), None)


@pytest.mark.parametrize(("id", "scenario", "raising", "quiet"), CASES)
def test_is_raised_only_where_it_holds_and_its_fix_clears_it(id, scenario, raising, quiet):
    assert found(id, scenario, flags(quiet)) is None
    fixed = flags(raising).with_flags(found(id, scenario, flags(raising)).fix.changes)
    assert found(id, scenario, fixed) is None
    if id in ("vram-spill", "cards-unbalanced", "split-reversed", "fit-misjudges-draft"):
        assert estimate(scenario, fixed).verdict == "fits"


@pytest.mark.parametrize(
    ("id", "raising", "quiet"),
    [
        ("no-gpu", scenario_of(), BIG),
        ("vram-held", scenario_of(Gpu("A", 24576, 14000)), scenario_of(Gpu("A", 24576, 1500))),
        ("vram-spill", scenario_of(CARD, windows=True), SMALL),
        ("cache-pair-slow", OLDER, scenario_of("RTX 5090", engine=Engine(9222), backend="vulkan")),
    ],
)
def test_depends_on_the_machine(id, raising, quiet):
    config = flags("-ngl 99 -c 8192 -ctk q8_0 -fa on")
    assert found(id, raising, config)
    assert not found(id, quiet, config)


def test_sound_flags_get_no_advice():
    config = flags("-c 65536 -np 1 -ngl 99 -t 8 -ctk q8_0 -ctv q8_0")
    assert advise(PC, config, estimate(PC, config)) == []


def test_says_what_each_conversation_gets():
    message = found("context-divided", BIG, flags("-c 65536 -np 2")).message
    assert message == "Each conversation gets 32,768 of your 65,536 tokens, since 2 slots divide them."
    assert found("context-divided", BIG, flags("-c 65536 -np 2")).severity == "info"  # the user asked for the slots
    assert found("context-divided", BIG, flags("-c 524288 -np 2")).fix is None


@pytest.mark.parametrize(("scenario", "overrides"), [(BIG, False), (OLDER, True)])
def test_yarn_gives_the_whole_context_to_a_chat_and_warns_of_its_cost(scenario, overrides):
    config = flags("-c 450000 -np 1")
    fixed = config.with_flags(found("beyond-trained-context", scenario, config).fix.changes)
    assert (fixed.get("rope-scale"), fixed.get("yarn-orig-ctx")) == ("1.72", "262144")
    assert ("override-kv" in fixed.flags) == overrides
    assert estimate(scenario, fixed).shape.n_ctx_slot == 450048
    assert "quality" in found("context-stretched", scenario, fixed).message


def test_balancing_changes_only_the_split_when_that_is_enough():
    fix = found("cards-unbalanced", scenario_of("RTX 3080", "RTX 3080"), flags("-c 8192 -ncmoe 18 --fit off")).fix
    assert list(fix.changes) == ["tensor-split"]


def test_a_wasteful_flag_is_dropped_before_layers_move():
    assert found("does-not-fit", GEMMA, flags("-c 32768 -np 1 -ngl 99 --swa-full")).fix.changes == {"swa-full": None}


def test_only_what_the_build_and_the_machine_can_run_is_advised():
    assert not found("tensor-split-faster", replace(TWINS, engine=Engine(8000)), flags("-c 8192"))
    assert not found("draft-faster", replace(DRAFTING, engine=Engine(8000)), flags("-c 8192"))
    assert not found("pin-weights", scenario_of(CARD, ram_mib=14000), flags("-c 8192 -ncmoe 20"))
    older = replace(ROOMY, engine=Engine(9222))
    assert found("pin-weights", older, flags("-c 8192 -ncmoe 20")).fix.changes == {"mmap": "false"}


def test_reads_flags_from_the_environment():
    assert found("open-to-network", BIG, Config(env={"LLAMA_ARG_HOST": "0.0.0.0"}))
    assert not found("open-to-network", BIG, Config({"host": "0.0.0.0"}, {"LLAMA_API_KEY": "k"}))


NUMBERS = "ctx-size parallel n-gpu-layers n-cpu-moe cache-ram ctx-checkpoints threads yarn-orig-ctx kv-unified-per-slot"
WORDS = {
    "rope-scale": ["0", "-1", "1e-300", "1.5", "1e300"],
    "rope-freq-scale": ["0", "1e-320", "0.5"],
    "rope-scaling": ["yarn", "none"],
    "override-kv": ["x", "qwen35moe.context_length=int:1"],
    "cache-type-v": ["q8_0", "turbo3", "what"],
    "tensor-split": ["0,0", "1,9", "x"],
    "spec-type": ["mtp", "mtp:n_max=x", ""],
    "fit": ["on"],
}


@given(
    st.dictionaries(st.sampled_from(NUMBERS.split()), st.sampled_from([-1, 0, 1, 40, 300000, 2**31 - 1]), max_size=4),
    st.fixed_dictionaries({}, optional={name: st.sampled_from(values) for name, values in WORDS.items()}),
)
def test_odd_flags_still_get_advice_that_can_be_applied_and_a_speed(numbers, words):
    scenario = scenario_of("RTX 3060", CARD, model="Qwen3.6-35B-A3B-MTP", ram_mib=16384, cores=4, windows=True)
    config = Config().with_flags(numbers | words)
    priced = estimate(scenario, config)
    assert (decode_speed(scenario, config, priced, 1000) is None) == (priced.verdict == "invalid")
    for finding in advise(scenario, config, priced):
        assert finding.message.endswith(".")
        assert finding.fix is None or config.with_flags(finding.fix.changes) != config


@pytest.mark.parametrize("given", ["-ncmoe 2", "-cmoe", "-ot exps=CPU", "-ngl 9"])
def test_any_placement_without_a_card_is_remarked_on(given):
    assert found("no-gpu", scenario_of(), flags(given))
