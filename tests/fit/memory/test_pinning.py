from dataclasses import replace

import pytest

from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.memory.pinning import pinning_flags, pins_weights, room_to_pin
from tests.support.scenarios import flags, scenario_of


@pytest.mark.parametrize(
    ("text", "machine", "room"),
    [
        ("-cmoe", {"ram_mib": 32768}, True),
        ("-ngl 20", {"ram_mib": 32768}, True),
        ("", {"ram_mib": 32768}, False),
        ("-dev none", {"ram_mib": 65536}, False),
        ("-cmoe", {"ram_mib": None}, False),
        ("-cmoe", {"ram_mib": 32768, "ram_busy_mib": 10000}, False),
        ("-cmoe", {"ram_mib": 32768, "windows": True}, False),
        ("-cmoe", {"ram_mib": 65536, "windows": True}, True),
    ],
)
def test_there_is_room_only_for_weights_beside_a_card_that_the_ram_holds_with_some_to_spare(text, machine, room):
    pc = scenario_of("RTX 5090")
    pc = replace(pc, machine=replace(pc.machine, **{"windows": False} | machine))
    assert room_to_pin(pc, estimate(pc, flags(f"-c 8192 {text}"))) == room


@pytest.mark.parametrize(("build", "words"), [(9222, "--no-mmap"), (11434, "--load-mode none")])
def test_pins_in_the_words_of_the_build(build, words):
    config = flags("--load-mode mmap").with_flags(pinning_flags(Engine(build)))
    assert config == flags(words) and pins_weights(config)
