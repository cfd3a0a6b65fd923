"""The fitted constants of the speed model, and the rates that they give each device."""

from functools import lru_cache
from typing import NamedTuple

import msgspec

from llamadial.base.stored import resource
from llamadial.config.config import Config
from llamadial.fit.result import Estimate
from llamadial.hardware.cards import GENERATIONS, gpu_named
from llamadial.hardware.machine import Backend, Gpu, Machine
from llamadial.hardware.pcie import link_bandwidth

LINK = -2  # in place of a device: copies from RAM to a card
NETWORK = -3  # likewise: the way to RPC workers
OFFLOAD_FROM = 32  # tokens: op_offload_min_batch_size in ggml-cuda.cu and ggml-vulkan.cpp
_USUAL_CORES = 8
_USUAL_TFLOPS = 0.05  # for each GB/s of a card whose arithmetic is not known
_USUAL_INT8 = 8


class Costs(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`python -m tests.fit.speed_accuracy --fit` fits these to reported speeds. The defaults are where it starts."""

    # Generating, on a card
    gpu_efficiency: float = 0.85  # the share of its bandwidth that reading weights reaches
    unpack_flops: float = 6  # to unpack and multiply one weight
    nested_unpack: float = 1.5  # how much more that takes with the nested scales of K- and I-quants
    tensor_us: float = 4  # to start the kernels that use one tensor
    tensor_mb: float = 0.4  # what it could have read while those kernels fill and drain
    routing_us: float = 10  # to choose one block's experts
    crossing_us: float = 100  # to pass a token on to another card
    token_us: float = 300  # to sample a token and start the next
    cache_efficiency: float = 0.8  # how fast attention reads an f16 cache, relative to weights
    quantised_cache: float = 1.2  # the time that a quantised cache takes, relative to an f16 one
    attention_flops: float = 2  # FP32 operations for each of attention's own
    sync_us: float = 60  # for the cards to add up one block's results under -sm tensor
    # Generating, on the CPU
    ram_efficiency: float = 0.75
    usual_ram: float = 64  # GB/s, where it is not known
    thread_bandwidth: float = 12  # GB/s that one thread can use
    cpu_unpack_flops: float = 1
    handover_us: float = 75  # to pass a block's activations to the CPU and back
    # Drafting
    acceptance: float = 0.75  # of a token that MTP drafts, given that those before it were accepted
    further_token: float = 0.5  # the arithmetic of each further token that is checked, relative to the first
    draft_us: float = 1000  # for each drafted token, beside its weights
    # Reading a prompt
    matmul: float = 0.8  # the share of TFLOPS × √int8 that multiplying by quantised weights reaches
    unquantised: float = 1  # how much faster 16-bit weights are multiplied
    nested: float = 0.85  # likewise for K- and I-quants
    attention: float = 0.4  # as `matmul`, for attention
    score_flops: float = 100  # the softmax of one score, in operations at that rate
    unfused_bytes: float = 8  # moved for each attention score without flash attention
    dense_padding: float = 30  # tokens' worth of arithmetic that a matrix costs beside its real ones
    expert_padding: float = 30  # likewise for each expert that is used
    activation_bytes: float = 150  # moved for each value of a token's embedding in one block
    routing_bytes: float = 30  # likewise for each expert that the token is routed to
    recurrent_flops: float = 20  # for each byte of recurrent state, for each token
    batch_tensor_us: float = 15  # as `tensor_us`
    expert_evenness: float = 0.8  # the shape of the gamma distribution of the experts' popularity
    link_efficiency: float = 0.8  # the share of a PCIe link's bandwidth that a copy reaches
    staging_bandwidth: float = 50  # GB/s at which the driver gathers weights for that copy
    thread_gflops: float = 80


class Fitted(msgspec.Struct, forbid_unknown_fields=True):
    usual: Costs
    scaled: dict[str, dict[str, float]]  # what a generation, or a vendor's cards on a backend, multiply them by


class Rates(NamedTuple):
    """What one device does in a second."""

    costs: Costs
    memory: float  # bytes of weights read
    flops: float  # FP32 operations at its peak
    matmul: float
    attention: float
    link: float  # bytes of weights received from RAM


FITTED = resource("speed-costs.yaml", Fitted)


def groups_of(gpu: Gpu, backend: Backend) -> tuple[str, ...]:
    """The keys of `Fitted.scaled` that apply to a card."""
    generation = GENERATIONS.get(gpu.generation or "")
    return (gpu.generation or "", f"{generation.vendor} on {backend}") if generation else ()


@lru_cache(maxsize=256)
def card_rates(gpu: Gpu, backend: Backend) -> Rates | None:
    """None for a card of unknown bandwidth."""
    if not gpu.bandwidth:
        return None
    known = gpu if gpu.tflops else gpu_named(gpu.name, gpu.total_mib)
    costs = FITTED.usual
    for group in groups_of(known, backend):
        scaled = {name: getattr(costs, name) * by for name, by in FITTED.scaled.get(group, {}).items()}
        costs = msgspec.structs.replace(costs, **scaled)
    generation = GENERATIONS.get(known.generation or "")
    flops = (known.tflops or gpu.bandwidth * _USUAL_TFLOPS) * 1e12
    matrix = flops * (generation.int8 if generation else _USUAL_INT8) ** 0.5
    link = gpu.bandwidth / 2 if gpu.integrated else gpu.pcie or known.pcie or link_bandwidth(4, 16)
    copy = 1e9 / (1 / (link * costs.link_efficiency) + 1 / costs.staging_bandwidth)
    memory = gpu.bandwidth * 1e9 * costs.gpu_efficiency
    return Rates(costs, memory, flops, matrix * costs.matmul, matrix * costs.attention, copy)


def cpu_rates(machine: Machine, config: Config, batch: bool = False) -> Rates:
    """With the threads that generate, or those that read a `batch`. More threads than cores add nothing."""
    costs, cores = FITTED.usual, machine.cores or _USUAL_CORES
    asked = (batch and config.integer("threads-batch", 0)) or config.integer("threads", 0)
    threads = min(asked, cores) if asked > 0 else cores
    ram = (machine.ram_bandwidth or costs.usual_ram) * costs.ram_efficiency
    memory, flops = min(ram, threads * costs.thread_bandwidth) * 1e9, threads * costs.thread_gflops * 1e9
    return Rates(costs, memory, flops, flops, flops / 2, memory)


def card_notes(machine: Machine, estimate: Estimate) -> list[str]:
    """A sentence for each card in use whose figures are not from the table."""
    notes = []
    for gpu in (gpu for gpu, use in zip(machine.gpus, estimate.gpus, strict=True) if use.need_mib):
        if not gpu.bandwidth:
            notes.append(f"{gpu.name} is not in the table of cards, so its speed is unknown.")
        elif gpu.derived:
            source = "that of the RAM" if gpu.integrated else "derived from the driver’s bus width and memory clock"
            notes.append(
                f"{gpu.name} is not in the table of cards. Its bandwidth, {gpu.bandwidth:,.0f} GB/s, is {source}."
            )
    return list(dict.fromkeys(notes))
