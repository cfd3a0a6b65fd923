"""What quantisation costs: the mean KL divergence from the unquantised model. docs/quality.md gives the method."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import msgspec

from llamadial.base.stored import resource
from llamadial.fit.memory.attention import CACHE_TYPES
from llamadial.models.layout import Layout, kept_with_layout
from llamadial.models.tensors import TYPES

Word = Literal["negligible", "slight", "noticeable", "heavy"]
Part = Literal["attention", "feed-forward", "output", "embedding"]

# each word's upper limit
WORDS: dict[Word, float] = {"negligible": 0.01, "slight": 0.05, "noticeable": 0.2, "heavy": math.inf}
MEANING = (
    "Loss is the estimated mean KL divergence from the unquantised model, for weights and cache together. "
    "It compares files of one model, never two models."
)
_WEIGHTS_SPREAD, _CACHE_SPREAD = 2.5, 4.0  # factors to each side; each range holds five in six reported figures
_BROKEN = 5.0  # the loss of a model whose perplexity has risen from under ten to over a thousand
_REFERENCE_PARAMS = 27e9
_LOSSLESS_BITS = 16
_FEWEST_PARAMS, _MOST_PARAMS = 0.3e9, 30e9  # nothing smaller has been reported, and larger models gain no more
_SHARES = 0.6, 0.4  # K's and V's shares of the cache's loss; an error in a key passes through the softmax


class Constants(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    noise: dict[str, float]
    size_power: float
    active_part: float
    floor: float
    moe_floor: float
    attention: float
    output: float
    embedding: float
    cache: float


class Family(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str = ""
    architecture: str = ""
    blocks: int | None = None
    least_b: float = 0
    gain: float = 1
    power: float = 1
    fragile_cache: float = 1
    least_key_bits: float = 0
    native: str | None = None

    def divergence(self, usual: float) -> float:
        return self.gain * math.pow(usual, self.power)


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    fitted: Constants
    families: tuple[Family, ...]


_TABLE = resource("quality.yaml", _Table)
CONSTANTS = _TABLE.fitted


class Weights(NamedTuple):
    """The facts about a file's weights from which its loss is estimated."""

    params: float
    active_params: float
    used: Mapping[tuple[Part, str, float], float]  # how many weights one token uses, by part, type and bits per weight


@dataclass(frozen=True, slots=True)
class Quality:
    low: float
    mid: float
    high: float
    loss: float  # `mid` on the scale of most models. Some families' figures run far higher for the same damage
    family: str = ""  # the name of such a family
    fragile: str = ""  # the name of the model's family, if that is known to suffer from these cache types

    @property
    def word(self) -> Word:
        return _word(float(self.figure))

    @property
    def figure(self) -> str:
        """The number that is shown beside the word, and from which the word follows."""
        return f"{self.loss:.2g}"

    @property
    def text(self) -> str:
        """The word and the figure together, such as `slight (0.014)`."""
        return f"{self.word} ({self.figure})" if self.loss else "none"

    @property
    def meaning(self) -> str:
        likely = f"{self.low:.2g} to {self.high:.2g}"
        if not self.family:
            return f"{MEANING} Likely {likely}."
        return (
            f"{MEANING} {self.family} measures far higher than other models for the same damage, likely {likely} here, "
            "so its loss is given on their scale."
        )

    def as_json(self) -> dict[str, object]:
        kld = {name: round(getattr(self, name), 6) for name in ("low", "mid", "high")}
        return {"kld": kld, "loss": float(self.figure), "word": self.word}


@kept_with_layout
def quality_of(model: Layout, cache_types: tuple[str, str] = ("f16", "f16")) -> Quality:
    """Return the estimated loss of a file with these K and V cache types."""
    family, weights = family_in(model), weights_of(model)
    of_weights = weights_divergence(weights, CONSTANTS)
    has_cache = any(block.owns_cache for block in model.blocks)
    of_cache = cache_divergence(weights, cache_types, CONSTANTS) if has_cache else 0
    if broken := _bits(cache_types[0]) < family.least_key_bits:
        of_cache = _BROKEN
    parts = (family.divergence(of_weights), _WEIGHTS_SPREAD), (family.divergence(of_cache), _CACHE_SPREAD)
    low, mid, high = (sum(part * math.pow(spread, side) for part, spread in parts) for side in (-1, 0, 1))
    loss, suffers = of_weights + of_cache * family.fragile_cache, broken or (of_cache > 0 and family.fragile_cache > 1)
    return Quality(low, mid, high, loss, family.name if family.gain != 1 else "", family.name if suffers else "")


def word_for(model: Layout, divergence: float) -> Word:
    """Return the word for a measured divergence, allowing for families whose figures run high."""
    family = family_in(model)
    return _word(math.pow(divergence / family.gain, 1 / family.power))


def _word(loss: float) -> Word:
    return next(word for word, below in WORDS.items() if loss < below)


def family_in(model: Layout) -> Family:
    for family in _TABLE.families:
        alike = family.architecture == model.architecture and family.blocks in (None, model.n_blocks - model.n_mtp)
        if alike and model.n_params >= family.least_b * 1e9:
            return family
    return Family()


@kept_with_layout
def weights_of(model: Layout) -> Weights:
    routed = min(model.n_experts_used / model.n_experts, 1) if model.n_experts_used and model.n_experts else 1
    tied, native = all(tensor.name != "output.weight" for tensor in model.tensors), family_in(model).native
    output, n_main = "token_embd.weight" if tied else "output.weight", model.n_blocks - model.n_mtp
    used: dict[tuple[Part, str, float], int] = defaultdict(int)
    params = active = 0
    for tensor in model.tensors:
        values, block = tensor.values, tensor.block
        if len(tensor.shape) < 2 or not values or (block or 0) >= n_main:
            continue  # MTP blocks only draft, and the model checks what they say
        met = round(values * routed) if tensor.is_expert else values
        params, active = params + values, active + met
        kind, bits = tensor.type, _LOSSLESS_BITS if tensor.type == native else _bits_per_value(tensor.size, values)
        if "token_embd" in tensor.name:
            used["embedding", kind, bits] += met
        if tensor.name == output:
            used["output", kind, bits] += met
        elif block is not None:
            used["feed-forward" if ".ffn_" in tensor.name else "attention", kind, bits] += met
    return Weights(params, active, dict(used))


@lru_cache(maxsize=1024)
def _bits_per_value(size: int, values: int) -> float:
    """Return a tensor's bits for each value. Rounding to decimals is slow, and most tensors repeat in every block."""
    return round(8 * size / values, 2)


def weights_divergence(weights: Weights, constants: Constants) -> float:
    """Return the KL divergence that quantising these weights causes.

    Rounding errors are independent, so each tensor adds its type's noise, weighted by its share of a token's
    arithmetic.
    """
    counts = {"attention": constants.attention, "output": constants.output, "feed-forward": 1}
    noise = embedding_noise = total = embeddings = 0.0
    for (part, kind, bits), values in weights.used.items():
        if part == "embedding":
            embedding_noise += values * _noise(kind, bits, constants)
            embeddings += values
        else:
            noise += values * counts[part] * _noise(kind, bits, constants)
            total += values * counts[part]
    noise = noise / (total or 1) + constants.embedding * embedding_noise / (embeddings or 1)
    return _floor(weights, constants) + noise * _sensitivity(weights, constants) if noise else 0


def cache_divergence(weights: Weights, cache_types: tuple[str, str], constants: Constants) -> float:
    divergence = 0.0
    for name, share in zip(cache_types, _SHARES, strict=True):
        if noise := _noise(name, _bits(name), constants):
            rounding = constants.cache * noise * _sensitivity(weights, constants)
            divergence += share * (_floor(weights, constants) / 2 + rounding)
    return divergence


def _bits(cache_type: str) -> float:
    kind = CACHE_TYPES.get(cache_type, CACHE_TYPES["f16"])
    return 8 * kind.size / kind.block


def _floor(weights: Weights, constants: Constants) -> float:
    return constants.moe_floor if weights.active_params < weights.params else constants.floor


def _sensitivity(weights: Weights, constants: Constants) -> float:
    params = weights.params * math.pow(weights.active_params / (weights.params or 1), constants.active_part)
    return math.pow(min(max(params, _FEWEST_PARAMS), _MOST_PARAMS) / _REFERENCE_PARAMS, -constants.size_power)


def _noise(kind: str, bits: float, constants: Constants) -> float:
    if bits >= _LOSSLESS_BITS:
        return 0
    if kind in constants.noise:
        return constants.noise[kind]
    known = sorted((8 * TYPES[name].size / TYPES[name].block, noise) for name, noise in constants.noise.items())
    above = min(max(bisect_left(known, (bits, 0)), 1), len(known) - 1)
    (fewer, noisier), (more, quieter) = known[above - 1], known[above]
    return noisier * math.pow(quieter / noisier, (bits - fewer) / (more - fewer))
