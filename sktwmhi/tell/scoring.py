"""How good held-out judgements are, on one scale for classes and for a measured outcome."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.stats import norm, rankdata

from .statistics import tail


class Score(NamedTuple):
    """An accuracy and an AUC, each with Wilson's 95% interval, and the AUC's p-value."""

    accuracy: float
    low: float
    high: float
    auc: float
    auc_low: float
    auc_high: float
    p_value: float  #: of ranking the clips no better than under shuffled labels; one-sided


def wilson(share: float, trials: float) -> tuple[float, float]:
    """Return the 95% interval of a share of some trials."""
    pull = norm.isf(0.025) ** 2 / trials
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = np.clip((share + pull / 2 + np.array([-half, half])) / (1 + pull), 0, 1)
    return float(low), float(high)


class Scorer:
    """Scores judgements (n, C), given the true values and then their shuffles, (1 + B, n).

    The AUC is the share of pairs of clips with different outcomes that are put in the right order:
    of each class against the rest, averaged. It doesn't depend on how common the classes are. For
    a measurement it is known as the concordance, and stands for the accuracy too.
    """

    def __init__(self, shuffles: np.ndarray) -> None:
        self.shuffles, self.values, n = shuffles, shuffles[0], shuffles.shape[1]
        self.measured = shuffles.dtype.kind == "f"
        self.counts = np.array([n] if self.measured else np.bincount(self.values))
        self.guessing = 0.5 if self.measured else float(self.counts.max() / n)
        #: How many separate guesses would vary as much as the AUC does.
        self.trials = 4.5 * n * (n - 1) / (2 * n + 5)
        if not self.measured:
            variances, c = (n + 1) / (self.counts * (n - self.counts)), len(self.counts)
            self.trials = 3 * (c - 1) / variances.mean()

    @cached_property
    def _contrasts(self) -> np.ndarray:
        """What each labelling's AUC takes of the clips' centred ranks, shape (1 + B, n * C)."""
        if self.measured:  # this gives Spearman's correlation, which serves the test as well
            return rankdata(self.shuffles, axis=1) / len(self.values) ** 3
        inside = self.shuffles[..., None] == np.arange(len(self.counts))
        sizes = inside.sum(axis=1, keepdims=True)
        pairs = sizes * (len(self.values) - sizes) * len(self.counts)
        return (inside / pairs).reshape(len(inside), -1)

    def _leads(self, judged: np.ndarray) -> np.ndarray:
        return self._contrasts @ (rankdata(judged, axis=0) - (len(judged) + 1) / 2).ravel()

    def predictions(self, judged: np.ndarray) -> np.ndarray:
        """Return each clip's most probable class, or its measurement, (n,)."""
        return judged[:, 0] if self.measured else judged.argmax(axis=1)

    def auc(self, judged: np.ndarray) -> float:
        """Return the area under the ROC curve."""
        if not self.measured:
            return float(np.clip(0.5 + self._leads(judged)[0], 0, 1).round(12))
        truth, guess = (np.sign(v[:, None] - v) for v in (self.values, judged[:, 0]))
        return float(0.5 + 0.5 * (truth * guess).sum() / np.count_nonzero(truth))

    def score(self, judged: np.ndarray) -> Score:
        """Return how good the judgements are, and how sure that is."""
        auc, leads = self.auc(judged), 1000 * self._leads(judged)
        ranked = auc, *wilson(auc, self.trials)
        p_value = float(tail(leads[0], leads)) if auc > 0.5 else 1.0
        if self.measured:
            return Score(*ranked, *ranked, p_value)
        accuracy = float(np.mean(self.predictions(judged) == self.values))
        return Score(accuracy, *wilson(accuracy, len(judged)), *ranked, p_value)
