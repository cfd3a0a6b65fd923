import pytest

from llamadial.base.units import rate_text


@pytest.mark.parametrize(("tps", "text"), [(0.43, "0.4"), (32.4, "32"), (263, "260"), (1264, "1,260")])
def test_a_predicted_speed_has_no_more_digits_than_it_deserves(tps, text):
    assert rate_text(tps) == text
