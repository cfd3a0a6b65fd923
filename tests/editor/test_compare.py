import pytest

from llamadial.app.host.benchmarks import Result, keep_result
from llamadial.app.launch import Target
from llamadial.app.presets.library import hardware_of
from llamadial.editor.compare import Pin, Pins, differences, figures_of
from llamadial.errors import UserError
from llamadial.fit.speed.turn import USES
from llamadial.server.api.benchmark import Run
from tests.support.scenarios import flags, scenario_of

TARGET = Target(scenario_of("RTX 4090", ram_mib=65536, ram_bandwidth=60).machine)
DENSE = Pin("27B", flags("-m Qwen3.5-27B-Q4_K_M.gguf -c 65536 --api-key one"))
MOE = Pin("35B", flags("-m Qwen3.5-35B-A3B-Q4_K_M.gguf -c 65536 -np 2 -ncmoe 4 --api-key two"))


def test_two_models_that_are_not_downloaded_stand_side_by_side():
    dense, moe = (figures_of(pin, TARGET, USES["chat"]) for pin in (DENSE, MOE))
    assert moe.writes > dense.writes and moe.seconds < dense.seconds
    assert [one.launch.estimate.shape.n_ctx_slot for one in (dense, moe)] == [65536, 32768]
    assert list(differences([DENSE, MOE])) == ["model", "--parallel", "--n-cpu-moe"]


def test_a_benchmark_on_these_cards_replaces_the_prediction():
    predicted = figures_of(DENSE, TARGET, USES["chat"])
    ran = dict(predicted.launch.config.with_flags({"port": 9000}).flags)
    runs = Run(4096, 100.0, 2.0, 40), Run(60000, 50.0, 1.0, 900)
    keep_result(Result("elsewhere", 2, "27B", ran, runs=(Run(4096, 9.0, 9.0, 1),)))
    keep_result(Result("here", 1, "27B", ran, hardware=hardware_of(TARGET.machine), runs=runs))
    found = figures_of(DENSE, TARGET, USES["chat"])
    assert (found.reads, found.writes, found.measured.depth) == (100, 2, 4096)
    assert found.seconds == pytest.approx(200 / 100 + 600 / 2, rel=0.05)
    assert figures_of(MOE, TARGET, USES["chat"]).measured is None


def test_at_most_four_different_configurations_are_pinned():
    pins = Pins()
    for context in range(4):
        pins.add(Pin(str(context), flags(f"-c {context}")))
    with pytest.raises(UserError, match="pinned already, as “2”"):
        pins.add(Pin("again", flags("-c 2")))
    with pytest.raises(UserError, match="At most 4"):
        pins.add(DENSE)
