import pytest

from llamadial.app.host.settings import SETTINGS


def test_a_described_machine_has_the_same_speed_whatever_this_pcs_ram_does(cli, skeleton):
    words = "fit", "--gpu", "RTX 4060:8188", "--json", "--", "-m", skeleton("Llama-3.1-8B-Q4_K_M"), "-ngl", 8
    before = cli(*words)
    with SETTINGS.edit() as settings:
        settings.ram_bandwidth = 9
    assert cli(*words) == before


def test_described_ram_leaves_room_for_the_system(cli, skeleton):
    flags = "--", "-m", skeleton("Llama-3.1-8B-Q4_K_M"), "-c", 512, "-dev", "none"  # 4.6 GiB of weights
    verdicts = [cli("fit", "--gpu", "RTX 4060", "--ram", mib, "--json", *flags)["verdict"] for mib in (6144, 10240)]
    assert verdicts == ["over", "fits"]


@pytest.mark.parametrize(("split", "used"), [("layer", False), ("tensor", True)])
def test_only_a_tensor_split_uses_an_integrated_gpu_beside_a_card(cli, skeleton, split, used):
    cards = "--gpu", "RTX 4060", "--gpu", "Intel(R) UHD Graphics 770 (ADL-S GT1):16000", "--backend", "vulkan"
    report = cli("fit", *cards, "--json", "--", "-m", skeleton("Llama-3.1-8B-Q4_K_M"), "-c", 512, "-sm", split)
    assert [bool(gpu["weights_mib"]) for gpu in report["gpus"]] == [True, used]
