"""What RPC workers cost in time: the round trips and bytes of each pass through the model, and the weights' transfer.

Everything goes through the llama-server, even between two workers. Follows `ggml_backend_sched_compute_splits` in
ggml-backend.cpp and `ggml_backend_rpc_graph_compute` in ggml-rpc.cpp.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from llamadial.base.units import MIB
from llamadial.fit.memory.context import Context
from llamadial.fit.memory.placement import Placement
from llamadial.fit.memory.shape import padded
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.speed.costs import NETWORK, OFFLOAD_FROM
from llamadial.hardware.machine import Link, Machine
from llamadial.hardware.remote import USUAL_MEGABITS, USUAL_ROUND_TRIP_MS

_PAYLOAD = 0.94  # of Ethernet's bits: 1,448 bytes of each frame's 1,538
# Fitted to the traffic of build 11434: the bytes of one block's graph, and the streams that enter the first block.
_GRAPH_BYTES, _INPUT_STREAMS = 25_000, 3


class Traffic(NamedTuple):
    size: float  # bytes, both ways
    trips: int  # the answers that the llama-server waits for


class _Crossings(NamedTuple):
    """The network traffic of one worker's card in one pass through the model."""

    streams: int  # tensors as wide as the embedding that cross the network
    trips: int
    visits: int
    described: int  # the blocks in the graphs that are sent for all those visits


class _Hop(NamedTuple):
    """A step of the computation on one device, which may differ from that of the step before."""

    device: int
    streams: int = 1
    tensors: int = 1  # the tensors that are fetched from the previous device
    blocks: int = 0  # the blocks that begin here


def network_seconds(context: Context, tokens: int, depth: float) -> dict[int, float]:
    """Return `{NETWORK: seconds}` for one pass of `tokens` after `depth` others, or {} if no worker takes part."""
    links = context.scenario.machine.links
    if not links or not (found := traffic_of(context, tokens, max(depth, 0))):
        return {}
    return {NETWORK: sum(_seconds(link, found[link.endpoint]) for link in links if link.endpoint in found)}


def traffic_of(context: Context, tokens: int, depth: float) -> dict[str, Traffic]:
    """Return the traffic of one pass of `tokens`, by the endpoint of each worker."""
    model, placement, gpus = context.scenario.model, context.placement, context.scenario.machine.gpus
    endpoints = tuple(gpu.endpoint for gpu in gpus)
    on_cpu = tokens < OFFLOAD_FROM or placement.helper == HOST or not context.config.enabled("op-offload", True)
    results = model.n_experts_used if on_cpu else 1  # the CPU leaves the experts' results for the card to sum
    found: dict[str, Traffic] = {}
    for card, (streams, trips, visits, described) in _crossings(placement, endpoints, results).items():
        windows = {kind.block.window for kind, _ in placement.blocks[card] if kind.block.heads}
        cells = sum(min(padded(round(depth) + tokens), context.cells(window)) for window in windows)
        size: float = tokens * (4 * model.n_embd * streams + (2 if context.attention.flash else 4) * cells)
        if visits > 1 or tokens > 1:  # a worker remembers only the last graph
            size += _GRAPH_BYTES * described
        if card == placement.output_device:
            size += 4 * model.n_vocab
        before = found.get(endpoint := endpoints[card] or "", Traffic(0, 0))
        found[endpoint] = Traffic(before.size + size, before.trips + trips)
    return found


def transfers(machine: Machine, estimate: Estimate) -> tuple[float, float]:
    """Return the MiB of weights that a load sends to workers with empty tensor caches, and the seconds that takes."""
    cards = list(zip(machine.gpus, estimate.gpus, strict=True))
    sent = [
        (link, sum(use.weights_mib for gpu, use in cards if gpu.endpoint == link.endpoint)) for link in machine.links
    ]
    return sum(mib for _, mib in sent), sum(_seconds(link, Traffic(mib * MIB, 0)) for link, mib in sent)


def _seconds(link: Link, traffic: Traffic) -> float:
    rate = (link.megabits or USUAL_MEGABITS) * 1e6 / 8 * _PAYLOAD
    return traffic.size / rate + traffic.trips * (link.round_trip_ms or USUAL_ROUND_TRIP_MS) / 1000


@lru_cache(maxsize=1024)
def _crossings(placement: Placement, endpoints: tuple[str | None, ...], results: int) -> dict[int, _Crossings]:
    """Return the traffic of each worker's card in one pass.

    Each visit to a card sends a graph, in which `add_tensor` also describes every earlier block on that card.
    """
    if placement.shares:  # under -sm tensor, the cards add up their results twice in each block
        sums = 2 * len(placement.work)
        return {card: _Crossings(2 * sums, sums, sums, sums // 2) for card in placement.cards if endpoints[card]}
    streams, trips, visits, done, described = (Counter[int]() for _ in range(5))
    places, here = (*endpoints, None), HOST
    for there, width, tensors, blocks in _hops(placement, results):
        if there != here:
            trips[here] += tensors
            described[here] += done[here]
            visits[there] += 1
            if places[here] != places[there]:
                streams.update({here: width, there: width})
        here = there
        done[here] += blocks
    return {
        card: _Crossings(streams[card], trips[card], visits[card], described[card]) for card in visits if places[card]
    }


def _hops(placement: Placement, results: int) -> Iterator[_Hop]:
    for index, (kind, home, feeder, _) in enumerate(placement.work):
        routed = bool(kind.ffn and kind.ffn.suffix)
        yield _Hop(home, streams=1 if index else _INPUT_STREAMS, blocks=1)
        yield _Hop(feeder, tensors=1 + routed)  # a MoE also sends its choice of experts
        yield _Hop(home, streams=results if routed and feeder == HOST else 1)
    yield _Hop(placement.output_device)
    yield _Hop(HOST, streams=0)
