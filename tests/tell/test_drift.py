import numpy as np
import pytest

from sktwmhi.tell.drift import drifts

ORDER = np.arange(60)
LABELS = ORDER // 30


@pytest.mark.parametrize(
    ("course", "least", "most"),
    [(ORDER / 30, 0.85, 1), (LABELS, 0, 0.15), (2 * LABELS - ORDER / 30, 0, 0.01)],
    ids=["drift", "tell", "tell against a drift"],
)
def test_a_gap_that_barely_shows_goes_to_whichever_explains_it_better(course, least, most):
    scores = course + np.random.default_rng(0).normal(0, 0.8, (300, 60))
    called = [drifts(ORDER, LABELS, np.c_[-row, row]) for row in scores]
    assert least <= np.mean(called) <= most


def test_classes_that_alternate_leave_nothing_to_a_drift():
    scores = ORDER % 2 + ORDER / 30
    assert not drifts(ORDER, ORDER % 2, np.c_[-scores, scores])
