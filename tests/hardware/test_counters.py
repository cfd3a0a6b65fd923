"""Instances written in the form that Windows gives its GPU performance counters."""

import sys

import pytest

from llamadial.base.units import MIB
from llamadial.hardware.counters import PATHS, Adapter, cards_from, merge_samples
from llamadial.hardware.sample import GpuSample, Holder

RTX, ARC = "luid_0x00000000_0x0000D3A1_phys_0", "luid_0x00000001_0x0000c0de_phys_0"
ADAPTERS = (
    Adapter(0xD3A1, "NVIDIA GeForce RTX 5070 Ti", 15995, 32000, pci="0000:01:00.0"),
    Adapter(0x1_0000_C0DE, "Intel(R) Arc(TM) Graphics", 128, 16000, integrated=True),
)
INSTANCES = (
    {RTX: 15800, ARC: 0, "luid_0x00000000_0x0000FFFF_phys_0": 7},
    {RTX: 1500, ARC: 900},
    {f"pid_42_{RTX}": 15000, f"pid_420_{RTX}": 700, f"pid_420_{RTX}#1": 100, f"pid_420_{ARC}": 0, "_Total": 15800},
    {f"pid_42_{RTX}": 1400, f"pid_420_{ARC}": 900},
)
VALUES = {path: [(name, mib * MIB) for name, mib in one.items()] for path, one in zip(PATHS, INSTANCES, strict=True)}


def test_each_process_has_its_dedicated_and_shared_memory():
    rtx, arc = cards_from(ADAPTERS, VALUES)
    assert (rtx.total_mib, rtx.used_mib) == (15995, 15800)
    assert rtx.others == (Holder(42, "", 15000, 1400), Holder(420, "", 800, 0))
    assert (arc.total_mib, arc.used_mib, arc.in_ram_used_mib, arc.others) == (16128, 900, 900, (Holder(420, "", 900),))


def test_without_counters_the_use_is_unknown():
    assert [(card.used_mib, card.others) for card in cards_from(ADAPTERS, {})] == [(None, ())] * 2


@pytest.mark.parametrize("pci", ["0000:01:00.0", None])
def test_nvml_keeps_the_totals_and_gains_the_processes(pci):
    nvidia = GpuSample("GPU-1", "NVIDIA GeForce RTX 5070 Ti", 16303, 16100, pci, others=(Holder(42, "", None),))
    rtx, arc = merge_samples([nvidia], cards_from(ADAPTERS, VALUES))
    assert (rtx.id, rtx.total_mib, rtx.used_mib, rtx.others[0].shared_mib) == ("GPU-1", 16303, 16100, 1400)
    assert arc.integrated


def test_twins_without_addresses_are_neither_guessed_nor_doubled():
    nvidia = [GpuSample(f"GPU-{n}", "NVIDIA GeForce RTX 3090", 24576, 100) for n in (1, 2)]
    adapters = [Adapter(luid, "NVIDIA GeForce RTX 3090", 24326, 32000) for luid in (0xD3A1, 0xD3A2)]
    assert merge_samples(nvidia, cards_from(adapters, VALUES)) == nvidia


@pytest.mark.skipif(sys.platform != "win32", reason="calls Windows")
def test_the_system_calls_give_only_real_cards():
    from llamadial.hardware.win32 import WindowsCards

    assert [card for card in WindowsCards().read() if not card.name or card.total_mib <= 0] == []
