"""How several cards share a pass: in turn, at once on parts of each layer, or on successive micro-batches."""

import math

from llamadial.fit.memory.context import Context
from llamadial.fit.result import HOST
from llamadial.fit.speed.costs import card_rates
from llamadial.fit.speed.traffic import weights_of


def card_seconds(context: Context, seconds: dict[int, float], tokens: float) -> dict[int, float]:
    """Return each device's part of one pass, given the time of its own work, allowing for -sm row and -sm tensor."""
    cards = {device: time for device, time in seconds.items() if device >= 0}
    if len(cards) < 2:
        return seconds
    machine, model = context.scenario.machine, context.scenario.model
    by_row = context.config.get("split-mode") == "row" and machine.backend != "vulkan"
    if not (by_row or context.placement.shares):
        return seconds
    rates = [rates for card in cards if (rates := card_rates(machine.gpus[card], machine.backend))]
    costs, link, weights = rates[0].costs, min(one.link for one in rates), weights_of(context)[:HOST]
    if by_row:  # every product's input goes to all cards and its result comes back, and they wait for each other
        size = sum(own.blocks for own in weights) * tokens * model.n_embd * costs.row_bytes
        waiting = sum(own.tensors for own in weights) * costs.row_us / 1e6
        together = sum(cards.values()) + (waiting + size / link) * (1 - 1 / len(cards))
    else:  # partial results are added up twice a block, at 16 bits, by way of the RAM: ggml-cuda/allreduce.cu
        sums = max(own.blocks for own in weights) * math.log2(len(cards))
        size = 2 * tokens * model.n_embd * (2 + costs.expert_sums * model.n_experts_used)
        waiting = (3 if model.n_experts else 2) * costs.sync_us / 1e6
        together = max(cards.values()) + sums * (waiting + size * (2 / link + 1e-9 / costs.sum_bandwidth))
    return seconds | {device: time * together / sum(cards.values()) for device, time in cards.items()}


def pipelined_seconds(context: Context, seconds: dict[int, float], ubatches: float) -> dict[int, float]:
    """Return each device's part of a batch, less the time in which cards work on different micro-batches at once."""
    cards = {device: time for device, time in seconds.items() if device >= 0}
    if len(cards) < 2 or not context.pipelined:
        return seconds
    machine = context.scenario.machine
    rates = card_rates(machine.gpus[min(cards)], machine.backend)
    hidden = max(1 - 1 / ubatches, 0) * (rates.costs.overlap if rates else 0)
    share = 1 - (1 - max(cards.values()) / sum(cards.values())) * hidden
    return seconds | {device: time * share for device, time in cards.items()}
