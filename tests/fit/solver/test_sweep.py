import gc
import weakref
from dataclasses import replace

import pytest

from llamadial.config.config import Config
from llamadial.fit.estimate import estimate
from llamadial.fit.solver import sweep
from llamadial.fit.solver.goals import fastest_placement
from llamadial.models.quants import USUAL_QUANTS
from llamadial.models.requantize import requantize
from tests.support.scenarios import flags, scenario_of


@pytest.mark.parametrize(
    "scenario",
    [
        scenario_of("RTX 4060 Ti 16GB"),
        scenario_of("RTX 4060 Ti 16GB", ram_mib=12000),
        scenario_of("RTX 3060", "RTX 4060"),
        scenario_of("RTX 5080", model="Gemma-4-31B", ram_mib=32768),
    ],
)
def test_tracks_and_the_map_agree_with_pricing_every_stop(scenario):
    config, contexts, placements = (
        flags("-c 32768"),
        sweep.context_axis(scenario.model),
        sweep.placement_axis(scenario.model, Config()),
    )
    placed = [config.with_flags(placements.changes(value)) for value in placements.values]
    assert sweep.track(scenario, config, placements) == [estimate(scenario, one).verdict for one in placed]
    quants = [requantize(scenario.model, quant) for quant in USUAL_QUANTS]
    every = [estimate(replace(scenario, model=model), config).verdict for model in quants]
    assert sweep.quant_track(scenario, config, quants) == every
    rows = list(sweep.map_rows(scenario, config, contexts, placements, 0))
    known = {value: rows[value] for value in (*placements.values[::4], placements.values[-1])}
    for value, row in sweep.rows_between(scenario, config, contexts, placements, known, False):
        assert row.verdicts == rows[value].verdicts
        assert row.speeds == pytest.approx(rows[value].speeds, rel=0.15)
    for row, one in list(zip(rows, placed, strict=True))[::4]:
        sized = (one.with_flags({"ctx-size": value}) for value in contexts.values)
        assert row.verdicts == [estimate(scenario, each).verdict for each in sized]


def test_pricing_keeps_no_layout_alive():
    scenario = scenario_of("RTX 4060 Ti 16GB")
    alive = weakref.ref(model := replace(scenario.model))
    assert fastest_placement(replace(scenario, model=model), flags("-c 32768")).fits
    del model
    gc.collect()
    assert alive() is None
