"""Groups a model's blocks by all that the cache and compute buffers depend on, so that each kind is priced once."""

from dataclasses import dataclass
from typing import NamedTuple

from llamadial.models.blocks import Block
from llamadial.models.layout import Layout, kept_with_layout


class Ffn(NamedTuple):
    """A block's routed experts, or else its dense FFN. Widths count f32 values for each token."""

    suffix: str  # of its tensors' names: "_exps" for experts, "" for a dense FFN
    gate: int  # 0 when it has none, or when one matrix gives both gate and up
    up: int
    product: int  # of gate times up; 0 when the activation works in place
    down: int  # 0 for a dense FFN, whose result is counted as a stream (see buffers.py)
    biased: bool  # the down matrix has a bias, which goes where the matrix goes
    followed: bool  # the block has further weights after it
    shared: int  # a shared expert's product, where it is too wide for the room between the streams


@dataclass(frozen=True, slots=True, eq=False)
class Kind:
    """What blocks with the same cache and compute sizes have in common. Widths count f32 values for each token."""

    block: Block  # the first of its kind
    inner: "Kind | None"  # set only for the first two and last two blocks: the same kind in the middle of the model
    projections: int  # freed once the queries have been computed from them
    queries: int  # allocated when attention starts
    attended: int  # attention's result
    recurrent: int  # the most that the recurrent step has allocated at once
    ffn: Ffn | None


@kept_with_layout
def kinds_of(model: Layout) -> tuple[Kind, ...]:
    """Return the kind of each block. Blocks of the same kind share one object."""
    seen: dict[tuple[object, ...], Kind] = {}
    kinds = []
    for index, block in enumerate(model.blocks):
        facts = *_attention_widths(model, block), _recurrent_width(model, block), _ffn_widths(model, block)
        cache: tuple[int, ...] = block.kv_heads, block.key_length, block.value_length, block.window, block.owns_cache
        cache += block.state_size, block.latent_length, block.sparse, block.index_length, block.ratio, block.passes
        kind = seen.setdefault((block.heads, *cache, *facts), Kind(block, None, *facts))
        if model.n_blocks >= 8 and not 2 <= index < model.n_blocks - 2:
            kind = seen.setdefault((kind,), Kind(block, kind, *facts))
        kinds.append(kind)
    return tuple(kinds)


def _rows(block: Block, name: str) -> int:
    tensor = block.tensors.get(f"{name}.weight")
    return (*tensor.shape, 1)[1] if tensor else 0


def _ffn_widths(model: Layout, block: Block) -> Ffn | None:
    """Return the widths of a block's FFN, or None if it has none.

    Follows `build_ffn` and `build_moe_ffn` in src/llama-graph.cpp.
    """
    for suffix, used in ("_exps", model.n_experts_used), ("", 1):
        if down := block.tensors.get(f"ffn_down{suffix}.weight"):
            inner, gate = down.shape[0], _rows(block, f"ffn_gate{suffix}")
            up = _rows(block, f"ffn_up{suffix}") or _rows(block, f"ffn_gate_up{suffix}")
            product = inner if gate or up > inner else 0
            # Gemma 3n keeps only the gate's largest values, which takes a second tensor of the gate's size.
            gate *= 2 if "altup_router.weight" in block.tensors else 1
            widths = used * gate, used * up, used * product, used * model.n_embd if suffix else 0
            followed = "ffn_down_shexp.weight" in block.tensors or "post_ffw_norm.weight" in block.tensors
            shared = _rows(block, "ffn_gate_shexp")
            biased = f"ffn_down{suffix}.bias" in block.tensors
            return Ffn(suffix, *widths, biased, followed, shared if 3 * shared > model.n_embd else 0)
    return None


def _attention_widths(model: Layout, block: Block) -> tuple[int, int, int]:
    """Return a block's `projections`, `queries` and `attended` widths, as `Kind` defines them.

    Follows the graphs in src/models/deepseek2.cpp and qwen35.cpp.
    """
    queries = block.heads * block.key_length
    if block.heads and not block.value_length:  # latent attention projects its queries twice, and then joins them
        projected = block.heads * model.keys.number("attention.key_length_mla")
        absorbed = block.heads * block.latent_length if block.key_length > block.latent_length else 0
        return (projected + absorbed) or queries, queries, block.heads * block.latent_length
    # with an output gate, this stays allocated beside the queries
    projected = _rows(block, "attn_q") if block.heads else 0
    attended = block.heads * block.value_length
    return (0, projected + queries, attended) if projected > queries else (queries, queries, attended)


def _recurrent_width(model: Layout, block: Block) -> int:
    """Return the width of a block's recurrent step. Fitted to recorded loads of Qwen3.5 and Mamba-2 skeletons."""
    if not block.state_size:
        return 0
    inner = model.keys.number("ssm.inner_size", model.n_embd)
    mixed = inner + 2 * model.keys.number("ssm.group_count") * model.keys.number("ssm.state_size")
    if projected := _rows(block, "ssm_in"):
        return projected + 2 * mixed + inner // 2
    return 2 * mixed + inner // 2
