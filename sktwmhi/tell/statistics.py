"""Shuffles, p-values, intervals and power."""

import numpy as np
from scipy.stats import binom, norm

INDEPENDENT_LOOKS = 80  # the scan's overlapping cells behave like about this many separate tests


def shuffle_within(strata: np.ndarray, n_shuffles: int, rng: np.random.RandomState) -> np.ndarray:
    """Return index rows (1 + n_shuffles, n) that keep each stratum; the first changes nothing."""
    rows = np.empty((1 + n_shuffles, len(strata)), int)
    rows[:, np.argsort(strata, kind="stable")] = np.argsort(strata + rng.random_sample(rows.shape))
    rows[0] = np.arange(len(strata))
    return rows


def shuffle_labels(
    labels: np.ndarray,
    strata: np.ndarray,
    pools: np.ndarray,
    n_shuffles: int,
    rng: np.random.RandomState,
) -> np.ndarray:
    """Return the true labels and then their shuffles, shape (1 + n_shuffles, n).

    Labels move only within a stratum, such as a recording. Strata that hold a single class swap
    their classes as wholes, since their clips are not separate evidence, and only with strata of
    the same pool, such as an athlete.
    """
    rows = labels[shuffle_within(strata, n_shuffles, rng)]
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    pure = [clips for clips in members if np.ptp(labels[clips]) == 0]
    if pure:
        firsts = [clips[0] for clips in pure]
        swapped = labels[firsts][shuffle_within(pools[firsts], n_shuffles, rng)]
        for clips, column in zip(pure, swapped.T, strict=True):
            rows[:, clips] = column[:, None]
    return rows


def tail(values: np.ndarray | float, null: np.ndarray) -> np.ndarray:
    """Return the share of `null`, which includes the true labels, that reaches each value."""
    slack = 1e-3 * (1 + np.abs(values))  # relabelled classes give the same value but for rounding
    return 1 - np.searchsorted(np.sort(null), values - slack) / len(null)


def either(*statistics: np.ndarray) -> float:
    """Return the p-value of the best of several statistics, each with the true labels first."""
    best = np.min([tail(statistic, statistic) for statistic in statistics], axis=0)
    return float(np.mean(best <= best[0]))


def wilson(share: np.ndarray | float, n: int, level: float = 0.95) -> np.ndarray:
    """Return Wilson's interval, shape (2, ...), for a share of `n` clips."""
    z2, share = norm.isf((1 - level) / 2) ** 2, np.asarray(share)
    half = np.sqrt(z2 * (share * (1 - share) / n + z2 / (4 * n**2)))
    return ((share + z2 / (2 * n) + np.array([-half, half])) / (1 + z2 / n)).clip(0, 1)


def balanced_accuracy(labels: np.ndarray, predictions: np.ndarray) -> float:
    """Return the mean over the classes of the share that is judged rightly."""
    return float(np.mean(np.bincount(labels, labels == predictions) / np.bincount(labels)))


def detectable(n: int, majority: float, alpha: float, power: float = 0.8) -> float | None:
    """Return the accuracy of the weakest tell that `n` clips would usually show, or None."""
    needed = binom.isf(alpha / INDEPENDENT_LOOKS, n, majority)
    accuracies = np.arange(1, 100) / 100
    enough = binom.sf(needed, n, accuracies) >= power
    return float(accuracies[enough][0]) if enough.any() else None
