"""Prefill speed, from the arithmetic of each micro-batch and the weights that cross PCIe for it."""

from llamadial.config.config import Config
from llamadial.fit.memory.context import Context
from llamadial.fit.memory.pinning import pins_weights
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.calibration import calibrate_times
from llamadial.fit.speed.costs import LINK, OFFLOAD_FROM, PINNED_LINK, Rates, card_rates, copy_rate, cpu_rates
from llamadial.fit.speed.decode import Speed, Spreads
from llamadial.fit.speed.network import network_seconds
from llamadial.fit.speed.speculation import draft_reading_share
from llamadial.fit.speed.splitting import card_seconds, pipelined_seconds
from llamadial.fit.speed.traffic import (
    Cache,
    Weights,
    cached_bytes,
    caches_of,
    experts_touched,
    running_context,
    weights_of,
)

_SPREADS = Spreads(card=1.65, mixed=2.15, unknown_ram=2.15, probed=1.3, calibrated=1.25)
_PADDED_FROM = 64  # tokens, below which narrower kernels waste less


def prefill_speed(
    scenario: Scenario, config: Config, estimate: Estimate, depth: int = 0, tokens: int | None = None
) -> Speed | None:
    """Predict the speed of reading a prompt of `tokens` after `depth` others. The default is one full batch.

    Return None for invalid flags, or when the bandwidth of a card in use is unknown.
    """
    if estimate.verdict == "invalid":
        return None
    return prefill_speed_in(scenario, running_context(scenario, config, estimate), depth, tokens)


def prefill_speed_in(scenario: Scenario, context: Context, depth: int, tokens: int | None) -> Speed | None:
    """Do the work of `prefill_speed` for a caller that has the `running_context`."""
    seconds = prompt_seconds(context, depth, tokens)
    if not seconds:
        return None
    return Speed.of(scenario, *calibrate_times(scenario, "prefill", seconds), _SPREADS)


def prompt_seconds(context: Context, depth: int, tokens: int | None) -> dict[int, float]:
    """Return the time that each token of a prompt waits for each device and link, before any calibration."""
    sizes = context.sizes
    batch = sizes.n_batch // sizes.n_ubatch * sizes.n_ubatch
    tokens = max(batch if tokens is None else tokens, 1)
    middle = max(min(max(depth, 0) + tokens / 2, sizes.n_ctx_slot - tokens / 2), tokens / 2)
    caches = caches_of(context, middle)
    batches, last_batch = divmod(tokens, sizes.n_batch)
    counts = {sizes.n_ubatch: 0}
    for length, times in (sizes.n_batch, batches), (last_batch, 1):
        full, rest = divmod(length, sizes.n_ubatch)
        counts[sizes.n_ubatch] += full * times
        counts[rest] = counts.get(rest, 0) + times
    seconds: dict[int, float] = {}
    for length, times in counts.items():
        if length and times:
            if not (each := _ubatch_seconds(context, caches, length)):
                return {}
            for device, time in (each | network_seconds(context, length, middle)).items():
                seconds[device] = seconds.get(device, 0) + time * times / tokens
    return pipelined_seconds(context, seconds, min(tokens, sizes.n_batch) / sizes.n_ubatch)


def _ubatch_seconds(context: Context, caches: list[Cache], tokens: int) -> dict[int, float]:
    """Return the time of one micro-batch on each device and link.

    In a large batch the first card computes with the weights that are in RAM: `ggml_backend_sched_backend_id_from_cur`.
    """
    machine, config, cards = context.scenario.machine, context.config, context.placement.cards
    cpu = cpu_rates(machine, config, batch=tokens > 1)
    helper = context.placement.helper if tokens >= OFFLOAD_FROM and config.enabled("op-offload", True) else HOST
    all_weights, seconds = weights_of(context), dict[int, float]()
    for device in *cards, HOST:
        weights, cache = all_weights[device], caches[device]
        if not (weights.dense or weights.experts or cache.size):
            continue
        worker = helper if device == HOST else device
        if not (rates := cpu if worker == HOST else card_rates(machine.gpus[worker], machine.backend)):
            return {}
        touched = experts_touched(context.scenario.model, tokens, rates.costs.expert_evenness)
        more = 1 + draft_reading_share(context, rates.costs)
        seconds[worker] = seconds.get(worker, 0) + more * _weights_seconds(context, weights, rates, tokens, touched)
        attender, attending = (HOST, cpu) if context.attention.on_host else (worker, rates)
        seconds[attender] = seconds.get(attender, 0) + more * _attention_seconds(context, cache, attending, tokens)
        if worker != device:
            crossing = weights.dense + weights.experts * touched
            link = PINNED_LINK if pins_weights(config) else LINK
            seconds[link] = seconds.get(link, 0) + crossing / copy_rate(machine, rates, link == PINNED_LINK)
        if worker != HOST and (device == HOST or not context.caches_on_cards):
            crossing = cached_bytes(context, cache) + cache.state
            seconds[LINK] = seconds.get(LINK, 0) + crossing / copy_rate(machine, rates, pinned=False)
    return card_seconds(context, seconds, tokens)


def _weights_seconds(context: Context, weights: Weights, rates: Rates, tokens: int, touched: float) -> float:
    model, costs = context.scenario.model, rates.costs
    routed = experts_touched(model, 1, costs.expert_evenness)
    padded = 0 if rates.on_cpu else min(tokens / _PADDED_FROM, 1)
    products = weights.dense_values * (tokens + padded * costs.dense_padding)
    products += weights.expert_values * (tokens * routed * costs.expert_work + padded * touched * costs.expert_padding)
    moved, types = weights.dense + weights.experts * touched + weights.output, weights.types
    if rates.on_cpu:
        seconds = 2 * products * types.cpu_cost(costs) / rates.matmul
        return max(seconds, moved / rates.memory) + weights.handovers * costs.handover_us / 1e6
    products *= 1 + types.nested * (1 / costs.nested - 1) + types.unquantised * (1 / costs.unquantised - 1)
    per_value = costs.activation_bytes + model.n_experts_used * costs.routing_bytes
    moved += tokens * weights.blocks * model.n_embd * per_value
    return 2 * products / rates.matmul + moved / rates.memory + weights.tensors * costs.batch_tensor_us / 1e6


def _attention_seconds(context: Context, cache: Cache, rates: Rates, tokens: int) -> float:
    unfused = 0 if context.attention.flash else cache.scores * rates.costs.unfused_bytes
    flops = cache.flops + cache.wide_flops * (rates.costs.wide_attention - 1)
    each = (flops + cache.scores * rates.costs.score_flops) / rates.attention
    each += cache.state * rates.costs.recurrent_flops / rates.flops
    return tokens * each + (tokens * unfused + cache.size) / rates.memory
