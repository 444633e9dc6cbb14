"""Which clips take no part in forming the groups, and which new ones form a group of their own."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.pairwise import euclidean_distances

from .difference import Profiles, outliers


def set_apart(
    maps: np.ndarray, labels: np.ndarray, previous: np.ndarray, is_new: np.ndarray, room: int | None
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return which clips are unlike any group, `previous` with any further groups, and `far`.

    A clip that `is_new` to an earlier map is judged as that map would place it. Those that fit
    none of its groups, and are like each other, get up to `room` further groups.
    """
    is_far, far = outliers(maps)
    known = np.where(labels < 0, previous, labels)
    unlike = is_far & (labels < 0)
    # An odd clip that has a group to itself keeps it, or other clips would be taken to fill it.
    unlike &= (known < 0) | np.isin(known, known[~unlike])
    if (previous < 0).all():
        return unlike, previous, far

    is_old = ~is_new | (labels >= 0)
    groups = np.unique(known[is_old & ~unlike], return_inverse=True)[1]
    earlier = Profiles.of(maps[is_old & ~unlike], groups, outliers(maps[is_old])[1])
    strangers = np.array([i for i in np.flatnonzero(~is_old) if earlier.is_unlike(maps[i])], int)
    if not len(strangers):
        return unlike, previous, far
    unlike[strangers], previous = True, previous.copy()
    distances = euclidean_distances(maps[strangers].reshape(len(strangers), -1))
    kinds = connected_components(distances <= far)[1]
    sizes, first = np.bincount(kinds), max(labels.max(), previous.max()) + 1
    for group, kind in enumerate(np.argsort(-sizes, kind="stable")[:room], first):
        if sizes[kind] > 1:
            members = strangers[kinds == kind]
            unlike[members], previous[members] = False, group
    return unlike, previous, far
