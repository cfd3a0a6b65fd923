"""Compute buffers: what each device needs while a ubatch is processed. Sizes are bytes.

A stream is one f32 tensor as wide as the embedding, for each token of the ubatch. How many of them lie below a
block's own tensors is fitted to recorded loads of builds 9222 and 11434.
"""

from llamadial.fit import features
from llamadial.fit.memory.compute.schedule import Offload, Route, routes_of
from llamadial.fit.memory.compute.simulate import simulate_peak_bytes
from llamadial.fit.memory.context import Context
from llamadial.fit.result import HOST

_OFFLOAD_FROM = 32  # the least batch for which weights in RAM go to a card: `ggml_backend_cuda_device_offload_op`
_PIPELINE_COPIES = 4  # of everything that enters a card: GGML_SCHED_MAX_COPIES in ggml/src/ggml-backend.cpp


def compute_sizes(context: Context) -> list[float]:
    """By device. After `llama_context::sched_reserve` in src/llama-context.cpp."""
    placement, model = context.placement, context.scenario.model
    routes = routes_of(placement, context.mtp, _offload(context), context.caches_on_cards)
    unit, current = 4 * context.sizes.n_ubatch, context.scenario.engine.has(features.HALF_MASK)
    stream, pipelined = unit * model.n_embd, context.pipelined
    sizes, entering = [0.0] * len(routes), [0.0] * len(routes)
    for card in placement.cards:
        if (route := routes[card]).steps:
            first = card == placement.cards[0]
            streams = 2 if context.mtp and not pipelined else 4 if first and current else 3
            sizes[card] = simulate_peak_bytes(context, route, True, streams) + first * unit * model.per_layer_width
            if pipelined:
                masks = sum(map(context.mask_size, route.windows))
                entering[card] = _PIPELINE_COPIES * _entering(context, card, masks, stream)
                sizes[card] += entering[card] - masks * (2 if _casts_mask(context, card) else 1)
    sizes[HOST] = _on_host(context, routes, stream)
    output = placement.output_device
    sizes[output] = max(sizes[output], entering[output] + _logits(context) + 2 * stream)
    return sizes


def unlogged_scratch(context: Context, card: int) -> float:
    """What older CUDA builds take at the first long prompt, beyond their compute buffer."""
    if context.scenario.engine.has(features.RESERVED_SCRATCH):
        return 0
    return max((context.f16_copy(kind) for kind, _ in context.blocks[card]), default=0)


def _entering(context: Context, card: int, masks: float, stream: int) -> float:
    """What a card receives for one ubatch."""
    model, unit = context.scenario.model, 4 * context.sizes.n_ubatch
    size = masks * (2 if _casts_mask(context, card) else 1) + stream
    if card == context.placement.cards[0]:
        size += unit * model.per_layer_width + (2 * stream if context.scenario.engine.has(features.HALF_MASK) else 0)
    if context.scenario.machine.backend == "vulkan" and context.sizes.streams > 1:
        # Vulkan leaves a step of latent attention to the CPU, so every block's result enters the card.
        heads = sum(kind.block.heads * count for kind, count in context.blocks[card])
        size += unit * heads * model.keys.number("attention.value_length_mla")
    return size


def _casts_mask(context: Context, card: int) -> bool:
    first = card == context.placement.cards[0]
    return first and context.attention.flash and not context.scenario.engine.has(features.HALF_MASK)


def _on_host(context: Context, routes: tuple[Route, ...], stream: int) -> float:
    """Fitted to recorded loads of builds 9222 and 11434."""
    current = context.scenario.engine.has(features.HALF_MASK)
    masks = sum(map(context.mask_size, {window for route in routes for window in route.windows}))
    inputs = masks + 2 * stream if current else masks * (2 if context.attention.flash else 1)
    size: float = inputs * (_PIPELINE_COPIES if context.pipelined else 1) + 2 * stream
    if routes[HOST].steps:
        own_masks = sum(map(context.mask_size, routes[HOST].windows)) if current or not context.attention.flash else 0
        size += simulate_peak_bytes(context, routes[HOST], False, 0) - own_masks
    return size


def _offload(context: Context) -> Offload:
    """A BLAS backend keeps the other matrices in RAM for itself. conda-forge's Vulkan build has one."""
    if not context.config.enabled("op-offload", True) or context.sizes.n_ubatch < _OFFLOAD_FROM:
        return "none"
    engine = context.scenario.engine
    from_conda = engine.number == features.CONDA_BUILD and context.scenario.machine.backend == "vulkan"
    return "experts" if (from_conda if engine.blas is None else engine.blas) else "all"


def _logits(context: Context) -> float:
    sizes = context.sizes
    rows = sizes.n_parallel if context.scenario.engine.has(features.FEW_LOGITS) else sizes.n_ubatch
    return 4 * rows * context.scenario.model.n_vocab
