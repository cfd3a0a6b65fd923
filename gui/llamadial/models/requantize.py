"""The layout that a model would have in another quant, after `llama_tensor_get_type` in src/llama-quant.cpp."""

import re
from dataclasses import replace
from functools import lru_cache

from llamadial.errors import UserError
from llamadial.models.blocks import block_index, is_expert
from llamadial.models.layout import Layout
from llamadial.models.quants import RECIPES, QuantRecipe, family_of, nearest_quant
from llamadial.models.tensors import TYPES, Tensor

_NEVER_QUANTIZED = re.compile(
    r"_norm|ffn_gate_inp|pos_embd|token_types|conv|altup|laurel|per_layer_model_proj|time_mix_(first|[wavg][012]|lerp)"
)
_PART = re.compile(r"token_embd|^output\.|attn_(qkv|kv_b|[qkv](?=\.)|output)|ffn_(down|gate|up)")
_SAME_AS = {"output.": "output", "attn_qkv": "attn_v", "attn_kv_b": "attn_v"}
_NARROW = {"q2_k": "q4_0", "q3_k": "q4_0", "q4_k": "q5_0", "q5_k": "q5_1", "q6_k": "q8_0"}


@lru_cache(maxsize=256)
def requantize(layout: Layout, quant: str) -> Layout:
    """The layout that llama-quantize would give. Publishers use their own mixes, so it is marked approximate."""
    if quant.upper() == layout.quant:
        return layout
    if (nearest := nearest_quant(quant)) is None:
        raise UserError(f"“{quant}” is not a quant whose size can be worked out.")
    tied = all(tensor.name != "output.weight" for tensor in layout.tensors)
    note = f"The size of {quant} is derived from the tensor shapes; a published file may differ by some percent."
    return replace(
        layout,
        name=f"{family_of(layout.name)}-{quant}",
        quant=quant.upper(),
        tensors=tuple(_quantized(tensor, RECIPES[nearest], layout.n_blocks, tied) for tensor in layout.tensors),
        approximate=(*layout.approximate, note),
    )


def _quantized(tensor: Tensor, recipe: QuantRecipe, n_blocks: int, tied: bool) -> Tensor:
    """After `tensor_allows_quantization` and `tensor_type_fallback`."""
    is_matrix = tensor.values > tensor.shape[0] and tensor.name.endswith("weight")
    # Experts that were trained as MXFP4 are published as that in every quant.
    if not is_matrix or tensor.type == "mxfp4" or _NEVER_QUANTIZED.search(tensor.name):
        return tensor
    part = _SAME_AS.get(found[0], found[0]) if (found := _PART.search(tensor.name)) else ""
    if part == "token_embd" and tied:
        part = "output"
    elif "experts" in recipe.parts and is_expert(tensor):
        part = "experts"
    kind, _, where = recipe.parts.get(part, recipe.type).partition("/")
    if where and not _is_among(where, block_index(tensor) or 0, n_blocks):
        kind = recipe.type
    if tensor.shape[0] % TYPES[kind].block:
        kind = "q8_0" if part == "output" else _NARROW.get(kind, "iq4_nl")
    return Tensor(tensor.name, tensor.shape, "f16" if tensor.shape[0] % TYPES[kind].block else kind)


def _is_among(where: str, block: int, n_blocks: int) -> bool:
    """After `use_more_bits`."""
    if where != "ends":
        return block < n_blocks // int(where)
    return not n_blocks // 8 <= block < 7 * n_blocks // 8 or (block - n_blocks // 8) % 3 == 2
