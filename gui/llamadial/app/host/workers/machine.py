"""The machine that a configuration runs on, with the cards of the workers that it names."""

from collections.abc import Mapping

from llamadial.app.host.workers.known import Worker
from llamadial.config.config import Config
from llamadial.config.endpoints import endpoints_of
from llamadial.hardware.machine import Link, Machine
from llamadial.hardware.remote import Remote, moved, remote_gpu, remotes_of, with_remotes


def with_workers(machine: Machine, config: Config, workers: Mapping[str, Worker]) -> Machine:
    """Return the machine with the cards of the workers that --rpc names.

    A hypothetical machine's own workers stand in for the first of those, and without --rpc they are all kept.
    """
    endpoints = endpoints_of(config)
    if not endpoints and not machine.links:
        return machine
    described = [remote for remote in remotes_of(machine) if remote[0].hypothetical]
    if not endpoints:
        return with_remotes(machine, described)
    stand_ins = [moved(remote, endpoint) for remote, endpoint in zip(described, endpoints, strict=False)]
    real = [remote_of(workers.get(endpoint, Worker(endpoint))) for endpoint in real_endpoints(machine, config)]
    return with_remotes(machine, stand_ins + real)


def real_endpoints(machine: Machine, config: Config) -> tuple[str, ...]:
    """Return the endpoints of --rpc that no hypothetical worker stands in for."""
    return endpoints_of(config)[sum(link.hypothetical for link in machine.links) :]


def remote_of(worker: Worker) -> Remote:
    """Return a worker's link and cards. One that cannot be queried now keeps the cards that it last reported."""
    endpoint, answer = worker.endpoint, worker.answer
    if answer is None:
        return Link(endpoint, problem=worker.problem), []
    link = Link(endpoint, answer.round_trip_ms, worker.link_megabits, "" if worker.in_use else worker.problem)
    sizes = [(total, total - free) for total, free in answer.devices]
    return link, [remote_gpu(endpoint, index, worker.card, *mib) for index, mib in enumerate(sizes)]
