import numpy as np
import pytest

from sktwmhi.tell.overlay import FILM_SIDE, _side_by_side


@pytest.mark.parametrize(
    ("sizes", "axis", "least"),
    [([(0.6, 1.7), (0.5, 1.7)], 1, 0.8), ([(0.6, 0.5), (1.7, 0.5)], 0, 1.1)],
    ids=["standing", "lying"],
)
def test_both_views_fill_the_picture_and_keep_apart(sizes, axis, least):
    views, _ = _side_by_side(np.linspace(0, 1, 33)[:, None] * np.array(sizes)[:, None])
    assert (views > 0).all() and (views < (2 * FILM_SIDE, FILM_SIDE)).all()
    assert views[0, :, 0].max() < views[1, :, 0].min()
    assert np.ptp(views[1, :, axis]) > least * FILM_SIDE
