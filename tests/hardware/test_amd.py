"""Files written from the kernel's documentation of amdgpu's sysfs and of DRM client usage statistics."""

import os
import sys

import pytest

from llamadial.hardware.amd import Amd
from llamadial.hardware.monitor import Monitor
from tests.support.amd import GIB, add_card, add_client, add_strix_halo, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sysfs is Linux's")


def test_a_discrete_card_is_named_by_libdrms_table_and_gtt_is_a_spill(tmp_path):
    add_card(tmp_path, "card1", "0000:03:00.0", "0x744c", "0xc8", vram=(24 * GIB, 21 * GIB), gtt=(16 * GIB, 2 * GIB))
    (tmp_path / "sys/class/drm/card1-DP-1/device").mkdir(parents=True)  # a connector, not a card
    for descriptor in 5, 6:  # duplicates of one client
        add_client(tmp_path, os.getpid(), descriptor, 41, "0000:03:00.0", "20971520 KiB", "1536 MiB")
    add_client(tmp_path, os.getppid(), 9, 12, "0000:03:00.0", "524288 KiB", "0", key="memory")
    card = Monitor(tmp_path).sample(os.getpid()).gpus[-1]
    assert (card.name, card.pci, card.integrated) == ("AMD Radeon RX 7900 XTX", "0000:03:00.0", False)
    assert (card.total_mib, card.used_mib, card.server_mib, card.server_shared_mib) == (24576, 21504, 20480, 1536)
    assert [(other.pid, other.mib) for other in card.others] == [(os.getppid(), 512)]


def test_an_apus_memory_is_its_carve_out_and_gtt_together(tmp_path):
    add_strix_halo(tmp_path, carve_out=(GIB, GIB // 2), gtt=(100 * GIB, 30 * GIB))
    add_client(tmp_path, 77, 4, 1, "0000:c5:00.0", "256 MiB", "29696 MiB")
    (card,) = Amd(tmp_path).read()
    assert (card.integrated, card.total_mib, card.used_mib) == (True, 101 * 1024, 30.5 * 1024)
    assert (card.in_ram_mib, card.in_ram_used_mib) == (100 * 1024, 30 * 1024)
    assert [(holder.mib, holder.shared_mib) for holder in card.others] == [(29952, None)]


def test_a_watched_process_is_seen_at_once_and_a_vanished_card_is_unknown(tmp_path):
    folder = add_card(tmp_path, "card0", "0000:03:00.0", "0x7fff", "0x00", vram=(8 * GIB, GIB), gtt=(GIB, 0))
    reader = Amd(tmp_path)
    assert reader.read()[0].name == "AMD Radeon (device 7FFF)"
    add_client(tmp_path, 77, 4, 1, "0000:03:00.0", "1048576", "0")
    (folder / "mem_info_vram_used").unlink()
    (card,) = reader.read({77})
    assert (card.used_mib, card.others[0].mib) == (None, 1)


def test_a_cards_link_is_its_slots_and_its_figures_come_from_the_compute_topology(tmp_path):
    folder = add_card(tmp_path, "card1", "0000:03:00.0", "0x744c", "0xc8", vram=(24 * GIB, 0), gtt=(GIB, 0))
    for port, speed in (folder, "16.0 GT/s PCIe"), (folder.parent, "8.0 GT/s PCIe"):
        write(port / "max_link_speed", speed)
        write(port / "max_link_width", 16)
    nodes = tmp_path / "sys/class/kfd/kfd/topology/nodes"
    write(nodes / "0/properties", "cpu_cores_count 16\nsimd_count 0\nlocation_id 0")
    chip = "simd_count 192\ngfx_target_version 110000\nlocation_id 768\ndomain 0\nmax_engine_clk_fcompute 2500"
    write(nodes / "1/properties", chip)
    write(nodes / "1/mem_banks/0/properties", "heap_type 1\nwidth 384\nmem_clk_max 1249")
    specs = Amd(tmp_path).read()[0].specs
    assert (specs.pcie, specs.bandwidth, round(specs.tflops), specs.generation) == (15.8, 959, 61, "rdna3")
