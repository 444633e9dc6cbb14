"""From each probe's scores to A(t), and from A(t) to k(t): the paper's steps 4 and 5."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import check_scoring

from .._base.errors import InputError
from ..classifier.calibration import log_probabilities, usual_sharpness
from ..classifier.outcome import Classes
from ..importance import InterpolatedImportance
from .probes import Task


@dataclass(repr=False, eq=False)
class _Given(BaseEstimator):
    """Takes a ridge's scores as its X, so that any scorer can judge them."""

    outcome: Any

    def fit(self, X: Any, y: Any) -> Self:
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.outcome.predict(X)


class _Regressor(RegressorMixin, _Given):
    pass


@dataclass(repr=False, eq=False)
class _Classifier(ClassifierMixin, _Given):
    classes_: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[super().predict(X)]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        priors = self.outcome.priors
        return np.exp(log_probabilities(X.astype(float), priors, usual_sharpness(len(priors))))


class FoldScorer:
    """Judges a ridge's centred scores by a scikit-learn `scoring`."""

    def __init__(self, task: Task, classes: np.ndarray, scoring: Any) -> None:
        is_classes = isinstance(task.outcome, Classes)
        self.model = _Classifier(task.outcome, classes) if is_classes else _Regressor(task.outcome)
        y = classes[task.values] if is_classes else task.values
        self.truths = [y[test] for _, test in task.folds]
        self.scorer = check_scoring(self.model, scoring)

    def __call__(self, scores: Sequence[np.ndarray]) -> list[float]:
        """Return the score on each fold, given its scores (n_test, C)."""
        return [self.scorer(self.model, *fold) for fold in zip(scores, self.truths, strict=True)]

    def chance(self) -> list[float]:
        """Return the score on each fold of answering with all clips' shares, or their mean.

        Those of the training clips would favour the class that the test clips lack.
        """
        return self([np.zeros((len(y), self.model.outcome.width)) for y in self.truths])


class Curve(NamedTuple):
    """The score of each probe on each fold."""

    peaks: np.ndarray  #: (n_probes,)
    by_fold: np.ndarray  #: (n_probes, n_folds)
    chance: float

    @classmethod
    def of(cls, peaks: np.ndarray, rows: Sequence[Any], scorer: FoldScorer) -> Self:
        """Keep the folds on which every probe, and guessing, has a score."""
        table = np.array([*rows, scorer.chance()])
        table = table[:, np.isfinite(table).all(axis=0)]  # a fold of one class has no ROC curve
        if not table.size:
            raise InputError("The score is undefined on every fold. Use fewer, or another scoring.")
        return cls(peaks, table[:-1], float(table[-1].mean()))

    @property
    def scores(self) -> np.ndarray:
        """A(t) at each peak."""
        return self.by_fold.mean(axis=1)

    def _through(self, weights: np.ndarray) -> InterpolatedImportance:
        return InterpolatedImportance(self.peaks.tolist(), weights.tolist())

    def as_it_is(self) -> InterpolatedImportance:
        """Return the paper's k(t) = A(t), or a flat one if no probe beats chance."""
        excess = self.scores - self.chance
        # A loss is negative, and can't be a weight as it stands.
        weights = self.scores if self.scores.min() >= 0 else excess.clip(0)
        return self._through(weights if excess.max() > 0 else np.ones(len(weights)))

    def above_chance(self, power: float, is_evident: bool) -> InterpolatedImportance:
        """Return a power of A(t)'s excess over chance, where that is more than noise."""
        excess, (n_probes, n_folds) = self.scores - self.chance, self.by_fold.shape
        if not is_evident or excess.max() <= 0:
            return self._through(np.ones(n_probes))
        error = np.sqrt(self.by_fold.var(axis=1).mean() / max(n_folds - 1, 1))
        weights = np.where(excess > min(2 * error, excess.max() / 2), excess, 0)
        return self._through((weights / weights.max()) ** power)
