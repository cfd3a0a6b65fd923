"""The layout that a model would have in another quant, after `llama_tensor_get_type` in src/llama-quant.cpp."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from llamadial.errors import UserError
from llamadial.models.blocks import block_index, is_expert
from llamadial.models.layout import Layout
from llamadial.models.quants import RECIPES, QuantRecipe, family_of, nearest_quant
from llamadial.models.tensors import TYPES, Tensor

_NEVER_QUANTIZED = re.compile(
    r"_norm|ffn_gate_inp|pos_embd|token_types|conv|altup|laurel|per_layer_model_proj|time_mix_(first|[wavg][012]|lerp)"
    r"|loop_"
)
_PART = re.compile(r"token_embd|^output\.|attn_(qkv|kv_b|[qkv](?=\.)|output)|ffn_(down|gate|up)")
_SAME_AS = {"output.": "output", "attn_qkv": "attn_v", "attn_kv_b": "attn_v"}
_NARROW = {"q2_k": "q4_0", "q3_k": "q4_0", "q4_k": "q5_0", "q5_k": "q5_1", "q6_k": "q8_0"}
# The types that publishers' own mixes are mostly made of, from small to large.
_LADDER = ("iq1_s", "iq1_m", "iq2_xxs", "iq2_xs", "iq3_xxs", "iq3_s", "iq4_xs", "q4_k", "q5_k", "q6_k", "q8_0", "bf16")
_LADDER_BYTES = [TYPES[kind].size / TYPES[kind].block for kind in _LADDER]  # for each value
_WIDEST_BLOCK = max(TYPES[kind].block for kind in _LADDER)
_NEAR_ENOUGH = 0.004  # of the published size


@lru_cache(maxsize=256)
def requantize(layout: Layout, quant: str) -> Layout:
    """Return the layout that llama-quantize would give. Publishers use their own mixes, so it is marked approximate."""
    if quant.upper() == layout.quant:
        return layout
    note = f"The size of {quant} is derived from the tensor shapes; a published file may differ by some percent."
    return replace(
        layout,
        name=f"{family_of(layout.name)}-{quant}",
        quant=quant.upper(),
        tensors=mixed_tensors(layout, {".": quant}),
        approximate=(*layout.approximate, note),
    )


def mixed_tensors(layout: Layout, mix: Mapping[str, str]) -> tuple[Tensor, ...]:
    """Return the tensors, each in the quant or the type of the first pattern of `mix` that its name matches."""
    recipes = [(re.compile(pattern).search, _recipe(name)) for pattern, name in mix.items()]
    tied = all(tensor.name != "output.weight" for tensor in layout.tensors)
    tensors = list(layout.tensors)
    for index, tensor in enumerate(tensors):
        if _is_quantizable(tensor):
            recipe = next(recipe for matches, recipe in recipes if matches(tensor.name))
            tensors[index] = Tensor(tensor.name, tensor.shape, _type_in(recipe, tensor, layout.n_blocks, tied))
    return tuple(tensors)


def resized_tensors(tensors: Sequence[Tensor], size: int) -> tuple[Tensor, ...]:
    """Return the tensors with the types of their bulk changed so that all together take about `size` bytes.

    The bulk is the routed experts or, in a dense model, the blocks' matrices. They alternate between the two types
    whose sizes are nearest, which stands in for a publisher's mix of which only the size is known.
    """
    resized = list(tensors)
    missing = size - sum(tensor.size for tensor in tensors)
    if abs(missing) <= _NEAR_ENOUGH * size:
        return tuple(resized)
    has_experts = any(map(is_expert, tensors))
    bulk = {
        index: tensor.values
        for index, tensor in enumerate(tensors)
        if (is_expert(tensor) if has_experts else tensor.name.startswith("blk."))
        and _is_quantizable(tensor)
        and not tensor.shape[0] % _WIDEST_BLOCK
    }
    wanted = (missing + sum(tensors[index].size for index in bulk)) / max(sum(bulk.values()), 1)
    larger = min(max(bisect_left(_LADDER_BYTES, wanted), 1), len(_LADDER) - 1)
    between, owed = (_LADDER_BYTES[larger - 1] + _LADDER_BYTES[larger]) / 2, 0.0
    for index, values in bulk.items():
        owed += values * wanted
        rung = larger if owed >= values * between else larger - 1
        owed -= values * _LADDER_BYTES[rung]
        resized[index] = Tensor(tensors[index].name, tensors[index].shape, _LADDER[rung])
    return tuple(resized)


def _recipe(name: str) -> QuantRecipe:
    """Return the recipe of a quant. A type that is also a quant's name, such as q8_0, stands for that quant."""
    if name in TYPES and name.upper() not in RECIPES:
        return QuantRecipe(-1, name)
    if (nearest := nearest_quant(name)) is None:
        raise UserError(f"“{name}” is not a quant whose size can be worked out.")
    return RECIPES[nearest]


def _is_quantizable(tensor: Tensor) -> bool:
    """After `tensor_allows_quantization`. Experts that were trained as MXFP4 are published as that in every quant."""
    if len(tensor.shape) < 2 or tensor.type in ("mxfp4", "i32"):
        return False
    return _part_named(tensor.name) is not None and tensor.values > tensor.shape[0]


@lru_cache(maxsize=2**14)
def _part_named(name: str) -> str | None:
    """Return the key in a recipe's `parts` for a tensor, or None if its name keeps it from being quantised."""
    if not name.endswith("weight") or _NEVER_QUANTIZED.search(name):
        return None
    return _SAME_AS.get(found[0], found[0]) if (found := _PART.search(name)) else ""


def _type_in(recipe: QuantRecipe, tensor: Tensor, n_blocks: int, tied: bool) -> str:
    """With the fallback of `tensor_type_fallback` for rows that the type's blocks do not divide."""
    part = _part_named(tensor.name) or ""
    if part == "token_embd" and tied:
        part = "output"
    elif "experts" in recipe.parts and is_expert(tensor):
        part = "experts"
    kind, _, where = recipe.parts.get(part, recipe.type).partition("/")
    if where and not _is_among(where, block_index(tensor) or 0, n_blocks):
        kind = recipe.type
    if tensor.shape[0] % TYPES[kind].block:
        kind = "q8_0" if part == "output" else _NARROW.get(kind, "iq4_nl")
    return "f16" if tensor.shape[0] % TYPES[kind].block else kind


def _is_among(where: str, block: int, n_blocks: int) -> bool:
    """After `use_more_bits`."""
    if where != "ends":
        return block < n_blocks // int(where)
    return not n_blocks // 8 <= block < 7 * n_blocks // 8 or (block - n_blocks // 8) % 3 == 2
