"""Finds a compute buffer's peak size by allocating and freeing a route's large tensors in llama.cpp's order.

No formula does that: a mask that lands above a copied matrix leaves a hole which the next matrix may not fit.
The order is that of `build_attn_mha`, `build_ffn` and `build_moe_ffn` in src/llama-graph.cpp, as
`ggml_gallocr_alloc_graph_impl` in ggml/src/ggml-alloc.c walks it. Where a late mask lands is fitted to recorded loads.
"""

from collections.abc import Callable
from functools import lru_cache

from llamadial.fit import features
from llamadial.fit.memory.block_kinds import Kind
from llamadial.fit.memory.compute.allocator import Heap, Span
from llamadial.fit.memory.compute.schedule import FfnStep, MixerStep, Route
from llamadial.fit.memory.compute.sparse import Selection
from llamadial.fit.memory.context import Context
from llamadial.fit.result import HOST


def simulate_peak_bytes(context: Context, device: int, route: Route, streams: int, has_room: bool = False) -> float:
    """Return the peak size of one device's compute buffer along its route.

    `streams` counts the tensors as wide as the embedding that lie below a block's own. With `has_room`, one of them is
    freed once the masks are allocated, and smaller tensors can use its place.
    """
    return _Replay(context, device, route).run(streams, has_room)


class _Replay:
    def __init__(self, context: Context, device: int, route: Route) -> None:
        on_card, scenario = device != HOST, context.scenario
        self._context, self._route, self._on_card = context, route, on_card
        self._heap, self._unit = Heap(), 4 * context.sizes.n_ubatch
        self._stream = self._unit * context.scenario.model.n_embd
        self._masks: dict[int, Span | None] = {}
        casts = on_card and context.attention.flash and not context.scenario.engine.has(features.HALF_MASK)
        self._uncast = set(route.first_to_use if casts else ())  # the windows whose masks arrive at f32
        self._attends = not (on_card and context.attention.on_host)
        self._selection = Selection(context) if scenario.model.rules.sparse else None
        self._resident = self._selection.resident_size(device) if self._selection else 0
        # Follows `ggml_backend_cuda_graph_optimize` in ggml-cuda.cu, which does not run under -sm tensor.
        fuses = on_card and scenario.machine.backend != "vulkan" and not context.placement.shares
        self._fused = (
            fuses and 2 <= scenario.model.n_experts_used <= 15 and scenario.engine.has(features.FUSED_EXPERT_SUM)
        )

    def run(self, streams: int, has_room: bool) -> float:
        context, heap, apart = self._context, self._heap, 0.0
        # the extra byte stays allocated, so this hole merges with no other
        heap.allocate(self._stream + 1 if has_room else 0)
        for window in self._route.at_start:
            self._allocate_mask(window)
        if has_room:
            heap.free((0, self._stream))
            streams -= 1
        for step in self._route.steps:
            if isinstance(step, MixerStep):
                self._run_mixer(step)
                continue
            if step.last and not context.mtp and context.n_outputs < context.sizes.n_ubatch:
                heap.free(*self._masks.values())
                heap.free(heap.allocate(max(step.copied)))  # only the tokens that need logits pass through the last FFN
            elif step.foreign and step.brings is None:
                # The card's own blocks are over or yet to come, so the buffer is empty.
                apart = max(apart, _ffn_overshoot(step, self._unit, self._stream, (), self._fused))
            else:
                if step.last and not context.pipelined:
                    heap.free(*self._masks.values())
                self._run_ffn(step)
        return max(heap.peak and heap.peak + streams * self._stream + self._resident, apart)

    def _allocate_mask(self, window: int) -> None:
        size = self._context.mask_size(window) * (2 if window in self._uncast else 1)
        self._masks[window] = self._heap.allocate(size if self._attends else 0)

    def _run_mixer(self, step: MixerStep) -> None:
        context, heap, kind, block = self._context, self._heap, step.kind, step.kind.block
        if kind.recurrent:
            heap.free(heap.allocate(self._unit * kind.recurrent))
        if not block.heads:
            return
        selection = self._selection if block.sparse else None
        late = self._unit * kind.queries if selection and selection.before_queries else 0
        # With a quantised cache the queries are rotated once more, which puts them back at the projections' address.
        rotated = context.attention.k.block > 1 and not block.latent_length
        projections = None if late or rotated else heap.allocate(self._unit * kind.projections)
        held = [heap.allocate(self._unit * kind.queries - late)]
        heap.free(projections)
        copied = self._on_card and self._attends and (step.in_ram or not context.caches_on_cards)
        if copied:
            held += map(heap.allocate, context.copied_cache(kind))
        if step.brings is not None:
            self._allocate_mask(step.brings)
        if block.window in self._uncast:
            self._uncast.remove(block.window)
            wide = self._masks[block.window]
            self._allocate_mask(block.window)
            heap.free(None if context.pipelined else wide)
        if bias_bytes := context.scenario.model.rules.bias_bytes:
            held.append(
                heap.allocate(bias_bytes * block.heads * context.sizes.n_ubatch * context.attended_cells(block))
            )
        if selection:
            held += selection.choose(heap, kind, lambda: [heap.allocate(late), *self._allocate_scores(kind)])
        elif not context.attention.flash:
            held += self._allocate_scores(kind)
        if context.attention.flash:
            unpacks = self._on_card and self._attends and context.scenario.engine.has(features.RESERVED_SCRATCH)
            held.append(heap.allocate(self._unit * kind.attended + (context.f16_copy(kind, copied) if unpacks else 0)))
            if kind.ffn and context.scenario.model.rules.parallel_ffn:  # attention's result waits for the FFN
                heap.free(*held[:-1])
                del held[:-1]
                self._run_ffn(FfnStep(kind.ffn, step.in_ram, (0, 0, 0), foreign=False, last=False))
        heap.free(*held)

    def _allocate_scores(self, kind: Kind) -> list[Span | None]:
        """Allocate the attention scores and a transposed V, which are needed only without flash attention.

        Under `-fa off`, V is stored transposed and needs no copy.
        """
        context, block = self._context, kind.block
        if context.attention.flash:
            return []
        cells = context.attended_cells(block)
        length = block.latent_length or (0 if context.attention.padded_v else block.value_length)
        values = context.attention.v.row_size(block.kv_heads, length) * cells * context.streams
        return [self._heap.allocate(values), self._heap.allocate(self._unit * block.heads * cells)]

    def _run_ffn(self, step: FfnStep) -> None:
        heap, window = self._heap, step.brings
        if window is None:
            heap.reach(_ffn_overshoot(step, self._unit, 0, heap.hole_sizes, self._fused))
        elif step.ffn.biased or (step.in_ram and step.ffn.followed) or self._context.mask_size(window) < self._stream:
            _run_ffn(heap, step, self._unit, self._fused)
            # The mask comes with a later, small copy, or fits in a hole between the streams.
            self._allocate_mask(window)
        else:
            _run_ffn(heap, step, self._unit, self._fused, with_down=lambda: self._allocate_mask(window))
            if not self._route.at_start:  # the next block's residual settles in the hole under a first mask
                heap.allocate(self._stream + 1)  # too large for the room between the streams


@lru_cache(maxsize=1024)
def _ffn_overshoot(step: FfnStep, unit: int, arriving: int, hole_sizes: tuple[float, ...], fused: bool) -> float:
    """Return how far an FFN step reaches beyond the end of a buffer with these holes. It frees all that it takes."""
    heap = Heap(hole_sizes)
    end = heap.peak
    _run_ffn(heap, step, unit, fused, arriving)
    return heap.peak - end


def _run_ffn(
    heap: Heap, step: FfnStep, unit: int, fused: bool, arriving: int = 0, with_down: Callable[[], None] | None = None
) -> None:
    """Allocate and free the tensors of one FFN, calling `with_down` when its down matrix has been allocated.

    An input of `arriving` bytes is allocated after the first matrix. So is the choice of experts, which is freed later.
    """
    allocate, free, ffn = heap.allocate, heap.free, step.ffn
    gate_matrix, up_matrix, down_matrix = step.copied
    arrived = choice = gate = None
    if ffn.gate:
        matrix = allocate(gate_matrix)
        if arriving:
            arrived, choice = allocate(arriving), allocate(unit if ffn.suffix else 0)
        gate = allocate(unit * ffn.gate)
        free(matrix)
    matrix = allocate(up_matrix)
    if arriving and not ffn.gate:
        arrived, choice = allocate(arriving), allocate(unit if ffn.suffix else 0)
    product = allocate(unit * ffn.up)
    free(matrix, arrived)
    if ffn.product:
        up, product = product, allocate(unit * ffn.product)
        free(gate, up)
    # a shared expert is computed with the routed ones
    shared = allocate(unit * ffn.shared) if fused and not down_matrix else None
    matrix = allocate(down_matrix)
    if with_down:
        with_down()
    results = allocate(unit * ffn.down)
    free(matrix, product, choice)
    free(allocate(unit * ffn.down) if fused else None, results, shared)  # unfused, the results are weighted in place
