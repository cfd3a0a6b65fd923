from dataclasses import replace

import pytest

from llamadial.app.host.benchmarks import Result, keep_result
from llamadial.app.launch import Target
from llamadial.app.presets.library import hardware_of
from llamadial.editor.compare import Pin, Pins, differences, figures_of
from llamadial.errors import UserError
from llamadial.fit.speed.turn import USES, Turn
from llamadial.server.api.benchmark import Run
from tests.support.scenarios import flags, scenario_of

TARGET = Target(scenario_of("RTX 4090", ram_mib=65536, ram_bandwidth=60).machine)
TURN = Turn(200, 601, 4000)  # the user's own, which is the same for every model
DENSE = Pin("27B", flags("-m Qwen3.5-27B-Q4_K_M.gguf -c 65536 --api-key one"))
MOE = Pin("35B", flags("-m Qwen3.5-35B-A3B-Q4_K_M.gguf -c 65536 -np 2 -ncmoe 4 --api-key two"))


def test_two_models_that_are_not_downloaded_stand_side_by_side():
    dense, moe = (figures_of(pin, TARGET, "chat", TURN) for pin in (DENSE, MOE))
    assert moe.writes > dense.writes and moe.seconds < dense.seconds
    assert [one.launch.estimate.shape.n_ctx_slot for one in (dense, moe)] == [65536, 32768]
    assert list(differences([DENSE, MOE])) == ["model", "--parallel", "--n-cpu-moe"]


def test_a_benchmark_on_these_cards_replaces_the_prediction():
    predicted = figures_of(DENSE, TARGET, "chat", TURN)
    ran = dict(predicted.launch.config.with_flags({"port": 9000}).flags)
    runs = Run(4096, 100.0, 2.0, 40), Run(60000, 50.0, 1.0, 900)
    keep_result(Result("elsewhere", 2, "27B", ran, runs=(Run(4096, 9.0, 9.0, 1),)))
    keep_result(Result("here", 1, "27B", ran, hardware=hardware_of(TARGET.machine), runs=runs))
    found = figures_of(DENSE, TARGET, "chat", TURN)
    assert (found.reads, found.writes, found.measured.depth) == (100, 2, 4096)
    assert found.seconds == pytest.approx(200 / 100 + 601 / 2, rel=0.05)
    assert figures_of(MOE, TARGET, "chat", TURN).measured is None


def test_ability_and_the_length_of_a_reply_follow_the_effort():
    pins = [Pin("27B", flags(f"-m Qwen3.8-27B-UD-Q4_K_M.gguf -c 65536 {more}")) for more in ("", "--reasoning off")]
    thinking, plain, moe = (figures_of(pin, TARGET, "agent", USES["agent"]) for pin in (*pins, MOE))
    assert (thinking.effort, plain.effort) == ("xhigh", "off")
    assert thinking.ability.mid > moe.ability.mid > plain.ability.mid
    assert thinking.seconds > 1.5 * plain.seconds


def test_a_pin_for_one_card_is_placed_anew_on_two():
    one, two = (replace(scenario_of(*["RTX 4060 Ti"] * n, ram_mib=65536).machine, hypothetical=False) for n in (1, 2))
    pin = Pin("27B", flags("-m Qwen3.5-27B-Q6_K.gguf -c 32768 -ngl 34"))
    now = figures_of(pin, Target(one), "chat", TURN)
    then = figures_of(replace(pin, tuned=now.launch), Target(two), "chat", TURN)
    assert (now.replanned, then.replanned, then.launch.estimate.verdict) == (False, True, "fits")
    assert then.seconds < now.seconds / 1.5


def test_at_most_four_different_configurations_are_pinned():
    pins = Pins()
    for context in range(4):
        pins.add(Pin(str(context), flags(f"-c {context}")))
    with pytest.raises(UserError, match="pinned already, as “2”"):
        pins.add(Pin("again", flags("-c 2")))
    with pytest.raises(UserError, match="At most 4"):
        pins.add(DENSE)
