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


@dataclass(slots=True)
class Context:
    scenario: Scenario
    config: Config
    sizes: Sizes
    attention: Attention
    placement: Placement
    mtp: bool = False  # it runs the MTP blocks, instead of the main ones
    state_copies: int = 1  # of each slot's recurrent state

    @property
    def blocks(self) -> tuple[Census, ...]:
        """Those that it runs, by device."""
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
        """Whether the cards work on successive ubatches at once. After `llama_context`'s constructor."""
        if not self.placement.pipelined or not self.caches_on_cards:
            return False
        return self.scenario.machine.backend != "vulkan" or self.scenario.engine.has(features.VULKAN_PIPELINE)

    def cells(self, window: int) -> int:
        """The tokens that one stream of a block's cache holds. After the constructor in src/llama-kv-cache-iswa.cpp."""
        sizes = self.sizes
        if not window or not self.slides:
            return sizes.n_ctx_seq
        return padded(min(sizes.n_ctx_seq, window * (sizes.n_parallel if sizes.kv_unified else 1) + sizes.n_ubatch))

    def token_size(self, kind: Kind) -> float:
        """K and V of one token in one block. After the constructor in src/llama-kv-cache.cpp."""
        block, attention = kind.block, self.attention
        v = attention.outermost_v if kind.inner else attention.v
        if attention.padded_v and block.value_length:
            values = v.row_size(*self.scenario.model.widest_values)
        else:
            values = v.row_size(block.kv_heads, block.value_length)
        return attention.k.row_size(block.kv_heads, block.key_length) + values

    def kv_size(self, kind: Kind) -> float:
        """The whole cache that one block reads."""
        return self.token_size(kind) * self.cells(kind.block.window) * self.sizes.streams

    def copied_cache(self, kind: Kind) -> tuple[float, float]:
        """K and V as a card receives them from RAM. Latent attention's V is a view of K, and is copied beside it."""
        block = kind.block
        keys = (
            self.attention.k.row_size(block.kv_heads, block.key_length) * self.cells(block.window) * self.sizes.streams
        )
        return keys, self.kv_size(kind) - keys or keys

    def f16_copy(self, kind: Kind) -> float:
        """What CUDA's flash attention unpacks one block's cache into.

        After `ggml_cuda_flash_attn_ext_get_alloc_size` in ggml-cuda/fattn.cu.
        """
        if self.scenario.machine.backend == "vulkan" or not self.attention.flash:
            return 0
        block, (k, v) = kind.block, self.attention.names
        length = (block.key_length if k != "f16" else 0) + (block.value_length if v != "f16" else 0)
        return 2 * block.kv_heads * length * self.cells(block.window) * self.sizes.streams

    def mask_size(self, window: int) -> int:
        """Without flash attention it is at f32, and comes with an index for each value that is written to V.

        After `build_attn_inp_kq_mask` in src/llama-graph.cpp.
        """
        if self.attention.flash:
            return 2 * self.sizes.n_ubatch * self.cells(window)
        return self.sizes.n_ubatch * (4 * self.cells(window) + 8 * math.prod(self.scenario.model.widest_values))

    def cache_sizes(self) -> list[float]:
        """KV and recurrent state, by device."""
        states = self.sizes.n_parallel * self.state_copies
        sizes = [0.0] * len(self.blocks)
        for device, census in enumerate(self.blocks):
            for kind, count in census:
                sizes[device] += count * (self.kv_size(kind) if kind.block.owns_cache else 0)
                sizes[device] += count * kind.block.state_size * states
        return self.where_cached(sizes)

    def where_cached(self, by_layer: list[float]) -> list[float]:
        """Move amounts from their layers' devices to where the caches of those layers are."""
        if not self.caches_on_cards:
            return [0.0] * (len(by_layer) - 1) + [sum(by_layer)]
        if shares := self.placement.shares:
            return [share * sum(by_layer[:HOST]) for share in shares[:HOST]] + [by_layer[HOST]]
        return by_layer
