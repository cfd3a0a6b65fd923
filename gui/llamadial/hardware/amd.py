"""AMD cards on Linux: totals from sysfs, and each process's share from the kernel's DRM usage statistics."""

import contextlib
import os
import re
import time
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from llamadial.base.units import MIB
from llamadial.hardware.pcie import slowest_link
from llamadial.hardware.sample import GpuSample, Holder, Specs

SEARCH_SECONDS = 30  # between searches of all processes for those that have a card open, which is the costly part
_UNITS = {"": 1, "KiB": 1024, "MiB": MIB}
_GENERATIONS = (  # least gfx version, generation, FP32 operations per clock on one SIMD, memory transfers per clock
    (120000, "rdna4", 128, 16),
    (110000, "rdna3", 128, 16),
    (100300, "rdna2", 64, 16),
    (100000, "gcn", 64, 16),
    (0, "gcn", 32, 4),
)
_HBM_FROM = 1024  # a memory bus of this many bits is HBM, which makes two transfers a clock


class Amd:
    def __init__(self, root: Path = Path("/")) -> None:
        self._root = root
        self._cards = dict(self._find())
        self._open_files: dict[int, list[Path]] = {}
        self._search_at = 0.0

    def read(self, watched: Collection[int] = ()) -> list[GpuSample]:
        """Return a sample of each card, with every process that holds memory in `others`, not yet named.

        The `watched` processes are checked for open cards at every call, and all others only every `SEARCH_SECONDS`.
        """
        if not self._cards:
            return []
        if time.monotonic() >= self._search_at:
            self._search_at = time.monotonic() + SEARCH_SECONDS
            self._open_files = {}
            watched = [int(entry.name) for entry in (self._root / "proc").glob("[0-9]*")]
        self._open_files |= {pid: self._files_of(pid) for pid in watched}
        usage = {pid: _usage(files) for pid, files in self._open_files.items() if files}
        samples = []
        for folder, card in self._cards.items():
            held = [(pid, *cards[card.id]) for pid, cards in usage.items() if card.id in cards]
            vram, gtt = _mib(folder / "mem_info_vram_used"), _mib(folder / "mem_info_gtt_used")
            if card.integrated:  # for an integrated GPU, GTT is ordinary memory and not a spill
                holders = [Holder(pid, "", own + lent) for pid, own, lent in held]
                used = None if vram is None or gtt is None else vram + gtt
                samples.append(replace(card, used_mib=used, in_ram_used_mib=gtt or 0, others=tuple(holders)))
            else:
                holders = [Holder(pid, "", own, lent) for pid, own, lent in held]
                samples.append(replace(card, used_mib=vram, others=tuple(holders)))
        return samples

    def _find(self) -> list[tuple[Path, GpuSample]]:
        found = []
        for folder in (self._root / "sys/class/drm").glob("card*/device"):
            if not (vram := _mib(folder / "mem_info_vram_total")):
                continue
            slot = re.search(r"^PCI_SLOT_NAME=(.+)$", _text(folder / "uevent"), re.MULTILINE)
            pci = slot[1] if slot else None
            card = GpuSample(pci or folder.parent.name, self._name(folder), vram, None, pci)
            if _is_apu(folder):
                gtt = _mib(folder / "mem_info_gtt_total") or 0
                card = replace(card, total_mib=vram + gtt, integrated=True, in_ram_mib=gtt, chip=self._chip(pci))
            else:
                card = replace(card, specs=replace(self._specs(pci), pcie=slowest_link(folder)))
            found.append((folder, card))
        return sorted(found, key=lambda pair: pair[1].id)

    def _node(self, pci: str | None) -> Path | None:
        """Return the card's node in the compute driver's topology."""
        for node in (self._root / "sys/class/kfd/kfd/topology/nodes").glob("*"):
            chip = _properties(node / "properties")
            place = chip["location_id"]
            if pci == f"{chip['domain']:04x}:{place >> 8:02x}:{place >> 3 & 31:02x}.{place & 7}":
                return node
        return None

    def _chip(self, pci: str | None) -> str:
        version = _properties(node / "properties")["gfx_target_version"] if (node := self._node(pci)) else 0
        return f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}" if version else ""

    def _specs(self, pci: str | None) -> Specs:
        if not (node := self._node(pci)):
            return Specs()
        chip, memory = _properties(node / "properties"), _properties(node / "mem_banks/0/properties")
        _, generation, flops, transfers = next(g for g in _GENERATIONS if chip["gfx_target_version"] >= g[0])
        bits = memory["width"] * (2 if memory["width"] >= _HBM_FROM else transfers)
        tflops = chip["simd_count"] * flops * chip["max_engine_clk_fcompute"] / 1e6
        return Specs(None, round(bits * memory["mem_clk_max"] / 8e3) or None, tflops or None, generation)

    def _name(self, folder: Path) -> str:
        """Return the card's name from libdrm's table, as the Vulkan and ROCm drivers do. Few cards carry their own."""
        device, revision = (_text(folder / name).removeprefix("0x").upper() for name in ("device", "revision"))
        for line in _text(self._root / "usr/share/libdrm/amdgpu.ids").splitlines():
            *key, name = (field.strip() for field in line.split(",", 2))
            if key == [device, revision]:
                return name
        return _text(folder / "product_name") or f"AMD Radeon (device {device})"

    def _files_of(self, pid: int) -> list[Path]:
        """Return the fdinfo file of each card that the process has open. Other users' processes cannot be read."""
        process, files = self._root / "proc" / str(pid), []
        with contextlib.suppress(OSError), os.scandir(process / "fd") as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    if os.readlink(entry).startswith("/dev/dri/"):  # noqa: PTH115 (thousands of calls)
                        files.append(process / "fdinfo" / entry.name)
        return files


def _usage(files: list[Path]) -> dict[str, tuple[float, float]]:
    """Return one process's MiB of VRAM and GTT by PCI address. A client with several descriptors counts once."""
    clients = {}
    for file in files:
        fields = dict(re.findall(r"^([\w-]+):\s*(.*)$", _text(file), re.MULTILINE))
        if fields.get("drm-driver") == "amdgpu":
            clients[fields.get("drm-pdev", ""), fields.get("drm-client-id")] = fields
    usage: dict[str, tuple[float, float]] = {}
    for (pci, _), fields in clients.items():
        vram, gtt = usage.get(pci, (0, 0))
        usage[pci] = vram + _resident_mib(fields, "vram"), gtt + _resident_mib(fields, "gtt")
    return usage


def _resident_mib(fields: dict[str, str], region: str) -> float:
    text = fields.get(f"drm-resident-{region}") or fields.get(f"drm-memory-{region}", "")
    size = re.fullmatch(r"([0-9]+) ?(|KiB|MiB)", text.strip())
    return int(size[1]) * _UNITS[size[2]] / MIB if size else 0


def _is_apu(folder: Path) -> bool:
    """Return whether the device is an APU: only those have a northbridge voltage, or metrics of format 2 or later."""
    with contextlib.suppress(OSError, IndexError):
        return (folder / "gpu_metrics").read_bytes()[2] >= 2
    return any(_text(label) == "vddnb" for label in folder.glob("hwmon/hwmon*/in*_label"))


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", errors="replace").strip()
    except OSError:
        return ""


def _properties(path: Path) -> Counter[str]:
    return Counter({name: int(value) for name, value in re.findall(r"^(\w+) ([0-9]+)$", _text(path), re.MULTILINE)})


def _mib(path: Path) -> float | None:
    text = _text(path)
    return int(text) / MIB if text.isdecimal() else None
