import numpy as np
import pytest

from sktwmhi import InputError
from sktwmhi.validation.folds import make_folds


@pytest.mark.parametrize("seed", range(20))
def test_every_clip_is_tested_once_and_no_group_is_split(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(8, 30)
    y, groups = rng.integers(0, 3, n), rng.integers(0, rng.integers(3, 12), n)
    folds, held_out = make_folds(y, {"days": groups})
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(n))
    is_split = any(set(groups[train]) & set(groups[test]) for train, test in folds)
    assert held_out == "clips" or not is_split


def test_few_clips_mean_fewer_folds():
    assert [len(make_folds(np.tile([0, 1], n), {})[0]) for n in (2, 3, 9)] == [2, 3, 5]
    with pytest.raises(InputError, match="Add more clips"):
        make_folds(np.arange(3), {})


def test_a_grouping_that_holds_out_whole_classes_is_passed_over():
    labels, athletes = np.repeat([0, 1], 6), np.arange(12) % 3
    folds, name = make_folds(labels, {"unknown": None, "days": labels, "athletes": athletes})
    assert name == "athletes" and [set(athletes[test]) for _, test in folds] == [{0}, {1}, {2}]
    assert make_folds(labels, {"days": labels})[1] == "clips"


def test_many_groups_share_folds_and_stay_whole():
    groups = np.arange(48) // 4
    folds, name = make_folds(np.tile([0, 1], 24), {"days": groups})
    assert (len(folds), name) == (5, "days")
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)


@pytest.mark.parametrize("cv", [2, [(range(5), range(5, 10)), (range(5, 10), range(5))]])
def test_only_the_chosen_clips_take_part(cv):
    among = np.array([0, 1, 3, 4, 6, 9])
    for train, test in make_folds(np.tile([0, 1], 5), {}, cv, among=among)[0]:
        assert sorted([*train, *test]) == among.tolist()


def test_folds_of_a_measured_outcome_each_span_its_range_and_hold_out_groups():
    speeds = np.random.default_rng(0).permutation(30).astype(float)
    folds, _ = make_folds(speeds, {})
    assert [sorted(speeds[test] // 5) for _, test in folds] == [list(range(6))] * 5
    athletes = (speeds // 10).astype(int)  # no two of whom reach the same speed
    folds, held_out = make_folds(speeds, {"athletes": athletes})
    assert held_out == "athletes" and [set(athletes[test]) for _, test in folds] == [{0}, {1}, {2}]
