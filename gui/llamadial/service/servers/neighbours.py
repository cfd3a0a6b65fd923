"""What a server that runs, or a preset that will, takes from the launches beside it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import starmap

from llamadial.app.host.models.sample import config_of_file
from llamadial.app.launch import Launch, Target, assemble
from llamadial.app.presets import library
from llamadial.config.address import Address
from llamadial.errors import UserError
from llamadial.fit.neighbour import Neighbour, card_needs
from llamadial.hardware.machine import Machine
from llamadial.hardware.monitor import Monitor
from llamadial.models.names import is_gguf
from llamadial.models.quants import family_of
from llamadial.server import preflight
from llamadial.server.command_line import flags_of
from llamadial.service.servers import orphans
from llamadial.service.servers.routing import Routing
from llamadial.service.servers.status import Status

_STEP_MIB = 16  # a measured size is rounded up to this, so that its jitter prices nothing again


def planned(title: str, launch: Launch) -> Neighbour:
    cards = card_needs(launch.scenario.machine, launch.estimate)
    return Neighbour(title, cards, launch.estimate.host.need_mib, launch.port)


def running(server: Status) -> Neighbour:
    """Its estimate, since it may be loading or asleep and grows with use, or what it holds if that is more."""
    found = planned(server.title, server.launch) if server.launch else Neighbour(server.title, ())
    if isinstance(server.command, Routing):
        found = server.command.at_most(server.title)
    cards, host = dict(found.cards), found.host_mib
    if server.pid and server.samples:
        sample = server.samples[-1]
        for gpu in sample.gpus:  # an inferred share also has whatever was started after it
            if (gpu.server_mib or 0) > cards.get(gpu.id, 0) and not (gpu.inferred and found.cards):
                cards[gpu.id] = math.ceil((gpu.server_mib or 0) / _STEP_MIB) * _STEP_MIB
        host = max(host, (sample.server_private_mib or 0) // 256 * 256)
    return replace(found, cards=tuple(cards.items()), host_mib=host, port=server.port)


def side_by_side(named: Iterable[str], target: Target) -> list[tuple[str, Launch]]:
    """The titles and launches of presets or model files, each priced beside those before it. Blocks."""
    found: list[tuple[str, Launch]] = []
    for name in named:
        preset = None if is_gguf(name) else library.find_preset(name)
        config = library.draft_of(preset) if preset else config_of_file(name)
        earlier = (*target.neighbours, *(planned(*one) for one in found))
        launch = assemble(config, replace(target, neighbours=earlier))
        title = preset.name if preset else family_of(launch.scenario.model.name)
        if launch.estimate.problem:
            raise UserError(f"“{title}” cannot be priced. {launch.estimate.problem}")
        found.append((title, launch))
    return found


def leaving_room(named: Sequence[str], target: Target) -> Target:
    """The target with these presets or model files as neighbours. For a program that has no `Pool`. Blocks."""
    target = without_running(named, target)
    return replace(target, neighbours=tuple(starmap(planned, side_by_side(named, target))))


def without_running(named: Sequence[str], target: Target) -> Target:
    """Those of these that run already are taken out of what is busy, or they would be counted twice. Blocks."""
    machine = target.machine
    launches = [] if machine.hypothetical else side_by_side(named, target)
    for pid, one in {_process_of(*one): planned(*one) for one in launches}.items():
        machine = _without(pid, one, machine) if pid else machine
    return replace(target, machine=machine)


def _process_of(title: str, launch: Launch) -> int | None:
    """The server that Llamadial started under this title, or one that serves the same model on the same port."""
    for started in orphans.RECORDS.load().servers:
        if started.title == title and started.server.find():
            return started.server.pid
    pid, model = preflight.process_at(Address.of(launch.config).url), launch.config.get("model")
    return pid if model and flags_of(pid).get("model") == model else None


def _without(pid: int, neighbour: Neighbour, machine: Machine) -> Machine:
    """Where the driver gives no figure for a process, its estimate stands in."""
    sample = Monitor().sample(pid)
    held = {gpu.id: gpu.server_mib for gpu in sample.gpus if gpu.server_mib is not None}
    gpus = tuple(
        replace(gpu, busy_mib=max(0, gpu.busy_mib - held.get(gpu.monitor_id or "", estimated)))
        for gpu, estimated in zip(machine.gpus, neighbour.gpu_mib(machine), strict=True)
    )
    return replace(machine, gpus=gpus, ram_busy_mib=max(0, machine.ram_busy_mib - (sample.server_private_mib or 0)))
