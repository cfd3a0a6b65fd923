"""The fitted constants of the speed model, and the rates that they give each device."""

import math
from functools import lru_cache
from typing import NamedTuple

import msgspec

from llamadial.base.stored import resource
from llamadial.config.config import Config
from llamadial.fit.result import Estimate
from llamadial.hardware.cards import GENERATIONS, gpu_named
from llamadial.hardware.machine import Backend, Gpu, Machine
from llamadial.hardware.pcie import link_bandwidth

LINK = -2  # stands in for a device: copies from mapped RAM to a card
NETWORK = -3  # stands in for a device: the network to RPC workers
PINNED_LINK = -4  # stands in for a device: copies from pinned RAM to a card
OFFLOAD_FROM = 32  # tokens: op_offload_min_batch_size in ggml-cuda.cu and ggml-vulkan.cpp
_USUAL_CORES = 8
_USUAL_TFLOPS = 0.05  # for each GB/s of a card whose arithmetic is not known
_USUAL_INT8 = 8
_KNEE = 3  # how sharply the limit changes from the threads' bandwidth to the RAM's


class Costs(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The speed model's constants. `python -m tests.fit.speed_accuracy --fit` fits them to reported speeds.

    The defaults are only the starting point of that fit. A name that ends in `_us` is in microseconds.
    """

    # Generating, on a card
    gpu_efficiency: float = 0.85  # the share of its bandwidth that reading weights reaches
    unpack_flops: float = 6  # to unpack and multiply one weight
    nested_unpack: float = 1.5  # how much more that takes with the nested scales of K- and I-quants
    narrow_unpack: float = 1.2  # and again for types of fewer than four bits
    tensor_us: float = 4  # to start the kernels that use one tensor
    tensor_mb: float = 0.4  # the MB that the card could have read while those kernels start and finish
    routing_us: float = 10  # to choose one block's experts
    crossing_us: float = 100  # to pass a token on to another card
    token_us: float = 300  # to sample a token and start the next
    cache_efficiency: float = 0.8  # how fast attention reads an f16 cache, relative to weights
    quantised_cache: float = 1  # the time to read a quantised cache, relative to an f16 one
    attention_flops: float = 2  # FP32 operations that each of attention's operations costs
    quantised_attention: float = 1.5  # how many more that takes with a quantised cache
    nibble_attention: float = 1.3  # and again for one of fewer than eight bits
    # Several cards
    sync_us: float = 30  # for two cards to start adding up their results under -sm tensor
    sum_bandwidth: float = 12  # GB/s at which they add them up, not counting the time on their links
    expert_sums: float = 0.5  # the further sums in a block for each expert that a token is routed to
    row_us: float = 30  # for the cards to meet after one tensor under -sm row
    row_bytes: float = 250  # that cross a link under -sm row, for each embedding value of a token in one block
    overlap: float = 0.8  # the share of the other cards' prefill time that overlaps with the slowest card's
    # Generating, on the CPU
    ram_efficiency: float = 0.75  # the share of the RAM's rated bandwidth that reading weights reaches
    usual_ram: float = 64  # GB/s, where it is not known
    thread_bandwidth: float = 15  # GB/s that one thread can use
    crowding: float = 0.4  # the time grows with this power of the threads on each core
    cpu_unpack_flops: float = 2
    cpu_nested: float = 1.3  # how much more arithmetic K- and I-quants take
    cpu_lookup: float = 1.5  # and again for I-quants and types of fewer than four bits
    cpu_attention_flops: float = 8  # as `attention_flops`
    cpu_nibble_attention: float = 2.5  # as `nibble_attention`
    cpu_state_flops: float = 20  # for each byte of recurrent state, for each token
    cpu_tensor_us: float = 8  # for the threads to meet after the operations on one tensor
    handover_us: float = 75  # to pass a block's activations to the CPU and back
    # Drafting
    acceptance: float = 0.8  # of a token that MTP drafts, given that those before it were accepted
    further_token: float = 0.5  # a card's arithmetic for each further token that is checked, relative to the first
    further_us: float = 0.5  # what such a token adds to `tensor_us`
    draft_us: float = 500  # for each drafted token, beside its weights
    doubtful_share: float = 0.45  # times --spec-draft-p-min, the share of drafted tokens that it drops
    regraph_us: float = 4000  # to build the graph again when a draft is not as long as the last
    draft_reading: float = 0.1  # what MTP adds to the arithmetic of a prompt
    # Reading a prompt
    matmul: float = 0.8  # the share of TFLOPS × √int8 that multiplying by quantised weights reaches
    unquantised: float = 1  # how much faster 16-bit weights are multiplied
    nested: float = 0.85  # likewise for K- and I-quants
    attention: float = 0.4  # as `matmul`, for attention
    wide_attention: float = 1.3  # how much more time heads of over 256 values take, for each value
    score_flops: float = 100  # the softmax of one score, in operations at that rate
    unfused_bytes: float = 8  # moved for each attention score without flash attention
    dense_padding: float = 30  # tokens' worth of arithmetic that a matrix costs beside its real ones
    expert_work: float = 1.5  # how much more time an expert's small matrices take, for each value
    expert_padding: float = 60  # as `dense_padding`, for each expert that is used
    activation_bytes: float = 150  # moved for each value of a token's embedding in one block
    routing_bytes: float = 30  # likewise for each expert that the token is routed to
    recurrent_flops: float = 20  # for each byte of recurrent state, for each token
    batch_tensor_us: float = 15  # as `tensor_us`
    expert_evenness: float = 0.8  # the shape of the gamma distribution of the experts' popularity
    link_efficiency: float = 0.8  # the share of a PCIe link's bandwidth that a copy reaches
    staging_passes: float = 3  # how often a mapped byte passes through RAM on its way, since the driver copies it first
    thread_gflops: float = 80
    thread_scaling: float = 0.85  # the CPU's arithmetic grows with this power of its threads


class Fitted(msgspec.Struct, forbid_unknown_fields=True):
    usual: Costs
    scaled: dict[str, dict[str, float]]  # factors on `usual` for a generation, or for a vendor's cards on a backend


class Rates(NamedTuple):
    """What one device does in a second."""

    costs: Costs
    memory: float  # bytes of weights read
    flops: float  # FP32 operations at its peak
    matmul: float
    attention: float
    link: float  # bytes that cross its PCIe link
    on_cpu: bool = False
    crowding: float = 1  # how much longer it all takes because threads wait for a core


FITTED = resource("speed-costs.yaml", Fitted)


def groups_of(gpu: Gpu, backend: Backend) -> tuple[str, ...]:
    """Return the keys of `Fitted.scaled` that apply to a card."""
    generation = GENERATIONS.get(gpu.generation or "")
    return (gpu.generation or "", f"{generation.vendor} on {backend}") if generation else ()


@lru_cache(maxsize=256)
def card_rates(gpu: Gpu, backend: Backend) -> Rates | None:
    """Return a card's rates on this backend, or None if its bandwidth is unknown."""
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
    memory = gpu.bandwidth * 1e9 * costs.gpu_efficiency
    copy = link * 1e9 * costs.link_efficiency
    return Rates(costs, memory, flops, matrix * costs.matmul, matrix * costs.attention, copy)


def cpu_rates(machine: Machine, config: Config, batch: bool = False) -> Rates:
    """Return the CPU's rates with the threads of -t or, for a `batch`, of -tb.

    More threads than cores add nothing, and slow generating down, since all of them synchronise after every operation.
    """
    costs, threads = FITTED.usual, threads_of(machine, config, batch)
    ram = (machine.ram_bandwidth or costs.usual_ram) * costs.ram_efficiency
    memory = 1e9 * (ram**-_KNEE + (threads * costs.thread_bandwidth) ** -_KNEE) ** (-1 / _KNEE)
    flops = _USUAL_CORES * (threads / _USUAL_CORES) ** costs.thread_scaling * costs.thread_gflops * 1e9
    crowding = 1 if batch else max(_asked_threads(config, batch) / threads, 1) ** costs.crowding
    return Rates(costs, memory, flops, flops, flops / 2, memory, True, crowding)


def threads_of(machine: Machine, config: Config, batch: bool = False) -> float:
    """Return how many threads can work at once. On an unknown CPU, a large -t may mean many cores or a mistake."""
    asked = _asked_threads(config, batch)
    cores = machine.cores or math.sqrt(_USUAL_CORES * max(asked, _USUAL_CORES))
    return min(asked, cores) if asked > 0 else cores


def _asked_threads(config: Config, batch: bool) -> int:
    return (batch and config.integer("threads-batch", 0)) or config.integer("threads", 0)


def copy_rate(machine: Machine, card: Rates, pinned: bool) -> float:
    """Return the bytes per second that reach a card from RAM, as limited by both the link and the RAM."""
    passes = 1 if pinned else max(card.costs.staging_passes, 1)
    return 1 / math.hypot(1 / card.link, passes / ((machine.ram_bandwidth or card.costs.usual_ram) * 1e9))


def card_notes(machine: Machine, estimate: Estimate) -> list[str]:
    """Return a sentence for each card in use whose figures are not from the table."""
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
