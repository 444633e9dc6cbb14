import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict

from sktwmhi.classifier.ridge import KernelRidge, Ridges

RNG = np.random.default_rng(0)
X = RNG.normal(size=(12, 20)).astype(np.float32)
X -= X.mean(axis=0)
Y = np.eye(3, dtype=np.float32)[np.arange(12) % 3] - np.float32(1 / 3)
ALPHA = 0.3 * np.square(X).sum() / 12
RIDGES, KERNEL = Ridges.of(X[None], 0.3), KernelRidge.of(X @ X.T, 0.3)


def test_weights_match_scikit_learn():
    assert RIDGES.weights(Y)[0] == pytest.approx(Ridge(ALPHA).fit(X, Y).coef_.T, abs=1e-5)


@pytest.mark.parametrize("cv", [KFold(3), LeaveOneOut()])
def test_held_out_predictions_match_refitting(cv):
    refitted = cross_val_predict(Ridge(ALPHA), X, Y, cv=cv)
    tests = [test for _, test in cv.split(X)]
    assert KERNEL.held_out(Y, tests) == pytest.approx(refitted, abs=1e-4)


def test_the_bayes_factor_is_the_marginal_likelihood_against_noise():
    covariance = np.eye(12) + X @ X.T / ALPHA
    fit = np.trace(Y.T @ np.linalg.solve(covariance, Y)) / np.square(Y).sum()
    expected = -2 * (11 / 2 * np.log(fit) + np.linalg.slogdet(covariance)[1] / 2)
    for ridge in (RIDGES, KERNEL):
        assert ridge.log_bayes_factor(Y[:, None], 2).item() == pytest.approx(expected, abs=1e-3)


def test_the_inner_products_give_the_same_weights():
    assert X.T @ KERNEL.weights(Y) == pytest.approx(RIDGES.weights(Y)[0], abs=1e-4)


def test_sample_weights_match_scikit_learn():
    weights = np.linspace(0.1, 1.9, 12)
    spread = np.average(np.square(X - np.average(X, 0, weights)).sum(axis=1), weights=weights)
    ridges, peer = Ridges.of(X[None], 0.3, weights), Ridge(0.3 * spread)
    assert ridges.weights(Y)[0] == pytest.approx(peer.fit(X, Y, weights).coef_.T, abs=1e-5)
    kernel = KernelRidge.of(X @ X.T, 0.3, weights)
    assert X.T @ kernel.weights(Y) == pytest.approx(peer.coef_.T, abs=1e-5)
    for cv in (KFold(3), LeaveOneOut()):
        ours = kernel.held_out(Y, [test for _, test in cv.split(X)])
        refitted = cross_val_predict(peer, X, Y, cv=cv, params={"sample_weight": weights})
        assert ours == pytest.approx(refitted, abs=1e-4)
