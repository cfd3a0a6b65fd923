"""Decode speed, from the bytes that each device reads for one token. docs/speed.md gives the method and its error."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from llamadial.config.config import Config
from llamadial.fit.drafting import drafting_of
from llamadial.fit.memory.context import Context
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.calibration import corrected
from llamadial.fit.speed.costs import Rates, card_rates, cpu_rates
from llamadial.fit.speed.network import network_seconds
from llamadial.fit.speed.traffic import (
    Cache,
    Weights,
    active_size,
    caches_of,
    experts_touched,
    running_context,
    weights_of,
)
from llamadial.models.layout import Layout

_DERIVED_SPREAD = 1.15  # widens the range of a card that is not in the table
_ACCEPTANCE_RANGE = 0.8, 1.15  # from prose at a high temperature to code, relative to the usual acceptance
_SEPARATE_ACCEPTANCE = 0.85  # of a draft model that was not trained for this one, relative to MTP's
_NGRAM_LENGTH = 8  # the tokens that a match in the text yields when a reply repeats much of it
_AT_ONCE = ("dflash", "dspark")  # these draft all their tokens in one pass


class Spreads(NamedTuple):
    """What a prediction is divided and multiplied by to give a range that holds four reported speeds in five."""

    card: float
    mixed: float  # for the part of the time that is spent off the cards
    unknown_ram: float  # the same, when the bandwidth of the RAM is not known
    calibrated: float


_SPREADS = Spreads(card=1.28, mixed=1.3, unknown_ram=1.5, calibrated=1.1)


@dataclass(frozen=True, slots=True)
class Speed:
    """Tokens per second of one conversation."""

    low: float
    mid: float
    high: float
    calibrated: bool = False  # by a measurement of this model on these devices

    @classmethod
    def of(cls, scenario: Scenario, seconds: Mapping[int, float], calibrated: bool, spreads: Spreads) -> "Speed":
        """From the time that one token waits for each device."""
        machine, mid = scenario.machine, 1 / sum(seconds.values())
        off_cards, spread = spreads.mixed if machine.ram_bandwidth else spreads.unknown_ram, 0.0
        for device, time in seconds.items():
            derived = device >= 0 and machine.gpus[device].derived
            spread += time * mid * (off_cards if device < 0 else spreads.card * (_DERIVED_SPREAD if derived else 1))
        spread = spreads.calibrated if calibrated else spread
        return cls(mid / spread, mid, mid * spread, calibrated)

    def as_json(self) -> dict[str, float]:
        return {"low": round(self.low, 2), "mid": round(self.mid, 2), "high": round(self.high, 2)}


def decode_speed(scenario: Scenario, config: Config, estimate: Estimate, depth: int = 0) -> Speed | None:
    """With `depth` tokens in the context. None for invalid flags, or when the bandwidth of a card in use is unknown."""
    if estimate.verdict == "invalid":
        return None
    context = running_context(scenario, config, estimate)
    seconds = pass_seconds(context, depth)
    if not seconds:
        return None
    plain = Speed.of(scenario, *corrected(scenario, "decode", seconds), _SPREADS)
    return _with_drafts(context, depth, plain)


def pass_seconds(context: Context, depth: int, tokens: int = 1) -> dict[int, float]:
    """The time that a token, or a few together, wait for each device in use, before any correction."""
    machine, model, placement = context.scenario.machine, context.scenario.model, context.placement
    caches = caches_of(context, min(max(depth, 0), context.sizes.n_ctx_slot))
    all_weights, cpu, seconds = weights_of(context), cpu_rates(machine, context.config), dict[int, float]()
    for device in *placement.cards, HOST:
        weights, cache = all_weights[device], caches[device]
        if not (weights.dense or weights.experts or weights.output or cache.size or cache.state):
            continue
        if not (rates := cpu if device == HOST else card_rates(machine.gpus[device], machine.backend)):
            return {}
        further = 1 + (tokens - 1) * rates.costs.further_token
        time = _weights_seconds(model, weights, rates, tokens, further, device == HOST)
        time += 2 * cache.state * tokens / rates.memory
        if device != HOST:
            time += (rates.costs.token_us if device == placement.output_device else rates.costs.crossing_us) / 1e6
        seconds[device] = seconds.get(device, 0) + time
        attender, attending = (HOST, cpu) if context.attention.on_host else (device, rates)
        seconds[attender] = seconds.get(attender, 0) + _attention_seconds(context, cache, attending, further)
    cards = [time for device, time in seconds.items() if device >= 0]
    if placement.shares and len(cards) > 1:  # under -sm tensor they work at once, and otherwise in turn
        together = max(cards) + max(weights.blocks for weights in all_weights[:HOST]) * cpu.costs.sync_us / 1e6
        seconds |= {device: time * together / sum(cards) for device, time in seconds.items() if device >= 0}
    return seconds | network_seconds(context, tokens, depth)


def _weights_seconds(model: Layout, weights: Weights, rates: Rates, tokens: int, further: float, on_cpu: bool) -> float:
    """Reading and unpacking overlap, but not perfectly."""
    costs = rates.costs
    size = weights.dense + weights.experts * experts_touched(model, tokens, costs.expert_evenness) + weights.output
    values = (weights.dense_values + weights.output_values) * further
    values += weights.expert_values * experts_touched(model, 1, 1) * tokens
    values *= 1 + (costs.nested_unpack - 1) * weights.nested
    if on_cpu:
        unpack, fixed_us = costs.cpu_unpack_flops, weights.handovers * costs.handover_us
    else:
        unpack, fixed_us = costs.unpack_flops, weights.tensors * costs.tensor_us
        fixed_us += weights.tensors * costs.tensor_mb * 1e12 / rates.memory
        fixed_us += weights.blocks * bool(model.n_experts) * costs.routing_us
    return math.hypot(size / rates.memory, values * unpack / rates.flops) + fixed_us / 1e6


def _attention_seconds(context: Context, cache: Cache, rates: Rates, tokens: float) -> float:
    """A quantised cache is no faster: unpacking its values takes more time than the smaller reads save."""
    costs, k, v = rates.costs, context.attention.k, context.attention.v
    sizes = [costs.quantised_cache if kind.block > 1 else kind.size / 2 for kind in (k, v)]
    reading = cache.size * sum(sizes) / 2 / (rates.memory * costs.cache_efficiency)
    return math.hypot(reading, tokens * cache.flops * costs.attention_flops / rates.flops)


def _with_drafts(context: Context, depth: int, plain: Speed) -> Speed:
    """One round drafts some tokens and checks them in one pass. It yields one, and those before the first rejected."""
    scenario = context.scenario
    method, length, ngram_length = drafting_of(scenario, context.config)
    if not (length or ngram_length):
        return plain
    usual = cpu_rates(scenario.machine, context.config).costs.acceptance

    def gains(count: int, drafting: float, acceptances: list[float]) -> list[float]:
        checking = sum(corrected(scenario, "decode", pass_seconds(context, depth, count + 1))[0].values())
        return [sum(rate**n for n in range(count + 1)) / ((checking + drafting) * plain.mid) for rate in acceptances]

    low = mid = high = 1.0
    if length:
        length = min(length, context.sizes.n_batch)
        usual *= _SEPARATE_ACCEPTANCE if method == "simple" else 1
        drafting = _draft_seconds(context) * (1 if method in _AT_ONCE else length)
        mid, low, high = gains(length, drafting, [usual, *(min(usual * by, 1) for by in _ACCEPTANCE_RANGE)])
    if ngram_length:  # which finds nothing to draft in most text
        high = max(high, *gains(min(ngram_length, _NGRAM_LENGTH), 0, [usual]))
    return replace(plain, low=plain.low * low, mid=plain.mid * mid, high=plain.high * high, calibrated=False)


def _draft_seconds(context: Context) -> float:
    """Of one pass through the draft file, or through the MTP blocks and the output matrix."""
    scenario, placement = context.scenario, context.placement
    machine, model, device = scenario.machine, scenario.model, placement.output_device
    if scenario.draft:
        on_cards = context.config.get("spec-draft-ngl") != "0" and context.config.get("spec-draft-device") != "none"
        device = placement.cards[0] if placement.cards and on_cards else HOST
        size = active_size(scenario.draft)[0]
    else:
        output = sum(weights.output for weights in weights_of(context))
        size = output + (active_size(model)[0] - output) / max(model.n_blocks - model.n_mtp, 1)
    card = None if device == HOST else card_rates(machine.gpus[device], machine.backend)
    rates = card or cpu_rates(machine, context.config)
    return size / rates.memory + rates.costs.draft_us / 1e6
