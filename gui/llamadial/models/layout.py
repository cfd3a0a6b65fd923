"""A model as the estimate sees it: its tensors and dimensions, without the weights."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from llamadial.base.files import reason
from llamadial.base.host import on_host
from llamadial.base.units import MIB, size_text
from llamadial.errors import UserError
from llamadial.models.architectures import ARCHITECTURES, Architecture
from llamadial.models.blocks import Block, Keys, blocks_of, retyped_blocks, rules_for
from llamadial.models.gguf import MAX_TENSORS, Header, shard_paths
from llamadial.models.header_cache import kept_header
from llamadial.models.quants import quant_by_content, quant_of, stem_of
from llamadial.models.tensors import Tensor

P = ParamSpec("P")
T = TypeVar("T")
_KEPT_RESULTS = 1024  # of one function, for one layout


@dataclass(frozen=True, eq=False)
class Layout:
    """A model's tensors and dimensions. Make one with `layout_of`. It is hashed by identity, to keep caches fast."""

    name: str
    architecture: str
    quant: str
    n_blocks: int  # MTP blocks included
    n_mtp: int
    n_ctx_train: int
    n_embd: int
    n_vocab: int
    n_experts: int
    n_experts_used: int
    metadata: Mapping[str, Any] = field(repr=False)
    tensors: tuple[Tensor, ...] = field(repr=False)
    approximate: tuple[str, ...] = ()  # a sentence for each reason why figures from it are not exact

    @cached_property
    def keys(self) -> Keys:
        return Keys(self.metadata, self.name)

    @cached_property
    def rules(self) -> Architecture:
        return rules_for(self.keys)

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        return blocks_of(self.keys, self.tensors)

    @cached_property
    def size_bytes(self) -> int:
        """The size of all tensors. The files are longer by their headers."""
        return sum(tensor.size for tensor in self.tensors)

    @cached_property
    def n_params(self) -> int:
        return sum(tensor.values for tensor in self.tensors)

    @cached_property
    def is_moe(self) -> bool:
        return any(block.expert_size for block in self.blocks)

    @cached_property
    def per_layer_width(self) -> int:
        """The width of the per-layer embeddings that Gemma's small models add for each token, over all blocks."""
        projected = any(tensor.name == "per_layer_model_proj.weight" for tensor in self.tensors)
        return self.n_blocks * self.keys.number("embedding_length_per_layer_input") if projected else 0

    @cached_property
    def extra_streams(self) -> int:
        """How many more embedding-wide tensors a block holds: two for each extra hyper-connection or AltUp stream."""
        altup = 4 if "altup_router.weight" in self.blocks[0].tensors else 0
        return 2 * max((self.keys.number("hyper_connection.count") or altup) - 1, 0)

    @cached_property
    def shares_caches(self) -> bool:
        """Whether some blocks attend to the cache of an earlier one."""
        return {block.owns_cache for block in self.blocks if block.heads} == {False, True}

    @cached_property
    def has_logits(self) -> bool:
        """Whether the model computes logits, which encoders do not."""
        return self.rules.cache or any(tensor.name == "output.weight" for tensor in self.tensors)

    @cached_property
    def widest_values(self) -> tuple[int, int]:
        """The KV heads and the value length of the block with the widest V."""
        return max(((block.kv_heads, block.value_length) for block in self.blocks), key=math.prod, default=(0, 0))

    @property
    def has_mtp(self) -> bool:
        return self.n_mtp > 0 and bool(self.blocks[-1].tensors)

    @cached_property
    def draft_method(self) -> str | None:
        """The --spec-type that this file is made for, without `draft-`; None for a plain model.

        Follows `common_speculative_types_from_gguf` in common/speculative.cpp.
        """
        if self.architecture == "dflash":
            return "dspark" if any(tensor.name == "markov_w1.weight" for tensor in self.tensors) else "dflash"
        return "eagle3" if self.architecture == "eagle3" else "mtp" if self.has_mtp else None

    @property
    def is_sidecar(self) -> bool:
        """Whether it can only draft for another model: it has no main blocks of its own."""
        if self.draft_method == "mtp":
            return self.n_mtp == self.n_blocks or not self.blocks[0].tensors
        return self.draft_method is not None

    @property
    def is_projector(self) -> bool:
        return self.architecture == "clip"

    def retyped(self, name: str, quant: str, tensors: tuple[Tensor, ...], *approximate: str) -> "Layout":
        """Return the layout with the same tensors in other types, and with further reasons why it is approximate."""
        other = replace(self, name=name, quant=quant, tensors=tensors, approximate=(*self.approximate, *approximate))
        vars(other).update(blocks=retyped_blocks(self.blocks, tensors), n_params=self.n_params)
        return other


def kept_with_layout(function: Callable[Concatenate[Layout, P], T]) -> Callable[Concatenate[Layout, P], T]:
    """Cache a function's results for as long as its layout lives. `lru_cache` would keep hundreds of layouts alive."""
    memos: WeakKeyDictionary[Layout, dict[object, T]] = WeakKeyDictionary()

    @wraps(function)
    def remembering(layout: Layout, /, *args: P.args, **kwargs: P.kwargs) -> T:
        memo, key = memos.get(layout), (args, *kwargs.items())
        if memo is None or len(memo) > _KEPT_RESULTS:
            memo = memos[layout] = {}
        if (found := memo.get(key)) is None:
            found = memo[key] = function(layout, *args, **kwargs)
        return found

    return remembering


def layout_of(headers: Sequence[Header], name: str, approximate: tuple[str, ...] = ()) -> Layout:
    """Return the layout of the model whose shards have these headers. `name` is a file's name, or any title."""
    metadata = headers[0].metadata
    tensors = tuple(tensor for header in headers for tensor in header.tensors)
    keys = Keys(metadata, name)
    n_blocks, n_mtp = keys.number("block_count"), keys.number("nextn_predict_layers")
    if not tensors or (not n_blocks and keys.architecture != "clip"):
        raise UserError(f"{name} is not a model: it has no {'blocks' if tensors else 'tensors'}.")
    if n_mtp > n_blocks:
        raise keys.damaged("it has more MTP blocks than blocks")
    layout = Layout(
        name=stem_of(name),
        architecture=keys.architecture,
        quant=quant_of(name) or quant_by_content(metadata, tensors),
        n_blocks=n_blocks,
        n_mtp=n_mtp,
        n_ctx_train=keys.number("context_length"),
        n_embd=keys.number("embedding_length"),
        n_vocab=next((tensor.shape[-1] for tensor in tensors if tensor.name == "token_embd.weight"), 0),
        n_experts=keys.number("expert_count"),
        n_experts_used=keys.number("expert_used_count"),
        metadata=metadata,
        tensors=tensors,
        approximate=(*approximate, *_approximation_notes(keys.architecture)),
    )
    if layout.blocks and not layout.n_ctx_train:  # building the blocks also checks every key that they read
        raise keys.damaged("it states no context length")
    return layout


@on_host
def load_layout(path: Path) -> Layout:
    """Return the layout of the model that `path` is, or is a shard of. Unchanged files are not read again."""
    stamps = []
    for shard in shard_paths(path):
        try:
            status = shard.stat()
        except OSError as error:
            raise UserError(f"Cannot read {shard}: {reason(error)}.") from error
        except ValueError as error:
            raise UserError(f"{str(shard)!r} is not a path.") from error
        stamps.append((shard.absolute(), status.st_size, status.st_mtime_ns))
    return _load(tuple(stamps))


@lru_cache(maxsize=64)
def _load(stamps: tuple[tuple[Path, int, int], ...]) -> Layout:
    name = stamps[0][0].name
    headers: list[Header] = []
    missing = n_tensors = 0
    for path, size, _ in stamps:
        headers.append(kept_header(path))
        missing += max(headers[-1].file_size - size, 0)
        n_tensors += len(headers[-1].tensors)
        if n_tensors > MAX_TENSORS:
            raise UserError(f"The shards of {name} hold more than the limit of {MAX_TENSORS:,} tensors.")
    if headers[0].metadata.get("split.count", 0) not in (0, len(headers)):
        raise UserError(f"{name} is one shard of a split model, and the others cannot be found from its name.")
    unfinished = f"{name} lacks its last {size_text(max(missing / MIB, 1))}, and will not load until it is complete."
    return layout_of(headers, name, (unfinished,) if missing else ())


def _approximation_notes(architecture: str) -> tuple[str, ...]:
    if architecture not in ARCHITECTURES:
        return (f"The architecture “{architecture}” is not known, so its cache is a guess from the header.",)
    part = ARCHITECTURES[architecture].unmodelled
    return (f"The {part} of {architecture} models is not counted.",) if part else ()
