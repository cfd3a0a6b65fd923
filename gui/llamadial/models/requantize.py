"""The layout that a model would have in another quant. Follows `llama_tensor_get_type` in src/llama-quant.cpp."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import lru_cache

import msgspec

from llamadial.errors import UserError
from llamadial.models.layout import Layout, kept_with_layout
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
_BYTES = {name: kind.size / kind.block for name, kind in TYPES.items()}  # for each value
_WIDEST_BLOCK = max(TYPES[kind].block for kind in _LADDER)
_NEAR_ENOUGH = 0.004  # of the published size


class _Matrix(msgspec.Struct, frozen=True, gc=False):
    """A tensor that gets quantised, with the facts about it that are the same in every quant."""

    position: int  # among the layout's tensors
    tensor: Tensor
    part: str


@lru_cache(maxsize=256)
def requantize(layout: Layout, quant: str) -> Layout:
    """Return the layout that llama-quantize would give. Publishers use their own mixes, so it is marked approximate."""
    if quant.upper() == layout.quant:
        return layout
    note = f"The size of {quant} is derived from the tensor shapes; a published file may differ by some percent."
    return layout.retyped(f"{family_of(layout.name)}-{quant}", quant.upper(), mixed_tensors(layout, {".": quant}), note)


def mixed_tensors(layout: Layout, mix: Mapping[str, str], size: int | None = None) -> tuple[Tensor, ...]:
    """Return the tensors, each in the quant or the type of the first pattern of `mix` that its name matches.

    With `size`, the types of their bulk are then changed so that all together take about that many bytes.
    """
    recipes = [(re.compile(pattern).search, _recipe(name)) for pattern, name in mix.items()]
    matrices, kinds = _matrices(layout), []
    for matrix in matrices:
        for matches, recipe in recipes:  # the last pattern matches every name
            if matches(matrix.tensor.name):
                kinds.append(_type_in(recipe, matrix, layout.n_blocks))
                break
    if size:
        _resize(matrices, kinds, size - layout.size_bytes + sum(matrix.tensor.size for matrix in matrices), size)
    tensors = list(layout.tensors)
    for matrix, kind in zip(matrices, kinds, strict=True):
        tensors[matrix.position] = Tensor(matrix.tensor.name, matrix.tensor.shape, kind)
    return tuple(tensors)


def _resize(matrices: Sequence[_Matrix], kinds: list[str], wanted_size: int, whole_size: int) -> None:
    """Change `kinds` so that the matrices take about `wanted_size` bytes.

    The routed experts or, in a dense model, the blocks' matrices alternate between the two types whose sizes are
    nearest. That stands in for a publisher's mix of which only the size is known.
    """
    sizes = [matrix.tensor.values * _BYTES[kind] for matrix, kind in zip(matrices, kinds, strict=True)]
    if abs(missing := wanted_size - sum(sizes)) <= _NEAR_ENOUGH * whole_size:
        return
    has_experts = any(matrix.tensor.is_expert for matrix in matrices)
    bulk = {
        index: tensor.values
        for index, tensor in enumerate(matrix.tensor for matrix in matrices)
        if tensor.is_expert == has_experts and tensor.block is not None and not tensor.shape[0] % _WIDEST_BLOCK
    }
    wanted = (missing + sum(sizes[index] for index in bulk)) / max(sum(bulk.values()), 1)
    above = min(max(bisect_left(_LADDER, wanted, key=_BYTES.__getitem__), 1), len(_LADDER) - 1)
    smaller, larger = _LADDER[above - 1 : above + 1]
    between, owed = (_BYTES[smaller] + _BYTES[larger]) / 2, 0.0
    for index, values in bulk.items():
        owed += values * wanted
        kinds[index] = larger if owed >= values * between else smaller
        owed -= values * _BYTES[kinds[index]]


def _recipe(name: str) -> QuantRecipe:
    """Return the recipe of a quant. A type that is also a quant's name, such as q8_0, stands for that quant."""
    if name in TYPES and name.upper() not in RECIPES:
        return QuantRecipe(-1, name)
    if (nearest := nearest_quant(name)) is None:
        raise UserError(f"“{name}” is not a quant whose size can be worked out.")
    return RECIPES[nearest]


@kept_with_layout
def _matrices(layout: Layout) -> tuple[_Matrix, ...]:
    """Return the tensors that get quantised. Follows `tensor_allows_quantization`.

    Experts that were trained as MXFP4 are left out, since every quant publishes them as that.
    """
    tied = all(tensor.name != "output.weight" for tensor in layout.tensors)
    matrices = []
    for position, tensor in enumerate(layout.tensors):
        if len(tensor.shape) < 2 or tensor.type in ("mxfp4", "i32") or tensor.values <= tensor.shape[0]:
            continue
        if (part := _part_named(tensor.name)) is not None:
            part = "output" if part == "token_embd" and tied else part
            matrices.append(_Matrix(position, tensor, part))
    return tuple(matrices)


@lru_cache(maxsize=2**14)
def _part_named(name: str) -> str | None:
    """Return the key in a recipe's `parts` for a tensor, or None if its name keeps it from being quantised."""
    if not name.endswith("weight") or _NEVER_QUANTIZED.search(name):
        return None
    return _SAME_AS.get(found[0], found[0]) if (found := _PART.search(name)) else ""


def _type_in(recipe: QuantRecipe, matrix: _Matrix, n_blocks: int) -> str:
    """Return a matrix's type in a recipe.

    If the type's blocks do not divide its rows, follow `tensor_type_fallback`.
    """
    tensor = matrix.tensor
    part, row = "experts" if tensor.is_expert and "experts" in recipe.parts else matrix.part, tensor.shape[0]
    kind, _, where = recipe.parts.get(part, recipe.type).partition("/")
    if where and not _is_among(where, tensor.block or 0, n_blocks):
        kind = recipe.type
    if not row % TYPES[kind].block:
        return kind
    kind = "q8_0" if part == "output" else _NARROW.get(kind, "iq4_nl")
    return "f16" if row % TYPES[kind].block else kind


def _is_among(where: str, block: int, n_blocks: int) -> bool:
    """Return whether a block gets more bits: it is in the first 1/`where` or, for `ends`, chosen by `use_more_bits`."""
    if where != "ends":
        return block < n_blocks // int(where)
    return not n_blocks // 8 <= block < 7 * n_blocks // 8 or (block - n_blocks // 8) % 3 == 2
