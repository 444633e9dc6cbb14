"""Ridge regression on centred targets, for many sets of features at once.

Read as a Bayesian model, ridge regression has a marginal likelihood, in which overfitting is
already paid for. Its ratio to that of no features, the Bayes factor, compares hundreds of places
and moments without holding out a clip.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack, solve_triangular
from scipy.special import softmax

Weights = np.ndarray | None  #: (n,) of the clips, above 0; or None if they count alike

TEMPERATURE = 3  # tempers the Bayes factors, so that the runners-up count too
PENALTIES = 0.1, 1, 10  # of a linear ridge on the whole motion


def take(sample_weight: Weights, indices: np.ndarray) -> Weights:
    """Return the weights of some clips, scaled to a mean of 1."""
    return None if sample_weight is None else (some := sample_weight[indices]) / some.mean()


def mean_of(rows: np.ndarray, sample_weight: Weights) -> np.ndarray:
    """Return the weighted mean along the first axis, in float32 if the rows are."""
    mean = np.average(rows, axis=0, weights=sample_weight)
    return mean.astype(np.float32) if rows.dtype == np.float32 else mean


def _weighted(rows: np.ndarray, sample_weight: Weights) -> np.ndarray:
    """Return centred rows (..., n, d) on which plain least squares is the weighted one."""
    if sample_weight is None:
        return rows
    weights = sample_weight.astype(np.float32)[:, None]
    return (rows - np.mean(weights * rows, axis=-2, keepdims=True)) * np.sqrt(weights)


def _log_bayes_factor(share: np.ndarray, cost: np.ndarray, n: int, freedom: int) -> np.ndarray:
    """Return it from the `share` of the targets' sum of squares that is explained."""
    return -freedom * ((n - 1) / 2 * np.log1p(-share.clip(0, 1 - 1e-6)) + cost)


class Ridges(NamedTuple):
    """Ridge regressions on p sets of features, solved as far as they can be without labels."""

    root: np.ndarray  #: (p, d, d) the inverse Cholesky factor of each penalised scatter
    basis: np.ndarray  #: (p, d, n) whose product with the targets is what the features explain
    cost: np.ndarray  #: (p,) each set's Occam penalty, for one column of targets
    sample_weight: Weights = None  #: with a mean of 1

    @classmethod
    def of(cls, features: np.ndarray, penalty: float, sample_weight: Weights = None) -> "Ridges":
        """Prepare centred features (p, n, d). `penalty` is relative to a row's squared length."""
        features = _weighted(features, sample_weight)
        _, n, d = features.shape
        scatter = (features.mT @ features).astype(float)
        ridge = penalty * np.maximum(np.trace(scatter, axis1=1, axis2=2) / n, 1e-9)
        factors = np.linalg.cholesky(scatter + ridge[:, None, None] * np.eye(d))
        root = np.array([lapack.dtrtri(factor, lower=True)[0] for factor in factors], np.float32)
        cost = np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1) - d / 2 * np.log(ridge)
        return cls(root, root @ features.mT, cost, sample_weight)

    def weights(self, targets: np.ndarray) -> np.ndarray:
        """Return the weights (p, d, C) for centred targets (n, C)."""
        return self.root.mT @ (self.basis @ _weighted(targets, self.sample_weight))

    def log_bayes_factor(self, targets: np.ndarray, freedom: int) -> np.ndarray:
        """Return the log Bayes factors (p, B) for B sets of centred targets, shape (n, B, C).

        `freedom` is the number of independent columns: one fewer than the classes.
        """
        n, n_sets, n_columns = targets.shape
        flat = _weighted(targets.reshape(n, -1), self.sample_weight)
        explained = np.array(
            [np.square(basis @ flat).sum(axis=0).reshape(n_sets, n_columns) for basis in self.basis]
        ).sum(axis=2)
        total = np.square(flat).reshape(targets.shape).sum(axis=(0, 2))
        share = explained / np.maximum(total, 1e-12)
        return _log_bayes_factor(share, self.cost[:, None], n, freedom)


class KernelRidge(NamedTuple):
    """One ridge regression on the inner products of its rows, where those are all there is."""

    factor: np.ndarray  #: (n, n) the Cholesky factor of the identity plus products over penalty
    ridge: float
    sample_weight: Weights = None

    @classmethod
    def of(cls, gram: np.ndarray, penalty: float, sample_weight: Weights = None) -> "KernelRidge":
        """Prepare inner products (n, n). `penalty` is relative to a centred row's own."""
        for _ in range(2):  # its rows, and then its columns
            gram = _weighted(gram - gram.mean(axis=0), sample_weight).T
        ridge = penalty * max(float(gram.trace()) / len(gram), 1e-4)
        gram = gram / ridge
        gram[np.diag_indices(len(gram))] += 1
        return cls(cholesky(gram, True, True, False), ridge, sample_weight)

    @property
    def _roots(self) -> np.ndarray:
        """The root of each row's weight, shape (n, 1)."""
        weights = np.ones(len(self.factor)) if self.sample_weight is None else self.sample_weight
        return np.sqrt(weights, dtype=np.float32)[:, None]

    def weights(self, targets: np.ndarray) -> np.ndarray:
        """Return the weights (n, C) of the rows' inner products, for centred targets (n, C)."""
        weighted = _weighted(targets, self.sample_weight)
        solved = cho_solve((self.factor, True), weighted, check_finite=False)
        return solved * self._roots / self.ridge

    def log_bayes_factor(self, targets: np.ndarray, freedom: int) -> np.ndarray:
        """Return the log Bayes factors (B,) for B sets of centred targets, shape (n, B, C)."""
        flat = _weighted(targets.reshape(len(targets), -1), self.sample_weight)
        left = solve_triangular(self.factor, flat, lower=True, check_finite=False)
        left, total = (np.square(v).reshape(targets.shape).sum(axis=(0, 2)) for v in (left, flat))
        share, cost = 1 - left / np.maximum(total, 1e-12), np.log(self.factor.diagonal()).sum()
        return _log_bayes_factor(share * (total > 0), cost, len(targets), freedom)

    def held_out(self, targets: np.ndarray, tests: Iterable[Any]) -> np.ndarray:
        """Return centred predictions (n, C), each fold's by a fit to the others, with no refit."""
        roots, n = self._roots.astype(float), len(targets)
        # This is the identity less the hat matrix of the fit to all rows.
        leaves = cho_solve((self.factor.astype(float), True), np.eye(n)) - roots @ roots.T / n
        residual, predictions = leaves @ (roots * targets), targets.astype(float)
        for test in tests:
            errors = np.linalg.solve(leaves[np.ix_(test, test)], residual[test])
            predictions[test] -= errors / roots[test]
        return predictions


def evidence_of(ridges: Sequence[KernelRidge], targets: np.ndarray, freedom: int) -> np.ndarray:
    """Return each ridge's log Bayes factors, (n_ridges, B), for B sets of targets (n, B, C)."""
    return np.array([ridge.log_bayes_factor(targets, freedom) for ridge in ridges])


def weigh(
    ridges: Sequence[KernelRidge], targets: np.ndarray, freedom: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each ridge's weights (n_ridges, n, C) times its share of the evidence, and that."""
    factors = evidence_of(ridges, targets[:, None], freedom)[:, 0]
    each = np.array([ridge.weights(targets) for ridge in ridges])
    each *= softmax(factors / (TEMPERATURE * freedom))[:, None, None]
    return each, factors


class LinearRidges:
    """Ridge regressions on v centred views (n, d) of some clips, for each mix (v,) and penalty."""

    def __init__(self, views: Sequence[np.ndarray], mixes: Any, sample_weight: Weights) -> None:
        grams = np.tensordot(mixes, [view @ view.T for view in views], 1)
        self.ridges = [KernelRidge.of(gram, p, sample_weight) for gram in grams for p in PENALTIES]
        self.views, self.mixes = views, np.repeat(mixes, len(PENALTIES), axis=0)

    def fit(self, targets: np.ndarray, freedom: int) -> tuple[np.ndarray, np.ndarray]:
        """Return their mean weights (v * d, C) by the evidence, and each one's log Bayes factor."""
        each, factors = weigh(self.ridges, targets, freedom)
        duals = np.tensordot(self.mixes.T, each, 1).astype(np.float32)
        return np.concatenate([v.T @ d for v, d in zip(self.views, duals, strict=True)]), factors
