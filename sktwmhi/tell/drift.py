"""Whether the motion changes steadily along the order of filming, as when an athlete tires."""

import numpy as np
from scipy.stats import rankdata

from ..validation.labels import within


def drifts(order: np.ndarray, labels: np.ndarray, scores: np.ndarray) -> bool:
    """Tell whether a drift along `order` explains the held-out class `scores` (n, C).

    A drift makes the whole gap between the classes when their inner trend is carried on, and a tell
    makes none of it, so the nearer of the two is taken. To ask that the trend be significant would
    favour the tell: in two blocks, the trend has only a third of the gap's evidence.
    """
    time = rankdata(order) - (len(order) + 1) / 2
    inner, gaps = within(time, labels), scores - within(scores, labels) - scores.mean(axis=0)
    slope = inner @ scores / max(inner @ inner, 1e-12)
    return bool((time - inner) @ gaps @ slope > np.square(gaps).sum() / 2)
