import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict

from sktwmhi.classifier.ridge import Ridges, compress, indicators

RNG = np.random.default_rng(0)
X = RNG.normal(size=(12, 20)).astype(np.float32)
X -= X.mean(axis=0)
Y = indicators(np.arange(12) % 3, 3)
ALPHA = 0.3 * np.square(X).sum() / 12
RIDGES = Ridges.of(X[None], 0.3)


def test_weights_match_scikit_learn():
    assert RIDGES.weights(Y)[0] == pytest.approx(Ridge(ALPHA).fit(X, Y).coef_.T, abs=1e-5)


def test_held_out_predictions_match_refitting():
    refitted = cross_val_predict(Ridge(ALPHA), X, Y, cv=LeaveOneOut())
    assert RIDGES.left_out(Y)[0] == pytest.approx(refitted, abs=1e-4)
    tests = [test for _, test in KFold(3).split(X)]
    refitted = cross_val_predict(Ridge(ALPHA), X, Y, cv=KFold(3))
    assert RIDGES.held_out(Y, tests) == pytest.approx(refitted, abs=1e-4)


def test_the_bayes_factor_is_the_marginal_likelihood_against_noise():
    covariance = np.eye(12) + X @ X.T / ALPHA
    fit = np.trace(Y.T @ np.linalg.solve(covariance, Y)) / np.square(Y).sum()
    expected = -2 * (11 / 2 * np.log(fit) + np.linalg.slogdet(covariance)[1] / 2)
    assert RIDGES.log_bayes_factor(Y[:, None], 2).item() == pytest.approx(expected, abs=1e-3)


def test_compressing_changes_no_weight():
    features, to_dual = compress(X @ X.T)
    weights = X.T @ to_dual @ Ridges.of(features[None], 0.3).weights(Y)[0]
    assert features.shape == (12, 11)
    assert weights == pytest.approx(RIDGES.weights(Y)[0], abs=1e-4)


def test_sample_weights_match_scikit_learn():
    weights = np.linspace(0.1, 1.9, 12)
    spread = np.average(np.square(X - np.average(X, 0, weights)).sum(axis=1), weights=weights)
    ridges, peer = Ridges.of(X[None], 0.3, weights), Ridge(0.3 * spread)
    assert ridges.weights(Y)[0] == pytest.approx(peer.fit(X, Y, weights).coef_.T, abs=1e-5)
    tests = [test for _, test in KFold(3).split(X)]
    for cv, ours in ((KFold(3), ridges.held_out(Y, tests)), (LeaveOneOut(), ridges.left_out(Y)[0])):
        refitted = cross_val_predict(peer, X, Y, cv=cv, params={"sample_weight": weights})
        assert ours == pytest.approx(refitted, abs=1e-4)
