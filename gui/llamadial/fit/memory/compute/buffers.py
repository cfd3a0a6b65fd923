"""Compute buffers: what each device needs while a ubatch is processed. Sizes are bytes.

A stream is one f32 tensor as wide as the embedding, for each token of the ubatch. How many of them lie below a
block's own tensors is fitted to recorded loads of builds 9222 and 11434.
"""

from llamadial.fit import features
from llamadial.fit.memory.compute.schedule import FfnStep, Offload, Route, routes_of
from llamadial.fit.memory.compute.simulate import simulate_peak_bytes
from llamadial.fit.memory.context import Context
from llamadial.fit.result import HOST

# The least batch for which weights in RAM are copied to a card: `ggml_backend_cuda_device_offload_op`.
_OFFLOAD_FROM = 32
_VULKAN_LARGEST = 2**32  # a larger tensor stays in RAM: `ggml_backend_vk_device_supports_op` in ggml-vulkan.cpp


def compute_sizes(context: Context, n_logits: int) -> list[float]:
    """Return the size of each device's compute buffer, with `n_logits` values for each output token.

    Follows `llama_context::sched_reserve`.
    """
    placement, model = context.placement, context.scenario.model
    routes = routes_of(placement, context.mtp, _offload(context), context.caches_on_cards)
    unit, current = 4 * context.sizes.n_ubatch, context.scenario.engine.has(features.HALF_MASK)
    stream, pipelined = unit * model.n_embd, context.pipelined
    sizes, kept = [0.0] * len(routes), [0.0] * len(routes)  # `kept` is what is still allocated below the logits
    for card in placement.cards:
        if (route := routes[card]).steps:
            first = card == placement.cards[0]
            streams = 2 if context.mtp and not pipelined else 4 if first and current else 3
            has_room = streams == 4 and not pipelined  # `build_inp_embd` has three inputs, and a block holds two
            sizes[card] = simulate_peak_bytes(context, card, route, streams + model.extra_streams, has_room)
            sizes[card] += unit * model.per_layer_width if first else 0
            if model.shares_caches:
                sizes[card] += context.input_copies * _borrowed_cache_size(context, card)
            if pipelined:
                masks = sum(map(context.mask_size, route.windows))
                kept[card] = context.input_copies * _input_size(context, card, masks, stream)
                sizes[card] += kept[card] - masks * (2 if _casts_mask(context, card) else 1)
            elif first and current and model.n_vocab:  # the input stays to the end, above the masks
                kept[card] = sum(map(context.mask_size, route.at_start)) + 2 * stream
            elif first and model.rules.late_outputs and not route.at_start:
                kept[card] = _unreused_size(context, route)
    sizes[HOST] = _host_buffer_size(context, routes, stream)
    logits = 4 * context.n_outputs * n_logits if model.has_logits else 0
    output = placement.output_device
    if logits >= _VULKAN_LARGEST and context.scenario.machine.backend == "vulkan":
        output = HOST
    sizes[output] = max(sizes[output], kept[output] + logits + 2 * stream)
    if placement.shares:  # each card has the whole buffer: `ggml_backend_meta_buffer_type_alloc_buffer`
        for card in placement.cards:
            sizes[card] = sizes[placement.cards[0]]
    return sizes


def _borrowed_cache_size(context: Context, card: int) -> float:
    """Return the size of the caches that this card's blocks read from another device.

    Each such block is sent its own copy, and all copies are allocated at once. It reads the last cache with the same
    window: `llama_model::create_memory` in src/llama-model.cpp.
    """
    size, owners = 0.0, {}
    for kind, home, *_ in context.placement.work:
        if kind.block.owns_cache:
            owners[kind.block.window] = home if context.caches_on_cards else HOST
        elif home == card != owners.get(kind.block.window, card):
            size += context.kv_size(kind)
    return size


def _unreused_size(context: Context, route: Route) -> float:
    """Return the space of the last FFN's copied matrices, which older builds fail to reuse for the logits.

    Fitted to loads of build 9222, where it happens if the first FFN is copied too, unless one slot has every layer
    on the card.
    """
    last = route.steps[-1]
    if not isinstance(last, FfnStep) or not last.last or (context.sizes.n_parallel == 1 and not context.blocks[HOST]):
        return 0
    return sum(sorted(last.copied)[1:])


def _input_size(context: Context, card: int, masks: float, stream: int) -> float:
    """Return the size of the inputs that a card receives for one ubatch."""
    model, unit = context.scenario.model, 4 * context.sizes.n_ubatch
    size = masks * (2 if _casts_mask(context, card) else 1) + stream + unit * model.per_layer_width
    if card == context.placement.cards[0]:
        size += 2 * stream if context.scenario.engine.has(features.HALF_MASK) else 0
    else:
        size += model.extra_streams * stream
    if context.scenario.machine.backend == "vulkan" and context.sizes.streams > 1:
        # Vulkan leaves a step of latent attention to the CPU, so every block's result enters the card.
        heads = sum(kind.block.heads * count for kind, count in context.blocks[card])
        size += unit * heads * model.keys.number("attention.value_length_mla")
    return size


def _casts_mask(context: Context, card: int) -> bool:
    first = card == context.placement.cards[0]
    return first and context.attention.flash and not context.scenario.engine.has(features.HALF_MASK)


def _host_buffer_size(context: Context, routes: tuple[Route, ...], stream: int) -> float:
    """Return the size of the host's compute buffer. Fitted to recorded loads of builds 9222 and 11434."""
    current = context.scenario.engine.has(features.HALF_MASK)
    masks = sum(map(context.mask_size, {window for route in routes for window in route.windows}))
    inputs = masks + 2 * stream if current else masks * (2 if context.attention.flash else 1)
    size: float = inputs * context.input_copies + 2 * stream
    if routes[HOST].steps:
        own_masks = sum(map(context.mask_size, routes[HOST].windows)) if current or not context.attention.flash else 0
        size += simulate_peak_bytes(context, HOST, routes[HOST], 0) - own_masks
    return size


def _offload(context: Context) -> Offload:
    """Return which weights in RAM are copied to a card to be computed there.

    A BLAS backend computes all but the experts on the CPU, and conda-forge's Vulkan build has one.
    """
    if not context.config.enabled("op-offload", True) or context.sizes.n_ubatch < _OFFLOAD_FROM:
        return "none"
    engine = context.scenario.engine
    from_conda = engine.number == features.CONDA_BUILD and context.scenario.machine.backend == "vulkan"
    return "experts" if (from_conda if engine.blas is None else engine.blas) else "all"
