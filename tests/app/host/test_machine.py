import asyncio
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from llamadial.app.host.machine import relist_unwatched, this_machine
from llamadial.app.host.settings import SETTINGS
from llamadial.app.launch.target import detect_target
from llamadial.hardware.monitor import Monitor
from llamadial.hardware.sample import GpuSample, Sample
from llamadial.server.builds.probe import Build, Device
from tests.support.amd import GIB, add_client, add_strix_halo, write
from tests.support.running import running, small_config

RTX_4090 = GpuSample("GPU-a", "NVIDIA GeForce RTX 4090", 24564, 20900, "0000:01:00.0", server_mib=20000)
RTX_5090 = GpuSample("GPU-b", "NVIDIA GeForce RTX 5090", 32607, 500, "0000:02:00.0")
APU = GpuSample("apu", "AMD Radeon 780M", 34000, 700, integrated=True, in_ram_mib=32000)
SAMPLE = Sample(0, (RTX_4090, RTX_5090, APU), 64000, 9000, 0, server_ram_mib=15000, server_private_mib=3000)


@pytest.fixture(autouse=True)
def known_bandwidth():
    with SETTINGS.edit() as settings:
        settings.ram_bandwidth = 80


def build_with(*devices):
    return Build("test", Path("llama-server"), devices=tuple(Device(*device) for device in devices))


def test_the_builds_order_with_the_monitors_figures_less_our_own_server():
    build = build_with(("CUDA0", RTX_5090.name, 32109, 31000), ("CUDA1", RTX_4090.name, 24080, 3000))
    machine = this_machine(build, SAMPLE)
    cards = [(gpu.monitor_id, gpu.total_mib, gpu.busy_mib) for gpu in machine.gpus]
    assert cards == [("GPU-b", 32607, 500), ("GPU-a", 24564, 900)]
    assert (machine.backend, machine.ram_mib, machine.ram_busy_mib, machine.ram_bandwidth) == ("cuda", 64000, 6000, 80)
    assert this_machine(None, SAMPLE) == machine


def test_a_build_that_sees_no_card_has_none():
    assert this_machine(build_with(), SAMPLE).gpus == ()


def test_the_builds_figures_stand_in_when_the_monitor_has_none():
    build = build_with(("Vulkan0", RTX_5090.name, 32000, 31000), ("Vulkan1", "Intel Arc B580", 12216, 12000))
    machine = this_machine(build, replace(SAMPLE, gpus=(replace(RTX_5090, used_mib=None),)))
    assert (machine.backend, [gpu.busy_mib for gpu in machine.gpus]) == ("vulkan", [1000, 216])


def test_an_integrated_card_keeps_its_number_beside_a_discrete_one():
    build = build_with(("Vulkan0", "AMD Radeon 780M (RADV)", 22000, 21000), ("Vulkan1", RTX_5090.name, 32607, 32000))
    machine = this_machine(build, SAMPLE)
    assert ([gpu.integrated for gpu in machine.gpus], machine.ram_mib) == ([True, False], 64000)


@pytest.mark.skipif(sys.platform != "linux", reason="sysfs is Linux's")
@pytest.mark.parametrize(("carve_out", "gtt"), [(1, 110), (96, 16)])
def test_unified_memory_is_counted_once_however_the_firmware_divides_it(tmp_path, carve_out, gtt):
    add_strix_halo(tmp_path, (carve_out * GIB, GIB), (gtt * GIB, 2 * GIB))
    add_client(tmp_path, 77, 4, 1, "0000:c5:00.0", "1024 MiB", "2048 MiB")
    cards = tuple(card for card in Monitor(tmp_path).sample().gpus if card.integrated)
    sample = Sample(0, cards, (128 - carve_out) * 1024, 6 * 1024, 0)  # the system's figure includes GTT
    machine = this_machine(build_with(("Vulkan0", "Radeon 8060S Graphics (RADV GFX1151)", 110000, 100000)), sample)
    assert (machine.ram_mib, machine.ram_busy_mib) == (128 * 1024, 7 * 1024)
    assert [(gpu.total_mib, gpu.busy_mib, gpu.integrated) for gpu in machine.gpus] == [(110000, 3072, True)]


@pytest.mark.skipif(sys.platform != "linux", reason="sysfs is Linux's")
@pytest.mark.parametrize("in_libdrm", [True, False])
def test_strix_halo_keeps_its_row_under_the_name_that_rocm_gives_it(tmp_path, in_libdrm):
    add_strix_halo(tmp_path, (GIB, 0), (110 * GIB, 0))
    if not in_libdrm:
        write(tmp_path / "usr/share/libdrm/amdgpu.ids", "")
        node = tmp_path / "sys/class/kfd/kfd/topology/nodes/1/properties"
        write(node, f"location_id {0xC500}\ngfx_target_version 110501")
    cards = tuple(card for card in Monitor(tmp_path).sample().gpus if card.integrated)
    build = build_with(("ROCm0", "AMD Radeon Graphics", 65536, 65000))
    (gpu,) = this_machine(build, replace(SAMPLE, gpus=cards)).gpus
    assert (gpu.bandwidth, gpu.integrated, gpu.derived) == (256, True, False)


@pytest.mark.parametrize(
    ("name", "integrated"),
    [("Intel(R) UHD Graphics 770 (ADL-S GT1)", True), ("Future Graphics", True), ("Intel(R) Iris(R) Xe MAX", False)],
)
def test_the_driver_says_what_is_integrated_and_the_server_uses_the_planned_cards(
    gpus, server_binary, skeleton, monkeypatch, name, integrated
):
    gpus("NVIDIA GeForce RTX 4060:8188", f"{name}:16000")
    monkeypatch.setattr("llamadial.hardware.nvml.Nvml.read", lambda self: [])
    if integrated:
        monkeypatch.setenv("VGPU_INTEGRATED_1", "1")

    async def planned_and_used():
        async with running(small_config(skeleton("tiny-dense-Q8_0"))) as session:
            launch = session.launch
            assert [gpu.integrated for gpu in launch.scenario.machine.gpus] == [False, integrated]
            planned = [f"Vulkan{card}" for card, use in enumerate(launch.estimate.gpus) if use.weights_mib]
            return planned, [device for device, use in session.facts.gpus().items() if use.weights_mib]

    assert asyncio.run(planned_and_used()) == (["Vulkan0", "Vulkan1"][: 2 - integrated],) * 2


def test_a_card_that_only_vulkan_knows_is_found_before_any_build_is_installed(gpus):
    gpus("Intel(R) Arc(tm) B580 Graphics (BMG G21):12216")
    machine = this_machine(None, replace(SAMPLE, gpus=()))
    assert (machine.backend, [(gpu.total_mib, gpu.bandwidth) for gpu in machine.gpus]) == ("vulkan", [(12216, 456)])


def test_virtual_cards_are_detected_and_a_running_server_is_not_busy(gpus, server_binary, skeleton):
    gpus("NVIDIA GeForce RTX 4090:24564:700", "NVIDIA GeForce RTX 5090:32607")
    machine = detect_target().machine
    assert [(gpu.monitor_id, gpu.busy_mib) for gpu in machine.gpus] == [("GPU-virtual-0", 700), ("GPU-virtual-1", 0)]

    async def beside_a_server():
        async with running(small_config(skeleton("tiny-dense-Q8_0"))) as session:
            sample = session.monitor.sample(session.pid)
            assert sample.gpus[0].used_mib > 700
            return this_machine(session.launch.build, sample)

    assert asyncio.run(beside_a_server()).gpus == machine.gpus


def test_a_card_without_a_live_source_is_read_from_the_builds_list(gpus, server_binary, skeleton, monkeypatch):
    gpus("Intel Arc B580:12216:700")
    monkeypatch.setattr("llamadial.hardware.nvml.Nvml.read", lambda self: [])

    async def story():
        config = small_config(skeleton("tiny-hybrid-moe-Q4_K_M"))
        async with running(config) as session:
            await relist_unwatched(session.monitor, session.launch.build)
            sample = session.monitor.sample(session.pid)
            logged = session.facts.gpus()["Vulkan0"].buffers_mib
            assert sample.gpus[0].server_mib == pytest.approx(logged, abs=8)
            assert this_machine(session.launch.build, sample).gpus == session.launch.scenario.machine.gpus

    asyncio.run(story())
