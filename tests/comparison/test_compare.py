import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from tiny_nets import TINY
from toy_clips import sliding_bars

from sktwmhi import MHI, C3DClassifier, InputError, TemplateFeatures, compare, make_swings
from sktwmhi.comparison.scoreboard import verdict

X, Y = sliding_bars(30)
NEAREST = make_pipeline(MHI(size=32), TemplateFeatures(), KNeighborsClassifier(1))


class Spy(ClassifierMixin, BaseEstimator):
    calls = []  # noqa: RUF012

    def fit(self, X, y, groups=None):
        self.calls.append(([id(clip) for clip in X], groups))
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.repeat(self.classes_[0], len(X))


@pytest.fixture
def calls():
    Spy.calls.clear()
    return Spy.calls


def test_a_real_method_comes_first_and_beats_a_guess():
    table = compare(X, Y, {"guess": DummyClassifier(), "nearest": NEAREST}, observers=[0.6, 0.8])
    assert table.index.tolist() == ["nearest", "guess", "human observers"]
    np.testing.assert_allclose(table["accuracy"], [1, 0.5, 0.7])
    assert table.loc["guess", "behind"] == pytest.approx(0.5)
    assert table.loc["guess", "p_value"] < 0.05 < table.loc["guess", "p_chance"]
    assert table.loc["nearest", "p_chance"] < 0.05
    assert table.loc["human observers", ["p_value", "p_chance"]].isna().all()
    assert "beats every other" in verdict(table)
    assert json.loads(json.dumps(table.attrs))["chance"] == 0.5


def test_methods_that_tie_have_no_lead():
    table = compare(X, Y, {"one": NEAREST, "other": NEAREST})
    assert verdict(table) == "Every method scored 100%, where chance is 50%."


def test_scores_are_scikit_learns_on_the_same_folds():
    data = make_swings(14, tell=None, size=64, random_state=0)
    table = compare(data.clips, data.target, NEAREST)
    folds = [
        (np.setdiff1d(range(14), f["test"]), np.array(f["test"])) for f in table.attrs["folds"]
    ]
    expected = cross_val_score(NEAREST, data.clips, data.target, cv=folds)
    assert table.iloc[0]["accuracy"] == pytest.approx(expected.mean())
    assert table.iloc[0]["std"] == pytest.approx(expected.std(ddof=1))
    assert "beats chance" in verdict(table)


def test_methods_meet_the_same_folds(calls):
    compare(X, Y, {"one": Spy(), "two": Spy()}, cv=3)
    assert len(calls) == 6
    assert [clips for clips, _ in calls[:3]] == [clips for clips, _ in calls[3:]]


def test_a_small_athlete_counts_as_much_as_a_large_one():
    y = np.array(["a"] * 18 + ["b"] * 6 + ["a", "b"] * 3)
    table = compare(X, y, DummyClassifier(), groups=["Ann"] * 24 + ["Bo"] * 6, cv=3)
    assert table.iloc[0]["accuracy"] == table.attrs["chance"] == pytest.approx((0.75 + 0.5) / 2)
    assert table.iloc[0]["balanced_accuracy"] == 0.5


def test_copies_do_not_let_a_method_remember_its_way_to_a_score():
    data = make_swings(12, tell=None, size=64, random_state=0)
    table = compare(data.clips * 2, np.tile(data.target, 2), NEAREST)
    for fold in table.attrs["folds"]:
        assert max(fold["test"]) < 12
    assert table.iloc[0]["accuracy"] < 1


def test_athletes_reach_the_folds_inside_a_method(calls):
    search = GridSearchCV(NEAREST, {"mhi__tau": [20, 40]}, cv=LeaveOneGroupOut())
    methods = {"search": search, "spy": make_pipeline(Spy())}
    table = compare(X, Y, methods, groups=np.repeat([7, 8, 9], 10), across_athletes=True)
    assert table.loc["search", "accuracy"] == 1
    assert [np.bincount(groups).tolist() for _, groups in calls] == [[10, 10]] * 3


def test_an_unseeded_method_repeats_and_is_left_unchanged():
    guess = DummyClassifier(strategy="uniform")
    first, again = (compare(X, Y, guess, resume=False).attrs["scores"] for _ in range(2))
    assert first == again
    assert guess.random_state is None


def test_clips_may_be_stacked_or_a_series_with_any_index():
    index = np.arange(30)[::-1] + 5
    for clips, labels in [(np.stack(X), Y), (pd.Series(X, index), pd.Series(Y, index))]:
        assert compare(clips, labels, NEAREST, cv=2, resume=False).iloc[0]["accuracy"] == 1


def test_a_network_names_its_weights():
    table = compare(X[:8], Y[:8], C3DClassifier(**TINY["C3DClassifier"]), cv=2, resume=False)
    assert table.loc["C3DClassifier", "weights"] == "random"


def test_missing_weights_stop_the_run_before_any_work(calls):
    with pytest.raises(InputError, match="Sports-1M"):
        compare(X, Y, [Spy(), "c3d"])
    assert calls == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"methods": "resnet"}, "no method 'resnet'"),
        ({"methods": []}, "at least one"),
        ({"methods": [MHI()]}, "classifier of clips"),
        ({"methods": [Spy(), Spy()]}, "Two methods"),
        ({"y": Y[:5]}, "y to hold one value for each of 30"),
        ({"y": [None, *Y[1:]]}, "missing values, first at clip 0"),
        ({"groups": ["Ann"]}, "groups to hold one value for each"),
        ({"observers": {"Coach": 70}}, "Coach"),
        ({"weights": {"vgg16": "random"}}, "vgg16"),
        ({"cv": 1}, "cv"),
    ],
)
def test_a_mistake_is_named(changes, words):
    with pytest.raises(InputError, match=words):
        compare(**{"X": X, "y": Y, "methods": Spy(), **changes})
