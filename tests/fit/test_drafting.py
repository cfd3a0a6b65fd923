import pytest

from llamadial.config.argv import from_args
from llamadial.fit.drafting import drafting_of
from llamadial.fit.engine import Engine
from llamadial.fit.estimate import estimate
from llamadial.fit.scenario import Scenario
from llamadial.hardware.machine import Gpu, Machine
from tests.fit.memory_accuracy import layout

MACHINE = Machine((Gpu("Card", 48_000),), "cuda")
PLAIN, MTP, DFLASH = "tiny-dense-Q8_0", "mtp-Qwen3.6-35B-A3B-Q4_K_M", "dflash-Qwen3.5-35B-A3B-Q4_K_M"


@pytest.mark.parametrize(
    ("build", "draft", "flags", "expected"),
    [
        (11434, PLAIN, "", (None, 0, 0)),
        (9222, PLAIN, "", ("simple", 16, 0)),
        (11434, PLAIN, "--spec-type draft-simple --spec-draft-n-max 8", ("simple", 8, 0)),
        (11434, "", "--spec-type draft-simple", (None, 0, 0)),
        (11434, "", "--spec-type draft-mtp,ngram-mod", ("mtp", 3, 64)),
        (11434, MTP, "", ("mtp", 3, 0)),
        (11434, DFLASH, "", ("dflash", 3, 0)),
        (11434, MTP, "--spec-type none", (None, 0, 0)),
        (11434, MTP, "--spec-default", (None, 0, 64)),
    ],
)
def test_the_method_is_the_one_that_the_build_uses(build, draft, flags, expected):
    scenario = Scenario(layout("Qwen3.6-35B-A3B-MTP-Q4_K_M"), MACHINE, Engine(build), draft=layout(draft))
    assert drafting_of(scenario, from_args(flags.split()))[:3] == expected


@pytest.mark.parametrize("sidecar", [MTP, DFLASH])
def test_a_sidecar_is_refused_as_the_model(sidecar):
    found = estimate(Scenario(layout(sidecar), MACHINE), from_args([]))
    assert found.verdict == "invalid"
    assert "-md" in found.problem
