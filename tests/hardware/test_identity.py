import pytest

from llamadial.hardware.identity import match_devices
from llamadial.hardware.sample import GpuSample

RTX_3090 = "NVIDIA GeForce RTX 3090"
TWINS = [
    GpuSample("GPU-aa11", RTX_3090, 24576, 300, "0000:01:00.0"),
    GpuSample("GPU-bb22", RTX_3090, 24576, 1900, "0000:02:00.0"),
]


def ids(listed, cards, **env):
    return {device: card.id for device, card in match_devices(listed, cards, env).items()}


def test_cuda_puts_the_faster_card_first_and_nvml_the_first_on_the_bus():
    cards = [GpuSample("a", "NVIDIA GeForce RTX 4090", 24564, 0), GpuSample("b", "NVIDIA GeForce RTX 5090", 32607, 0)]
    listed = [GpuSample("CUDA0", cards[1].name, 32109, 0), GpuSample("CUDA1", cards[0].name, 24080, 0)]
    assert ids(listed, cards) == {"CUDA0": "b", "CUDA1": "a"}


@pytest.mark.parametrize(
    ("visible", "expected"),
    [
        ("0,1", ["GPU-aa11", "GPU-bb22"]),
        ("1,0", ["GPU-bb22", "GPU-aa11"]),
        ("1", ["GPU-bb22"]),
        ("GPU-bb", ["GPU-bb22"]),
    ],
)
def test_twins_follow_the_visible_devices(visible, expected):
    listed = [GpuSample(f"CUDA{index}", RTX_3090, 24135, 260) for index in range(len(expected))]
    assert list(ids(listed, TWINS, CUDA_VISIBLE_DEVICES=visible).values()) == expected


def test_twins_under_vulkan_are_told_apart_by_what_they_hold():
    listed = [GpuSample("Vulkan0", RTX_3090, 24576, 2150), GpuSample("Vulkan1", RTX_3090, 24576, 520)]
    assert ids(listed, TWINS) == {"Vulkan0": "GPU-bb22", "Vulkan1": "GPU-aa11"}


def test_a_logged_address_beats_every_guess():
    listed = [GpuSample("CUDA0", RTX_3090, 24135, 0), GpuSample("CUDA1", RTX_3090, 24135, 0, "0000:01:00.0")]
    assert ids(listed, TWINS) == {"CUDA0": "GPU-bb22", "CUDA1": "GPU-aa11"}


def test_amd_drivers_name_and_size_one_card_differently():
    cards = [
        GpuSample("apu", "AMD Radeon (device 1586)", 65000, 0, integrated=True),
        GpuSample("xtx", "Radeon RX 7900 XTX", 24560, 0),
    ]
    listed = [
        GpuSample("Vulkan0", "AMD Radeon RX 7900 XTX (RADV NAVI31)", 24560, 0),
        GpuSample("Vulkan1", "AMD Radeon Graphics (RADV GFX1151)", 43000, 0),
    ]
    assert ids(listed, cards) == {"Vulkan0": "xtx", "Vulkan1": "apu"}


def test_another_card_of_the_same_size_is_no_match():
    assert ids([GpuSample("CUDA0", "NVIDIA GeForce RTX 4090", 24564, 0)], TWINS) == {}
