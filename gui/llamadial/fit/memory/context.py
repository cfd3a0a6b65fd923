"""One llama.cpp context, the main one or a draft's, and the size of its caches. Sizes are bytes."""

import math
from dataclasses import dataclass

from llamadial.config.config import Config
from llamadial.fit import features
from llamadial.fit.memory.attention import Attention
from llamadial.fit.memory.block_kinds import Kind
from llamadial.fit.memory.placement import Census, Placement
from llamadial.fit.memory.shape import Sizes, padded
from llamadial.fit.result import HOST
from llamadial.fit.scenario import Scenario
from llamadial.models.blocks import Block


@dataclass(slots=True)
class Context:
    scenario: Scenario
    config: Config
    sizes: Sizes
    attention: Attention
    placement: Placement
    mtp: bool = False  # it runs the MTP blocks, instead of the main ones
    state_copies: float = 1  # how many copies of each slot's recurrent state are kept
    n_outputs: int = 1  # the tokens of a ubatch for which logits are reserved

    @property
    def streams(self) -> int:
        """The number of KV streams. DeepSeek V4 has one for each slot even under -kvu: src/llama-kv-cache-dsv4.cpp."""
        return self.sizes.n_parallel if self._is_compressed else self.sizes.streams

    @property
    def _is_compressed(self) -> bool:
        return self.scenario.model.rules.sparse == "dsv4" and not self.mtp

    @property
    def blocks(self) -> tuple[Census, ...]:
        """The blocks that this context runs, by device."""
        return self.placement.mtp_blocks if self.mtp else self.placement.blocks

    @property
    def caches_on_cards(self) -> bool:
        return self.config.enabled("kv-offload", True)

    @property
    def slides(self) -> bool:
        """Whether sliding-window blocks keep only their window."""
        return not self.config.enabled("swa-full") and self.scenario.engine.has(features.SLIDING_CACHE)

    @property
    def pipelined(self) -> bool:
        """Whether the cards work on successive ubatches at once. Follows `llama_context`'s constructor."""
        if not self.placement.pipelined or not self.caches_on_cards:
            return False
        return self.scenario.machine.backend != "vulkan" or self.scenario.engine.has(features.VULKAN_PIPELINE)

    @property
    def input_copies(self) -> int:
        """How many copies a card keeps of each input: GGML_SCHED_MAX_COPIES in ggml/src/ggml-backend.cpp."""
        return 4 if self.pipelined else 1

    def cells(self, window: int) -> int:
        """Return the tokens that one stream of a block's cache holds. Follows src/llama-kv-cache-iswa.cpp."""
        sizes = self.sizes
        if not self.scenario.model.rules.cache:
            return sizes.n_ubatch
        if not window or not self.slides:
            return sizes.n_ctx_seq
        return padded(min(sizes.n_ctx_seq, window * sizes.n_parallel // self.streams + sizes.n_ubatch))

    def attended_cells(self, block: Block) -> int:
        """Return the cells that a block attends to, including those of its compressed cache."""
        return self.cells(block.window) + (padded(-(-self.sizes.n_ctx_seq // block.ratio)) if block.ratio else 0)

    def token_size(self, kind: Kind) -> float:
        """Return the size of one token's K and V in one block. Follows the constructor in src/llama-kv-cache.cpp."""
        block, attention = kind.block, self.attention
        v = attention.outermost_v if kind.inner else attention.v
        if attention.padded_v and block.value_length:
            values = v.row_size(*self.scenario.model.widest_values)
        else:
            values = v.row_size(block.kv_heads, block.value_length)
        return attention.k.row_size(block.kv_heads, block.key_length) + values

    def kv_size(self, kind: Kind) -> float:
        """Return the size of the whole KV cache that one block reads."""
        return self.token_size(kind) * self.attended_cells(kind.block) * self.streams

    def sparse_size(self, block: Block) -> float:
        """Return the size of a block's indexer cache and compressor state.

        Follows the constructors in src/llama-kv-cache-msa.cpp and llama-kv-cache-dsv4.cpp.
        """
        attention, cells = self.attention, self.sizes.n_ctx_seq
        row, state = attention.k.row_size(1, block.index_length), 0.0
        if self.scenario.model.rules.sparse == "msa":
            row += attention.v.row_size(1, block.value_length)  # allocated, and never used
        elif block.ratio:
            cells = self.attended_cells(block) - self.cells(block.window)
            overlap = 4 if block.index_length else 1
            state = 8 * overlap * block.ratio * (block.key_length + block.index_length) * self.state_copies
        return (row * cells + state) * self.streams

    def copied_cache(self, kind: Kind) -> tuple[float, float]:
        """Return the sizes of K and V as a card receives them from RAM.

        Latent attention's V is a view of K, but is copied separately.
        """
        block = kind.block
        keys = self.attention.k.row_size(block.kv_heads, block.key_length) * self.attended_cells(block) * self.streams
        return keys, self.kv_size(kind) - keys or keys

    def f16_copy(self, kind: Kind, copied: bool = False) -> float:
        """Return the size of the f16 copy into which CUDA's flash attention unpacks one block's quantised cache.

        A latent V that was `copied` from RAM is no longer a view of K, so it is unpacked too. Follows
        `ggml_cuda_flash_attn_ext_get_alloc_size` in ggml-cuda/fattn.cu.
        """
        block, (k, v) = kind.block, self.attention.names
        if k == v == "f16" or self.scenario.machine.backend == "vulkan" or not self.attention.flash:
            return 0
        values = block.value_length or (block.latent_length if copied else 0)
        length = (block.key_length if k != "f16" else 0) + (values if v != "f16" else 0)
        return 2 * block.kv_heads * length * self.attended_cells(block) * self.streams

    def mask_size(self, window: int) -> int:
        """Return the size of the attention mask for one window.

        It is f16 with flash attention and f32 without. Under `-fa off` it comes with an index for each value of V.
        Follows `build_attn_inp_kq_mask` in src/llama-graph.cpp.
        """
        if self.attention.flash:
            return 2 * self.sizes.n_ubatch * self.cells(window)
        indices = math.prod(self.scenario.model.widest_values) if self.attention.padded_v else 0
        return self.sizes.n_ubatch * (4 * self.cells(window) + 8 * indices)

    def block_cache_size(self, kind: Kind) -> float:
        """Return the size of one block's KV cache and recurrent state, without its indexer's cache."""
        block, states = kind.block, self.sizes.n_parallel * self.state_copies
        return block.state_size * states + (self.kv_size(kind) * block.passes if block.owns_cache else 0)

    def cache_sizes(self) -> list[float]:
        """Return the size of the KV cache and recurrent state on each device."""
        placement = self.placement
        sizes = [0.0] * len(self.blocks)
        by_kind = {kind: self.block_cache_size(kind) for census in self.blocks for kind, _ in census}
        for device, held in enumerate(placement.mtp_caches if self.mtp else placement.caches):
            for kind, count, share in held:
                block, size = kind.block, by_kind[kind]
                sizes[device] += share * size + (count * self.sparse_size(block) if block.sparse else 0)
        return sizes if self.caches_on_cards else self.where_cached(sizes)

    def where_cached(self, by_layer: list[float]) -> list[float]:
        """Take sizes by their layers' devices, and return them by the devices that hold those layers' caches."""
        if not self.caches_on_cards:
            return [0.0] * (len(by_layer) - 1) + [sum(by_layer)]
        if shares := self.placement.shares:
            return [share * sum(by_layer[:HOST]) for share in shares[:HOST]] + [by_layer[HOST]]
        return by_layer
