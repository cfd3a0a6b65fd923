"""Simulates the tensors with which each kind of sparse attention chooses its tokens. Sizes are bytes.

Each method builds a mask as large as the usual one, so these models need more compute memory than dense ones, not less.
"""

from collections.abc import Callable

from llamadial.fit.memory.block_kinds import Kind
from llamadial.fit.memory.compute.allocator import Heap, Span
from llamadial.fit.memory.context import Context
from llamadial.fit.result import HOST

Held = list[Span | None]


class Selection:
    """One context's sparse attention. `choose` replays a block's choice of tokens."""

    def __init__(self, context: Context) -> None:
        model, sizes = context.scenario.model, context.sizes
        self._context, self._method, self._unit = context, model.rules.sparse, 4 * sizes.n_ubatch
        self._heads, self._length, top_k, pool = (
            model.keys.number(f"attention.indexer.{key}") for key in ("head_count", "key_length", "top_k", "kpool")
        )
        self._pool = 4 if self._method == "dsv4" else pool or 1
        self._cells = sizes.n_ctx_seq
        pooled = self._method in ("kpool", "qsa")
        self.before_queries = pooled
        self._scored = self._cells * (sizes.n_parallel if pooled else 1) / self._pool  # cells, or pools of them
        self._chosen = min(top_k, self._scored * (self._pool if pooled else 1))
        self._row = self._unit / 2 if context.attention.flash else self._unit  # a mask's bytes for one cell

    def resident_size(self, device: int) -> float:
        """Return the size of the inputs and constants that are allocated before the first block, beside the mask."""
        context, census = self._context, self._context.blocks[device]
        blocks = sum(count for kind, count in census if kind.block.sparse)
        mask, half, inputs, constants = self._row * self._cells, self._unit / 2, 0.0, 0.0
        match self._method if blocks else None:
            case "dsa":  # the indexer's mask, and zeros for each block
                inputs, constants = half * self._cells, blocks * self._unit * self._chosen
            case "kpool":  # each indexer is sent its own copy of two masks
                indexers = sum(count for kind, count in census if kind.block.index_length)
                # each block is then a graph split, whose inputs are freed when it ends
                if context.placement.experts[HOST]:
                    indexers = min(indexers, 1)
                inputs = half * self._scored + indexers * self._unit * self._chosen + max(indexers - 1, 0) * mask
            case "qsa":
                inputs = half * self._scored
            case "msa" if self._by_blocks:  # the first card casts the mask to f32, and sends it to every later block
                is_first = device in (HOST, *context.placement.cards[:1])
                inputs, constants = (0, 2 * mask) if is_first else ((2 * blocks - 1) * mask, 0)
            case "dsv4":
                inputs, constants = (half + self._row) * self._scored, blocks * self._row * self._chosen
        return constants + inputs * context.input_copies

    def choose(self, heap: Heap, kind: Kind, scores: Callable[[], Held]) -> Held:
        """Simulate a block's choice of tokens, and return the tensors that stay allocated until it has attended.

        `scores` allocates what dense attention needs, and is called at the point where the graph does so.
        """
        steps = {"dsa": self._dsa, "kpool": self._kpool, "qsa": self._qsa, "msa": self._msa, "dsv4": self._dsv4}
        return steps[self._method or ""](heap, kind, scores)

    @property
    def _by_blocks(self) -> bool:
        sizes = self._context.sizes
        return self._context.attention.flash and (sizes.n_parallel == 1 or not sizes.kv_unified)

    def _top_k(self, heap: Heap, chosen: float) -> tuple[Span | None, Span | None]:
        """Allocate and return the indexer's scores, and the indices of the best of them."""
        queries = heap.allocate(self._unit * self._heads * self._length)
        scores = heap.allocate(self._unit * self._scored)
        heap.free(queries)
        return scores, heap.allocate(self._unit * chosen)

    def _allocate_mask(self, heap: Heap, size: float, *indices: Span | None) -> Span | None:
        """Allocate and return a mask of -inf with zeros at the indices, added to the usual mask. Free the indices."""
        filled = heap.allocate(size)
        heap.free(*indices)
        mask = heap.allocate(size)
        heap.free(filled)
        return mask

    def _dsa(self, heap: Heap, kind: Kind, scores: Callable[[], Held]) -> Held:
        """Simulate src/models/deepseek32.cpp, and `build_attn` for `llm_graph_input_attn_k_dsa`."""
        held = scores()
        scored, best = self._top_k(heap, self._chosen) if kind.block.index_length else (None, None)
        heap.free(scored)
        return [*held, self._allocate_mask(heap, self._row * self._cells, best)]

    def _kpool(self, heap: Heap, kind: Kind, scores: Callable[[], Held]) -> Held:
        """Simulate `build_kpool_select` in src/models/glm5-next.cpp."""
        if not kind.block.index_length:
            return scores()
        keys = 4 * self._length * self._scored * self._pool
        heap.free(heap.allocate(4 * keys))  # keys and gates at f32, and two transposed copies
        heap.free(*self._top_k(heap, self._chosen / self._pool))
        rows, indices = heap.allocate(self._unit * self._chosen), heap.allocate(self._unit * self._chosen)
        heap.free(rows)
        held = scores()
        zeros, cast = heap.allocate(self._row * self._chosen), heap.allocate(self._unit * self._chosen)
        heap.free(indices)
        return [*held, self._allocate_mask(heap, self._row * self._cells, zeros, cast)]

    def _qsa(self, heap: Heap, kind: Kind, scores: Callable[[], Held]) -> Held:
        """Simulate `build_qsa_sel` in src/models/qwen4exp.cpp."""
        heap.free(heap.allocate(4 * self._length * self._scored * (self._pool + 1)))
        scored = self._top_k(heap, self._chosen / self._pool)
        wide = self._unit * self._chosen
        rows, indices = heap.allocate(wide), heap.allocate(wide)
        heap.free(rows)
        zeros, cast = heap.allocate(self._row * self._chosen), heap.allocate(wide)
        heap.free(indices, *scored)
        repeated, live = heap.allocate(wide), heap.allocate(wide)
        heap.free(repeated)
        heap.free(heap.allocate(wide), heap.allocate(wide), live)  # ones, and their running sum
        return [*scores(), self._allocate_mask(heap, self._row * self._cells, zeros, cast)]

    def _msa(self, heap: Heap, kind: Kind, scores: Callable[[], Held]) -> Held:
        """Simulate src/models/minimax-m3.cpp, which makes one stream's mask at f32 for each head, and its transpose."""
        if self._by_blocks:
            heap.free(heap.allocate(2 * self._unit * self._heads * self._cells / self._context.sizes.streams))
        return scores()

    def _dsv4(self, heap: Heap, kind: Kind, scores: Callable[[], Held]) -> Held:
        """Simulate `build_csa_lid_attention` in src/models/deepseek4.cpp."""
        context, block = self._context, kind.block
        cells = context.attended_cells(block)
        keys = heap.allocate(context.attention.k.row_size(1, block.key_length) * cells * context.streams)
        held = scores()
        if not block.index_length:
            return [keys, *held, heap.allocate(self._row * cells)]
        scored, best = self._top_k(heap, self._chosen)
        heap.free(scored)
        chosen = self._allocate_mask(heap, self._row * self._scored, best)
        mask = heap.allocate(self._row * cells)
        heap.free(chosen)
        return [keys, *held, mask]
