"""Each finding, with a case that raises it and a near one that does not."""

from dataclasses import replace

import pytest

from llamadial.config.config import Config
from llamadial.hardware.sample import GpuSample, Sample
from llamadial.server.diagnose.failure import failure_of
from llamadial.server.diagnose.from_log import diagnose, fix_text
from llamadial.server.diagnose.from_samples import ram_findings, speed_findings, vram_findings
from llamadial.server.facts import Facts
from tests.support.serving import LOGS, facts_of, ids

LOADING = "srv    load_model: loading model 'm.gguf'\n"
READY = "main: server is listening on http://127.0.0.1:8080\n"
CUDA_SHORT = (
    "ggml_backend_cuda_buffer_type_alloc_buffer: allocating 2048.00 MiB on device 0: cudaMalloc failed: out of memory\n"
)


def loaded(*used, slots=1, unified="false", cache=4096, limit=4096, during=""):
    """A load on cards that each had 10,000 MiB free."""
    text = LOADING + f"llama_context: n_ctx_seq = {cache}\n"
    for index, mib in enumerate(used or [5000]):
        text += f"llama_prepare_model_devices: using device CUDA{index} (Card) (unknown id) - 10000 MiB free\n"
        text += f"load_tensors: CUDA{index} model buffer size = {mib}.00 MiB\n"
    shape = f"n_slots = {slots}, n_ctx_slot = {limit}, kv_unified = '{unified}'"
    return f"{text}{during}srv load_model: initializing, {shape}\n{READY}"


def started(slot, tokens):
    prefix = f"slot update_slots: id  {slot} | task 1 | "
    return f"{prefix}processing task\n{prefix}new prompt, n_keep = 0, task.n_tokens = {tokens}\n"


def request(tps, depth=1000, tokens=100, drafts="", during=""):
    return (
        f"{started(0, depth)}{during}"
        "prompt eval time = 1.00 ms / 9 tokens (0.1 ms per token, 900.00 tokens per second)\n"
        f"eval time = 1.00 ms / {tokens} tokens (1.0 ms per token, {tps} tokens per second)\n{drafts}"
        f"slot release: id  0 | task 1 | stop processing: n_tokens = {depth}, truncated = 0\n"
    )


def drafts(accepted):
    return f"draft acceptance = 0.5 ( {accepted} accepted /   400 generated)\n"


def recorded(name):
    return (LOGS / f"b11434-{name}.log").read_text(encoding="utf-8")


SHARED = loaded(slots=2, unified="true")
REREAD = "slot operator(): id  0 | task 1 | forcing full prompt re-processing due to lack of cache data\n"
PROMPTS = "srv update:  - cache state: 3 prompts, {} MiB (limits: 8192.000 MiB)\n"
CASES = [
    ("context-divided", loaded(slots=2), SHARED),
    ("slot-capped", loaded(cache=8192), loaded(cache=8192, limit=8192)),
    ("slot-capped", "W the slot context (9000) exceeds the training context of the model (4096) - capping\n"
     "new slot, n_ctx = 4096\n", "new slot, n_ctx = 4096\n"),
    ("fit-shrank-context", recorded("fit-shrinks-context"), recorded("split-slots")),
    ("quiet-log", recorded("default-verbosity"), recorded("router")),
    ("out-of-memory", recorded("out-of-memory"), recorded("fit-shrinks-context")),
    ("out-of-memory", loaded(during=CUDA_SHORT),
     loaded(during=CUDA_SHORT + "compute buffer allocation failed, retrying without pipeline parallelism\n")),
    ("out-of-memory", loaded() + "CUDA error: out of memory\n", loaded() + "CUDA error: an illegal memory access\n"),
    ("cache-exhausted", SHARED + started(0, 2000) + started(1, 1900), SHARED + started(0, 3900)),
    ("cache-exhausted", SHARED + "decode: Context size has been exceeded. i = 0\n", SHARED),
    ("cache-exhausted", SHARED + "failed to find free space in the KV cache, retrying\n", SHARED),
    ("request-too-long", SHARED + "request (5000 tokens) exceeds the available context size (4096 tokens)\n", SHARED),
    ("prompt-reread", SHARED + "forcing full prompt re-processing due to lack of cache data\n", SHARED + request(9)),
    ("prompt-reread", SHARED + started(0, 9000) + REREAD, SHARED + started(0, 43) + REREAD),
    ("prompt-reread", SHARED + request(9, during=REREAD).replace("/ 9 tokens", "/ 9000 tokens"),
     SHARED + request(9, during=REREAD)),
    ("vram-spill", loaded(10500), loaded(9900)),
    ("vram-full", loaded(9900), loaded(9400)),
    ("cards-unbalanced", loaded(9400, 2000), loaded(9400, 8000)),
    ("speed-collapse", SHARED + request(60) + request(5), SHARED + request(60) + request(5, depth=90_000)),
    ("speed-collapse", SHARED + request(60) + request(5), SHARED + request(60) + started(1, 9) + request(5)),
    ("draft-rejected", SHARED + request(9, drafts=drafts(40)), SHARED + request(9, drafts=drafts(300))),
    ("ram-growing", SHARED + PROMPTS.format("6000.5"), SHARED + PROMPTS.format("600.5")),
    ("no-gpu", "warning: no usable GPU found, --gpu-layers option will be ignored\n" + SHARED, SHARED),
    ("no-gpu", "ggml_cuda_init: failed to initialize CUDA: no CUDA-capable device is detected\n", SHARED),
    ("slow-cache-pair", loaded(during="no FlashAttention vector kernel compiled for K/V types\n"), loaded()),
    ("no-pipeline", loaded(during="retrying without pipeline parallelism\n"), loaded(during="pipeline parallelism\n")),
    ("weights-mapped", recorded("split-slots"), "warning: no usable GPU found\n" + recorded("split-slots")),
    ("weights-mapped", loaded(during="tensor overrides to CPU are used with mmap enabled - consider using --no-mmap\n"),
     loaded()),
    ("mlock-failed", loaded(during="warning: failed to mlock 1024-byte buffer\n"), loaded()),
]  # fmt: skip
FAILURES = [
    ("unknown-flag", "error: invalid argument: --no-mmap", "“--no-mmap”"),
    ("unknown-flag", "error: unknown argument: -kvu", "“-kvu”"),
    ("bad-value", 'error while handling argument "-ctk": Unsupported cache type: turbo3', "-ctk: Unsupported"),
    ("bad-value", "error: invalid parameter for argument: -sm", "-sm"),
    ("port-in-use", "couldn't bind HTTP server socket, hostname: 127.0.0.1, port: 8080", "port 8080"),
    ("missing-file", "failed to open GGUF file 'a b.gguf' (No such file)\nerror loading model: failed", "a b.gguf"),
    ("damaged-model", "error loading model: tensor 'a' data is not within the file bounds", "incomplete"),
    ("damaged-model", "gguf_init_from_file: invalid magic characters: '<htm'", "not a GGUF"),
    ("unknown-architecture", "error loading model: unknown model architecture: 'next'", "“next”"),
    ("needs-flash-attention", "V cache quantization requires flash_attn", "which is off"),
    ("needs-flash-attention", "quantized V cache was requested, but this requires Flash Attention", "cannot use"),
    ("projector-failed", "failed to load multimodal model, 'p.gguf'", "projector"),
    ("model-mismatch", "error loading model: missing tensor '{0}'", "missing tensor '{0}'"),
    ("load-failed", "failed to initialize the context: n_seq_max must be <= 256", "<= 256"),
    ("load-failed", "exiting due to model loading error", "could not be loaded"),
    ("out-of-memory", "failed to allocate CUDA_Host buffer of size 1073741824", "ran out of RAM"),
    ("out-of-memory", "ggml_cuda_init: found 1 ROCm devices:\n" + CUDA_SHORT, "ROCm0 ran out of memory"),
    ("out-of-memory", "error loading model: unable to allocate CUDA1 buffer", "CUDA1 ran out of memory"),
    ("crash", "ggml.c:12: GGML_ASSERT(n > 0) failed", "GGML_ASSERT(n > 0)"),
    ("crash", "vk::Queue::submit: ErrorDeviceLost", "driver reset"),
    ("crash", "ROCm error: unknown error", "unknown error"),
]


@pytest.mark.parametrize(("finding", "raising", "calm"), CASES, ids=[case[0] for case in CASES])
def test_findings_in_a_log(finding, raising, calm):
    found = next(one for one in diagnose(facts_of(raising)) if one.id == finding)
    assert not (found.fix and found.fix.changes) or Config().with_flags(found.fix.changes).flags
    assert finding not in ids(diagnose(facts_of(calm)))


@pytest.mark.parametrize(("finding", "lines", "words"), FAILURES, ids=[case[0] for case in FAILURES])
def test_failures_name_their_cause(finding, lines, words):
    failure = failure_of(facts_of(f"{LOADING}{lines}\n"), 1, [])
    assert failure.id == finding
    assert words in failure.message
    assert finding not in ids(diagnose(facts_of(f"{LOADING}{lines}\n{loaded()}")))  # a later run went well


@pytest.mark.parametrize(("used", "found"), [(9400, []), (9900, ["cards-unbalanced", "vram-full"])])
def test_a_faster_card_may_be_filled_to_the_margin(used, found):
    log = loaded(used, 2000).replace("CUDA0 (Card)", "CUDA0 (RTX 3090)").replace("CUDA1 (Card)", "CUDA1 (RTX 3060)")
    assert sorted(ids(diagnose(facts_of(log)))) == found


def test_a_healthy_log_has_no_findings():
    assert diagnose(facts_of(SHARED + request(60) + request(55))) == []


def test_a_projector_that_did_not_fit_is_reported_though_the_server_runs():
    facts = facts_of(loaded(during="clip_ctx: CLIP using CUDA0 backend\n" + CUDA_SHORT))
    (finding,) = diagnose(facts)
    assert "first image" in finding.message
    assert fix_text(finding.fix) == "Keep the projector in RAM: --no-mmproj-offload"
    assert failure_of(facts, 0, []).id == "ended"


def test_a_routers_findings_name_their_model():
    text = recorded("router").replace("kv_unified = 'true'", "kv_unified = 'false'")
    assert [finding.message[:23] for finding in diagnose(facts_of(text))] == ["tiny: Each conversation"]


def card(used, shared=None):
    return GpuSample("a", "Card", 16000, used, server_mib=used - 500, server_shared_mib=shared)


def sample(*cards, used=10_000, private=1000):
    return Sample(0, cards, 32_000, used, 0, server_private_mib=private)


PINNED = facts_of("load_tensors: CUDA_Host model buffer size = 3000.00 MiB\n")


@pytest.mark.parametrize(
    ("cards", "facts", "found"),
    [
        ([card(15_600, shared=1200)], Facts(), ["vram-spill"]),
        ([card(15_600, shared=150)], Facts(), []),  # it had that much when it was ready
        ([card(15_600, shared=3100)], PINNED, []),
        ([card(15_600, shared=4000)], PINNED, ["vram-spill"]),
        ([card(9000, shared=1200)], Facts(), []),
        ([card(15_900)], Facts(), ["vram-full"]),
        ([replace(card(15_900), integrated=True)], Facts(), []),
        ([replace(card(15_900), server_mib=0)], Facts(), []),
        ([card(15_000), card(2000)], Facts(), ["cards-unbalanced"]),
        ([card(15_000), card(12_000)], Facts(), []),
    ],
)
def test_findings_about_vram(cards, facts, found):
    named = {f"GPU {index}": one for index, one in enumerate(cards)}
    assert ids(vram_findings(named, sample(card(15_000, shared=100)), facts)) == found


@pytest.mark.parametrize(
    ("used", "private", "severities"),
    [(29_000, 3000, ["warning"]), (15_000, 6000, ["info"]), (12_000, 3000, []), (29_000, 1200, []), (29_000, None, [])],
)
def test_growing_ram(used, private, severities):
    assert [finding.severity for finding in ram_findings(sample(used=used, private=private), sample())] == severities


@pytest.mark.parametrize(
    ("log", "predicted", "raised"),
    [
        (request(5), 60, True),
        (request(45), 60, False),
        (request(5), None, False),
        (request(5, tokens=4), 60, False),
        (request(58) + request(59) + request(5), 60, False),
    ],
)
def test_speed_against_the_prediction(log, predicted, raised):
    assert ids(speed_findings(facts_of(log), lambda depth: predicted)) == ["speed-collapse"] * raised


def test_slots_that_each_hold_the_trained_length_need_no_mending():
    found = diagnose(facts_of(loaded(slots=2, during="print_info: n_ctx_train = 4096\n")))
    assert [(one.id, one.severity, one.fix) for one in found] == [("context-divided", "info", None)]
