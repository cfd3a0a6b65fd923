"""Each kind of failure is told by its cause, however the build or a wrapper words it.

The logs in data/logs/faults were written after public bug reports, and their timestamps are made up.
"""

import json
import re

import pytest

from llamadial.config.config import Config
from llamadial.server.diagnose.failure import failure_of
from llamadial.server.diagnose.from_log import diagnose
from llamadial.server.facts import Facts, Seen
from llamadial.server.log.patterns import field_names, finding_of, signs, text_and_pattern
from tests.support.serving import LOGS, facts_of, ids

FILES = {  # the finding, words of its message, and what its fix sets
    "bare-flash-attn": ("bad-value", "“-fa on”", {"flash-attn": "on"}),
    "cuda-build-on-cpu": ("no-gpu", "cudart archive", {}),
    "draft-vocabulary": ("draft-vocabulary", "without drafting", {"spec-draft-model": None}),
    "drafter-as-model": ("draft-as-model", "this file with -md", {}),
    "driver-mismatch": ("no-gpu", "driver is too old", {}),
    "embedding-ubatch": ("input-too-long", "731 tokens", {"ubatch-size": "1024"}),
    "flag-misspelt": ("unknown-flag", "--ctx-size 20480", {}),
    "flag-renamed": ("unknown-flag", "replaced by", {"load-mode": "none"}),
    "flash-attention-dropped": ("flash-attention-dropped", "turned off", {"cache-type-v": "f16"}),
    "harmless-line-blamed": ("crash", "illegal memory access", {}),
    "hub-download": ("download-failed", "repository was not found", {}),
    "image-ubatch": ("image-too-large", "910 tokens", {"ubatch-size": "1024"}),
    "image-without-projector": ("no-projector", "--mmproj", {}),
    "metal-memory": ("out-of-memory", "Mac’s GPU", {}),
    "missing-tensor": ("model-mismatch", "extra MTP", {}),
    "no-https": ("no-https", "OpenSSL", {}),
    "no-kernel-image": ("card-unsupported", "CUDA 12", {}),
    "no-mtp-layers": ("no-mtp", "no MTP layers", {"spec-type": None}),
    "ollama-blob": ("ollama-model", "standard GGUF", {}),
    "oom-killer": ("killed", "(RAM)", {"cache-ram": 2048}),
    "oom-without-remedy": ("out-of-memory", "-ngl 99 kept --fit", {"n-gpu-layers": None, "fit": "on"}),
    "projector-too-new": ("projector-failed", "too old", {}),
    "ptx-driver": ("driver-too-old", "Update the driver", {}),
    "rocblas-arch": ("card-unsupported", "HSA_OVERRIDE_GFX_VERSION=10.3.0", {}),
    "router-preset": ("router-preset", "[daily]", {}),
    "rpc-crash": ("rpc-lost", "worker’s own log", {}),
    "rpc-version": ("rpc-version", "same build", {}),
    "shared-library": ("missing-library", "libcudart.so.13", {}),
    "split-row": ("split-unsupported", "by row", {"split-mode": "layer"}),
    "template-refuses": ("template-refused", "“System message must be at the beginning”", {}),
    "tensor-type-unknown": ("unknown-tensor-type", "fork", {}),
    "vulkan-buffer-limit": ("buffer-too-large", "single allocation", {"ubatch-size": 256}),
    # Servers that run, but disappoint
    "amdgpu-ring-timeout": ("crash", "lockup_timeout", {"ubatch-size": 256}),
    "assistant-prefill": ("prefill-refused", "last message", {"prefill-assistant": False}),
    "cache-reuse-off": ("cache-reuse-off", "cannot be shifted", {"cache-reuse": None}),
    "client-gives-up": ("client-timeout", "with 51% of its prompt read", {}),
    "context-shift": ("context-shifted", "1,023 tokens", {"context-shift": False}),
    "fused-op-warning": ("layers-on-cpu", "did not fit", {}),
    "layers-on-cpu": ("layers-on-cpu", "28 of the model’s 65 layers are on the CPU because --fit", {}),
    "prompt-cache-evicts": ("prompt-cache-full", "3.6 GiB. Raise --cache-ram", {}),
    "reply-cut-by-context": ("reply-cut", "slot’s 8,192 tokens", {}),
    "reply-not-parsed": ("reply-unparsed", "--chat-template-file", {}),
    "reread-despite-likeness": ("prompt-reread", "shared 97%", {}),
    "router-second-model-oom": ("out-of-memory", "still had chat loaded", {"models-max": 1}),
    "router-swaps": ("models-swapping", "chat and complete", {}),
    "section-named-as-repo": ("path-in-repository", "rename the section", {}),
    "template-name-as-text": ("template-is-name", "“llama2”", {"chat-template": None}),
    "tool-call-cut": ("tool-call-broken", "cut off before its end", {}),
    "tool-grammar-too-large": ("schema-refused", "too large", {}),
}
WRAPPERS = {
    "plain": lambda line: line,
    "unprefixed": lambda line: re.sub(r"^[0-9.]+ [IWE] ", "", line),
    "journal": lambda line: f"Nov 03 21:14:09 host llama-server[22]: {line}",
    "compose": lambda line: f"llama-1  | {line}",
    "docker": lambda line: json.dumps({"log": f"{line}\n", "stream": "stderr"}, separators=(",", ":")),
}
LOADING = "srv    load_model: loading model 'm.gguf'\n"
WORKING = f"{LOADING}main: server is listening on http://127.0.0.1:8080\n"
TRIAL = "common_fit_params: encountered an error while trying to fit params to free device memory: failed\n"
OFFLINE = "get_repo_commit: error: HTTPLIB failed: Could not establish connection\n"
E_LINE = "0.00.100.200 E "
OTHER_WORDINGS = [
    ("missing-library", "llama-server: error while loading shared libraries: libllama.so.0: cannot open", "own libr"),
    ("missing-library", "llama-server: error while loading shared libraries: libgomp.so.1: cannot", "libgomp.so.1"),
    ("missing-library", "dyld[7]: Library not loaded: @rpath/libmtmd.dylib", "libmtmd.dylib"),
    ("missing-library", "The code execution cannot proceed because MSVCP140.dll was not found.", "Visual C++"),
    ("missing-library", "./llama-server: /lib/libc.so.6: version `GLIBC_2.38' not found (required by x)", "GLIBC_2.38"),
    ("missing-library", "[WARN] <qwen> ExitError >> exit status 0xc0000135, exit code: 3221225781", "DLL"),
    ("driver-too-old", "nvidia-container-cli: requirement error: unsatisfied condition: cuda>=12.8, please", "12.8"),
    ("unknown-flag", "error: invalid argument: --mlock", "--load-mode mmap+mlock"),
    ("unknown-flag", "error: invalid argument: --ctx-size 4096", "as one word"),
    ("unknown-flag", "error: invalid argument: --jinja=true", "takes no value"),
    ("unknown-flag", "error: invalid argument: on", "takes no value in this build"),
    ("unknown-flag", "error: invalid argument: ", "continuation mark"),
    ("unknown-flag", "error: invalid argument: Files\\m.gguf", "quotes"),
    ("unknown-flag", "error: invalid argument: --draft-n-max", "--spec-draft-n-max"),
    ("unknown-flag", "error: invalid argument: -rtr", "ik_llama.cpp"),
    ("bad-value", 'error while handling argument "--flash-attn": expected value for argument', "“-fa on”"),
    ("bad-value", 'error while handling argument "--fit": error: unknown value for --fit: \'-c\'', "next flag, -c"),
    ("bad-value", 'error while handling argument "-np": stoi', "needs a number"),
    ("bad-value", 'error while handling argument "-dev": invalid device: CUDA3', "--list-devices"),
    ("bad-value", 'error while handling argument "--draft": the argument has been removed. use --a', "Use --a instead"),
    ("router-preset", "failed to initialize router models: option 'ctx-sise' not recognized in preset '*'", "nearest"),
    ("card-unsupported", LOADING + "ROCm error: invalid device function", "gfx target"),
    ("card-unsupported", "rocBLAS error: Cannot read TensileLibrary.dat: gone for GPU arch : gfx1103", "11.0.0"),
    ("card-unsupported", "mmq.cuh:1: ERROR: CUDA kernel q has no device code compatible with CUDA arch 520.", "RTX 50"),
    ("rpc-unreachable", "/src/ggml-rpc.cpp:547: Failed to connect to 10.0.0.2:50052", "10.0.0.2:50052"),
    ("rpc-unreachable", "Failed to connect to 10.0.0.2:50052\n" + WORKING, "not used"),
    ("rpc-version", "RPC server version mismatch: 3.0.0\n/a/ggml-rpc.cpp:550: RPC handshake failed for b:1", "3.0.0"),
    ("rpc-lost", WORKING + "/src/ggml-rpc.cpp:488: GGML_ASSERT(status) failed", "worker"),
    ("ollama-model", "loading model 'C:\\u\\.ollama\\models\\blobs\\sha256-1'\nerror loading model: done_getting_"
     "tensors: wrong number of tensors; expected 883, got 444", "standard GGUF"),
    ("out-of-memory", "loading model '/blobs/sha256-1'\nerror loading model: unable to allocate CUDA0 buffer", "-ngl"),
    ("unknown-tensor-type", "gguf_init_from_file_impl: tensor 'a' has invalid ggml type 139 (NONE)", "ik_llama.cpp"),
    ("unknown-architecture", LOADING + "error loading model vocabulary: unknown pre-tokenizer type: 'x'", "Update"),
    ("model-mismatch", LOADING + "error loading model: missing tensor 'blk.92.nextn.embed_tokens.weight'", "MTP"),
    ("draft-as-model", "loading model '/a/mtp-M.gguf'\nerror loading model: missing tensor 'blk.0.a.weight'", "-md"),
    ("no-mtp", LOADING + 'a.cpp:9: GGML_ASSERT(n_layer_nextn > 0 && "MTP requires n_layer_nextn > 0") failed', "MTP"),
    ("projector-as-model", LOADING + "error loading model: CLIP cannot be used as main model, use it", "--mmproj"),
    ("projector-failed", "error: mismatch between text model (n_embd = 256) and mmproj (n_embd = 2048)", "2,048"),
    ("split-unsupported", "error loading model: LLAMA_SPLIT_MODE_TENSOR not implemented for architecture 'a'", "-sm"),
    ("template-refused", WORKING + 'got exception: {"code":500,"message":"Roles must alternate at row 1, column 2:',
     "“Roles must alternate”"),
    ("input-too-long", WORKING + "send_error: task id = 1, error: input is too large to process. increase", "-ub"),
    ("no-https", "terminate called after throwing\n  what():  'https' scheme is not supported.\nAborted (core dumped)",
     "HTTPS"),
    ("download-failed", "get_repo_commit: error: GET failed (401): Invalid username or password.", "HF_TOKEN"),
    ("download-failed", OFFLINE + LOADING + "exiting due to model loading error", "could not be reached"),
    ("killed", WORKING + "./run.sh: line 3:  4242 Killed                  ./llama-server -m m.gguf", "--cache-ram"),
    ("killed", WORKING + "llama-1 exited with code 137", "--cache-ram"),
    ("killed", LOADING + "kernel: Out of memory: Killed process 42 (llama-server) total-vm:9kB", "while it loaded"),
    ("crash", LOADING + "Illegal instruction (core dumped)", "AVX2"),
    ("missing-file", "while handling argument \"--chat-template-file\": error: failed to open file 'a'", "file a,"),
    ("cannot-start", "bash: llama-server: command not found", "PATH"),
    ("cannot-start", "'llama-server.exe' is not recognized as an internal or external command,", "PATH"),
    ("cannot-start", "bash: ./llama-server: Permission denied", "chmod"),
    ("cannot-start", "exec /app/llama-server: exec format error", "processor"),
    ("missing-library", "RuntimeError: Failed to load shared library 'a.so': libcudart.so.12: cannot open", "cudart"),
    ("card-unsupported", "CUDA error 209 at ggml-cuda.cu:68: no kernel image is available for execution", "compiled"),
    ("out-of-memory", "CUDA error 2 at ggml-cuda.cu:72: out of memory", "--n-cpu-moe"),
    ("no-gpu", "Failed to initialize NVML: Driver/library version mismatch", "Restart"),
    ("unknown-tensor-type", LOADING + "gguf_init_from_file: tensor 'a' has offset 16, expected 17", "fork"),
    ("adapter-failed", LOADING + "failed to apply lora adapter: model arch and LoRA arch mismatch", "arch mismatch"),
    ("split-unsupported", "ggml-cuda.cu:11: GGML_ASSERT(!(split && ne02 < ne12)) failed", "-sm layer"),
    ("download-failed", "get_repo_commit: error: GET failed (429): Too Many Requests", "Wait"),
    ("flash-attention-dropped", "flash_attn is not compatible with Grok - forcing off\n" + WORKING, "with Grok."),
    ("template-refused", WORKING + 'got exception: {"message":"Value is not callable: null at row 6, column 1:',
     "corrected template"),
    ("no-projector", WORKING + "Multimodal data provided, but model does not support multimodal requests.", "mmproj"),
    ("image-too-large", WORKING + "failed to find a memory slot for batch of size 9\nfailed to decode image", "room"),
    ("media-unreadable", WORKING + "mtmd_helper_bitmap_init_from_buf: failed to decode image bytes", "PNG"),
    ("embeddings-off", WORKING + "got exception: Pooling type 'none' is not OAI compatible. Please", "--pooling"),
    ("backend-broken", WORKING + "backend is in error state from a previous command buffer failure", "Restart"),
    ("layers-on-cpu", "layer 0 is assigned to device CPU but the Flash Attention tensor is assigned to device CUDA0 (us"
     "ually\nFlash Attention was auto, set to disabled", "first layers"),
    ("layers-on-cpu", "print_info: n_expert = 128\nload_tensors: offloaded 20/49 layers to GPU", "--n-cpu-moe"),
    ("operation-on-cpu", "layer 0 is assigned to device Vulkan0 but the fused Gated Delta Net tensor is assigned to dev"
     "ice CPU (usually due to missing support)", "fused Gated Delta Net operation"),
    ("schema-refused", 'got exception: {"message":"Unable to generate parser for this template. Automatic parser genera'
     'tion failed: JSON schema conversion failed:\\nBad pattern","type":"a"}', "(Bad pattern)"),
    ("request-refused", 'got exception: {"message":"Failed to parse tools: Unsupported tool type: {}"}', "its tools"),
    ("reply-unparsed", WORKING + "terminate called after throwing\n  what():  Invalid diff: 'a'", "crashed"),
    ("reply-unparsed", 'got exception: {"code":500,"message":"Failed to parse input at pos 13: <a>"}', "parse"),
    ("template-is-name", "init: chat template, example_format: 'C:\\t\\qwen.jinja'", "--chat-template-file"),
    ("path-in-repository", "get_hf_plan: file 'D:\\m\\a.gguf' not found in repository", "rename"),
    ("download-failed", "get_hf_plan: file 'Q4/a.gguf' not found in repository", "no such GGUF"),
    ("cache-in-ram", "offloaded 9/9 layers to GPU\na: CUDA0 model buffer size = 9.00 MiB\n"
     "a: CPU KV buffer size = 9.00 MiB", "--no-kv-offload"),
    ("prompt-cache-full", f"{WORKING}{E_LINE}failed to allocate memory for prompt cache state: std::bad_alloc", "RAM"),
    ("template-limited", "Template supports tool calls but does not natively describe tools. The fallback", "tools"),
    ("request-refused", 'got exception: {"code":500,"message":"[json.exception.parse_error.101] at line 1"}', "JSON"),
    ("proxy-failed", f"{E_LINE}srv operator(): http client error: Failed to read connection", "--timeout"),
    ("crash", "amdgpu 0000:c4:00.0: MES failed to respond to msg=REMOVE_QUEUE", "card hung"),
    ("crash", "NVRM: Xid (PCI:0000:01:00): 79, pid=9, GPU has fallen off the bus.", "power supply"),
    # An earlier line that did no harm is not blamed.
    ("crash", f"{LOADING}failed to initialize the context: odd\n{TRIAL}CUDA error: unknown error", "unknown error"),
    ("unknown-architecture", f"{OFFLINE}{LOADING}error loading model: unknown model architecture: 'a'", "“a”"),
    ("crash", f"{OFFLINE}{WORKING}Segmentation fault (core dumped)", "does not know"),
    ("load-failed", LOADING + "failed to initialize the context: A requires ctx_other to be set"
     " (this warning is normal)\nfailed to initialize the context: odd\nexiting due to model loading error", "odd"),
    # What is not known is said to be so, with its lines.
    ("load-failed", f"{LOADING}{E_LINE}odd: the moon is full\n{E_LINE}exiting due to model loading error", "moon"),
    ("crash", WORKING + "terminate called after throwing an instance\n  what():  the moon", "the moon"),
    ("unknown-error", f"{WORKING}{E_LINE}srv odd: the moon is full", "moon is full"),
    ("earlier-failure", f"{WORKING}llm.service: Failed with result 'oom-kill'.\nsystem info: \n{WORKING}", "(RAM)"),
]  # fmt: skip
HARMLESS = [
    OFFLINE + WORKING,
    "common_download_file_single_online: HEAD failed, status: 404\n" + WORKING,
    f"{LOADING}{E_LINE}failed to initialize the context: A requires ctx_other to be set (this warning is normal)\n",
    WORKING + "srv operator(): cleaning up before exit...\nllama-1 exited with code 137\n",
    WORKING + "0.00.100.200 D srv prompt: why do I get CUDA error: out of memory\n",
    "load_backend: loaded CUDA backend from C:\\cuda\\a.dll\nload_backend: loaded CPU backend from C:\\cuda\\b.dll\n",
    "init: chat template, example_format: '<s>Hello</s>'\n",
    "load_tensors: offloaded 0/33 layers to GPU\n",  # a PC without a card
    WORKING + f"{E_LINE}srv operator(): http client error: Connection handling canceled\n",
    LOADING + "speculative decoding not supported by this context\n",
]


def found_in(text):
    return [finding for finding in diagnose(facts_of(text)) if finding.id != "quiet-log"]


@pytest.mark.parametrize("name", FILES)
def test_a_failure_has_one_finding_whatever_wraps_its_log(name):
    finding, words, changes = FILES[name]
    lines = (LOGS / "faults" / f"{name}.log").read_text(encoding="utf-8").splitlines()
    for wrap in WRAPPERS.values():
        (found,) = found_in("\n".join(map(wrap, lines)))
        assert found.id == finding
        assert words in found.message
        assert changes.items() <= (found.fix.changes if found.fix else {}).items()


@pytest.mark.parametrize(("finding", "text", "words"), OTHER_WORDINGS, ids=[case[0] for case in OTHER_WORDINGS])
def test_other_wordings(finding, text, words):
    found = found_in(text)
    assert ids(found) == [finding]
    assert words in found[0].message


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_lines(text):
    assert found_in(text) == []


def test_every_line_of_every_row_can_be_worded():
    for sign in signs():
        for template in *sign.lines, *sign.beside, *sign.unless:
            text, pattern = text_and_pattern(template)
            assert len(text) >= 3, template
            assert re.compile(pattern).groups == len(field_names(template)), template
        for line in sign.lines:
            for beside in sign.beside or [""]:
                finding = finding_of(sign, Seen(dict.fromkeys(field_names(line + beside), "1"), 1), Facts())
                assert finding.message
                Config().with_flags(finding.fix.changes if finding.fix else {})


def test_a_kill_is_not_blamed_on_a_failed_trial():
    facts = facts_of(f"{LOADING}failed to initialize the context: odd\n{TRIAL}")
    assert (failure_of(facts, -9, []).id, failure_of(facts, 1, []).id) == ("killed", "load-failed")


def test_a_workers_buffers_go_to_its_devices():
    cards = "".join(f"  - RPC{n} : {at} (900 MiB, 800 MiB free)\n" for n, at in enumerate(["a:1", "a:1", "b:1"]))
    facts = facts_of(
        f"  - CUDA0 : Card (9 MiB, 8 MiB free)\n{cards}load_tensors: RPC0[b:1] model buffer size = 5.00 MiB\n"
    )
    assert [use.weights_mib for use in facts.gpus().values()] == [0, 0, 5, 0]
    short = found_in(f"{cards}failed to allocate RPC1[a:1] buffer of size 1073741824\n")
    assert short[0].message.startswith("a:1 (RPC1) ran out of memory")
