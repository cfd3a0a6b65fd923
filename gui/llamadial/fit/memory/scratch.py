"""What CUDA and ROCm take beside llama.cpp's buffers once prompts run, and which no log line shows. Sizes are bytes.

Kernels take temporary memory from a pool, one for each context on each card, which never shrinks from its peak:
`ggml_cuda_pool_vmm` in ggml/src/ggml-cuda/ggml-cuda.cu.
"""

import math

from llamadial.base.units import MIB
from llamadial.fit import features
from llamadial.fit.memory.context import Context
from llamadial.fit.memory.shape import padded
from llamadial.models.layout import Layout, kept_with_layout
from llamadial.models.tensors import Tensor

_GRANULE = 2 * MIB
_MULTIPROCESSORS = 82  # those of an RTX 3090. Twice as many would take up to 20 MiB more
_TILE_SUMS = _MULTIPROCESSORS * 128 * 128 * 4  # `launch_mul_mat_q` in mmq.cuh
_WITHOUT_MMQ = ("iq1_m", "tq1_0", "tq2_0")  # `ggml_cuda_should_use_mmq` in mmq.cu
_SCAN_CHUNK = 256  # SSM_SSD_CHUNK_SIZE in ssm-scan.cu
_SORT_CHUNK = 64 * MIB  # `argsort_f32_i32_cuda_cub_chunk_nrows` in argsort.cu
_SORT_ARRAYS = 6  # keys and indices, in and out, and CUB's room for both: `argsort_f32_i32_cuda_cub`
_STAGING = 32 * MIB  # between exactly two cards: GGML_CUDA_AR_COPY_MAX_BYTES in allreduce.cu


def scratch_size(context: Context) -> float:
    """Return the scratch memory on each card that computes for this context, after a prompt of two micro-batches."""
    model, sizes = context.scenario.model, context.sizes
    size: float = 0
    if context.scenario.machine.backend != "vulkan":
        size = _pool_size(context, 2 * sizes.n_ubatch)
    if (n_cards := len(context.placement.cards)) > 1 and context.placement.shares:
        # Partial results are added up in pairs: `ggml_backend_meta_graph_compute` in ggml-backend-meta.cpp.
        partial = 4 * sizes.n_ubatch * model.n_embd * max(model.n_experts_used, 1)
        size += math.ceil(math.log2(n_cards)) * partial + (_STAGING if n_cards == 2 and size else 0)
    return size


def scratch_growth(context: Context, card: int) -> float:
    """Return how much a card's scratch memory grows beyond `scratch_size` by the time the context is full."""
    if context.scenario.machine.backend == "vulkan":
        return 0
    size: float = 0
    if not context.attention.flash or context.scenario.model.rules.sparse:
        size = _pool_size(context, context.sizes.n_ctx_seq) - _pool_size(context, 2 * context.sizes.n_ubatch)
    if context.scenario.engine.has(features.RESERVED_SCRATCH):
        return size
    return max([size, *(context.f16_copy(kind) for kind, _ in context.blocks[card])])


def _pool_size(context: Context, filled: int) -> float:
    """Return the size of the pool once a slot holds `filled` tokens."""
    model, n_ubatch = context.scenario.model, context.sizes.n_ubatch
    size: float = _fixed_pool_size(model, n_ubatch, context.n_outputs)
    # A DFlash draft only caches the prompt, and attends for a few tokens at a time: common/speculative.cpp.
    if (context.attention.flash and not model.rules.sparse) or model.architecture == "dflash":
        return size
    for block in {kind.block for census in context.blocks for kind, _ in census}:
        cells = min(padded(filled), context.cells(block.window))
        if not context.attention.flash:  # cuBLAS is given K at f32, and then the scores at f16
            scores = 2 * n_ubatch * block.heads * (cells + (block.value_length or block.latent_length))
            size = max(size, scores, 4 * cells * block.kv_heads * block.key_length)
        if block.index_length:  # `ggml_cuda_op_top_k` in top-k.cu sorts the indexer's scores, a chunk at a time
            pool = block.ratio or model.keys.number("attention.indexer.kpool") or 1
            pool *= model.keys.number("attention.indexer.block_size") or 1
            ranked = 4 * n_ubatch * min(filled, context.sizes.n_ctx_seq) / pool
            size = max(size, _SORT_ARRAYS * min(ranked, _SORT_CHUNK))
    return size


@kept_with_layout
def _fixed_pool_size(model: Layout, n_ubatch: int, n_outputs: int) -> int:
    """Return the largest allocation from the pool that does not grow with the context."""
    in_blocks, output = _matrices(model)
    loans = [_matmul_pool_size(matrix, n_ubatch, model.n_experts_used) for matrix in in_blocks]
    loans += [_matmul_pool_size(matrix, n_outputs, 1) for matrix in output if n_outputs > 8]  # fewer need no conversion
    # `launch_fattn` in fattn-common.cuh keeps a partial tile of 64 results for each of two thread blocks.
    head = max(block.value_length or block.latent_length for block in model.blocks)
    loans.append(2 * _MULTIPROCESSORS * 64 * 4 * (head + 4))
    if model.keys.number("ssm.group_count") and any("ssm_in.weight" in block.tensors for block in model.blocks):
        state, heads = model.keys.number("ssm.state_size"), model.keys.number("ssm.time_step_rank")
        per_token = 2 * model.keys.number("ssm.inner_size") + heads * (6 * state + 2 * _SCAN_CHUNK)
        loans.append(_SCAN_CHUNK * per_token + 8 * n_ubatch * heads)  # `ssm_scan_ssd_f32_cuda` in ssm-scan.cu
    return math.ceil(max(loans) / _GRANULE) * _GRANULE


@kept_with_layout
def _matrices(model: Layout) -> tuple[list[Tensor], list[Tensor]]:
    """Return one of the blocks' matrices for each shape and type, and a list of the output matrix if there is one."""
    in_blocks = (tensor for block in model.blocks for tensor in block.tensors.values())
    distinct = {(t.shape, t.type): t for t in in_blocks if len(t.shape) > 1 and t.name.endswith("weight")}
    named = {tensor.name: tensor for tensor in model.tensors}
    output = named.get("output.weight") or (named.get("token_embd.weight") if model.has_logits else None)
    return list(distinct.values()), [output] if output and len(output.shape) > 1 else []


def _matmul_pool_size(matrix: Tensor, tokens: int, experts_used: int) -> float:
    """Return the pool memory that multiplying `tokens` rows by this matrix takes.

    Follows `ggml_cuda_mul_mat_q` in mmq.cu, and `ggml_cuda_mul_mat_cublas` and `_id` in ggml-cuda.cu.
    """
    (inner, outer), routed = matrix.shape[:2], matrix.is_expert
    rows = tokens * (experts_used if routed else math.prod(matrix.shape[2:]))
    if matrix.type not in ("f32", "f16", "bf16", *_WITHOUT_MMQ):
        return rows * -(-inner // 512) * 512 * 9 / 8 + _TILE_SUMS  # the input at q8_1
    unpacked = 2 * inner * outer if matrix.type in _WITHOUT_MMQ else 0
    if routed:
        return unpacked + 4 * rows * (inner + outer)  # the input and the result, sorted by expert
    return 0 if matrix.type == "f32" else unpacked + 2 * rows * (inner + (0 if matrix.type == "bf16" else outer))
