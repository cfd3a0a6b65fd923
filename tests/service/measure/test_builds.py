"""An update that is really slower: the real llama-server behind a script that has it read a token at a time."""

import pytest

from llamadial.app.presets import library
from llamadial.link import client
from llamadial.server.api.benchmark import Run
from llamadial.service.measure.builds import TURN_WORKLOAD, BuildComparison, BuildRuns, roll_back
from tests.support.releases import launcher
from tests.support.running import small_config

pytest_plugins = "tests.support.online"
BENCH = "bench", "Tiny", "--depths", "256", "--tokens", "8", "--repeats", "3", "--json"


def test_a_slower_update_is_named_compared_and_taken_back(cli, github, server_binary, skeleton, monkeypatch):
    async def no_checks(self, deep):
        """They have tests of their own, and a skeleton passes none."""

    monkeypatch.setattr("llamadial.service.servers.selftest.SelfTest.run", no_checks)
    monkeypatch.setattr("llamadial.service.measure.builds._TURNS", (0, 1))
    github.publish_build("b1", launcher(server_binary))
    cli("engine", "install", "--backend", "cpu")
    cli("engine", "use", "official-cpu")
    assert "has not been updated" in cli("engine", "compare", status=2)
    library.save_preset(library.preset_from("Tiny", small_config(skeleton("tiny-dense-Q8_0"))))
    assert cli(*BENCH)["build"] == "b1"

    github.publish_build("b2", launcher(server_binary, 'set -- "$@" -ub 1'))
    assert "llamadial engine compare official-cpu" in cli("engine", "update")
    findings = {finding["id"]: finding["message"] for finding in cli(*BENCH)["findings"]}
    assert "on llama.cpp b2, against" in findings["build-slower"] and "speed-collapse" not in findings
    assert [one.note[-3:] for one in library.find_preset("Tiny").measurements] == ["b1.", "b2."]

    compared = cli("engine", "compare", "--depth", "256", "--tokens", "8", "--json")
    assert (compared["title"], compared["prefill"]["outcome"]) == ("Tiny", "slower")
    assert [compared[side]["version"] for side in ("previous", "present")] == ["b1", "b2"]
    assert [client.started().ask(roll_back, "official-cpu", "b2") for _ in range(2)] == ["b1", "b1"]


def timed(name, *speeds, **more):
    return BuildRuns(name, "b1" if "@" in name else "b2", [Run(1024, 500, speed, 2) for speed in speeds], **more)


@pytest.mark.parametrize(
    ("present", "verdict", "back", "said"),
    [
        (timed("x", 30, 40, 50), "same", False, "20% slower (within the noise). The runs varied widely"),
        (timed("x", 59, 60, 61), "faster", False, "writes 20% faster (beyond the noise). The self-test"),
        (timed("x", 50, failed_checks={"Images": "", "Tool calls": ""}), "same", True, "passed before: Tool calls."),
        (timed("x", problem="It crashed."), "broken", True, "It runs on b1, but not on b2. It crashed."),
    ],
)
def test_the_verdict(present, verdict, back, said):
    result = BuildComparison(
        "Tiny", timed("x@previous", 49, 50, 51, failed_checks={"Images": ""}), present, TURN_WORKLOAD
    )
    assert (result.verdict, result.can_roll_back) == (verdict, back) and said in result.summary()
