"""This machine as an estimate sees it: the build's devices, in its order, with the monitor's figures."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

import psutil

from llamadial.app.host.calibration.speeds import ram_bandwidth
from llamadial.base import origin
from llamadial.base.host import on_host
from llamadial.errors import UserError
from llamadial.hardware.cards import find_card, gpu_named, vendor_of
from llamadial.hardware.identity import backend_of, in_backend_order, integrated_by_vulkan, match_devices
from llamadial.hardware.machine import DEVICE_PREFIX, VISIBLE_DEVICES, Backend, Gpu, Machine
from llamadial.hardware.monitor import Monitor
from llamadial.hardware.sample import GpuSample, Sample, Specs
from llamadial.hardware.vulkan import vulkan_cards
from llamadial.server.builds.probe import Build, Device, list_devices

_BACKENDS = {prefix: backend for backend, prefix in DEVICE_PREFIX.items()}


@on_host
def this_machine(build: Build | None, sample: Sample, addresses: Mapping[str, str] | None = None) -> Machine:
    """Return this PC as the build sees it. This blocks.

    Memory that our own server holds does not count as busy, since a launch replaces it. `addresses` are the devices'
    PCI addresses by id, if a log has given them.
    """
    if build is None:
        backend, cards = _likely_cards(sample.gpus)
        pairs: list[tuple[GpuSample, GpuSample | None]] = [(card, card) for card in cards]
    else:
        listed = [
            replace(device, pci=(addresses or {}).get(device.id)) for device in _cards_of_first_backend(build.devices)
        ]
        backend = _BACKENDS.get(backend_of(listed[0].id), "vulkan") if listed else "cuda"
        # A card that `Monitor.fall_back_on` reports keeps the build's id.
        stand_ins = {card.id: card for card in sample.gpus}
        found = match_devices([device for device in listed if device.id not in stand_ins], sample.gpus, _env(build))
        pairs = [(device, (stand_ins | found).get(device.id)) for device in listed]
    gpus = tuple(_gpu(device, card) for device, card in pairs)
    ram, busy = sample.ram_total_mib, sample.ram_used_mib - (sample.server_private_mib or 0)
    if all(gpu.integrated for gpu in gpus):  # llama.cpp ignores an integrated GPU if there is a discrete one
        for card in (card for _, card in pairs if card and card.integrated):
            # The firmware's share of RAM, which the system does not count, can hold a model too.
            ram += card.total_mib - card.in_ram_mib
            busy += (card.used_mib or 0) - card.in_ram_used_mib - (card.server_mib or 0)
    visible = build.env.get(VISIBLE_DEVICES[backend]) if build else None
    return Machine(gpus, backend, ram, max(0, busy), ram_bandwidth(), psutil.cpu_count(logical=False), visible=visible)


async def relist_unwatched(monitor: Monitor, build: Build) -> None:
    """Have the build list its devices again if the monitor has no live readings for one.

    Call this after a load or a stop.
    """
    if await asyncio.to_thread(monitor.unwatched, _cards_of_first_backend(build.devices), _env(build)):
        try:
            monitor.fall_back_on(_cards_of_first_backend(await list_devices(build)), _env(build))
        except UserError:
            monitor.fall_back_on((), {})


def _env(build: Build) -> dict[str, str]:
    return {**origin.variables(), **build.env}


def _cards_of_first_backend(devices: Sequence[Device]) -> list[GpuSample]:
    """Return the build's cards of its first backend.

    A build with two backends lists a card under each, but uses the first.
    """
    cards = [device for device in devices if device.total_mib and backend_of(device.id) != "RPC"]
    return [
        GpuSample(device.id, device.name, device.total_mib, max(0, device.total_mib - device.free_mib))
        for device in cards
        if backend_of(device.id) == backend_of(cards[0].id)
    ]


def _likely_cards(cards: Sequence[GpuSample]) -> tuple[Backend, list[GpuSample]]:
    """Return the backend that suits this machine and the cards that it would use, for when there is no build to ask."""
    if any(vendor_of(card.name) == "nvidia" for card in cards):
        return "cuda", in_backend_order(cards, "CUDA", origin.variables())
    watched = match_devices(vulkan_cards(), cards, {})
    cards = [*cards, *(card for card in vulkan_cards() if card.id not in watched)]  # such as Intel's on Linux
    return "vulkan" if cards else "cuda", [card for card in cards if not card.integrated] or cards


def _gpu(device: GpuSample, card: GpuSample | None) -> Gpu:
    """Combine a build's device with the monitor's reading of it, the driver's answers and the table of cards."""
    live = card if card and card.used_mib is not None else device
    busy = max(0, (live.used_mib or 0) - (live.server_mib or 0))
    gpu = gpu_named(_recognisable_name(device, card), live.total_mib, busy)
    # Then the table's row describes another card.
    if (integrated := _is_integrated(device, card, gpu)) != gpu.integrated:
        gpu = Gpu(gpu.name, gpu.total_mib, busy, integrated=integrated)
    if integrated:  # the backend decides how much of the RAM it may use
        gpu = replace(gpu, total_mib=device.total_mib)
    specs = card.specs if card else Specs()
    if not gpu.bandwidth and (bandwidth := ram_bandwidth() if integrated else specs.bandwidth):
        gpu = replace(gpu, bandwidth=bandwidth, tflops=specs.tflops, generation=specs.generation, derived=True)
    return replace(gpu, monitor_id=card.id if card else device.id, pcie=specs.pcie or gpu.pcie)


def _recognisable_name(device: GpuSample, card: GpuSample | None) -> str:
    """Return a name that the table of cards knows, if there is one: ROCm calls many GPUs “AMD Radeon Graphics”."""
    names = [device.name, card.name, f"{device.name} ({card.chip})"] if card else []
    return next(filter(find_card, names), device.name)


def _is_integrated(device: GpuSample, card: GpuSample | None, from_table: Gpu) -> bool:
    """Return whether a device is an integrated GPU.

    The driver that the backend itself uses is asked first, and then any other. The table decides only if none of them
    knows.
    """
    backend = backend_of(device.id)
    if backend == "Vulkan" and (answer := integrated_by_vulkan(device.name)) is not None:
        return answer
    # The monitor has a reading; the table counts too, since NVML reports a Jetson like any card.
    if card and card.id != device.id:
        return card.integrated or from_table.integrated
    answer = None if vendor_of(device.name) == "nvidia" else integrated_by_vulkan(device.name)
    return device.integrated or (from_table.integrated if answer is None else answer)


@on_host
def read_sample() -> Sample:
    """Return a hardware sample of the host, in which running servers count as other programs. This blocks."""
    return Monitor().sample()
