"""A slice of a model: a few of its blocks, with their real shapes and types, which can be timed before a download.

The vocabulary shrinks with the number of blocks, so that the output matrix keeps its share of the time.
"""

import math
from collections import defaultdict
from dataclasses import replace
from typing import Any

from llamadial.base.units import MIB
from llamadial.errors import UserError
from llamadial.fit.speed.costs import FITTED
from llamadial.fit.speed.traffic import experts_touched
from llamadial.models.blocks import Block
from llamadial.models.gguf import Header
from llamadial.models.layout import Layout, layout_of
from llamadial.models.tensors import TYPES, Tensor

ROUTER = "ffn_gate_inp.weight"
LEAST_VOCABULARY = 1024
_LEAST_BLOCKS = 3  # the last one's FFN runs for only one token of a prompt
_UNCACHED_BYTES = 384 * MIB  # a token must read this much to defeat the CPU's cache: several times the largest
_OF_EXPERTS = ("_exps", "ffn_gate_inp.weight", "ffn_gate_inp.bias", "exp_probs_b")  # these have a row for each expert
# llama.cpp insists on these, and a layout from the catalogue may lack them. None of them changes the speed.
_REQUIRED: dict[str, Any] = {
    "attention.layer_norm_rms_epsilon": 1e-6,
    "attention.layer_norm_epsilon": 1e-6,
    "embedding_length_per_layer_input": 0,
    "expert_gating_func": 1,
}


def slice_of(model: Layout, most_bytes: float, count: int | None = None) -> Layout:
    """Return the model's first blocks as a model of their own. A MoE loses experts if they would take too much room."""
    blocks = model.blocks[: model.n_blocks - model.n_mtp]
    count = count or _block_count(model, blocks, most_bytes)
    vocabulary = max(model.n_vocab * count // len(blocks) // 64 * 64, LEAST_VOCABULARY)
    ends = [_end_tensor(model, tensor, count, vocabulary) for tensor in model.tensors if tensor.block is None]
    if all(block.window for block in blocks[:count]):  # Gemma refuses factors that no block uses
        ends = [tensor for tensor in ends if tensor.name != "rope_freqs.weight"]
    return _assemble(model, model.architecture, _keys(model, count), ends, _with_usual_types(blocks, count), most_bytes)


def stand_in_slice(model: Layout, most_bytes: float) -> Layout:
    """Return a slice with the model's FFNs or experts but Llama's attention, for an architecture that cannot be
    sliced."""
    own, width = slice_of(model, most_bytes), model.n_embd
    tensors = {tensor.name.split(".", 2)[-1]: tensor for tensor in sorted(own.tensors, key=lambda one: one.size)}
    down = tensors.get("ffn_down_exps.weight" if own.is_moe else "ffn_down.weight")
    matrices = [one for name, one in tensors.items() if name.startswith(("attn_", "ssm_")) and len(one.shape) == 2]
    if not (down and matrices) or width % 64:
        raise UserError(f"The probe cannot make a slice of a model of the architecture {model.architecture}.")
    suffix, mixer = "_exps" if own.is_moe else "", max(matrices, key=lambda one: one.size).type
    up = tensors.get(f"ffn_up{suffix}.weight") or tensors.get(f"ffn_gate_up{suffix}.weight") or down
    block = [Tensor(f"{name}_norm.weight", (width,), "f32") for name in ("attn", "ffn")]
    block += [Tensor(f"attn_{name}.weight", (width, width), mixer) for name in ("q", "k", "v", "output")]
    block += [Tensor(f"ffn_{name}{suffix}.weight", (width, *down.shape[::2]), up.type) for name in ("gate", "up")]
    block += [Tensor(f"ffn_down{suffix}.weight", (down.shape[0], width, *down.shape[2:]), down.type)]
    keys = {"block_count": own.n_blocks, "context_length": own.n_ctx_train, "embedding_length": width}
    keys |= {"feed_forward_length": down.shape[0], "attention.head_count": width // 64}
    if own.is_moe:
        block.append(Tensor(ROUTER, (width, own.n_experts), "f32"))
        keys |= {"expert_count": own.n_experts, "expert_used_count": own.n_experts_used}
    ends = [tensor for tensor in own.tensors if tensor.name in ("token_embd.weight", "output.weight")]
    ends.append(Tensor("output_norm.weight", (width,), "f32"))
    return _assemble(own, "llama", _REQUIRED | keys, ends, [block] * own.n_blocks, most_bytes)


def without_last_ffn(piece: Layout) -> Layout:
    """Return the slice without its last FFN, which llama.cpp runs only for tokens whose logits are wanted."""
    last = f"blk.{piece.n_blocks - 1}.ffn_"
    return replace(piece, tensors=tuple(tensor for tensor in piece.tensors if not tensor.name.startswith(last)))


def distinct_tokens(piece: Layout, length: int) -> int:
    """Return how many different tokens make random routers choose as many experts as a real prompt does."""
    touched = experts_touched(piece, length, FITTED.usual.expert_evenness)
    if touched >= 1:
        return length
    return max(round(math.log(1 - touched) / math.log(1 - piece.n_experts_used / piece.n_experts)), 1)


def _block_count(model: Layout, blocks: tuple[Block, ...], most_bytes: float) -> int:
    """Return how many blocks a slice needs: one of each type and, within `most_bytes`, more than a CPU's cache
    holds."""
    firsts: dict[tuple[bool, ...], int] = {}
    for index, block in enumerate(blocks):
        firsts.setdefault((bool(block.heads), bool(block.state_size), bool(block.expert_size)), index)
    count, routed = min(max(_LEAST_BLOCKS, max(firsts.values()) + 1), len(blocks)), experts_touched(model, 1, 1)
    while count < len(blocks) and sum(block.size for block in blocks[: count + 1]) <= most_bytes:
        if sum(block.size - block.expert_size * (1 - routed) for block in blocks[:count]) >= _UNCACHED_BYTES:
            break
        count += 1
    return count


def _with_usual_types(blocks: tuple[Block, ...], count: int) -> list[list[Tensor]]:
    """Return the first blocks' tensors, with their types in the proportions of the whole model.

    Their own types would be untypical, since quants give the first blocks more bits.
    """
    alike: dict[object, list[Tensor]] = defaultdict(list)
    for name, tensor in (item for block in blocks for item in block.tensors.items()):
        alike[name, tensor.shape].append(tensor.changed(name=name))
    chosen = []
    for index, block in enumerate(blocks[:count]):
        quantile = (index + 0.5) / (count - 1) if index < count - 1 else 0.5
        choices = (
            sorted(alike[name, tensor.shape], key=lambda one: one.size) for name, tensor in block.tensors.items()
        )
        chosen.append([choice[int(quantile * len(choice))] for choice in choices])
    return chosen


def _end_tensor(model: Layout, tensor: Tensor, count: int, vocabulary: int) -> Tensor:
    """Return a tensor outside the blocks, cut to the slice's vocabulary and, in Gemma, to its per-layer embeddings."""
    sizes = {model.n_vocab: vocabulary}
    if tensor.name.startswith("per_layer_"):
        sizes[model.per_layer_width] = model.per_layer_width * count // model.n_blocks
    return tensor.changed(shape=tuple(sizes.get(size, size) for size in tensor.shape))


def _keys(model: Layout, count: int) -> dict[str, Any]:
    prefix, keys = f"{model.architecture}.", dict(_REQUIRED)
    for key, value in model.metadata.items():
        if key.startswith(prefix) and not isinstance(value, range):
            each_block = isinstance(value, tuple) and len(value) in (model.n_blocks, model.n_blocks - model.n_mtp)
            keys[key.removeprefix(prefix)] = value[:count] if each_block and "sections" not in key else value
    for key in "nextn_predict_layers", "attention.shared_kv_layers", "vocab_size":
        keys.pop(key, None)
    keys.setdefault("rope.dimension_sections", (model.keys.number("rope.dimension_count") // 2, 0, 0, 0))
    if sliding_head := keys.get("attention.key_length_swa"):
        keys.setdefault("rope.dimension_count_swa", min(keys.get("rope.dimension_count", sliding_head), sliding_head))
    keys.setdefault("expert_shared_count", int(any("_shexp" in tensor.name for tensor in model.tensors)))
    return keys | {"block_count": count}


def _assemble(
    model: Layout,
    architecture: str,
    keys: dict[str, Any],
    ends: list[Tensor],
    blocks: list[list[Tensor]],
    most_bytes: float,
) -> Layout:
    tensors = [one.changed(name=f"blk.{index}.{one.name}") for index, block in enumerate(blocks) for one in block]
    if model.is_moe:  # routers choose by the embedding, so both are of a type that can be filled with random numbers
        named = {tensor.name: tensor for tensor in ends}
        named.setdefault("output.weight", named["token_embd.weight"].changed(name="output.weight"))
        ends = [one.changed(type="f16") if name == "token_embd.weight" else one for name, one in named.items()]
        tensors = [one.changed(type="f32") if one.name.endswith(ROUTER) else one for one in tensors]
        experts = model.n_experts
        while sum(one.size for one in tensors) > most_bytes and not experts % 2 and experts >= 8 * model.n_experts_used:
            tensors, experts = [_with_half_the_experts(one, experts) for one in tensors], experts // 2
        keys = keys | {"expert_count": experts}
    if unknown := next((one.type for one in (*ends, *tensors) if one.type not in TYPES), None):
        raise UserError(f"The probe cannot write {model.name}’s tensors, whose {unknown} it does not know.")
    metadata = {"general.architecture": architecture, **{f"{architecture}.{key}": v for key, v in keys.items()}}
    return layout_of([Header(metadata, (*ends, *tensors))], f"slice-{model.name}")


def _with_half_the_experts(tensor: Tensor, experts: int) -> Tensor:
    if tensor.shape[-1] != experts or not any(part in tensor.name for part in _OF_EXPERTS):
        return tensor
    return tensor.changed(shape=(*tensor.shape[:-1], experts // 2))
