"""The names of quants, in file names and in headers."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from llamadial.base.stored import resource
from llamadial.models.gguf import SHARD
from llamadial.models.tensors import Tensor


class QuantRecipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: int
    type: str
    parts: dict[str, str] = {}
    usual: bool = True


RECIPES = resource("quants.yaml", dict[str, QuantRecipe])
USUAL_QUANTS = tuple(name for name, recipe in RECIPES.items() if recipe.usual)

_QUANT = re.compile(
    r"(?<![a-z0-9])(?:i1-)?((?:UD-)?(?:[IT]?Q[1-8](?:_(?:K[A-Z]{0,2}|X{0,2}[SML]|NL|P|R?[0-9]))+"
    r"|B?F16|FP16|F32|(?:MX|NV)FP4(?:_MOE)?))(?![a-z0-9])",
    re.IGNORECASE,
)


def stem_of(filename: str) -> str:
    """Return a file's name without its shard number and extension."""
    return re.sub(r"\.gguf$", "", SHARD.sub("", filename), flags=re.IGNORECASE)


def quant_of(filename: str) -> str | None:
    """Return the quant that a file's name states, in capitals, such as `Q4_K_M` or `UD-Q4_K_XL`."""
    found: list[str] = _QUANT.findall(stem_of(filename))
    return found[-1].upper() if found else None


def family_of(filename: str) -> str:
    """Return a file's name without its quant, which all the quants of one model share."""
    stem = stem_of(filename)
    if not (found := list(_QUANT.finditer(stem))):
        return stem
    return (stem[: found[-1].start()].rstrip("-_. ") + stem[found[-1].end() :]).strip("-_. ")


def quant_by_content(metadata: Mapping[str, Any], tensors: Iterable[Tensor]) -> str:
    """Return the quant that a header states, or else the type that holds most of its weights."""
    for name, recipe in RECIPES.items():
        if recipe.id == metadata.get("general.file_type"):
            return name
    values: Counter[str] = Counter()
    for tensor in tensors:
        values[tensor.type] += tensor.values
    return values.most_common(1)[0][0].upper()


def nearest_quant(quant: str) -> str | None:
    """Return the quant in `RECIPES` that is most like a publisher's own, such as Q4_K_M for UD-Q4_K_XL."""
    name = quant.upper().removeprefix("UD-").replace("FP16", "F16").replace("Q8_K", "Q8_0")
    while name and name not in RECIPES and f"{name}_M" not in RECIPES:
        name = name.rpartition("_")[0]
    return None if not name else name if name in RECIPES else f"{name}_M"
