"""Ridge regression with a Gaussian kernel, on all that the joints did up to some moment."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from .ridge import KernelRidge, Weights, mean_of, weigh

PENALTIES = 0.05, 0.5, 5
#: How much of each view a kernel sees: of one person; or of two, each, both and their sum.
MIXES = {1: np.eye(1), 3: np.array([(1, 0, 0), (0.5, 0.5, 0), (0, 1, 0), (0, 0, 1)])}


def _squares(rows: np.ndarray, others: np.ndarray, is_same: bool) -> np.ndarray:
    """Return the squared distances (n, m) between rows (n, ...) and the training rows (m, ...).

    A missing value adds the distance that is to be expected of it. Otherwise the clips that lack
    the same part of the window would be alike for that.
    """
    rows, others = rows.reshape(len(rows), -1), others.reshape(len(others), -1)
    other = np.where(lacks := np.isnan(others), 0, others)
    one = other if is_same else np.where(np.isnan(rows), 0, rows)
    usual = np.einsum("nd,nd->d", other, other) / np.float32(len(other) - lacks.sum(axis=0)).clip(1)
    lengths = [np.vecdot(v, v) + np.isnan(w) @ usual for v, w in ((one, rows), (other, others))]
    squares = np.add.outer(*lengths) - 2 * (one @ other.T)
    if is_same:
        np.fill_diagonal(squares, 0)
    return squares


def distances(rows: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
    """Return each mix's squared distances (k, n, m) of rows (n, v, ...) from others or all."""
    pairs = zip(
        rows.swapaxes(0, 1), (rows if others is None else others).swapaxes(0, 1), strict=True
    )
    views = [_squares(one, other, others is None) for one, other in pairs]
    return np.tensordot(MIXES[len(views)].astype(np.float32), views, 1)


class Kernels(NamedTuple):
    """A ridge for each mix and penalty, solved as far as it can be without labels."""

    widths: np.ndarray  #: (k, 1, 1) twice the mean squared distance between clips
    means: np.ndarray  #: (k, n) each clip's mean likeness to all
    ridges: list[KernelRidge]

    @classmethod
    def of(cls, squares: np.ndarray, sample_weight: Weights = None) -> Self:
        """Prepare the squared `distances` (k, n, n) between some clips."""
        widths = 2 * squares.mean(axis=(1, 2), keepdims=True) + np.float32(1e-12)
        grams = np.exp(-squares / widths)
        ridges = [KernelRidge.of(gram, p, sample_weight) for gram in grams for p in PENALTIES]
        return cls(widths, mean_of(grams.swapaxes(0, 1), sample_weight), ridges)

    def fit(self, targets: np.ndarray, freedom: int) -> tuple["Duals", np.ndarray]:
        """Return the ridges' mean, weighted by their marginal likelihoods, and those in logs."""
        each, factors = weigh(self.ridges, targets, freedom)
        weights = each.reshape(len(self.widths), -1, *targets.shape).sum(axis=1)
        return Duals(self.widths, weights, -np.einsum("kn,knc->c", self.means, weights)), factors


@dataclass(frozen=True, eq=False)
class Duals:
    """Fitted `Kernels`: a weight for the likeness to each training clip."""

    widths: np.ndarray  #: (k, 1, 1)
    weights: np.ndarray  #: (k, n, C)
    bias: np.ndarray  #: (C,)

    def scores(self, squares: np.ndarray) -> np.ndarray:
        """Return centred scores (m, C), given the `distances` (k, m, n) to the training clips."""
        return (np.exp(-squares / self.widths) @ self.weights).sum(axis=0) + self.bias
