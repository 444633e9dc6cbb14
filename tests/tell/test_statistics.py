import numpy as np

from sktwmhi.tell.statistics import detectable, either, shuffle_labels, tail


def test_labels_move_within_mixed_strata_and_between_pure_ones():
    labels = np.array([0, 1, 1, 0, 0, 0, 1, 1, 0, 0])
    strata = np.array([0, 0, 0, 1, 1, 1, 2, 2, 3, 3])
    rows = shuffle_labels(labels, strata, np.zeros(10), 200, np.random.RandomState(0))
    assert rows[0].tolist() == labels.tolist()
    assert set(rows[:, :3].sum(axis=1)) == {2} and len(np.unique(rows[:, :3], axis=0)) == 3
    assert np.ptp(rows[:, 3:6], axis=1).max() == 0
    assert np.unique(rows[:, [3, 6, 8]], axis=0).tolist() == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]


def test_pure_strata_swap_only_within_their_pool():
    labels, pools = np.array([0, 0, 0, 1, 0, 1, 1, 1]), np.repeat([0, 1], 4)
    rows = shuffle_labels(labels, np.arange(8), pools, 200, np.random.RandomState(0))
    assert set(rows[:, :4].sum(axis=1)) == {1} and len(np.unique(rows, axis=0)) == 16


def test_the_tail_counts_ties():
    null = np.array([3.0, 1, 2, 3])
    assert tail(np.array([3.0, 2, 0]), null).tolist() == [0.5, 0.75, 1]


def test_the_better_of_two_statistics_keeps_its_level():
    draws = np.random.default_rng(0).normal(size=(2000, 2, 100))
    assert 0.03 < np.mean([either(*pair) <= 0.05 for pair in draws]) < 0.06


def test_more_clips_show_weaker_tells():
    assert detectable(8, 0.5, 0.05) is None
    assert detectable(30, 0.5, 0.05) > detectable(60, 0.5, 0.05) > detectable(150, 0.5, 0.05) > 0.6
