"""The cards of RPC workers, as cards of a machine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from llamadial.hardware.cards import CARDS, gpu_named
from llamadial.hardware.machine import Gpu, Link, Machine

USUAL_MEGABITS, USUAL_ROUND_TRIP_MS = 1000, 0.4  # a wired home network's, assumed for an unmeasured link
Remote = tuple[Link, Sequence[Gpu]]  # a worker and its cards


def remote_gpu(endpoint: str, index: int, card: str | None, total_mib: float, busy_mib: float = 0) -> Gpu:
    """Return a worker's card. RPC does not say what it is, so without `card` it gets the speed typical of its size."""
    gpu = gpu_named(card or "", total_mib, busy_mib)
    if not gpu.bandwidth:
        gpu = replace(gpu_named(_typical_card(total_mib), total_mib, busy_mib), derived=True)
    name = f"{card} at {endpoint}" if card else f"worker {endpoint}"
    # Not `integrated`, since its memory is never this PC's RAM.
    return replace(gpu, name=name, integrated=False, monitor_id=f"RPC{index}[{endpoint}]", endpoint=endpoint)


def card_name(gpu: Gpu) -> str:
    """Return a card's name without its worker's address."""
    if gpu.endpoint is None:
        return gpu.name
    return gpu.name.removesuffix(f" at {gpu.endpoint}") if " at " in gpu.name else "RPC device"


def remotes_of(machine: Machine) -> list[Remote]:
    return [(link, [gpu for gpu in machine.gpus if gpu.endpoint == link.endpoint]) for link in machine.links]


def with_remotes(machine: Machine, remotes: Sequence[Remote]) -> Machine:
    """Return the machine with just these workers. Their cards come first, as in `llama_prepare_model_devices`."""
    gpus = [*(gpu for _, cards in remotes for gpu in cards), *(gpu for gpu in machine.gpus if not gpu.endpoint)]
    return replace(machine, gpus=tuple(gpus), links=tuple(link for link, _ in remotes))


def moved(remote: Remote, endpoint: str) -> Remote:
    link, gpus = remote
    cards = [replace(gpu, name=gpu.name.replace(link.endpoint, endpoint), endpoint=endpoint) for gpu in gpus]
    return replace(link, endpoint=endpoint), cards


def hypothetical_workers(gpus: Sequence[Gpu], megabits: float | None = None) -> list[Remote]:
    """Return a hypothetical worker for each of these cards, with a placeholder for its address."""
    remotes: list[Remote] = []
    for number, gpu in enumerate(gpus, 1):
        link = Link(f"worker{number}:50052", megabits=megabits, hypothetical=True)
        remotes.append((link, [remote_gpu(link.endpoint, 0, gpu.name, gpu.total_mib, gpu.busy_mib)]))
    return remotes


@cache
def _typical_card(total_mib: float) -> str:
    discrete = [card.gpu for card in CARDS if not card.gpu.integrated]
    nearest = sorted(discrete, key=lambda gpu: abs(gpu.total_mib - total_mib))[:9]
    return sorted(nearest, key=lambda gpu: gpu.bandwidth or 0)[4].name
