"""What each device has to read and compute when tokens pass through the model. Sizes are bytes."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from llamadial.config.config import Config
from llamadial.fit.memory.auto_fit import fitted
from llamadial.fit.memory.context import Context
from llamadial.fit.memory.estimator import main_context
from llamadial.fit.memory.placement import Placement
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.costs import Costs
from llamadial.models.layout import Layout, kept_with_layout
from llamadial.models.tensors import TYPES

_NESTED_FROM = 256  # values in a block
_WIDE_FROM = 257  # values in a head


class Types(NamedTuple):
    """The share of a model's weights in each group of types that differ in their arithmetic."""

    nested: float  # K- and I-quants
    narrow: float  # under four bits
    lookup: float  # I-quants, and the narrow types
    unquantised: float

    def cpu_cost(self, costs: Costs) -> float:
        """Return a CPU's arithmetic for one value, relative to a plain quant's."""
        return (1 + (costs.cpu_nested - 1) * self.nested) * (1 + (costs.cpu_lookup - 1) * self.lookup)


class Weights(NamedTuple):
    """The weights on one device that tokens pass through."""

    dense: float  # without the output matrix
    experts: float  # all of them, used or not
    output: float
    dense_values: float
    expert_values: float
    output_values: float
    blocks: float  # the blocks that are on this device
    tensors: float  # of those blocks
    handovers: int  # for the host: the blocks on cards that leave part of their work to the CPU
    types: Types


class Cache(NamedTuple):
    """What attention takes on one device, for one token."""

    size: float = 0  # of the keys and values that it reads, were they at f16
    flops: float = 0
    scores: float = 0
    state: float = 0  # recurrent
    wide_flops: float = 0  # the part of `flops` that is in wide heads


class _Totals(NamedTuple):
    dense_density: float  # values in a byte
    expert_density: float
    output: int
    output_values: int
    tensors: tuple[int, ...]  # of each block
    types: Types


def running_context(scenario: Scenario, config: Config, estimate: Estimate) -> Context:
    """Return the main context as it will run, after any choices of --fit. The estimate must not be invalid."""
    config = config.effective() if config.env else config
    return main_context(scenario, (estimate.forecast and fitted(scenario, config)) or config)


def weights_of(context: Context) -> tuple[Weights, ...]:
    """Return the weights on each card and, last, on the host."""
    return _weights(context.scenario.model, context.placement)


def drafting_weights(draft: Context, main: Context) -> tuple[tuple[Weights, ...], float]:
    """Return the blocks that a draft runs, by device, and the size of the output matrix, which it may borrow."""
    model = draft.scenario.model
    output = _totals(model).output or _totals(main.scenario.model).output
    return _drafting_weights(model, draft.placement, draft.mtp or draft is main), output


def caches_of(context: Context, depth: float) -> list[Cache]:
    """Return attention's work on each card and, last, on the host, with `depth` tokens in the context.

    A cache counts on the device of its block, even under -nkvo.
    """
    sums = []
    for census in context.blocks:
        size = flops = scores = state = wide = 0.0
        for kind, count in census:
            block = kind.block
            cells = count * block.passes * min(depth, block.window or depth)
            size += cells * 2 * block.kv_heads * (block.key_length + block.value_length)
            own = cells * 2 * block.heads * (block.key_length + (block.value_length or block.key_length))
            flops += own
            wide += own if block.key_length >= _WIDE_FROM else 0
            scores += cells * block.heads
            state += count * block.state_size
        sums.append(Cache(size, flops, scores, state, wide))
    if not (shares := context.placement.shares):
        return sums
    on_cards = [sum(column) for column in zip(*sums[:HOST], strict=True)]
    return [*(Cache(*(share * amount for amount in on_cards)) for share in shares[:HOST]), sums[HOST]]


def cached_bytes(context: Context, cache: Cache) -> float:
    """Return the size of these keys and values at the types that they really have."""
    k, v = context.attention.k, context.attention.v
    return cache.size * (k.size / k.block + v.size / v.block) / 4


def experts_touched(model: Layout, tokens: float, evenness: float) -> float:
    """Return the share of a block's experts that any of these tokens is routed to.

    Some experts are far more popular than others; `evenness` is the shape of that gamma distribution.
    """
    if not 0 < model.n_experts_used < model.n_experts:
        return 1
    pull = (1 - model.n_experts_used / model.n_experts) ** (-1 / evenness) - 1
    return float(1 - (1 + tokens * pull) ** -evenness)


@kept_with_layout
def active_size(model: Layout) -> tuple[float, float]:
    """Return the bytes and the number of the weights that one token passes through."""
    totals, routed = _totals(model), experts_touched(model, 1, 1)
    blocks = model.blocks[: model.n_blocks - model.n_mtp] or model.blocks
    experts = sum(block.passes * block.expert_size for block in blocks)
    dense = sum(block.passes * block.size for block in blocks) - experts
    values = dense * totals.dense_density + experts * routed * totals.expert_density + totals.output_values
    return dense + experts * routed + totals.output, values


@kept_with_layout
def _weights(model: Layout, placement: Placement) -> tuple[Weights, ...]:
    totals, count = _totals(model), len(placement.weights)
    blocks, tensors, outputs, handovers = [0.0] * count, [0.0] * count, [0.0] * count, 0
    dense_again, experts_again = [0.0] * count, [0.0] * count  # what blocks in a loop read after their first pass
    for block, layer, own in zip(model.blocks, placement.layers, totals.tensors, strict=False):
        blocks[layer.device] += block.passes
        tensors[layer.device] += block.passes * own
        handovers += block.passes if layer.device != HOST and (layer.experts == HOST or layer.divided) else 0
        dense_again[layer.device] += (block.passes - 1) * (block.size - block.expert_size)
        experts_again[layer.device if layer.experts is None else layer.experts] += (
            block.passes - 1
        ) * block.expert_size
    outputs[placement.output_device] = 1
    if shares := placement.shares:  # every card runs its part of every offloaded layer
        for column in blocks, tensors:
            column[:HOST] = [sum(column[:HOST]) if share else 0.0 for share in shares[:HOST]]
        outputs[:HOST] = [sum(outputs[:HOST]) * share for share in shares[:HOST]]
    found = []
    for device, (size, experts, unread) in enumerate(
        zip(placement.weights, placement.experts, placement.unread, strict=True)
    ):
        output = totals.output * outputs[device]
        dense = max(size - experts - unread - output, 0) + dense_again[device]
        experts += experts_again[device]
        values = dense * totals.dense_density, experts * totals.expert_density, totals.output_values * outputs[device]
        handed = handovers if device == count - 1 else 0
        counts = blocks[device], tensors[device], handed
        found.append(Weights(dense, experts, output, *values, *counts, totals.types))
    return tuple(found)


@kept_with_layout
def _drafting_weights(model: Layout, placement: Placement, mtp: bool) -> tuple[Weights, ...]:
    """Return, by device, the weights that a draft runs: all blocks or, with `mtp`, the MTP blocks or the last block."""
    totals, count = _totals(model), len(placement.weights)
    dense, experts, blocks, tensors = ([0.0] * count for _ in range(4))
    handovers, first = 0, model.n_blocks - (model.n_mtp or 1) if mtp else 0
    for block, layer in zip(model.blocks[first:], placement.layers[first:], strict=False):
        dense[layer.device] += block.size - block.expert_size
        experts[layer.device if layer.experts is None else layer.experts] += block.expert_size
        blocks[layer.device] += 1
        tensors[layer.device] += len(block.tensors)
        handovers += layer.device != HOST and layer.experts == HOST
    found = []
    for device in range(count):
        values = dense[device] * totals.dense_density, experts[device] * totals.expert_density, 0
        counts = blocks[device], tensors[device], handovers if device == count - 1 else 0
        found.append(Weights(dense[device], experts[device], 0, *values, *counts, totals.types))
    return tuple(found)


@kept_with_layout
def _totals(model: Layout) -> _Totals:
    """Add up a model's weights. Biases are not counted as tensors, since another tensor's kernel adds them."""
    sizes, values, by_type = [0, 0], [0, 0], defaultdict[str, int](int)
    for tensor in model.tensors:
        if tensor.block is not None:
            sizes[tensor.is_expert] += tensor.size
            values[tensor.is_expert] += tensor.values
            by_type[tensor.type] += tensor.values
    named = {tensor.name: tensor for tensor in model.tensors}
    output = named.get("output.weight") or (named.get("token_embd.weight") if model.rules.cache else None)
    blocks = model.blocks[: model.n_blocks - model.n_mtp]
    return _Totals(
        values[0] / max(sizes[0], 1),
        values[1] / max(sizes[1], 1),
        output.size if output else 0,
        output.values if output else 0,
        tuple(sum(not name.endswith(".bias") for name in block.tensors) for block in blocks),
        _types(by_type),
    )


def _types(values_by_type: Mapping[str, int]) -> Types:
    """Return the share of the weights in each group of types. An unknown type counts as a K-quant."""
    nested = narrow = lookup = unquantised = 0.0
    for name, values in values_by_type.items():
        kind, share = TYPES.get(name, TYPES["q4_k"]), values / max(sum(values_by_type.values()), 1)
        is_narrow = 2 * kind.size < kind.block
        nested += share if kind.block >= _NESTED_FROM else 0
        narrow += share if is_narrow else 0
        lookup += share if is_narrow or name.startswith("iq") else 0
        unquantised += share if kind.block == 1 else 0
    return Types(nested, narrow, lookup, unquantised)
