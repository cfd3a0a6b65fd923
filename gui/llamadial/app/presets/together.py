"""Estimates several presets side by side, each on its own port, and whether they fit. All of these functions block."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap

from llamadial.app.host.models.sample import config_of_file
from llamadial.app.launch import Launch, Target, assemble
from llamadial.app.presets import library
from llamadial.app.presets.launching import launch_of
from llamadial.app.presets.sets import set_named
from llamadial.base.host import on_host
from llamadial.config.address import Address
from llamadial.errors import UserError
from llamadial.fit.compat.pin import pinned
from llamadial.fit.estimate import estimate
from llamadial.fit.findings import Finding
from llamadial.fit.neighbour import Neighbour, card_needs
from llamadial.fit.result import Estimate
from llamadial.fit.scenario import Scenario
from llamadial.hardware.monitor import Monitor
from llamadial.models.names import is_gguf
from llamadial.models.quants import family_of
from llamadial.server import preflight
from llamadial.server.command_line import flags_of
from llamadial.zoo.format.preset import Preset
from llamadial.zoo.store import user_presets

_WORST_FIRST = ("invalid", "over", "tight", "fits")


@dataclass(frozen=True)
class PricedSet:
    launches: dict[str, Launch]  # as each would start: beside those before it, on a port of its own
    worst: Estimate  # the estimate of the member with the least to spare once all have loaded
    loaded: Scenario  # the scenario with every member as a neighbour
    left_out: dict[str, str]  # the members that cannot be priced, each with the reason

    def findings(self) -> list[Finding]:
        return missing_members(self.left_out)


def as_neighbour(title: str, launch: Launch) -> Neighbour:
    """Return a launch as a neighbour of others, with its estimated memory and its port."""
    cards = card_needs(launch.scenario.machine, launch.estimate)
    return Neighbour(title, cards, launch.estimate.host.need_mib, launch.port)


def member_preset(name: str) -> Preset:
    if (entry := user_presets.find(name)) is None:
        raise UserError(f"The preset “{name}” is gone. Restore it, or take it out of the set.")
    return entry.preset


@on_host
def price_set(presets: Sequence[str], target: Target) -> PricedSet:
    """Return the launches of presets that run together, each estimated beside the others.

    A member that is among the target's neighbours is already running, so it keeps its port and is counted once.
    """
    ports = {one.name: one.port for one in target.neighbours if one.name in presets}
    others = tuple(one for one in target.neighbours if one.name not in ports)
    launches: dict[str, Launch] = {}
    left_out: dict[str, str] = {}
    for name in sorted(presets, key=lambda name: name not in ports):
        beside = replace(target, neighbours=(*others, *starmap(as_neighbour, launches.items())))
        try:
            launches[name] = _require_valid(name, launch_of(member_preset(name), beside, ports.get(name)))
        except UserError as error:
            left_out[name] = str(error)
    if not launches:
        raise UserError(" ".join(left_out.values()) or "The set has no presets.")
    neighbours = list(starmap(as_neighbour, launches.items()))
    estimates = (
        estimate(launch.scenario.beside(neighbours[place + 1 :]), pinned(launch.scenario, launch.given))
        for place, launch in enumerate(launches.values())
    )
    loaded = [*launches.values()][-1].scenario.beside(neighbours[-1:])
    return PricedSet(
        {name: launches[name] for name in presets if name in launches}, worst_of(estimates), loaded, left_out
    )


def missing_members(left_out: Mapping[str, str]) -> list[Finding]:
    return [Finding("member-missing", "warning", reason) for reason in left_out.values()]


def worst_of(estimates: Iterable[Estimate]) -> Estimate:
    return min(estimates, key=lambda one: (_WORST_FIRST.index(one.verdict), one.spare_mib is None, one.spare_mib or 0))


@on_host
def leaving_room(names: Sequence[str], target: Target) -> Target:
    """Return the target with these presets, sets or model files among its neighbours. One that runs counts once."""
    for name in [member for given in names for member in _members(given)]:
        preset = None if is_gguf(name) else library.find_preset(name)
        launch = launch_of(preset, target) if preset else assemble(config_of_file(name), target)
        title = preset.name if preset else family_of(launch.scenario.model.name)
        if all(one.name != title for one in target.neighbours):
            neighbour = as_neighbour(title, _require_valid(title, launch))
            if not target.machine.hypothetical and (pid := _foreign_server(launch)):
                target = _without_process(pid, neighbour, target)
            target = replace(target, neighbours=(*target.neighbours, neighbour))
    return target


def _members(name: str) -> Sequence[str]:
    return found[1].presets if (found := set_named(name)) else [name]


def _require_valid(title: str, launch: Launch) -> Launch:
    if launch.estimate.problem:
        raise UserError(f"“{title}” cannot be priced. {launch.estimate.problem}")
    return launch


def _foreign_server(launch: Launch) -> int | None:
    """Return the process that serves the launch's model on its port already, though Llamadial did not start it."""
    pid, model = preflight.process_at(Address.of(launch.config).url), launch.config.get("model")
    return pid if model and flags_of(pid).get("model") == model else None


def _without_process(pid: int, neighbour: Neighbour, target: Target) -> Target:
    """Return the target without a process's share of the busy memory.

    If the driver gives no figure, its estimate is used.
    """
    sample, machine = Monitor().sample(pid), target.machine
    held = {gpu.id: gpu.server_mib for gpu in sample.gpus if gpu.server_mib is not None}
    gpus = tuple(
        replace(gpu, busy_mib=max(0, gpu.busy_mib - held.get(gpu.monitor_id or "", estimated)))
        for gpu, estimated in zip(machine.gpus, neighbour.gpu_mib(machine), strict=True)
    )
    ram = max(0, machine.ram_busy_mib - (sample.server_private_mib or 0))
    return replace(target, machine=replace(machine, gpus=gpus, ram_busy_mib=ram))
