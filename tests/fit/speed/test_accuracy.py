import pytest

from tests.fit.speed_accuracy import calibrated, score, score_pairs
from tests.fit.speed_reports import pairs, points


@pytest.mark.parametrize(("phase", "target"), [("decode", 0.10), ("prefill", 0.20)])
def test_the_shipped_constants_meet_their_targets_on_published_speeds(phase, target):
    found = [point for point in points() if point.phase == phase and not point.old]
    median, _, within = score([(point, point.predicted()) for point in found])
    assert median <= target and within >= 0.8
    median, _, within = score(calibrated(found))
    assert median <= 0.7 * target and within >= 0.75


def test_they_give_the_published_effects_of_single_settings():
    right, median = score_pairs([(pair, pair.log_error()) for pair in pairs()])
    assert right >= 0.85 and median <= 0.08
