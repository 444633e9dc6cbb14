"""From each probe's scores to A(t), and from A(t) to k(t): the paper's steps 4 and 5."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import check_scoring

from .._base.errors import InputError
from ..importance import InterpolatedImportance
from ..validation.dataset import Dataset
from .probes import Task


@dataclass(repr=False, eq=False)
class _Given(BaseEstimator):
    """Takes a ridge's scores as its X, so that any scorer can judge them."""

    outcome: Any
    classes_: np.ndarray

    def fit(self, X: Any, y: Any) -> Self:
        return self


class _Regressor(RegressorMixin, _Given):
    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.outcome.judge(X)[:, 0]


class _Classifier(ClassifierMixin, _Given):
    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.outcome.judge(X.astype(float))


def score_folds(scores: Sequence[Any], data: Dataset, task: Task, scoring: Any) -> list[float]:
    """Judge a ridge's centred scores (n_test, C) on each fold by a scikit-learn `scoring`."""
    model = (_Regressor if data.measured else _Classifier)(task.outcome, data.classes)
    scorer, truths = check_scoring(model, scoring), (data.target[test] for _, test in task.folds)
    return [scorer(model, *fold) for fold in zip(scores, truths, strict=True)]


class Curve(NamedTuple):
    """The score of each probe on each fold."""

    peaks: np.ndarray  #: (n_probes,)
    by_fold: np.ndarray  #: (n_probes, n_folds)
    chance: float

    @classmethod
    def of(cls, peaks: np.ndarray, rows: list, data: Dataset, task: Task, scoring: Any) -> Self:
        """Keep the folds on which every probe, and guessing, has a score."""
        # A guess has all clips' shares: a fold's own would favour the class that its test lacks.
        guesses = [np.zeros((len(test), task.outcome.width)) for _, test in task.folds]
        table = np.array([*rows, score_folds(guesses, data, task, scoring)])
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
