import pytest

from llamadial.errors import UserError
from llamadial.fit.speed.turn import Turn


def test_a_turn_takes_its_reading_and_its_writing():
    assert Turn(4000, 400, 32000).seconds(prefill_tps=1000, decode_tps=20) == 24


@pytest.mark.parametrize(
    ("context", "turn"), [(65536, (4000, 400, 32000)), (8192, (4000, 400, 3792)), (2200, (2000, 200, 0))]
)
def test_a_short_context_holds_less_history_and_then_less_of_the_turn(context, turn):
    assert Turn(4000, 400, 32000).within(context) == Turn(*turn)


@pytest.mark.parametrize("turn", [(0, 0, 100), (-1, 10, 0), (10, 10, 2**40)])
def test_a_turn_that_makes_no_sense_is_refused(turn):
    with pytest.raises(UserError, match="request"):
        Turn(*turn)
