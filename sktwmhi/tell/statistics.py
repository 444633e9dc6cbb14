"""Shuffles, p-values and power."""

import numpy as np
from scipy.stats import binom

from ..validation.dataset import Dataset
from ..validation.labels import combine, has_one_class

INDEPENDENT_LOOKS = 80  # the scan's overlapping cells behave like about this many separate tests


def shuffle_within(strata: np.ndarray, n_shuffles: int, rng: np.random.RandomState) -> np.ndarray:
    """Return index rows (1 + n_shuffles, n) that keep each stratum; the first changes nothing."""
    rows = np.empty((1 + n_shuffles, len(strata)), int)
    rows[:, np.argsort(strata, kind="stable")] = np.argsort(strata + rng.random_sample(rows.shape))
    rows[0] = np.arange(len(strata))
    return rows


def exchangeable(data: Dataset, *kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the strata and the pools of `shuffle_labels`, in which the codes `kept` (n,) stay."""
    athletes = combine(np.zeros_like(data.labels), data.groups)
    # An athlete with one class, such as an expert among novices, is a single piece of evidence
    # however often filmed, and can only trade places with another such athlete.
    is_whole = has_one_class(athletes, data.labels)
    strata = combine(athletes, np.where(is_whole, 0, data.strata))
    return combine(strata, *kept), combine(np.where(is_whole, 0, 1 + athletes), *kept)


def n_independent(data: Dataset) -> int:
    """Return the number of clips or, if no stratum mixes the classes, of strata."""
    strata = exchangeable(data)[0]
    return int(strata.max()) + 1 if has_one_class(strata, data.labels).all() else len(strata)


def scarce(data: Dataset, held_out: str) -> tuple[int, str]:
    """Return how many there are of what limits the evidence, and their name."""
    if held_out == "athletes" and data.groups is not None:
        return len(set(data.groups.tolist())), held_out
    n = n_independent(data)
    return n, "clips" if n == len(data.clips) else "recordings"


def response(scores: np.ndarray, targets: np.ndarray) -> tuple[float, float]:
    """Return the slope of scores (n, C) on centred targets (n, C), and its standard error."""
    scores, total = scores - scores.mean(axis=0), np.square(targets).sum()
    slope = (scores * targets).sum() / total
    pulls = ((scores - slope * targets) * targets).sum(axis=1)
    return float(slope), float(np.sqrt(pulls @ pulls * len(pulls) / max(len(pulls) - 2, 1)) / total)


def halves(values: np.ndarray, of: np.ndarray) -> np.ndarray:
    """Return 1 for values in the upper half `of` some measurements, and 0 for the others."""
    middle = np.median(of)
    return (values > middle if middle < of.max() else values >= middle).astype(int)


def classes_of(data: Dataset) -> np.ndarray:
    """Return each clip's class, or which of the `halves` its measurement is in."""
    return halves(data.values, data.values) if data.measured else data.labels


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


def shuffled_values(
    data: Dataset, kept: np.ndarray, n_shuffles: int, rng: np.random.RandomState
) -> np.ndarray:
    """Return the true values and then their shuffles, which leave the codes `kept` (n,) alone."""
    shuffles = shuffle_labels(data.labels, *exchangeable(data, kept), n_shuffles, rng)
    return data.classes[shuffles] if data.measured else shuffles


def tail(values: np.ndarray | float, null: np.ndarray) -> np.ndarray:
    """Return the share of `null`, which includes the true labels, that reaches each value."""
    slack = 1e-3 * (1 + np.abs(values))  # relabelled classes give the same value but for rounding
    return (len(null) - np.searchsorted(np.sort(null), values - slack)) / len(null)


def either(*statistics: np.ndarray) -> float:
    """Return the p-value of the best of several statistics, each with the true labels first."""
    best = np.min([tail(statistic, statistic) for statistic in statistics], axis=0)
    return float(np.mean(best <= best[0]))


def detectable(n: int, majority: float, alpha: float, power: float = 0.8) -> float | None:
    """Return the accuracy of the weakest tell that `n` clips would usually show, or None."""
    needed = binom.isf(alpha / INDEPENDENT_LOOKS, n, majority)
    accuracies = np.arange(1, 100) / 100
    enough = binom.sf(needed, n, accuracies) >= power
    return float(accuracies[enough][0]) if enough.any() else None
