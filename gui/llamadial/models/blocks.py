"""What each block of a model holds and caches, worked out from its header."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from llamadial.errors import UserError
from llamadial.models.architectures import ARCHITECTURES, Architecture
from llamadial.models.tensors import Tensor

MAX_BLOCKS = 1024


class Keys:
    """A header's values under its architecture's prefix. A value of the wrong type raises `UserError`."""

    def __init__(self, metadata: Mapping[str, Any], name: str) -> None:
        self._metadata, self._name = metadata, name
        architecture = metadata.get("general.architecture")
        if not isinstance(architecture, str) or not 0 < len(architecture) <= 64:
            raise UserError(f"{name} does not name its architecture, so it is not a model.")
        self.architecture = architecture

    def get(self, key: str) -> Any:
        return self._metadata.get(f"{self.architecture}.{key}")

    def number(self, key: str, default: int = 0, block: int = 0) -> int:
        """Return a count, which the header may give once or for each block. Blocks beyond the end of a list get 0."""
        value = self.get(key)
        if isinstance(value, tuple | list):
            value = value[block] if block < len(value) else 0
        if value is None:
            return default
        if not isinstance(value, int) or not 0 <= value < 2**32:
            raise self.damaged(f"{self.architecture}.{key} is not a count")
        return int(value)

    def damaged(self, why: str) -> UserError:
        return UserError(f"{self._name} is damaged: {why}.")


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """One block's tensors, attention and caches. Sizes are bytes."""

    tensors: Mapping[str, Tensor]  # by the name that follows `blk.N.`
    size: int
    expert_size: int  # the part of `size` that -cmoe moves
    heads: int  # 0 for a block without attention
    kv_heads: int
    key_length: int
    value_length: int  # 0 under latent attention, which caches keys only
    window: int  # 0 when it attends to the whole context
    owns_cache: bool  # false when it has none, or reads another block's
    state_size: int  # recurrent state, for each slot
    latent_length: int  # under latent attention, the part of a key that serves as the value
    passes: int  # how often a token runs through it, each time with a cache of its own
    sparse: bool  # it attends only to selected tokens
    index_length: int  # the values that its indexer caches for each token; 0 when it has none
    ratio: int  # the tokens in each cell of a second, compressed cache; 0 when it has none


def rules_for(keys: Keys) -> Architecture:
    """Return the architecture's row in the table or, for an unknown one, the rules that its header suggests."""
    if keys.architecture in ARCHITECTURES:
        return ARCHITECTURES[keys.architecture]
    slides = None if keys.get("attention.sliding_window_pattern") is None else 0
    if keys.get("full_attention_interval") or keys.get("attention.recurrent_layers"):
        return Architecture(swa_period=slides, recurrent="interval", rollback=True)
    return Architecture(swa_period=slides, recurrent="headless" if _state_size(keys) else None, rollback=True)


def blocks_of(keys: Keys, tensors: Iterable[Tensor]) -> tuple[Block, ...]:
    count = keys.number("block_count")
    if count > MAX_BLOCKS:
        raise keys.damaged(f"it claims {count:,} blocks, and the limit is {MAX_BLOCKS:,}")
    rules, state_size = rules_for(keys), _state_size(keys)
    return tuple(
        _block(keys, rules, index, own, state_size) for index, own in enumerate(_tensors_by_block(tensors, count))
    )


def retyped_blocks(blocks: Sequence[Block], tensors: Iterable[Tensor]) -> tuple[Block, ...]:
    """Return the blocks with the same tensors in other types, which is quicker than reading the header again."""
    return tuple(
        replace(block, tensors=own, size=_size(own.values()), expert_size=_expert_size(own.values()))
        for block, own in zip(blocks, _tensors_by_block(tensors, len(blocks)), strict=True)
    )


def _tensors_by_block(tensors: Iterable[Tensor], count: int) -> list[dict[str, Tensor]]:
    grouped: list[dict[str, Tensor]] = [{} for _ in range(count)]
    for tensor in tensors:
        if tensor.block is not None and tensor.block < count:
            grouped[tensor.block][tensor.short_name] = tensor
    return grouped


def _size(tensors: Iterable[Tensor]) -> int:
    return sum(tensor.size for tensor in tensors)


def _expert_size(tensors: Iterable[Tensor]) -> int:
    return sum(tensor.size for tensor in tensors if tensor.is_expert)


def _block(keys: Keys, rules: Architecture, index: int, tensors: dict[str, Tensor], state_size: int) -> Block:
    """Build one block. Follows `llama_model_base::load_hparams` and `llama_model::create_memory` in
    src/llama-model.cpp."""
    count = keys.number("block_count")
    in_trunk = index < count - keys.number("nextn_predict_layers")
    heads = keys.number("attention.head_count", 0, index)
    kv_heads = keys.number("attention.head_count_kv", heads, index)
    recurrent = in_trunk and _is_recurrent(keys, rules, index, kv_heads)
    attends = bool(heads and kv_heads) and (not recurrent or rules.recurrent == "beside")
    if rules.recurrent == "bare" and in_trunk and keys.number("feed_forward_length", 0, index):
        attends = False
    window = _window(keys, rules, index, in_trunk) if attends else 0
    key_length, value_length = (_head_length(keys, part, heads, bool(window)) for part in ("key", "value"))
    cached = count - keys.number("attention.shared_kv_layers") if rules.kv_blocks is None else rules.kv_blocks
    latent = bool(keys.number("attention.key_length_mla")) or (rules.sparse == "dsv4" and in_trunk)
    ratio = keys.number("attention.compress_ratios", 0, index) if rules.sparse == "dsv4" else 0
    sparse = attends and _is_sparse(keys, rules, index, window)
    return Block(
        tensors=tensors,
        size=_size(tensors.values()),
        expert_size=_expert_size(tensors.values()),
        heads=heads if attends else 0,
        kv_heads=kv_heads if attends else 0,
        key_length=key_length,
        value_length=0 if latent else value_length,
        window=window,
        owns_cache=attends and rules.cache and index < cached,
        state_size=state_size + _ngram_state_size(keys, index) if recurrent and rules.cache else 0,
        latent_length=value_length if latent and attends else 0,
        passes=_passes(keys, index),
        sparse=sparse,
        index_length=_index_length(keys, rules, index) if sparse else 0,
        ratio=ratio,
    )


def _passes(keys: Keys, index: int) -> int:
    """Return how often a token runs through a block.

    Some models repeat all their blocks, and Inkling a range of them.
    """
    in_loop = keys.number("loop.start") <= index < keys.number("loop.end")
    return keys.number("loop.count" if in_loop else "num_loops") or 1


def _is_sparse(keys: Keys, rules: Architecture, index: int, window: int) -> bool:
    """Return whether a block uses sparse attention. Follows `llama_model::create_memory` in src/llama-model.cpp."""
    match rules.sparse if keys.number("attention.indexer.top_k") else None:
        case "dsa":  # its MTP blocks attend densely
            return not window and index < keys.number("block_count") - keys.number("nextn_predict_layers")
        case "msa":
            return index >= keys.number("leading_dense_block_count")
        case "dsv4":
            return bool(keys.number("attention.compress_ratios", 0, index))
        case None:
            return False
    return True


def _index_length(keys: Keys, rules: Architecture, index: int) -> int:
    """Return the values that a block's indexer caches for each token, or 0 if it has no indexer.

    Follows the constructors in src/llama-kv-cache-{dsa,msa,dsv4}.cpp and src/llama-memory-hybrid-idx.cpp.
    """
    length = keys.number("attention.indexer.key_length")
    if rules.sparse == "dsv4":
        return length if keys.number("attention.compress_ratios", 0, index) == 4 else 0
    # In GLM 5.2, recognised by its context length, three blocks in four reuse the last indexer's choice of tokens:
    # src/models/glm-dsa.cpp.
    shares = keys.architecture == "glm-dsa" and keys.number("context_length") >= 2**20
    in_trunk = index < keys.number("block_count") - keys.number("nextn_predict_layers")
    own = not shares or index < 2 or index % 4 == 2
    if rules.indexer_types and in_trunk and not keys.number("attention.indexer.types", own, index):
        return 0
    return length * {"kpool": 3, "qsa": 2}.get(rules.sparse or "", 1)  # with the pool's key, and a gate


def _ngram_state_size(keys: Keys, index: int) -> int:
    """Return the bytes of a block's n-gram state. Follows `llama_hparams::ple_conv_state` in src/llama-hparams.cpp."""
    layers = keys.get("ple.layers")
    if not isinstance(layers, tuple | list) or index not in layers:
        return 0
    width = keys.number("hyper_connection.count") * keys.number("embedding_length")
    return 4 * max(keys.number("ple.conv_kernel") - 1, 0) * keys.number("ple.ngram_size") * width


def _head_length(keys: Keys, part: str, heads: int, slides: bool) -> int:
    first_heads = keys.number("attention.head_count") or heads or 1
    length = keys.number(f"attention.{part}_length", keys.number("embedding_length") // first_heads)
    return keys.number(f"attention.{part}_length_swa", length) if slides else length


def _is_recurrent(keys: Keys, rules: Architecture, index: int, kv_heads: int) -> bool:
    """Return whether a block has a recurrent state. Follows each architecture's `load_arch_hparams` in src/models."""
    match rules.recurrent:
        case "headless":
            return not kv_heads
        case "bare":
            return not kv_heads and not keys.number("feed_forward_length", 0, index)
        case "interval":
            between = (index + 1) % (keys.number("full_attention_interval") or rules.interval) != 0
            return bool(keys.number("attention.recurrent_layers", between, index))
    return rules.recurrent is not None


def _window(keys: Keys, rules: Architecture, index: int, in_trunk: bool) -> int:
    """Return a block's sliding window, or 0. Follows `llama_hparams::set_swa_pattern` in src/llama-hparams.cpp."""
    trunk = keys.number("block_count") - keys.number("nextn_predict_layers")
    if rules.swa_period is None or rules.swa_blocks not in (None, trunk):
        return 0
    window = keys.number("attention.sliding_window", rules.fixed_window if rules.window is None else rules.window)
    window = window and (rules.fixed_window or window)
    pattern = keys.number("attention.sliding_window_pattern", rules.swa_period, index)
    if isinstance(keys.get("attention.sliding_window_pattern"), tuple | list):
        return window if pattern else 0
    full = pattern and index % pattern == (0 if rules.full_first else pattern - 1)
    return window if in_trunk and not full else 0


def _state_size(keys: Keys) -> int:
    """Return the bytes of one recurrent block's state: RWKV, short convolution, delta or linear attention, or Mamba.

    Follows `n_embd_r` and `n_embd_s` in src/llama-hparams.cpp.
    """
    n_embd, kernel = keys.number("embedding_length"), keys.number("ssm.conv_kernel")
    if head := keys.number("wkv.head_size"):
        return 4 * n_embd * (keys.number("token_shift_count", 2) + head)
    if cached := keys.number("shortconv.l_cache"):
        return 4 * n_embd * (cached - 1)
    if head := keys.number("kda.head_dim"):
        return 4 * keys.number("attention.head_count") * head * (3 * ((kernel or 4) - 1) + head)
    if keys.architecture == "minimax-01":
        return 4 * keys.number("attention.head_count") * _head_length(keys, "key", 0, False) ** 2
    inner, state = keys.number("ssm.inner_size"), keys.number("ssm.state_size")
    return 4 * (max(kernel - 1, 0) * (inner + 2 * keys.number("ssm.group_count") * state) + state * inner)
