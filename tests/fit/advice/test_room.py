import pytest

from llamadial.fit.advice import advise
from llamadial.fit.estimate import estimate
from tests.support.scenarios import flags, scenario_of


def found(scenario, config):
    return {finding.id: finding for finding in advise(scenario, config, estimate(scenario, config))}


@pytest.mark.parametrize(
    ("model", "words", "expected"),
    [
        ("Qwen3.5-35B-A3B", "-c 65536", "does-not-fit"),
        ("Qwen3.5-27B", "-c 8192 -ngl 20", "vram-idle"),
        ("Gemma-4-26B-A4B", "-c 8192 -ncmoe 12 -ctk q8_0 -ctv q8_0", "cache-fragile"),
    ],
)
def test_the_fix_ends_the_finding(model, words, expected):
    scenario, config = scenario_of("RTX 4060 Ti 16GB", model=model), flags(words)
    fixed = config.with_flags(found(scenario, config)[expected].fix.changes)
    assert expected not in found(scenario, fixed)
    assert estimate(scenario, fixed).verdict == "fits"
