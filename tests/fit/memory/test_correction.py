from dataclasses import replace

import pytest

from llamadial.fit.estimate import estimate
from llamadial.fit.memory.correction import lacks_slope, with_dry_run
from tests.support.scenarios import flags, scenario_of

PLAIN = scenario_of("RTX 5090")


def dry_run(scenario, text, extra):
    """As by a build whose compute buffer is larger than the rules say by `extra(n_ctx, n_ubatch)`."""
    first = estimate(PLAIN, flags(text))
    [use], shape = first.gpus, first.shape
    table = {0: (int(use.weights_mib), int(use.cache_mib), use.compute_mib + extra(shape.n_ctx, shape.n_ubatch))}
    return with_dry_run(scenario, first, table)


def excess(scenario, text):
    return estimate(scenario, flags(text)).gpus[0].need_mib - estimate(PLAIN, flags(text)).gpus[0].need_mib


def test_a_dry_run_replaces_only_the_figures_that_it_contradicts():
    scenario = dry_run(PLAIN, "-c 65536", lambda *_: 20_000)
    [use], found = estimate(PLAIN, flags("-c 65536")).gpus, estimate(scenario, flags("-c 65536 --temp 0.5"))
    assert (found.grade, found.verdict) == ("checked", "over")
    assert found.gpus == (replace(use, compute_mib=pytest.approx(use.compute_mib + 20_000)),)
    measured = replace(scenario, overheads={PLAIN.machine.gpus[0].name: 0})
    assert estimate(measured, flags("-c 65536")).grade == "measured"
    other = estimate(scenario, flags("-c 32768"))
    assert (other.grade, other.corrected) == ("estimated", True)


@pytest.mark.parametrize("extra", [lambda c, ub: c * ub / 2**16, lambda c, ub: ub, lambda c, ub: ub * (1 + c / 2**15)])
def test_two_dry_runs_correct_other_contexts_micro_batches_and_placements(extra):
    scenario = dry_run(PLAIN, "-c 65536", extra)
    assert lacks_slope(scenario)
    scenario = dry_run(scenario, "-c 32768", extra)
    assert not lacks_slope(scenario)
    assert excess(scenario, "-c 8192 -ub 256") == pytest.approx(extra(8192, 256))
    assert excess(scenario, "-c 262144 -ub 2048 -ncmoe 9") == pytest.approx(extra(262144, 2048))


def test_room_that_a_dry_run_finds_is_not_multiplied():
    assert excess(dry_run(PLAIN, "-c 32768", lambda *_: -40), "-c 262144") == pytest.approx(-40)
