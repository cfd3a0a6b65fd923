import pytest

from llamadial.hardware.pcie import link_bandwidth, slowest_link


def port(folder, speed, width):
    folder.mkdir(parents=True)
    (folder / "max_link_speed").write_text(f"{speed}\n")
    (folder / "max_link_width").write_text(f"{width}\n")
    return folder


@pytest.mark.parametrize(("link", "expected"), [((1, 16), 4), ((2, 4), 2), ((3, 16), 15.8), ((5, 8), 31.5)])
def test_a_links_bandwidth(link, expected):
    assert link_bandwidth(*link) == expected


@pytest.mark.parametrize(
    ("speed", "generation"), [("2.5 GT/s", 1), ("5.0 GT/s PCIe", 2), ("8 GT/s", 3), ("64.0 GT/s", 6)]
)
def test_the_slowest_and_the_narrowest_port_on_the_way_decide(tmp_path, speed, generation):
    slot = port(tmp_path / "root-port", speed, 16)
    card = port(port(slot / "switch", "64.0 GT/s PCIe", 4) / "card", "64.0 GT/s PCIe", 16)
    assert slowest_link(card) == link_bandwidth(generation, 4)


def test_a_port_that_does_not_know_says_nothing(tmp_path):
    assert slowest_link(port(tmp_path / "a", "Unknown", 255)) is None
    assert slowest_link(port(tmp_path / "b", "16.0 GT/s PCIe", 0)) is None
    assert slowest_link(tmp_path / "absent") is None
