import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from sktwmhi.forms.graph import choose_n_groups
from sktwmhi.forms.groups import find_groups, within_group_whitening


def clouds(sizes, centres=None, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    points = np.random.default_rng(seed).normal(0, 0.1, (len(truth), 60))
    points[:, :4] += (np.eye(4) if centres is None else np.array(centres))[truth]
    return points - points.mean(axis=0), truth


def two_by_two():
    """Four clouds that differ much in one way and less in another."""
    points, truth = clouds([12] * 4, [[a, b, 0, 0] for a in (0, 1.5) for b in (0, 1)])
    return points, truth // 2, truth % 2


def groups_of(points, n_groups, labels=None, previous=None):
    known = np.full(len(points), -1)
    known[list(labels or {})] = list((labels or {}).values())
    previous = np.full(len(points), -1) if previous is None else previous
    return find_groups(points, n_groups, known, previous, 0)


@pytest.mark.parametrize("sizes", [(4, 4, 4), (10, 10, 10, 10), (25, 3), (20, 6, 4)])
def test_even_and_uneven_groups_are_found(sizes):
    points, truth = clouds(sizes)
    assert adjusted_rand_score(truth, groups_of(points, len(sizes))) == 1


@pytest.mark.parametrize("sizes", [(5, 5), (4, 4, 4), (12, 8), (10, 10, 10, 10), (14, 9, 7)])
def test_the_number_of_groups_is_chosen_for_a_small_class(sizes):
    assert choose_n_groups(clouds(sizes)[0], 0) == len(sizes)


def test_a_few_labels_teach_the_weaker_grouping():
    points, strong, weak = two_by_two()
    assert adjusted_rand_score(strong, groups_of(points, 2)) == 1
    assert groups_of(points, 2, {i: weak[i] for i in (0, 12, 24, 36)}).tolist() == weak.tolist()


def test_a_few_moves_teach_the_weaker_grouping():
    points, strong, weak = two_by_two()
    moves = {i: weak[i] for i in (12, 13, 14, 24, 25, 26)}
    assert groups_of(points, 2, moves, strong).tolist() == weak.tolist()


def test_one_odd_move_does_not_empty_a_group():
    points, truth = clouds([8, 8, 8])
    assert np.flatnonzero(groups_of(points, 3, {0: 1}, truth) != truth).tolist() == [0]


def test_earlier_groups_stay_without_a_correction_and_newcomers_join_them():
    points, truth = clouds([8, 8])
    previous = truth.copy()
    previous[[0, 7, 15]] = 1, -1, -1
    assert groups_of(points, 2, previous=previous).tolist() == [1, *truth[1:]]


def test_groups_beyond_the_named_ones_are_found():
    points, truth = clouds([8, 8, 8])
    assert groups_of(points, 3, {0: 0, 8: 1}).tolist() == truth.tolist()
    split = groups_of(points, 3, previous=truth.clip(0, 1))
    assert adjusted_rand_score(truth, split) == 1
    assert split[0] == 0


def test_the_learned_similarity_discounts_what_varies_within_groups():
    points, _, weak = two_by_two()
    stretch = np.linalg.norm(within_group_whitening(points, weak)[:2], axis=1)
    assert stretch[0] < stretch[1] / 3


def test_labels_reach_a_kind_that_has_none():
    points, _, weak = two_by_two()
    labels = {i: weak[i] for i in (0, 1, 12, 13, 24, 25)}
    assert groups_of(points, 2, labels).tolist() == weak.tolist()


def test_the_number_of_groups_stays_below_the_first_spurious_one():
    rng = np.random.default_rng(0)
    points = np.eye(4).repeat(8, axis=0) - 0.25 + rng.normal(0, 0.05, (32, 4))
    assert choose_n_groups(points, 0) == choose_n_groups(points, 0, lambda _: True) == 4
    assert choose_n_groups(points, 0, lambda number: number == 3) == 2


def test_an_earlier_group_keeps_its_label_though_more_clips_are_new():
    points, truth = clouds([5, 12])
    assert groups_of(points, 2, previous=-truth).tolist() == truth.tolist()
