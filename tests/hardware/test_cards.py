import pytest

from llamadial.hardware.cards import CARDS, find_card, gpu_named


@pytest.mark.parametrize(
    ("name", "total_mib", "expected"),
    [
        ("NVIDIA GeForce RTX 4060 Ti", 16380, "RTX 4060 Ti 16GB"),
        ("NVIDIA GeForce RTX 4060 Ti", 8188, "RTX 4060 Ti 8GB"),
        ("NVIDIA GeForce RTX 4070 Ti SUPER", None, "RTX 4070 Ti SUPER"),
        ("NVIDIA GeForce RTX 4070 Laptop GPU", 8188, "RTX 4070 Laptop"),
        ("RTX 3060 8GB", None, "RTX 3060 8GB"),
        ("rtx3060", None, "RTX 3060 12GB"),
        ("4060ti", 16000, "RTX 4060 Ti 16GB"),
        ("RTX 3090 (420 W)", None, "RTX 3090"),
        ("NVIDIA RTX PRO 6000 Blackwell Server Edition", None, "RTX PRO 6000 Blackwell Server"),
        ("NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", None, "RTX PRO 6000 Blackwell Max-Q"),
        ("NVIDIA RTX 6000 Ada Generation", None, "RTX 6000 Ada"),
        ("NVIDIA A100-SXM4-40GB", None, "A100 40GB"),
        ("Tesla P100-PCIE-16GB", None, "Tesla P100"),
        ("AMD Radeon RX 7900 XTX (RADV NAVI31)", None, "Radeon RX 7900 XTX"),
        ("AMD Radeon Graphics (RADV PHOENIX)", None, "Radeon 780M"),
        ("NVIDIA RTX 2000 Ada Generation Laptop GPU", None, "RTX 2000 Ada Laptop"),
        ("7900xt", None, "Radeon RX 7900 XT"),
        ("AMD Radeon Graphics (RADV GFX1151)", None, "Radeon 8060S"),
        ("Intel(R) Arc(TM) B580 Graphics", None, "Arc B580"),
        ("NVIDIA H800 PCIe", None, "H100 PCIe"),
        ("NVIDIA A800 40GB Active", None, "A100 40GB"),
        ("NVIDIA RTX 5000 Ada Generation Embedded GPU", None, "RTX 5000 Ada Laptop"),
        ("NVIDIA RTX A2000 Embedded GPU", None, "RTX A2000 Laptop"),
        ("GeForce GTX 1660 Ti with Max-Q Design", None, "GTX 1660 Ti Laptop"),
        ("AMD Ryzen 7 7840U w/ Radeon 780M Graphics", None, "Radeon 780M"),
    ],
)
def test_finds_a_card_by_the_names_in_use(name, total_mib, expected):
    assert find_card(name, total_mib).name == expected


@pytest.mark.parametrize(
    "name",
    [
        *("", "Virtual GPU", "GeForce GTX 580", "RTX 2080 Ti Laptop", "Radeon RX 7800S", "Iris 550", "RTX"),
        "NVIDIA GeForce 840M",
        "Intel(R) Arc(TM) Pro A40/A50 Graphics",
        "AMD Ryzen 7 7700 8-Core Processor (RADV RAPHAEL_MENDOCINO)",
        "Quadro RTX 5000 with Max-Q Design",
    ],
)
def test_a_relative_of_a_known_card_is_unknown(name):
    assert find_card(name) is None
    assert gpu_named(name, 8192).bandwidth is None


def test_every_card_is_found_by_its_own_name():
    assert [find_card(card.name, card.memory_mib) for card in CARDS] == list(CARDS)


def test_a_named_gpu_keeps_its_own_name_and_sizes():
    gpu = gpu_named("Strix Halo", 65536, 300)
    assert (gpu.name, gpu.total_mib, gpu.busy_mib) == ("Strix Halo", 65536, 300)
    assert (gpu.bandwidth, gpu.integrated) == (256, True)
