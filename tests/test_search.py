import numpy as np
import pytest
import sklearn
from joblib import parallel_config
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    LeaveOneOut,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from toy_clips import sliding_bars

from sktwmhi import TWMHI, AutoImportanceSearch, GammaImportance, InputError, make_swings

STEPS = np.arange(41)


class NearestMean(ClassifierMixin, BaseEstimator):
    """A quick classifier of templates."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, X):
        return self.classes_[((X[:, None] - self.means_) ** 2).sum(axis=(2, 3)).argmin(axis=1)]


def search(**params):
    return AutoImportanceSearch(**{"estimator": NearestMean(), "size": 24, "step": 8, **params})


@pytest.fixture(scope="module")
def swings():
    data = make_swings(24, tell=24, strength=70, position=0, size=64, random_state=0)
    return data.clips, data.target


@pytest.fixture(scope="module")
def null():
    data = make_swings(24, tell=None, size=48, random_state=1)
    return data.clips, data.target


def test_the_gamma_probe_is_the_papers_five_steps(swings):
    X, y = swings
    cv = StratifiedKFold(5)

    def templates(k):
        return TWMHI(k, size=24, crop="shared").fit_transform(X)

    gammas = [GammaImportance(alpha, 3) for alpha in range(3, 14)]
    A = [cross_val_score(NearestMean(), templates(k), y, cv=cv).mean() for k in gammas]
    k = np.interp(STEPS, range(6, 37, 3), A) / max(A)
    fitted = search(probe="gamma", step=3, cv=cv).fit(X, y)
    assert fitted.peaks_.tolist() == list(range(6, 37, 3))
    assert fitted.scores_ == pytest.approx(A) and np.ptp(A) > 0.05
    assert fitted.importance_(STEPS) == pytest.approx(k)
    assert np.allclose(fitted.transform(X), templates(k), atol=1e-6)
    assert np.array_equal(
        fitted.predict(X), NearestMean().fit(templates(k), y).predict(templates(k))
    )


def test_the_window_probe_keeps_only_the_tell(swings):
    k = search().fit(*swings).importance_
    assert k([0, 8, 24, 40]).tolist() == [0, 0, 1, 0]


def test_k_is_flat_without_a_tell(null):
    X, y = null
    rng = np.random.default_rng(0)
    flat = [search().fit(X, rng.permutation(y)).importance_(STEPS).min() == 1 for _ in range(12)]
    assert sum(flat) >= 11


def test_leaving_one_out_does_not_lower_chance(null):
    fitted = search(cv=LeaveOneOut(), step=20).fit(*null)
    assert fitted.chance_ == 0.5 and fitted.importance_(STEPS).min() == 1


@pytest.mark.parametrize("probe", ["window", "gamma"])
def test_k_is_flat_where_every_probe_is_perfect(probe):
    X, _ = sliding_bars(12)
    X = [clip[::-1] if i % 2 else clip for i, clip in enumerate(X)]
    X = [np.hstack([clip, clip * 0][:: 1 - 2 * (i % 2)]) for i, clip in enumerate(X)]
    fitted = search(probe=probe, step=15).fit(X, [0, 1] * 6)
    assert fitted.scores_[1:].min() == 1
    assert fitted.importance_(STEPS[15:]).min() == 1 and fitted.score(X, [0, 1] * 6) == 1


@pytest.mark.parametrize(
    "estimator",
    [
        None,
        SVC(),
        make_pipeline(StandardScaler(), RidgeClassifier()),
        make_pipeline(FunctionTransformer(lambda X: X.reshape(-1, 24 * 24)), RidgeClassifier()),
    ],
)
def test_any_classifier_finds_the_tell(swings, estimator):
    fitted = search(estimator=estimator, step=12, cv=3).fit(*swings)
    assert fitted.peaks_[fitted.scores_.argmax()] == 24
    assert hasattr(fitted, "predict_proba") == (estimator is None)


@pytest.mark.parametrize(("scoring", "chance"), [("roc_auc", 0.5), ("neg_log_loss", -np.log(2))])
@pytest.mark.parametrize("probe", ["window", "gamma"])
def test_any_scoring_gives_valid_weights(swings, probe, scoring, chance):
    fitted = search(estimator=None, probe=probe, step=12, cv=3, scoring=scoring).fit(*swings)
    assert fitted.chance_ == pytest.approx(chance)
    assert fitted.importance_(fitted.peaks_[fitted.scores_.argmax()]) == 1


@pytest.mark.filterwarnings("ignore:Only one class")
def test_a_fold_that_cannot_be_scored_is_left_out(swings):
    X, y = swings
    folds = list(StratifiedKFold(2).split(X, y))
    params = {"estimator": RidgeClassifier(), "scoring": "roc_auc", "step": 24}
    odd = search(cv=[*folds, (np.arange(1, 24), [0])], **params).fit(X, y)
    assert np.array_equal(odd.scores_, search(cv=folds, **params).fit(X, y).scores_)


def test_copies_do_not_vouch_for_each_other(null):
    X, y = null
    fitted = search(estimator=KNeighborsClassifier(1), step=20).fit(X * 2, np.tile(y, 2))
    assert fitted.scores_.max() < 0.75 and fitted.importance_(STEPS).min() == 1


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("probe", ["window", "gamma"])
def test_groups_reach_the_inner_folds(swings, probe, routing):
    groups = np.array(list("abc") * 8)
    inner = search(probe=probe, step=12, cv=LeaveOneGroupOut())  # which fails without groups
    outer = {} if routing else {"groups": groups}
    with sklearn.config_context(enable_metadata_routing=routing):
        scores = cross_val_score(
            inner,
            *swings,
            cv=GroupKFold(3),
            params={"groups": groups},
            error_score="raise",
            **outer,
        )
    X, y = np.array(swings[0]), swings[1]
    by_hand = [
        inner.fit(X[train], y[train], groups[train]).score(X[test], y[test])
        for train, test in GroupKFold(3).split(X, y, groups)
    ]
    assert scores.tolist() == by_hand


def test_a_number_of_folds_keeps_groups_whole(swings):
    X, y = swings
    groups = np.arange(24) % 2
    by_hand = search(cv=LeaveOneGroupOut()).fit(X, y, groups)
    assert search().fit(X, y, groups).scores_ == pytest.approx(by_hand.scores_)
    assert np.array_equal(search().fit(X, y, ["one"] * 24).scores_, search().fit(X, y).scores_)


def test_n_jobs_changes_nothing(swings):
    params = {"estimator": RidgeClassifier(), "step": 20, "cv": KFold(2)}
    with parallel_config("threading"):
        one, two = (search(n_jobs=n, **params).fit(*swings) for n in (1, 2))
    assert np.array_equal(one.scores_, two.scores_)


@pytest.mark.parametrize(
    ("params", "y", "groups", "message"),
    [
        ({"probe": "box"}, "aabb", None, "probe must be"),
        ({"step": 0}, "aabb", None, "step must be"),
        ({"cv": 1}, "aabb", None, "cv must be"),
        ({}, "aaaa", None, "two classes"),
        ({}, "aaab", None, "two separate clips"),
        ({}, "aabb", [1, 2], "groups to hold one value for each of 4"),
    ],
)
def test_mistakes_are_named(swings, params, y, groups, message):
    with pytest.raises(InputError, match=message):
        search(**params).fit(swings[0][:4], list(y), groups)


def test_k_is_narrowed_where_a_limb_would_cover_its_own_trace():
    swings = make_swings(88, tell=8, strength=30, position=0.015, size=96, random_state=0)
    search = AutoImportanceSearch().fit(swings.clips[:48], swings.target[:48])
    excess = (search.scores_ - search.chance_) / (search.scores_.max() - search.chance_)
    assert search.importance_(search.peaks_).sum() < excess[excess > 0.5].sum() - 0.5
    assert search.score(swings.clips[48:], swings.target[48:]) >= 0.88


class OwnRidge(RidgeClassifier):
    pass


class OwnRidgeOfTemplates(RidgeClassifier):
    def fit(self, X, y):
        return super().fit(X.mean(axis=2), y)

    def predict(self, X):
        return super().predict(X.mean(axis=2))


@pytest.mark.parametrize("kind", [OwnRidge, OwnRidgeOfTemplates])
def test_what_a_classifier_takes_is_not_read_from_its_module(swings, kind):
    last = search(estimator=kind(), step=40).fit(*swings).best_estimator_[-1]
    assert isinstance(last, kind) == (kind is OwnRidgeOfTemplates)
