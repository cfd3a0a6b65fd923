"""Live readings of the cards, RAM and CPU, from whichever sources this machine has."""

import contextlib
import logging
import sys
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import psutil

from llamadial.base.host import only_here
from llamadial.base.units import MIB
from llamadial.hardware.amd import Amd
from llamadial.hardware.counters import merge_samples
from llamadial.hardware.family import Family
from llamadial.hardware.identity import match_devices
from llamadial.hardware.sample import GpuSample, Holder, Sample

log = logging.getLogger(__name__)
Reader = Callable[[Collection[int]], list[GpuSample]]
NO_DRIVER = "No NVIDIA driver was found, and no other card that can be watched, so VRAM is not measured."


class Monitor:
    """Takes samples of the machine. It loads no driver until the first one. `root` is where `sys` and `proc` are."""

    def __init__(self, root: Path = Path("/")) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._readers: tuple[Reader, Reader] | None = None
        self._listed: tuple[Sequence[GpuSample], Mapping[str, str]] = (), {}
        # By process id: a watched server, and each card's MiB that belonged to no known process before it started.
        self._families: dict[int, tuple[Family, dict[str, float]]] = {}
        self._names: dict[int, str | None] = {}
        # The time of the last sample without a server, and each card's MiB that then belonged to no known process.
        self._idle: tuple[float, dict[str, float]] = 0, {}
        self._cpu = 0.0, 0.0, 0.0  # busy and total seconds, and the last percentage

    def unwatched(self, listed: Sequence[GpuSample], env: Mapping[str, str]) -> list[GpuSample]:
        """Return those of a build's devices for which there are no live readings. Blocks."""
        with self._lock:
            return _unmatched_devices(listed, self._read_live(()), env)

    def fall_back_on(self, listed: Sequence[GpuSample], env: Mapping[str, str]) -> None:
        """Use a build's own list of devices for any card that has no live readings."""
        self._listed = listed, env

    def sample(self, *pids: int | None) -> Sample:
        """Return a sample in which these processes and their children count as the server. Blocks; never raises."""
        only_here("This reading")
        with self._lock:
            watched = sorted((self._watch(pid) for pid in pids if pid), key=lambda one: one[0].started or 0)
            ours = {pid for family, _ in watched for pid in family.pids()}
            cards, note = self._cards(ours)
            ram = psutil.virtual_memory()
            held = [memory for family, _ in watched if (memory := family.memory())[0] is not None]
            resident, private = map(sum, zip(*held, strict=True)) if held else (None, None)
            return Sample(
                time=time.monotonic(),
                gpus=tuple(self._shares(cards, ours, watched[0][1] if watched else {})),
                ram_total_mib=ram.total / MIB,
                ram_used_mib=(ram.total - ram.available) / MIB,
                cpu_percent=self._cpu_percent(),
                server_ram_mib=resident,
                server_private_mib=private,
                note=note,
            )

    def _watch(self, pid: int) -> tuple[Family, dict[str, float]]:
        if pid not in self._families:
            self._families = {other: one for other, one in self._families.items() if psutil.pid_exists(other)}
            family, (when, unheld) = Family(pid), self._idle
            # A process's start is known only to the second.
            self._families[pid] = family, unheld if when < (family.started or 0) + 1 else {}
        return self._families[pid]

    def _read_live(self, ours: Collection[int]) -> list[GpuSample]:
        if self._readers is None:
            from llamadial.hardware.nvml import Nvml  # slow to import

            self._nvml = Nvml()
            self._readers = lambda _: self._nvml.read(), self._system_reader()
        return merge_samples(*(_read_safely(reader, ours) for reader in self._readers))

    def _cards(self, ours: Collection[int]) -> tuple[list[GpuSample], str]:
        cards = self._read_live(ours)
        unwatched = _unmatched_devices(self._listed[0], cards, self._listed[1])
        note = self._nvml.problem
        if unwatched and not note:
            names = " and ".join(dict.fromkeys(device.name for device in unwatched))
            note = f"{names} cannot be watched live: its VRAM is as llama.cpp last listed it."
        return cards + unwatched, note or ("" if cards else NO_DRIVER)

    def _system_reader(self) -> Reader:
        if sys.platform == "win32":
            from llamadial.hardware.win32 import WindowsCards

            try:
                windows = WindowsCards()
            except OSError:
                return lambda _: []
            return lambda _: windows.read()
        return Amd(self._root).read

    def _shares(self, cards: list[GpuSample], ours: Collection[int], before: dict[str, float]) -> list[GpuSample]:
        """Return the cards with their processes' memory divided between the server and other programs, which
        are named."""
        pids = {holder.pid for card in cards for holder in card.others}
        self._names = {pid: self._names[pid] if pid in self._names else _process_name(pid) for pid in pids}
        unheld = {card.id: card.used_mib - self._held_mib(card) for card in cards if card.used_mib is not None}
        if not ours:
            self._idle = time.time(), unheld
        told = any(holder.pid in ours and holder.mib is not None for card in cards for holder in card.others)
        divided = []
        for card in cards:
            own = [holder for holder in card.others if holder.pid in ours]
            lent = [holder.shared_mib for holder in own if holder.shared_mib is not None]
            if own and told:
                held, shared = sum(holder.mib or 0 for holder in own), sum(lent) if lent else None
                card = replace(card, server_mib=held, server_shared_mib=shared, own=tuple(own))
            elif told and card.used_mib is not None and card not in self._listed[0]:
                card = replace(card, server_mib=0)
            # there are no figures per process, as under WSL or in a container
            elif ours and card.id in unheld and card.id in before:
                card = replace(card, server_mib=max(0, unheld[card.id] - before[card.id]), inferred=True)
            divided.append(replace(card, others=self._name_holders([h for h in card.others if h.pid not in ours])))
        return divided

    def _held_mib(self, card: GpuSample) -> float:
        return sum(holder.mib or 0 for holder in card.others if self._names[holder.pid])

    def _name_holders(self, holders: list[Holder]) -> tuple[Holder, ...]:
        ranked = sorted((holder for holder in holders if holder.mib != 0), key=lambda holder: -(holder.mib or 0))
        return tuple(replace(holder, name=self._names[holder.pid] or f"process {holder.pid}") for holder in ranked)

    def _cpu_percent(self) -> float:
        """Return the CPU's use since the last sample. psutil keeps its own figure per thread, and any thread may
        sample."""
        times = psutil.cpu_times()._asdict()
        total = sum(seconds for name, seconds in times.items() if name not in ("guest", "guest_nice"))
        busy = total - times["idle"] - times.get("iowait", 0)
        last_busy, last_total, _ = self._cpu
        if total - last_total > 0.2:  # the clock is too coarse for a shorter interval
            self._cpu = busy, total, min(100, max(0, 100 * (busy - last_busy) / (total - last_total)))
        return self._cpu[2]


def _unmatched_devices(listed: Sequence[GpuSample], cards: list[GpuSample], env: Mapping[str, str]) -> list[GpuSample]:
    known = match_devices(listed, cards, env)
    return [device for device in listed if device.id not in known]


def _read_safely(reader: Reader, ours: Collection[int]) -> list[GpuSample]:
    try:
        return reader(ours)
    except Exception:  # a driver's library may fail in any way, and the rest of the sample is still good
        log.debug("A GPU source failed.", exc_info=True)
        return []


def _process_name(pid: int) -> str | None:
    with contextlib.suppress(psutil.Error, OSError):
        return psutil.Process(pid).name()
    return None
