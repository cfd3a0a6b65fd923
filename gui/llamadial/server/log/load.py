"""Log lines about a load: devices, shape, buffers and failed allocations, as builds since 2024 write them."""

import re
from dataclasses import replace

from llamadial.base.units import MIB
from llamadial.server.facts import HOST_BUFFER, METAL, Facts, Load, LoggedCard, Part, Shortage
from llamadial.server.log.failure import logged_failure
from llamadial.server.log.rules import INT, NUMBER, LineRules, Reading

RULES = LineRules()
_MAX_DEVICES = 64
_SHAPE_NAMES = {"n_seq_max": "n_parallel", "n_slots": "n_parallel", "n_ctx_per_seq": "n_ctx_seq"}
_PURPOSES = {"buffer for kv": "the KV cache", "buffer for rs": "the recurrent state", "compute": "the compute buffer"}


def _device(buffer: str) -> str:
    if buffer.startswith(("CPU", "AMX", "BLAS")) or buffer.endswith(HOST_BUFFER):
        return HOST_BUFFER
    return re.sub(r"_Mapped$|(?<=\d)_[A-Za-z]+$", "", buffer)


def _holder(reading: Reading, buffer: str) -> str:
    """Return a buffer's device. `RPC1[host:port]` is counted for each worker, and its device across all of them."""
    if remote := re.fullmatch(r"RPC(\d{0,3})\[(.+)\]", buffer):
        devices = [device for device, card in reading.facts.cards.items() if card.name == remote[2]]
        return next(iter(devices[int(remote[1] or 0) :]), buffer)
    return _device(buffer)


def _card(reading: Reading, device: str) -> LoggedCard:
    cards = reading.facts.cards
    return cards.setdefault(device, LoggedCard()) if len(cards) < _MAX_DEVICES else cards.get(device, LoggedCard())


@RULES.on("llama_server: initializing")
@RULES.on("verbosity = ", r"\(adjust with")
@RULES.on("ggml_cuda_init: found")
@RULES.on("ggml_vulkan: Found")
@RULES.on("system info: ")
@RULES.on("build_info: ")
@RULES.on("load_backend: loaded")
@RULES.on("ggml_cuda_init: failed")
@RULES.on("error while loading shared libraries")
@RULES.on("invalid argument: ", "error: invalid")
@RULES.on("error while handling ", "handling argument")
def _process_starts(reading: Reading) -> None:
    """Forget the run before, if there was one: of several runs in a file, the last one counts."""
    facts = reading.facts
    if facts.ready or facts.ended or _has_failed(facts):
        _start_over(reading)


@RULES.on("get_repo_commit: ")
@RULES.on("RPC server version mismatch")
def _may_start(reading: Reading) -> None:
    """Treat these lines as the start of a run, except under a router, which prints one for each download."""
    if not reading.facts.router:
        _process_starts(reading)


def _has_failed(facts: Facts) -> bool:
    return logged_failure(facts, certain=not facts.load.model) is not None


def _start_over(reading: Reading) -> None:
    facts = reading.facts
    failure, worked = logged_failure(facts), facts.ready
    facts.clear()
    facts.recognised, reading.tracker = True, reading.tracker.restarted()
    facts.earlier = failure and replace(failure, severity="warning" if worked else "info")


@RULES.on("build", rf"\bbuild(?::| =)? {INT} \(\w+\)")
@RULES.on("build_info: ", rf"build_info: b{INT}-")
def _version(reading: Reading, number: str) -> None:
    if int(number) >= 1000:
        reading.facts.version = f"b{number}"


@RULES.on("loading model '", r"loading model '(.*)'")
def _load_starts(reading: Reading, path: str) -> None:
    facts = reading.facts
    if _has_failed(facts):
        _start_over(reading)
    facts.load, facts.loading, facts.ended = Load(path), True, False
    reading.trial = reading.drafting = reading.forecasting = False


@RULES.on("loaded meta data with", r"tensors from (.*) \(version")
def _model_opens(reading: Reading, path: str) -> None:
    facts = reading.facts
    if reading.trial:
        return
    if facts.load.shape.n_ctx and facts.loading:
        reading.drafting = True
    elif facts.load.shape.n_ctx or not facts.load.model:  # a program other than the server, or an old one
        facts.load, reading.drafting = Load(path, forecast=facts.load.forecast), False


@RULES.on("fitting params to device memory")
def _trials_start(reading: Reading) -> None:
    reading.facts.load = Load(reading.facts.load.model)
    reading.trial, reading.forecasting, reading.drafting = True, True, False


@RULES.on("successfully fit params")
@RULES.on("failed to fit params")
@RULES.on("while trying to fit params")
def _trials_end(reading: Reading) -> None:
    reading.trial = reading.forecasting = False


@RULES.on("need to reduce device memory")
@RULES.on("cannot meet free memory target")
@RULES.on("context size set by user")
def _fitting(reading: Reading) -> None:
    reading.facts.load.short_of_room = True


@RULES.on(
    " already set by user", r"(n_gpu_layers|tensor_split|tensor_buft_overrides) already set by user(?: to (-?\d+))?"
)
def _not_fitted(reading: Reading, setting: str, layers: str | None) -> None:
    flags = {"tensor_split": "--tensor-split", "tensor_buft_overrides": "-ot or --n-cpu-moe"}
    count = "all" if layers == "-2" else layers or ""
    reading.facts.load.kept_from_fitting = flags.get(setting, f"-ngl {count}".strip())


@RULES.on("no_alloc ", r"no_alloc += ([01])")
def _allocates(reading: Reading, trial: str) -> None:
    reading.trial = trial == "1"


@RULES.on("|   - ", rf"- (\S+)[^|]*\|.*?{INT} = +{INT} \+ +{INT} \+ +{INT}[) ]")
def _table_row(reading: Reading, buffer: str, _: str, *sizes: str) -> None:
    table, device = reading.facts.load.forecast, _device(buffer)
    if reading.forecasting and len(table) < _MAX_DEVICES:
        model, context, compute = table.get(device, (0, 0, 0))
        table[device] = model + int(sizes[0]), context + int(sizes[1]), compute + int(sizes[2])


@RULES.on("projected ", "projected (?:to use|memory use)")
@RULES.on("memory breakdown [MiB]")
def _table_ends(reading: Reading) -> None:
    reading.forecasting &= not reading.facts.load.forecast


@RULES.on(" devices", r"found \d+ (CUDA|ROCm|MUSA) devices")
def _backend(reading: Reading, backend: str) -> None:
    reading.backend = backend


@RULES.on(" Device ", rf"  Device {INT}: ([^,]+), .*VMM: (?:.*VRAM: {INT})?")
def _numbered_card(reading: Reading, index: str, name: str, total: str | None) -> None:
    card = _card(reading, reading.backend + index)
    card.name, card.total_mib = name, int(total) if total else card.total_mib


@RULES.on(" MiB free)", rf"- (\S+) *: (.*?) *\({INT} MiB, {INT} MiB free\)")
def _listed_card(reading: Reading, device: str, name: str, total: str, free: str) -> None:
    if _device(device) != HOST_BUFFER and int(total):
        card = _card(reading, device)
        card.name, card.total_mib, card.free_mib = name, int(total), int(free)


@RULES.on(
    "using device ", rf"using device (\S+)(?: \((.*?)\))??(?: \((?:([0-9a-f:.]+)|unknown id)\))? - {INT} MiB free"
)
def _chosen_card(reading: Reading, device: str, name: str | None, pci: str | None, free: str) -> None:
    if not reading.drafting and _device(device) != HOST_BUFFER:  # ik_llama.cpp lists the CPU when it has no card
        card = _card(reading, device)
        card.name, card.pci, card.free_mib, card.chosen = name or card.name, pci, int(free), True


@RULES.on(": arch  ", r": arch += ([\w.-]{1,60})$")
def _architecture(reading: Reading, name: str) -> None:
    if not reading.drafting:
        reading.facts.load.architecture = name


@RULES.on(": freq_scale ", rf": freq_scale += {NUMBER}$")
def _rope_scale(reading: Reading, scale: str) -> None:
    if not reading.drafting:
        reading.facts.load.freq_scale = float(scale) or 1


@RULES.on(": n_", rf": n_ctx_train += {INT}")
def _trained_context(reading: Reading, tokens: str) -> None:
    if not reading.drafting:
        reading.facts.load.n_ctx_train = int(tokens)


@RULES.on(": n_expert ", r": n_expert += [1-9]")
def _experts(reading: Reading) -> None:
    reading.facts.load.has_experts |= not reading.drafting


@RULES.on("layers to GPU", rf"offloaded {INT}/{INT} layers")
def _layers(reading: Reading, offloaded: str, total: str) -> None:
    if not (reading.trial or reading.drafting):
        reading.facts.load.layers = int(offloaded), int(total)


@RULES.on(": n_", r": (n_seq_max|n_ctx|n_ctx_seq|n_ctx_per_seq|n_batch|n_ubatch) += (\d{1,12})$")
@RULES.on(": kv_unified", r": (kv_unified) += (true|false)$")
def _context_line(reading: Reading, key: str, value: str) -> None:
    """Note one size of the context. A key that comes again belongs to a second context, the draft's."""
    if not reading.trial:
        reading.drafting |= getattr(reading.facts.shape, _SHAPE_NAMES.get(key, key)) is not None
        if not reading.drafting:
            _shape(reading, key, value)


@RULES.on("n_slots", r"\b(n_slots) ?= ?(\d{1,12})")
@RULES.on("n_ctx_slot", r"\b(n_ctx_slot) ?= ?(\d{1,12})")
@RULES.on("kv_unified = '", r"(kv_unified) = '(true|false)'")
def _shape(reading: Reading, key: str, value: str) -> None:
    known = int(value) if value.isdecimal() else value == "true"
    load = reading.facts.load
    load.shape = replace(load.shape, **{_SHAPE_NAMES.get(key, key): known})  # type: ignore[arg-type]


@RULES.on("new slot, ", rf"new slot, n_ctx = {INT}")
def _slot_size(reading: Reading, tokens: str) -> None:
    _shape(reading, "n_ctx_slot", tokens)


@RULES.on("- capping", rf"context \({INT}\) exceeds")
def _capped(reading: Reading, tokens: str) -> None:
    reading.facts.load.capped_from = int(tokens)


@RULES.on(": flash_attn ", r"flash_attn += (1|0|enabled|disabled)")
@RULES.on(": Flash Attention ", r"Flash Attention (?:.* set to )?(enabled|disabled)")
def _flash_attention(reading: Reading, state: str) -> None:
    if not (reading.trial or reading.drafting):
        reading.facts.load.flash_attn = state in ("1", "enabled")


@RULES.on(", K (", r"K \((\w+)\):.*V \((\w+)\):")
def _cache_types(reading: Reading, key: str, value: str) -> None:
    if not (reading.trial or reading.drafting):
        reading.facts.load.cache_types = key, value


@RULES.on("CLIP using ", r"CLIP using (\S+) backend")
def _projector_device(reading: Reading, device: str) -> None:
    reading.projector = _device(device)


@RULES.on("load_hparams: model size", rf"size: +{NUMBER} MiB")
def _projector_weights(reading: Reading, mib: str) -> None:
    if reading.projector:
        _allocated(reading, (reading.projector, "projector", "weights"), float(mib))


@RULES.on("buffer size =", rf"(\w+): +(\S+) +(?:(model|KV|RS|compute|LoRA) )?buffer size = +{NUMBER} MiB")
def _buffer(reading: Reading, function: str, buffer: str, kind: str | None, mib: str) -> None:
    """Note a buffer's size. Those of weights and caches add up, and a compute buffer replaces the one before."""
    part: Part = "compute" if kind == "compute" else "cache" if kind in ("KV", "RS") else "weights"
    if function.endswith("compute_meta"):
        part = "projector"
    elif reading.drafting and part != "weights":
        part = "draft"
    key = _holder(reading, buffer), part, f"{buffer} {kind or 'model'}"
    _allocated(reading, key, float(mib) + (0 if kind == "compute" else reading.facts.load.buffers.get(key, 0)))


def _allocated(reading: Reading, key: tuple[str, Part, str], mib: float) -> None:
    buffers = reading.facts.load.buffers
    if not reading.trial and (key in buffers or len(buffers) < 10 * _MAX_DEVICES):
        buffers[key] = mib


@RULES.on("cudaMalloc failed", rf"allocating {NUMBER} MiB on device {INT}")
def _cuda_shortage(reading: Reading, mib: str, index: str) -> None:
    _note_shortage(reading, device=reading.backend + index, mib=float(mib))


@RULES.on("Device memory allocation of size", rf"size {INT} failed")
def _vulkan_shortage(reading: Reading, size: str) -> None:
    _note_shortage(reading, mib=int(size) / MIB, oversized=False)


@RULES.on("to allocate ", rf"(?:failed|unable) to allocate (?!compute)(\S+) buffer(?: of size {INT}|$)")
def _buffer_shortage(reading: Reading, buffer: str, size: str | None) -> None:
    _note_shortage(
        reading, device=_holder(reading, buffer), **{"mib": int(size) / MIB} if size else {"purpose": "the weights"}
    )


@RULES.on("to allocate ", r"failed to allocate (buffer for kv|buffer for rs|compute)")
def _purpose_shortage(reading: Reading, words: str) -> None:
    _note_shortage(reading, purpose=("the draft’s " + _PURPOSES[words][4:]) if reading.drafting else _PURPOSES[words])


@RULES.on("out of memory", r"(?:CUDA|ROCm) error(?: \d+ at \S+)?: out of memory")
@RULES.on("ErrorOutOfDeviceMemory", "^(?!.*pinned memory)")
@RULES.on("CUDA error: the resource allocation failed")
@RULES.on("CUBLAS_STATUS_ALLOC_FAILED")
@RULES.on("_OUT_OF_DEVICE_MEMORY")
def _driver_shortage(reading: Reading) -> None:
    _note_shortage(reading)


@RULES.on("Requested buffer size exceeds device", "^(?!.*pinned memory)")
@RULES.on("is too large to fit in a Vulkan")
def _oversized(reading: Reading) -> None:
    _note_shortage(reading, oversized=True)


@RULES.on("kIOGPUCommandBufferCallbackErrorOutOfMemory")
@RULES.on("command buffer ", r"ggml_metal\w*: .*command buffer \d+ failed with status 5")
@RULES.on("failed to allocate buffer, size =", "ggml_(?:backend_)?metal")
def _metal_shortage(reading: Reading) -> None:
    _note_shortage(reading, device=METAL)


@RULES.on("kIOGPUCommandBufferCallbackError", r"CallbackError(?!OutOfMemory|SubmissionsIgnored)")
def _metal_fault(reading: Reading) -> None:
    """Withdraw the shortage: Metal's status 5 usually means a lack of memory, but this line names another cause."""
    reading.facts.load.shortage = None


@RULES.on("current device: ", rf"current device: {INT}, in function")
def _failing_device(reading: Reading, index: str) -> None:
    if (shortage := reading.facts.load.shortage) and not shortage.survived:
        _note_shortage(reading, device=reading.backend + index)


@RULES.on("std::bad_alloc", "^(?!.*prompt cache)")
@RULES.on(": bad allocation", "^(?!.*prompt cache)")
@RULES.on("mmap failed: Cannot allocate memory")
@RULES.on("insufficient memory (attempted to allocate")
@RULES.on("The paging file is too small", "^(?!.*warning)")
def _host_shortage(reading: Reading) -> None:
    _note_shortage(reading, device=HOST_BUFFER)


@RULES.on("retrying without pipeline parallelism")
def _recovered(reading: Reading) -> None:
    reading.facts.load.shortage = None


def _note_shortage(reading: Reading, **known: object) -> None:
    """Add what one line tells of a failed allocation. One failure takes several lines."""
    load = reading.facts.load
    so_far = load.shortage if load.shortage and not load.shortage.survived else None
    start = Shortage(purpose="the projector" if reading.projector and reading.facts.loading else "")
    if not reading.trial:
        load.shortage = replace(so_far or start, **known)  # type: ignore[arg-type]
