"""Decode speed, from the bytes that each device reads for one token. docs/speed.md gives the method and its error."""

from dataclasses import dataclass
from typing import NamedTuple

from llamadial.config.config import Config
from llamadial.fit.memory.attention import CACHE_TYPES
from llamadial.fit.memory.placement import spec_types
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.speed.traffic import bytes_per_token
from llamadial.models.layout import Layout, kept_with_layout


class Costs(NamedTuple):
    """The constants of the model. `python -m tests.fit.speed_accuracy` fits them to reported speeds."""

    gpu_efficiency: float = 0.83  # the share of a card's bandwidth that reading weights reaches
    ram_efficiency: float = 0.74  # likewise for RAM
    cache_efficiency: float = 0.67  # how fast attention reads its cache, relative to weights
    tensor_us: float = 5.3  # to start the kernels that use one tensor on a card
    rocm_tensor_us: float = 12.2  # the same under ROCm
    tensor_gb: float = 0.0004  # what the card could have read while those kernels fill and drain
    handover_us: float = 75  # to pass a block's activations to the CPU and back


@dataclass(frozen=True, slots=True)
class Speed:
    """Tokens per second of one conversation."""

    low: float
    mid: float
    high: float
    calibrated: bool = False  # by a measurement of this model on these devices

    def as_json(self) -> dict[str, float]:
        return {"low": round(self.low, 2), "mid": round(self.mid, 2), "high": round(self.high, 2)}


COSTS = Costs()
USUAL_RAM_BANDWIDTH = 64.0  # GB/s, between two channels of DDR4 and of DDR5
_SPREAD, _CALIBRATED_SPREAD, _UNKNOWN_RAM_SPREAD = 0.3, 0.1, 0.3
_DRAFT_GAIN, _BEST_DRAFT_GAIN = 0.4, 1.0  # reported for MTP with the whole model on cards
_MOST_CORRECTION = 4  # a measurement further off than this tells of a fault, such as spilling, not of the hardware


def decode_speed(scenario: Scenario, config: Config, estimate: Estimate, depth: int = 0) -> Speed | None:
    """With `depth` tokens in the context. None for invalid flags, or when a card in use is not in the table."""
    seconds = _token_seconds(scenario, config, estimate, depth)
    if not seconds:
        return None
    factors = scenario.speed_factors
    calibrated = bool(factors)
    for device in seconds if factors else ():
        own, general = _keys(scenario, device)
        seconds[device] *= factors.get(own) or factors.get(general, 1)
        calibrated &= own in factors
    mid = 1 / sum(seconds.values())
    in_ram = seconds.get(HOST, 0) * mid
    spread = 1 + (_CALIBRATED_SPREAD if calibrated else _SPREAD)
    if not calibrated and not scenario.machine.ram_bandwidth:
        spread += _UNKNOWN_RAM_SPREAD * in_ram
    # Checking several drafted tokens costs a card little more than one, but the CPU reads further experts for each.
    drafting = max(1 - 2 * in_ram, 0) if _drafts(scenario, config) else 0
    high = mid * spread * (1 + _BEST_DRAFT_GAIN * drafting)
    return Speed(mid / spread, mid * (1 + _DRAFT_GAIN * drafting), high, calibrated and not drafting)


def _token_seconds(scenario: Scenario, config: Config, estimate: Estimate, depth: int) -> dict[int, float]:
    """The time that one token takes on each device in use, before any correction. The devices work in turn."""
    if estimate.verdict == "invalid":
        return {}
    machine = scenario.machine
    depth = min(max(depth, 0), estimate.shape.n_ctx_slot or depth)
    traffic = bytes_per_token(scenario, config, estimate, depth)
    tensors, handovers = [0] * len(traffic), 0
    for layer, count in zip(estimate.layers, _tensor_counts(scenario.model), strict=False):
        tensors[layer.device] += count
        handovers += layer.device != HOST and (layer.experts == HOST or layer.divided)
    # A quantised cache is no faster: unpacking its values takes the time that the smaller reads save.
    k, v = (CACHE_TYPES.get(name, CACHE_TYPES["f16"]) for name in estimate.cache_types)
    cache_cost = max(4 / (k.size / k.block + v.size / v.block), 1) / COSTS.cache_efficiency
    tensor_us = COSTS.rocm_tensor_us if machine.backend == "rocm" else COSTS.tensor_us
    seconds = {}
    for device in range(HOST, len(machine.gpus)):
        dense, experts, cache = traffic[device]
        if not (gigabytes := (dense + experts + cache * cache_cost) / 1e9):
            continue
        if device == HOST:
            rate = (machine.ram_bandwidth or USUAL_RAM_BANDWIDTH) * COSTS.ram_efficiency
            seconds[device] = gigabytes / rate + handovers * COSTS.handover_us / 1e6
        elif bandwidth := machine.gpus[device].bandwidth:
            per_tensor = tensor_us / 1e6 + COSTS.tensor_gb / bandwidth
            seconds[device] = gigabytes / (bandwidth * COSTS.gpu_efficiency) + tensors[device] * per_tensor
        else:
            return {}
    return seconds


def recalibrated(scenario: Scenario, config: Config, estimate: Estimate, depth: int, tps: float) -> dict[str, float]:
    """The speed factors that change, so that the prediction meets a measured speed.

    Each device answers for the error in proportion to its share of the time, so measurements at different placements
    tell the cards from the RAM. Nothing is learnt from drafting, whose gain depends on the text, or past the edge.
    """
    seconds, known = _token_seconds(scenario, config, estimate, depth), scenario.speed_factors
    if estimate.verdict == "over" or config.get("spec-type", "none") != "none" or scenario.draft:
        return {}
    if not 1 / _MOST_CORRECTION < sum(seconds.values()) * tps < _MOST_CORRECTION:
        return {}
    keys = {device: _keys(scenario, device) for device in seconds}
    factors = {device: known.get(own) or known.get(general, 1) for device, (own, general) in keys.items()}
    for _ in range(8):  # Newton's method, on logarithms
        total = sum(seconds[device] * factors[device] for device in seconds)
        shares = {device: seconds[device] * factors[device] / total for device in seconds}
        norm = sum(share**2 for share in shares.values())
        factors = {device: factors[device] * (total * tps) ** (-shares[device] / norm) for device in seconds}
    return {key: factors[device] for device in seconds for key in keys[device]}


@kept_with_layout
def _tensor_counts(model: Layout) -> tuple[int, ...]:
    """Of each block that a token passes. Biases are left out, since they are added within another tensor's kernel."""
    blocks = model.blocks[: model.n_blocks - model.n_mtp]
    return tuple(sum(not name.endswith(".bias") for name in block.tensors) for block in blocks)


def _keys(scenario: Scenario, device: int) -> tuple[str, str]:
    """Of a device's factor for this model, and of the one that other models borrow."""
    machine, model = scenario.machine, scenario.model
    general = "RAM" if device == HOST else f"{machine.device(device)} {machine.gpus[device].name}"
    return f"{general}: {model.architecture} {model.n_blocks}x{model.n_embd} {model.quant}", general


def _drafts(scenario: Scenario, config: Config) -> bool:
    return bool(scenario.draft) or ("spec-type" in config.flags and "mtp" in spec_types(config))
