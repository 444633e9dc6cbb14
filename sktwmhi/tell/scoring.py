"""How good held-out predictions are, on one scale for classes and for a measured outcome."""

from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest, norm

from ..validation.dataset import Dataset


class Score(NamedTuple):
    """An accuracy, Wilson's 95% interval, and the p-value of the score test that goes with it."""

    accuracy: float
    low: float
    high: float
    p_value: float  #: of being no better than guessing; two-sided, like the interval


class Scorer:
    """Scores predictions of some clips' values.

    For classes, accuracy is the share of clips that are right. For a measurement it is the share
    of pairs of clips that are put in the right order, known as the concordance.
    """

    def __init__(self, data: Dataset) -> None:
        self.values, self.measured, n = data.values, data.measured, len(data.values)
        self.guessing = 0.5 if self.measured else float(np.bincount(self.values).max() / n)
        self.balanced_guessing = 0.5 if self.measured else 1 / len(data.classes)

    def trials(self, n: int) -> int:
        """Return how many separate guesses would vary as much as the accuracy of `n` clips."""
        return max(1, round(4.5 * n * (n - 1) / (2 * n + 5))) if self.measured else n

    def accuracy(self, predictions: np.ndarray) -> float:
        """Return the accuracy of predictions (n,)."""
        if not self.measured:
            return float(np.mean(predictions == self.values))
        truth, guess = (np.sign(v[:, None] - v) for v in (self.values, predictions))
        return float(0.5 + 0.5 * (truth * guess).sum() / np.count_nonzero(truth))

    def balanced(self, predictions: np.ndarray) -> float:
        """Return the accuracy with each class counted equally."""
        if self.measured:
            return self.accuracy(predictions)
        right = np.bincount(self.values, predictions == self.values)
        return float(np.mean(right / np.bincount(self.values)))

    def score(self, predictions: np.ndarray) -> Score:
        """Return the accuracy of predictions (n,), and how sure it is."""
        accuracy, n = self.accuracy(predictions), self.trials(len(predictions))
        low, high = binomtest(round(accuracy * n), n).proportion_ci(method="wilson")
        lead = round(accuracy * n) / n - self.guessing
        z = lead / np.sqrt(self.guessing * (1 - self.guessing) / n)
        return Score(accuracy, float(low), float(high), float(min(1, 2 * norm.sf(z))))
