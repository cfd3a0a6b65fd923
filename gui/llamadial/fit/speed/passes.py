"""The time of one pass through the model for a token or a few, from the bytes that each device reads."""

import math

from llamadial.fit.memory.context import Context
from llamadial.fit.result import HOST
from llamadial.fit.speed.costs import LINK, Rates, card_rates, copy_rate, cpu_rates
from llamadial.fit.speed.network import network_seconds
from llamadial.fit.speed.splitting import card_seconds
from llamadial.fit.speed.traffic import Cache, Weights, cached_bytes, caches_of, experts_touched, weights_of
from llamadial.models.layout import Layout


def pass_seconds(context: Context, depth: int, tokens: float = 1) -> dict[int, float]:
    """Return the time that a token, or a few together, wait for each device in use, before any calibration.

    The result is empty when the bandwidth of a card in use is unknown.
    """
    machine, model, placement = context.scenario.machine, context.scenario.model, context.placement
    caches = caches_of(context, min(max(depth, 0), context.sizes.n_ctx_slot))
    all_weights, cpu, seconds = weights_of(context), cpu_rates(machine, context.config), dict[int, float]()
    for device in *placement.cards, HOST:
        weights, cache = all_weights[device], caches[device]
        if not (weights.dense or weights.experts or weights.output or cache.size or cache.state):
            continue
        if not (rates := cpu if device == HOST else card_rates(machine.gpus[device], machine.backend)):
            return {}
        costs = rates.costs
        time = weights_seconds(model, weights, rates, tokens) + 2 * cache.state * tokens / rates.memory
        if device == HOST:
            time += cache.state * tokens * costs.cpu_state_flops / rates.flops
        else:
            time += (costs.token_us if device == placement.output_device else costs.crossing_us) / 1e6
        seconds[device] = seconds.get(device, 0) + time
        attender, attending = (HOST, cpu) if context.attention.on_host else (device, rates)
        seconds[attender] = seconds.get(attender, 0) + attention_seconds(context, cache, attending, tokens)
        if attender != HOST and not context.caches_on_cards:  # the card fetches the whole cache for every token
            fetching = (cached_bytes(context, cache) + 2 * cache.state) / copy_rate(machine, rates, pinned=False)
            seconds[LINK] = seconds.get(LINK, 0) + fetching + weights.blocks * costs.handover_us / 1e6
    return card_seconds(context, seconds, tokens) | network_seconds(context, round(tokens), depth)


def weights_seconds(model: Layout, weights: Weights, rates: Rates, tokens: float) -> float:
    """Return the time to read and unpack these weights. The two overlap, but not perfectly.

    A card unpacks a dense weight once for all the tokens; a CPU does it again for each, while the RAM is idle.
    """
    costs, types = rates.costs, weights.types
    touched = experts_touched(model, tokens, costs.expert_evenness)
    size = weights.dense + weights.experts * touched + weights.output
    dense, experts = weights.dense_values + weights.output_values, weights.expert_values * experts_touched(model, 1, 1)
    after = 0.0  # the arithmetic that does not overlap with reading
    if rates.on_cpu:
        each = costs.cpu_unpack_flops * types.cpu_cost(costs)
        values = (dense + weights.expert_values * touched) * each
        after = (dense + experts) * tokens * each - values
        fixed_us = weights.handovers * costs.handover_us + weights.tensors * costs.cpu_tensor_us
    else:
        unpack = (1 + (costs.nested_unpack - 1) * types.nested) * (1 + (costs.narrow_unpack - 1) * types.narrow)
        values = (
            dense * (unpack + (tokens - 1) * costs.further_token) + experts * tokens * unpack
        ) * costs.unpack_flops
        fixed_us = weights.tensors * (costs.tensor_us + costs.tensor_mb * 1e12 / rates.memory)
        fixed_us += weights.blocks * costs.routing_us if model.n_experts else 0
        fixed_us += weights.tensors * (tokens - 1) * costs.further_us
    overlapping = math.hypot(size / rates.memory, values / rates.flops)
    return (overlapping + after / rates.flops + fixed_us / 1e6) * rates.crowding


def attention_seconds(context: Context, cache: Cache, rates: Rates, tokens: float) -> float:
    """Return the time that attention takes on one device.

    A quantised cache is no faster: unpacking its values takes more time than the smaller reads save.
    """
    if not cache.size:
        return 0
    costs, kinds = rates.costs, (context.attention.k, context.attention.v)
    reading = cache.size / (rates.memory * costs.cache_efficiency)
    if rates.on_cpu:
        work, nibble = tokens * costs.cpu_attention_flops, costs.cpu_nibble_attention
    else:
        work, nibble = (1 + (tokens - 1) * costs.further_token) * costs.attention_flops, costs.nibble_attention
    computing, seconds = work * cache.flops / rates.flops, 0.0
    for kind in kinds:
        if kind.block == 1:
            seconds += math.hypot(reading * kind.size / 2, computing)
        else:
            unpacking = costs.quantised_attention * (nibble if kind.size < kind.block else 1)
            seconds += math.hypot(reading * costs.quantised_cache, computing * unpacking)
    return seconds / 2
