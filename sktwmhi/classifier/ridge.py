"""Ridge regression on centred targets, for many sets of features at once.

Read as a Bayesian model, ridge regression has a marginal likelihood, in which overfitting is
already paid for. Its ratio to that of no features, the Bayes factor, compares hundreds of places
and moments without holding out a clip.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack, solve_triangular

Weights = np.ndarray | None  #: (n,) of the clips, above 0; or None if they count alike

TEMPERATURE = 3  # tempers the Bayes factors, so that the runners-up count too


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


def indicators(labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Return centred one-hot rows, shape (..., n, n_classes), for labels of shape (..., n)."""
    one_hot = np.eye(n_classes, dtype=np.float32)[labels]
    return one_hot - one_hot.mean(axis=-2, keepdims=True)


def compress(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return features (n, r) whose inner products are `gram`, and their map to dual weights."""
    variance, axes = np.linalg.eigh(gram.astype(float))
    keep = variance > 1e-6 * max(variance[-1], 1e-6)
    keep[-1] = True
    lengths = np.sqrt(np.maximum(variance[keep], 1e-12))
    return (axes[:, keep] * lengths).astype(np.float32), axes[:, keep] / lengths


def _roots(sample_weight: Weights, n: int) -> np.ndarray:
    """Return the root of each row's weight, shape (n, 1)."""
    weights = np.ones(n) if sample_weight is None else sample_weight
    return np.sqrt(weights, dtype=np.float32)[:, None]


def _held_out(
    unexplained: np.ndarray, targets: np.ndarray, tests: list[np.ndarray], sample_weight: Weights
) -> np.ndarray:
    """Return centred predictions (n, C), each fold by a fit to the others, without refitting.

    `unexplained` (n, n) is the identity less the hat matrix of the fit to all rows.
    """
    roots = _roots(sample_weight, len(targets)).astype(float)
    leaves = unexplained - roots @ roots.T / len(targets)
    residual, predictions = leaves @ (roots * targets), targets.astype(float)
    for test in tests:
        errors = np.linalg.solve(leaves[np.ix_(test, test)], residual[test])
        predictions[test] -= errors / roots[test]
    return predictions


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

    def left_out(self, targets: np.ndarray) -> np.ndarray:
        """Return each row's centred prediction (p, n, C) by a fit to all the other rows."""
        roots = _roots(self.sample_weight, len(targets))
        weighted = _weighted(targets, self.sample_weight)
        leverage = np.square(self.basis).sum(axis=1)[..., None] + roots**2 / len(targets)
        residual = weighted - self.basis.mT @ (self.basis @ weighted)
        return targets - residual / np.maximum(1 - leverage, 1e-6) / roots

    def held_out(self, targets: np.ndarray, tests: list[np.ndarray]) -> np.ndarray:
        """Return the first set's centred predictions (n, C), each fold by a fit to the others."""
        basis = self.basis[0].astype(float)
        return _held_out(np.eye(len(targets)) - basis.T @ basis, targets, tests, self.sample_weight)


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

    def weights(self, targets: np.ndarray) -> np.ndarray:
        """Return the weights (n, C) of the rows' inner products, for centred targets (n, C)."""
        weighted = _weighted(targets, self.sample_weight)
        solved = cho_solve((self.factor, True), weighted, check_finite=False)
        return solved * _roots(self.sample_weight, len(targets)) / self.ridge

    def log_bayes_factor(self, targets: np.ndarray, freedom: int) -> np.ndarray:
        """Return the log Bayes factors (B,) for B sets of centred targets, shape (n, B, C)."""
        flat = _weighted(targets.reshape(len(targets), -1), self.sample_weight)
        left = solve_triangular(self.factor, flat, lower=True, check_finite=False)
        left, total = (np.square(v).reshape(targets.shape).sum(axis=(0, 2)) for v in (left, flat))
        share, cost = 1 - left / np.maximum(total, 1e-12), np.log(self.factor.diagonal()).sum()
        return _log_bayes_factor(share * (total > 0), cost, len(targets), freedom)

    def held_out(self, targets: np.ndarray, tests: list[np.ndarray]) -> np.ndarray:
        """Return the centred predictions (n, C), each fold by a fit to the others."""
        unexplained = cho_solve((self.factor.astype(float), True), np.eye(len(targets)))
        return _held_out(unexplained, targets, tests, self.sample_weight)
