import numpy as np
import pytest

from sktwmhi import InputError
from sktwmhi.validation.folds import choose_folds, make_folds, merge_groups


@pytest.mark.parametrize("seed", range(20))
def test_every_clip_is_tested_once_and_no_group_is_split(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(8, 30)
    y, groups = rng.integers(0, 3, n), rng.integers(0, rng.integers(3, 12), n)
    folds = make_folds(y, groups)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(n))
    assert all(not set(groups[train]) & set(groups[test]) for train, test in folds)


def test_few_clips_mean_fewer_folds():
    assert [len(make_folds(list("ab") * n)) for n in (2, 3, 9)] == [2, 3, 5]
    with pytest.raises(InputError, match="Add more clips"):
        make_folds(list("abc"))


def test_a_grouping_that_holds_out_whole_classes_is_passed_over():
    labels, athletes = np.repeat([0, 1], 6), np.arange(12) % 3
    folds, place = choose_folds(labels, [None, labels, athletes])
    assert place == 2 and [set(athletes[test]) for _, test in folds] == [{0}, {1}, {2}]
    assert choose_folds(labels, [labels])[1] is None


def test_a_copy_joins_two_groups():
    merged = merge_groups(np.array([0, 0, 1, 1, 2]), np.array([0, 1, 1, 2, 3]))
    assert merged.tolist() == [0, 0, 0, 0, 1]
