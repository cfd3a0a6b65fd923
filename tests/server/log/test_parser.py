"""The recorded logs are build 11434's. The older formats are written out here, with figures of our own."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llamadial.cli.runtime import facts_json
from llamadial.config.argv import from_args
from llamadial.fit.result import GpuUse, HostUse, Shape
from llamadial.server.diagnose.from_log import diagnose
from llamadial.server.diagnose.shape import compare
from llamadial.server.facts import Request
from tests.support.serving import LOGS, facts_of, ids

RECORDED = {path.stem.removeprefix("b11434-"): path.read_text(encoding="utf-8") for path in sorted(LOGS.glob("*.log"))}
OLDER = """\
ggml_cuda_init: found 3 CUDA devices (Total VRAM: 36000 MiB):
  Device 0: Card A, compute capability 8.6, VMM: yes, VRAM: 12000 MiB
  Device 1: Card B, compute capability 8.6, VMM: yes, VRAM: 12000 MiB
  Device 2: Card C, compute capability 8.6, VMM: yes, VRAM: 12000 MiB
build: 8000 (abcdef123) with GNU 11.4.0 for Linux x86_64
srv    load_model: loading model 'C:\\models\\m.gguf'
llama_model_load_from_file_impl: using device CUDA0 (Card A) (0000:01:00.0) - 11000 MiB free
llama_model_load_from_file_impl: using device CUDA2 (Card C (Laptop)) - 11500 MiB free
load_tensors: offloaded 30/33 layers to GPU
load_tensors:   CPU_Mapped model buffer size =   100.00 MiB
load_tensors:   CPU_Mapped model buffer size =    50.00 MiB
load_tensors:        CUDA2 model buffer size =  6000.50 MiB
.....srv  log_server_r: request: GET /health 127.0.0.1 503
llama_context: n_seq_max     = 1
llama_context: n_ctx         = 4096
llama_context: n_ctx_per_seq = 4096
llama_context: flash_attn    = auto
llama_context: n_ctx_per_seq (4096) < n_ctx_train (40960) -- the full capacity of the model will not be utilized
llama_context:  CUDA_Host  output buffer size =     3.00 MiB
llama_kv_cache:      CUDA2 KV buffer size =   200.00 MiB
llama_kv_cache:      CUDA2 KV buffer size =    20.00 MiB
llama_kv_cache: size =   20.00 MiB (  1024 cells,  12 layers,  1/1 seqs), K (q8_0):   10.00 MiB, V (f16):   10.00 MiB
llama_memory_recurrent:      CUDA2 RS buffer size =     2.00 MiB
sched_reserve: Flash Attention was auto, set to disabled
sched_reserve:      CUDA2 compute buffer size =   900.00 MiB
sched_reserve:      CUDA2 compute buffer size =   300.00 MiB
sched_reserve:  CUDA_Host compute buffer size =    12.00 MiB
llama_context: n_seq_max     = 1
llama_context: n_ctx         = 2048
llama_kv_cache:      CUDA2 KV buffer size =     8.00 MiB
sched_reserve:      CUDA2 compute buffer size =    40.00 MiB
clip_ctx: CLIP using CUDA0 backend
load_hparams: model size:         800.00 MiB
alloc_compute_meta:      CUDA0 compute buffer size =   200.00 MiB
slot   load_model: id  0 | task -1 | new slot, n_ctx = 4096
main: server is listening on http://127.0.0.1:8080 - starting the main loop
slot launch_slot_: id  0 | task 0 | processing task
slot      release: id  0 | task 0 | stop processing: n_past = 1099, truncated = 0
slot print_timing: id  0 | task 0 |
prompt eval time =    2000.00 ms /  1000 tokens (    2.00 ms per token,   500.00 tokens per second)
       eval time =    4000.00 ms /   100 tokens (   40.00 ms per token,    25.00 tokens per second)
draft acceptance rate = 0.75000 (   60 accepted /    80 generated)
"""
IK = """\
CUDA0: using device CUDA0 - 9000 MiB free
llm_load_tensors:  CUDA_Host buffer size =   90.00 MiB
llm_load_tensors:      CUDA0 buffer size = 6000.00 MiB
llama_init_from_model: n_ctx         = 8192
llama_init_from_model: flash_attn    = 1
llama_kv_cache_init:      CUDA0 KV buffer size =    70.00 MiB
llama_init_from_model:      CUDA0 compute buffer size =   400.00 MiB
INFO [                    init] initializing slots | tid="1" timestamp=1 n_slots=2
INFO [                    init] new slot | tid="1" timestamp=1 id_slot=0 n_ctx_slot=4096
"""


def test_a_current_log():
    facts = facts_of(RECORDED["split-slots"])
    assert facts.shape == Shape(8192, 4096, 4096, 2, False, 2048, 512)
    assert facts.gpus() == {"Vulkan0": GpuUse(29.08, 44.84, 43.27)}
    assert (facts.load.flash_attn, facts.load.cache_types, facts.load.layers) == (True, ("f16", "f16"), (9, 9))
    assert list(facts.requests) == [Request(34, 27, 19.47, 8, 8.89)]
    assert (facts.version, facts.ended) == ("b11434", True)


def test_a_quiet_log_leaves_the_rest_unknown():
    facts = facts_of(RECORDED["default-verbosity"])
    assert facts.shape == Shape(n_ctx_slot=8192, n_parallel=4, kv_unified=True)
    assert (facts.gpus(), facts.host()) == ({}, None)


def test_only_the_first_table_of_fit_is_the_forecast():
    assert facts_of(RECORDED["fit-shrinks-context"]).load.forecast == {"Vulkan0": (2, 256, 133), "Host": (0, 0, 130)}


def test_a_routers_children_are_kept_apart():
    facts = facts_of(RECORDED["router"])
    assert (facts.shape, facts.address) == (Shape(), "http://127.0.0.1:18080")
    assert facts.children["tiny"].shape == Shape(4096, 4096, 4096, 2, True, 2048, 512)
    assert facts.serving is facts.children["tiny"]


def test_an_older_log_with_a_draft_a_projector_and_an_idle_card():
    facts = facts_of(OLDER)
    assert facts.shape == Shape(4096, 4096, 4096, 1)
    assert list(facts.gpus().items()) == [
        ("CUDA0", GpuUse(projector_mib=1000)),
        ("CUDA1", GpuUse()),
        ("CUDA2", GpuUse(6000.5, 222, 300, draft_mib=48)),
    ]
    assert facts.host() == HostUse(150, 0, 12)
    assert (facts.cards["CUDA0"].pci, facts.cards["CUDA2"].name) == ("0000:01:00.0", "Card C (Laptop)")
    assert (facts.load.flash_attn, facts.load.cache_types) == (False, ("q8_0", "f16"))
    assert list(facts.requests) == [Request(1099, 1000, 500, 100, 25, drafted=80, accepted=60)]


def test_the_log_of_ik_llama():
    facts = facts_of(IK)
    assert facts.shape == Shape(n_ctx=8192, n_ctx_slot=4096, n_parallel=2)
    assert facts.gpus() == {"CUDA0": GpuUse(6000, 70, 400)}
    assert ids(diagnose(facts)) == ["context-divided"]


@pytest.mark.parametrize("name", RECORDED)
@pytest.mark.parametrize("prefix", ["Dec 01 10:00:00 pc llama-server[812]: ", "llama-1  | ", "    ", "> "])
def test_a_prefix_from_a_journal_or_a_forum_changes_nothing(name, prefix):
    prefixed = "".join(prefix + line for line in RECORDED[name].splitlines(keepends=True))
    assert facts_of(prefixed) == facts_of(RECORDED[name])


@pytest.mark.parametrize("first", RECORDED)
@pytest.mark.parametrize("last", ["split-slots", "out-of-memory", "default-verbosity", "removed-flag"])
def test_of_several_runs_the_last_counts(first, last):
    assert facts_of(RECORDED[first] + RECORDED[last]) == facts_of(RECORDED[last])


def test_debug_lines_are_not_believed():
    quoted = "0.09.000.000 D srv  log_server_r: request: why does it say CUDA error: out of memory?\n"
    assert facts_of(RECORDED["split-slots"] + quoted) == facts_of(RECORDED["split-slots"])


def test_differences_are_explained():
    asked = from_args(["-c", "8000", "-np", "2", "-b", "2048", "-ub", "4096", "-ngl", "99"])
    rows = {row.key: row.why for row in compare(asked, facts_of(RECORDED["split-slots"])) if row.differs}
    assert rows == {
        "n_ctx": "Rounded to a multiple of 256",
        "n_ctx_seq": "Divided among 2 slots, since the cache is not shared",
        "n_ctx_slot": "Divided among 2 slots, since the cache is not shared",
        "n_ubatch": "A micro-batch is at most the batch",
    }


LINES = sorted({line for text in [*RECORDED.values(), OLDER, IK] for line in text.splitlines() if "info:" not in line})


@st.composite
def damaged_lines(draw):
    line = draw(st.sampled_from(LINES))
    start = draw(st.integers(0, len(line)))
    filler = draw(st.text(max_size=3) | st.sampled_from(["0", "-", "9" * 30, "nan", "{0}"]))
    return line[:start] + filler + line[start + draw(st.integers(0, 6)) :]


@given(st.lists(damaged_lines(), max_size=40))
def test_no_log_breaks_the_reader(lines):
    facts = facts_of("\n".join(lines))
    compare(from_args(["-c", "4096", "-ngl", "all"]), facts)
    assert json.loads(json.dumps(facts_json(facts, diagnose(facts)), allow_nan=False)).keys() >= {"shape", "gpus"}
