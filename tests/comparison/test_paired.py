import numpy as np
import pytest
from scipy import stats

from sktwmhi.comparison.design import Fold, Plan
from sktwmhi.comparison.methods import Method
from sktwmhi.comparison.paired import holm, paired_test
from sktwmhi.comparison.scoreboard import make_scoreboard, verdict


def folds_of(k, size, study=""):
    return [Fold(study, study, np.arange((k - 1) * size), np.arange(size), None) for _ in range(k)]


def right(counts, size):
    return [np.arange(size) < count for count in counts]


def test_it_is_the_paired_t_test_with_nadeau_and_bengios_variance():
    a, b = np.array([95, 70, 90, 99, 80]), np.array([70, 72, 75, 60, 79])
    result = paired_test(right(a, 100), right(b, 100), folds_of(5, 100))
    t = stats.ttest_rel(a, b).statistic * np.sqrt((1 / 5) / (1 / 5 + 1 / 4))
    assert result.p_value == pytest.approx(2 * stats.t.sf(t, 4))
    assert result.difference == pytest.approx(0.156)
    assert result.high == pytest.approx(0.156 * (1 + stats.t.ppf(0.975, 4) / t))


def test_one_more_clip_in_each_of_a_few_folds_proves_nothing():
    assert paired_test(right([4] * 3, 4), right([3] * 3, 4), folds_of(3, 4)).p_value > 0.2


def test_a_perfect_score_on_three_athletes_beats_chance():
    assert paired_test(right([9] * 3, 9), right([3] * 3, 9), folds_of(3, 9)).p_value < 0.001


def test_equal_methods_do_not_differ():
    assert paired_test(right([3, 4], 4), right([3, 4], 4), folds_of(2, 4)) == (0, 0, 0, 1)


def test_athletes_count_equally_and_add_to_the_evidence():
    a, b, folds = right([9, 8, 10], 10), right([6, 7, 5], 10), folds_of(3, 10, "A")
    alone = paired_test(a, b, folds)
    assert paired_test(a * 2, b * 2, folds + folds_of(3, 10, "B")).p_value < alone.p_value
    tied = right([1] * 5, 2)
    both = paired_test(a + tied, b + tied, folds + folds_of(5, 2, "B"))
    assert both.difference == pytest.approx(alone.difference / 2)


def test_equally_good_methods_are_seldom_told_apart():
    random, folds = np.random.default_rng(0), folds_of(5, 6)
    p = [paired_test(*(random.random((2, 5, 6)) < 0.7), folds).p_value for _ in range(200)]
    assert np.mean(np.less(p, 0.05)) <= 0.05


def test_holms_rule():
    np.testing.assert_allclose(holm([0.04, 0.01, 0.03, 0.9]), [0.09, 0.04, 0.09, 0.9])
    assert holm([0.6, 0.7]).tolist() == [1, 1]


@pytest.mark.parametrize("n_methods", [2, 3])
def test_the_headline_agrees_with_the_pairs_and_seldom_crowns_an_equal(n_methods):
    random, y = np.random.default_rng(0), np.arange(100) % 4
    tests = np.arange(100).reshape(5, 20)
    plan = Plan("5 folds", [Fold("", "", np.delete(tests, t), t, None) for t in tests])
    methods = dict.fromkeys("abc"[:n_methods], Method(None, ""))
    crowned = {0.0: [], 0.25: []}
    for gap in [*crowned] * 60:
        rates = dict.fromkeys(methods, 0.65) | {"a": 0.65 + gap}
        outcomes = {
            name: [{"right": r, "seconds": 0, "weights": ""} for r in random.random((5, 20)) < rate]
            for name, rate in rates.items()
        }
        table = make_scoreboard(methods, outcomes, plan, y, {})
        pairs = [pair for pair in table.attrs["pairs"] if pair["first"] == table.index[0]]
        assert table["p_value"].iloc[1:].tolist() == [pair["p_value"] for pair in pairs]
        beaten = [pair for pair in pairs if pair["p_value"] < 0.05]
        assert all(pair["low"] > 0 and pair["p_alone"] < 0.05 for pair in beaten)
        assert ("more than luck" in verdict(table)) == (beaten == pairs)
        assert (" beats " in verdict(table)) == bool(beaten)
        crowned[gap].append(bool(beaten))
    assert np.mean(crowned[0]) <= 0.05 and 0.2 < np.mean(crowned[0.25]) < 0.9
