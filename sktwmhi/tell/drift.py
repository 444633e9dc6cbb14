"""Whether the motion changes steadily along the order of filming, as when an athlete tires."""

import numpy as np
from scipy.stats import rankdata

from ..classifier.member import Design
from .statistics import either, shuffle_within

# A drift counts at this p-value if it makes this share of the gap between the classes.
DRIFT = ((0.02, 0.25), (0.1, 0.5))


def _carried(
    values: np.ndarray, cells: np.ndarray, within: np.ndarray, between: np.ndarray
) -> float:
    """Return the share of the gap between the cells that their inner trend, carried on, makes."""
    means = np.array([values[cells == cell].mean(axis=0) for cell in range(cells.max() + 1)])
    noise = np.square(values - means[cells]).sum() * (len(means) - 1) / (len(cells) - len(means))
    gaps = means[cells] - values.mean(axis=0)
    slope = within @ values / (within @ within)
    return float(
        abs(between @ gaps @ slope) / max(np.square(gaps).sum() - noise, noise / 10, 1e-12)
    )


def drifts(
    order: np.ndarray,
    cells: np.ndarray,
    scores: np.ndarray,
    design: Design,
    n_shuffles: int,
    rng: np.random.RandomState,
) -> bool:
    """Tell whether the motion changes along `order` within the cells, each of a single class.

    Only a change that could make the difference between the classes counts. Such a drift moves
    the held-out class `scores` within each block as well.
    """
    time = rankdata(order) - (len(order) + 1) / 2
    between = (np.bincount(cells, time) / np.bincount(cells))[cells]
    within = (time - between).astype(np.float32)
    if not within.any():
        return False
    times = within[shuffle_within(cells, n_shuffles, rng)]
    whole = design.candidates[1]  # the athlete alone, under the middle penalty
    trend = np.square(times @ scores).sum(axis=1)
    factors = whole.ridge.log_bayes_factor(times.T[..., None], 1)[0]
    p_value = either(trend / max(trend.mean(), 1e-12), factors)
    carried = max(_carried(v, cells, within, between) for v in (scores, whole.features))
    return any(p_value <= max(level, 1 / len(times)) and carried >= share for level, share in DRIFT)
