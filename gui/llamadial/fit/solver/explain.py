"""Phrases that tell where a placement puts the model, and what it leaves or lacks."""

from llamadial.base.units import size_text
from llamadial.config.config import Config
from llamadial.fit.result import HOST, Estimate
from llamadial.fit.scenario import Scenario
from llamadial.fit.solver.offers import wasteful_flags
from llamadial.fit.solver.placement import cards_of, uses_ram
from llamadial.hardware.machine import Machine


def device_text(machine: Machine, device: int) -> str:
    return "RAM" if device == HOST else f"the {machine.card(device)}"


def listed(phrases: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def placement_text(scenario: Scenario, config: Config, estimate: Estimate) -> str:
    """Return a phrase such as `all 41 layers on the RTX 4060 Ti, with the experts of 14 layers in RAM`."""
    homes = [layer.device for layer in estimate.layers]
    devices = sorted(set(homes), key=lambda device: (device == HOST, device))
    places = [f"{'in' if device == HOST else 'on'} {device_text(scenario.machine, device)}" for device in devices]
    counts = [homes.count(device) for device in devices]
    first = f"{'all ' if len(devices) == 1 else ''}{counts[0]} layer{'s' if counts[0] > 1 else ''} {places[0]}"
    text = listed([first, *(f"{count} {place}" for count, place in zip(counts[1:], places[1:], strict=True))])
    if config.get("split-mode") == "tensor" and HOST not in devices and len(cards := cards_of(scenario, config)) > 1:
        text = f"all {len(homes)} layers cut across {listed([device_text(scenario.machine, card) for card in cards])}"
    moved = moved_text(estimate)
    return f"{text}, with {moved}" if moved else text


def moved_text(estimate: Estimate) -> str:
    """Return what the layers on the cards have in RAM, such as `the experts of 14 layers in RAM`, or ""."""
    if all(layer.device == HOST for layer in estimate.layers):
        return ""
    experts = sum(layer.experts == HOST for layer in estimate.layers)
    blocks = experts or sum(layer.divided and layer.device != HOST for layer in estimate.layers)
    return (
        f"{'the experts' if experts else 'part'} of {blocks} layer{'s' if blocks > 1 else ''} in RAM" if blocks else ""
    )


def remarks(scenario: Scenario, config: Config, estimate: Estimate) -> str:
    """Return sentences, each after a space, on flags that take VRAM while weights are in RAM, or ""."""
    if not uses_ram(estimate) or not any(use.need_mib for use in estimate.gpus):
        return ""
    text = "".join(
        f" Dropping {one.typed} would free {size_text(one.mib)}." for one in wasteful_flags(scenario, config)
    )
    if vision := sum(use.projector_mib for use in estimate.gpus):
        text += f" Vision takes {size_text(vision)} of VRAM, which --no-mmproj would free."
    return text


def spare_text(scenario: Scenario, estimate: Estimate) -> str:
    """Return a phrase on the spare or missing memory of the device that decides the verdict."""
    spare, device = estimate.spare_mib, device_text(scenario.machine, estimate.limit)
    if spare is None:
        return "the size of RAM is unknown"
    if spare < 0:
        return f"{device} is {size_text(-spare)} short"
    if spare < scenario.margin_mib:
        return f"{device} has only {size_text(spare)} spare, against a margin of {size_text(scenario.margin_mib)}"
    return f"{device} keeps {size_text(spare)} spare"
