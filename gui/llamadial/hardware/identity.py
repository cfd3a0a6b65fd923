"""Matches monitored cards with llama.cpp's devices. Every tool numbers them differently, so an index cannot be used."""

import re
from collections.abc import Callable, Mapping, Sequence

from llamadial.hardware.cards import gpu_named, vendor_of
from llamadial.hardware.sample import GpuSample
from llamadial.hardware.vulkan import vulkan_cards

_VISIBLE = {
    "CUDA": ("CUDA_VISIBLE_DEVICES",),
    "ROCm": ("HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"),
    "Vulkan": ("GGML_VK_VISIBLE_DEVICES",),
}


def plain_name(name: str) -> str:
    """Return a name without the maker and the driver's suffix: `AMD Radeon RX 7900 XTX (RADV NAVI31)` is
    `rx7900xtx`."""
    return re.sub(r"\(.*?\)|\b(nvidia|geforce|amd|radeon|intel|graphics)\b|\W", "", name.lower())


def integrated_by_vulkan(name: str) -> bool | None:
    """Return whether the Vulkan driver calls the GPU of this name integrated, or None if it does not know the name."""
    cards = vulkan_cards()
    namesakes = [card for card in cards if card.name == name] or [
        card for card in cards if plain_name(card.name) == plain_name(name) and vendor_of(card.name) == vendor_of(name)
    ]
    answers = {card.integrated for card in namesakes}
    return answers.pop() if len(answers) == 1 else None


def backend_of(device: str) -> str:
    """Return the backend of a device name: `CUDA` for `CUDA0`."""
    return device.rstrip("0123456789")


def in_backend_order(cards: Sequence[GpuSample], backend: str, env: Mapping[str, str]) -> list[GpuSample]:
    """Return the cards that a backend would show, in its order: the fastest first for CUDA, and otherwise by bus."""
    vendor = {"CUDA": "nvidia", "ROCm": "amd"}.get(backend)
    ordered = sorted((c for c in cards if vendor in (None, vendor_of(c.name))), key=lambda card: card.pci or "")
    if backend == "CUDA" and env.get("CUDA_DEVICE_ORDER") != "PCI_BUS_ID":
        ordered.sort(key=lambda card: -(gpu_named(card.name, card.total_mib).bandwidth or 0))
    wanted = next((env[name] for name in _VISIBLE.get(backend, ()) if name in env), None)
    if wanted is None:
        return ordered
    visible: list[GpuSample] = []
    for word in re.split(r"[,\s]+", wanted.strip()):
        named = [c for i, c in enumerate(ordered) if word == str(i) or (word[:4] == "GPU-" and c.id.startswith(word))]
        if not named or named[0] in visible:
            break  # CUDA also stops at the first entry that names no card
        visible.append(named[0])
    return visible


def match_devices(
    listed: Sequence[GpuSample], cards: Sequence[GpuSample], env: Mapping[str, str]
) -> dict[str, GpuSample]:
    """Map the id of each of a build's `listed` devices, such as `CUDA0`, to its monitored card if it has one.

    `_TESTS` are tried from the surest to the least sure. Among cards of one make and size, the memory in use decides
    where it differs, and otherwise the backend's own rule for numbering them.
    """
    backend = backend_of(listed[0].id) if listed else ""
    visible = in_backend_order(cards, backend, env)
    unclaimed = visible + [card for card in cards if card not in visible]
    pairs: dict[str, GpuSample] = {}
    for same in _TESTS:
        for device in listed:
            candidates = [card for card in unclaimed if same(device, card)]
            if device.id in pairs or not candidates:
                continue
            card = candidates[0] if backend == "CUDA" else _equally_busy(device, listed, candidates)
            pairs[device.id] = card
            unclaimed.remove(card)
    return pairs


def _equally_busy(device: GpuSample, listed: Sequence[GpuSample], twins: list[GpuSample]) -> GpuSample:
    """Return the one of several identical cards whose memory in use matches the device's.

    Vulkan puts the card that drives the screen first, wherever it is on the bus, and the desktop's memory marks it.
    """
    idlest = min(other.used_mib or 0 for other in listed if other.name == device.name)
    busy = [(card.used_mib or 0) - (card.server_mib or 0) for card in twins]
    gaps = [abs(mib - min(busy) - ((device.used_mib or 0) - idlest)) for mib in busy]
    return next(card for card, gap in zip(twins, gaps, strict=True) if gap < min(gaps) + 128)


def _same_size(device: GpuSample, card: GpuSample) -> bool:
    return abs(device.total_mib - card.total_mib) < 0.1 * card.total_mib


def _same_name(device: GpuSample, card: GpuSample) -> bool:
    return plain_name(device.name) == plain_name(card.name) != ""


def _same_vendor(device: GpuSample, card: GpuSample) -> bool:
    """Return whether both are AMD's or both Intel's. NVIDIA's tools agree on names, so its cards must match by name."""
    return vendor_of(device.name) == vendor_of(card.name) and vendor_of(card.name) in ("amd", "intel")


_TESTS: tuple[Callable[[GpuSample, GpuSample], bool], ...] = (
    lambda device, card: device.pci is not None and device.pci == card.pci,
    lambda device, card: _same_name(device, card) and _same_size(device, card),
    _same_name,
    lambda device, card: _same_vendor(device, card) and _same_size(device, card),
    lambda device, card: _same_vendor(device, card) and card.integrated,  # drivers disagree on an integrated GPU's size
)
