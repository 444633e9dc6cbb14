import numpy as np

from sktwmhi.tell.cue import measured_cue
from sktwmhi.tell.locate import _source, _surest_way
from sktwmhi.tracks.skeleton import BLAZEPOSE


def test_a_flick_goes_the_way_of_its_top_though_its_flanks_are_surer():
    labels, noise = np.arange(30) % 2, np.random.default_rng(0).normal(size=(30, 3, 2))
    ways = noise * np.array([0.1, 0.8, 0.1])[:, None]
    ways[labels == 0, :, 0] += [-1, 2, -1]
    cue = _surest_way(ways, labels, 0 * labels, 20)
    assert (cue.axis, cue.sign) == ("right in the picture", 1)


def test_a_flick_belongs_to_the_part_that_goes_furthest_of_those_that_show_it():
    labels, noise = np.arange(30) % 2, np.random.default_rng(0).normal(size=(30, 2, 3, 9))
    flicks = noise * np.array([0.05, 0.4, 2])[:, None]  # a quiet elbow, its wrist, a wild foot
    flicks[labels == 1, :, :2, 1::3] += np.array([0.5, 1.5])[:, None]
    assert _source(flicks, np.array([20, 10, 1]), labels) == 1


def test_a_flick_is_not_handed_to_another_part_that_has_a_size():
    labels, courses = np.arange(30) % 2, np.random.default_rng(0).normal(0, 0.01, (30, 41, 12, 6))
    courses[..., -1] = 1
    courses[labels == 0, 15, 3, 3] += 0.07
    assert (
        measured_cue(courses, labels, 0 * labels, 15, np.arange(12) == 3, BLAZEPOSE, True).share
        > 0.05
    )
    assert (
        measured_cue(courses, labels, 0 * labels, 15, np.arange(12) == 5, BLAZEPOSE, True) is None
    )
