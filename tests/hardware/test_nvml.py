import pynvml

from llamadial.app.host.machine import this_machine
from llamadial.hardware.monitor import Monitor
from llamadial.hardware.sample import Specs

RTX_3090 = {
    "nvmlDeviceGetMaxPcieLinkGeneration": lambda _: 3,
    "nvmlDeviceGetMaxPcieLinkWidth": lambda _: 8,
    "nvmlDeviceGetMaxClockInfo": lambda _, clock: 9751 if clock == pynvml.NVML_CLOCK_MEM else 2100,
    "nvmlDeviceGetMemoryBusWidth": lambda _: 384,
    "nvmlDeviceGetNumGpuCores": lambda _: 10496,
    "nvmlDeviceGetCudaComputeCapability": lambda _: (8, 6),
}


def test_the_driver_gives_every_card_its_link_and_an_unknown_one_its_figures(gpus, monkeypatch, tmp_path):
    gpus("NVIDIA Graphics Device:24576", "NVIDIA GeForce RTX 3060:12288")
    monkeypatch.setattr("llamadial.app.host.machine.ram_bandwidth", lambda: 50)
    for name, answer in RTX_3090.items():
        monkeypatch.setattr(pynvml, name, answer)
    cards = this_machine(None, Monitor(tmp_path).sample()).gpus
    known, unknown = sorted(cards, key=lambda gpu: gpu.derived)
    assert (unknown.bandwidth, unknown.tflops, unknown.generation, unknown.pcie) == (936, 35.3, "ampere", 7.9)
    assert (known.bandwidth, known.derived, known.pcie) == (360, False, 7.9)


def test_a_driver_that_tells_none_of_it_still_gives_the_card(gpus, tmp_path):
    gpus("NVIDIA Graphics Device:24576")
    assert Monitor(tmp_path).sample().gpus[0].specs == Specs()


def test_a_gpu_whose_memory_the_driver_does_not_tell_shares_the_ram(gpus, monkeypatch, tmp_path):
    def unsupported(_):
        raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)

    gpus("NVIDIA GB10:1")
    monkeypatch.setattr("llamadial.app.host.machine.ram_bandwidth", lambda: 50)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetMemoryInfo", unsupported)
    sample = Monitor(tmp_path).sample()
    machine = this_machine(None, sample)
    assert [(gpu.integrated, gpu.total_mib, gpu.bandwidth) for gpu in machine.gpus] == [(True, machine.ram_mib, 273)]
    assert (machine.backend, machine.ram_mib, sample.note) == ("cuda", sample.ram_total_mib, "")
    assert machine.ram_busy_mib == sample.ram_used_mib
