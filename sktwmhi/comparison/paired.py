"""Paired tests between methods that were scored on the same overlapping folds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from .design import Fold


class Difference(NamedTuple):
    """A difference in accuracy, its 95% interval, and its two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


def studies_of(folds: Sequence[Fold]) -> list[np.ndarray]:
    """Return the indices of each study's folds."""
    names = np.array([fold.study for fold in folds])
    return [np.flatnonzero(names == name) for name in np.unique(names)]


def paired_test(
    first: Sequence[np.ndarray], second: Sequence[np.ndarray], folds: Sequence[Fold]
) -> Difference:
    """Test two methods, given whether each was right on each test clip of each fold.

    A difference must pass two tests, so the result is the larger p-value and the wider interval.
    The test over folds alone would prove anything when a few small folds differ by the very same
    amount. The test over clips alone would ignore that a method varies with its training set.
    """
    by_clip = [np.subtract(a, b, dtype=float) for a, b in zip(first, second, strict=True)]
    if not any(differences.any() for differences in by_clip):
        return Difference(0.0, 0.0, 0.0, 1.0)
    studies = studies_of(folds)
    # Each clip's part in the mean over studies of the mean over their folds.
    parts = [by_clip[i] / len(by_clip[i]) / len(s) / len(studies) for s in studies for i in s]
    mean = float(sum(part.sum() for part in parts))
    tests = [_over_clips(mean, np.concatenate(parts)), _over_folds(mean, by_clip, folds)]
    p_value, margin = np.max(tests, axis=0).tolist()
    return Difference(mean, max(mean - margin, -1), min(mean + margin, 1), p_value)


def _over_clips(mean: float, parts: np.ndarray) -> tuple[float, float]:
    """Return the p-value and the margin of McNemar's test, with its continuity correction."""
    error, one_clip = np.linalg.norm(parts), np.abs(parts[parts != 0]).mean()
    z = max(abs(mean) - one_clip, 0) / error
    return 2 * stats.norm.sf(z), stats.norm.isf(0.025) * error + one_clip


def _over_folds(
    mean: float, by_clip: Sequence[np.ndarray], folds: Sequence[Fold]
) -> tuple[float, float]:
    """Return the p-value and the margin of Nadeau and Bengio's corrected paired t-test.

    Folds share training clips, so the variance of their mean is s² (1/k + n_test/n_train). Studies
    are independent: their variances add, with Welch and Satterthwaite's degrees of freedom.
    """
    rows = []
    for study in studies_of(folds):
        k, differences = len(study), np.array([by_clip[i].mean() for i in study])
        overlap = sum(len(folds[i].test) for i in study) / sum(len(folds[i].train) for i in study)
        rows.append((differences.var(ddof=1) * (1 / k + overlap), k - 1))
    variances, freedoms = np.array(rows).T
    if not variances.any():
        return 0, 0
    error = np.sqrt(variances.sum()) / len(rows)
    t = stats.t(variances.sum() ** 2 / (variances**2 / freedoms).sum())
    return 2 * t.sf(abs(mean) / error), t.isf(0.025) * error


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Return p-values raised by Holm's rule, so that the level holds for all of them together."""
    order = np.argsort(p_values)
    raised = np.empty(len(order))
    raised[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return raised.clip(max=1)
