"""Ridge regression on centred targets, for many sets of features at once.

Read as a Bayesian model, ridge regression has a marginal likelihood, in which overfitting is
already paid for. Its ratio to that of no features, the Bayes factor, compares hundreds of places
and moments without holding out a clip.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack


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


class Ridges(NamedTuple):
    """Ridge regressions on p sets of features, solved as far as they can be without labels."""

    root: np.ndarray  #: (p, d, d) the inverse Cholesky factor of each penalised scatter
    basis: np.ndarray  #: (p, d, n) whose product with the targets is what the features explain
    cost: np.ndarray  #: (p,) each set's Occam penalty, for one column of targets

    @classmethod
    def of(cls, features: np.ndarray, penalty: float) -> "Ridges":
        """Prepare centred features (p, n, d). `penalty` is relative to a row's squared length."""
        _, n, d = features.shape
        scatter = (features.mT @ features).astype(float)
        ridge = penalty * np.maximum(np.trace(scatter, axis1=1, axis2=2) / n, 1e-9)
        factors = np.linalg.cholesky(scatter + ridge[:, None, None] * np.eye(d))
        root = np.array([lapack.dtrtri(factor, lower=True)[0] for factor in factors], np.float32)
        cost = np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1) - d / 2 * np.log(ridge)
        return cls(root, root @ features.mT, cost)

    def weights(self, targets: np.ndarray) -> np.ndarray:
        """Return the weights (p, d, C) for centred targets (n, C)."""
        return self.root.mT @ (self.basis @ targets)

    def log_bayes_factor(self, targets: np.ndarray, freedom: int) -> np.ndarray:
        """Return the log Bayes factors (p, B) for B sets of centred targets, shape (n, B, C).

        `freedom` is the number of independent columns: one fewer than the classes.
        """
        n, n_sets, n_columns = targets.shape
        flat = targets.reshape(n, -1)
        explained = np.array(
            [np.square(basis @ flat).sum(axis=0).reshape(n_sets, n_columns) for basis in self.basis]
        ).sum(axis=2)
        share = explained / np.maximum(np.square(targets).sum(axis=(0, 2)), 1e-12)
        return -freedom * ((n - 1) / 2 * np.log1p(-share.clip(0, 1 - 1e-6)) + self.cost[:, None])

    def left_out(self, targets: np.ndarray) -> np.ndarray:
        """Return each row's centred prediction (p, n, C) by a fit to all the other rows."""
        leverage = np.square(self.basis).sum(axis=1)[..., None] + 1 / len(targets)
        residual = targets - self.basis.mT @ (self.basis @ targets)
        return targets - residual / np.maximum(1 - leverage, 1e-6)

    def held_out(self, targets: np.ndarray, tests: list[np.ndarray]) -> np.ndarray:
        """Return the first set's centred predictions (n, C), each fold by a fit to the others."""
        basis = self.basis[0].astype(float)
        leaves = np.eye(len(targets)) - basis.T @ basis - 1 / len(targets)
        residual, predictions = leaves @ targets, targets.astype(float)
        for test in tests:
            predictions[test] -= np.linalg.solve(leaves[np.ix_(test, test)], residual[test])
        return predictions
