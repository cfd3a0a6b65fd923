"""Advice on the RPC workers that a configuration uses."""

from collections.abc import Sequence

from llamadial.base.units import rate_text, size_text
from llamadial.config.config import Config
from llamadial.config.endpoints import using
from llamadial.fit.findings import Finding, Fix
from llamadial.fit.memory.devices import named_cards
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.placement import best_placement
from llamadial.fit.speed import decode_speed
from llamadial.fit.speed.network import transfers
from llamadial.fit.speed.turn import seconds_text

_SLOWER = 1.05  # the ratio of speeds from which a worker is called slower


def worker_unusable(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    failing = [link for link in scenario.machine.links if link.problem]
    if not failing:
        return None
    fix = without_workers(config, [link.endpoint for link in failing])
    return Finding("worker-unusable", "error", " ".join(link.problem for link in failing), fix)


def without_workers(config: Config, endpoints: Sequence[str]) -> Fix:
    without = config
    for endpoint in endpoints:
        without = without.with_flags(using(without, endpoint, False))
    return Fix("Go without it" if len(endpoints) == 1 else "Go without them", config.changes_to(without))


def worker_taken(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    machine = scenario.machine
    for neighbour in scenario.neighbours:
        for gpu, mib in zip(machine.gpus, neighbour.gpu_mib(machine), strict=True):
            if gpu.endpoint and mib:
                message = f"“{neighbour.name}” has the worker {gpu.endpoint}, which serves one llama-server at a time."
                return Finding("worker-unusable", "error", message, without_workers(config, [gpu.endpoint]))
    return None


def slower_than_alone(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    machine = scenario.machine
    if not any(use.weights_mib for use in estimate.gpus[: machine.n_remote]) or estimate.forecast:
        return None
    own = [name for name, card in named_cards(machine, config).items() if card >= machine.n_remote]
    alone = best_placement(scenario, config.with_flags({"device": ",".join(own) or "none", "main-gpu": None}), ())
    with_workers, without = (decode_speed(scenario, *priced) for priced in ((config, estimate), alone))
    if alone.estimate.verdict != "fits" or not with_workers or not without or without.mid < _SLOWER * with_workers.mid:
        return None
    layers = alone.estimate.layers
    if any(layer.device == HOST for layer in layers):
        rival = "layers in this PC’s RAM"
    else:
        rival = "experts in this PC’s RAM" if any(layer.experts == HOST for layer in layers) else "this PC alone"
    message = (
        f"The worker{' is' if len(machine.links) == 1 else 's are'} slower than {rival}: about "
        f"{rate_text(with_workers.mid)} tokens a second against {rate_text(without.mid)}."
    )
    # hypothetical workers stay without --rpc, so -dev must leave them out
    imagined = any(link.hypothetical for link in machine.links)
    left = alone.config if imagined else alone.config.without({"rpc"})
    fix = Fix("Use this PC alone", config.changes_to(left))
    return Finding("worker-slower", "warning", message, fix)


def transfer(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    mib, seconds = transfers(scenario.machine, estimate)
    if not mib:
        return None
    message = (
        f"Loading sends {size_text(mib)} of weights over the network, which takes at least {seconds_text(seconds)}. "
        "A worker with its tensor cache on is sent the large ones only once."
    )
    return Finding("worker-transfer", "info", message)


def unnamed_card(scenario: Scenario, config: Config, estimate: Estimate) -> Finding | None:
    for gpu, use in zip(scenario.machine.gpus, estimate.gpus, strict=True):
        if gpu.endpoint and gpu.derived and use.weights_mib:
            message = (
                f"RPC does not tell which card {gpu.endpoint} has, so speeds assume a middling one of "
                f"{size_text(gpu.total_mib)}. Name it in the machine menu, or with “llamadial worker add --card”."
            )
            return Finding("worker-card-unknown", "info", message)
    return None


RULES = worker_taken, slower_than_alone, transfer, unnamed_card
