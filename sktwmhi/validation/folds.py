"""Cross-validation folds that suit a few dozen clips."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import LeaveOneGroupOut, StratifiedGroupKFold, StratifiedKFold

from .._base.errors import InputError

Folds = list[tuple[np.ndarray, np.ndarray]]


def merge_groups(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return groups that keep together what either of two rows of group numbers does."""
    links = (np.ones(len(one)), (one, one.max() + 1 + other))
    graph = coo_array(links, shape=(one.max() + other.max() + 2,) * 2)
    return connected_components(graph, directed=False)[1][one]


def make_folds(
    y: ArrayLike, groups: ArrayLike | None = None, n_splits: int = 5, random_state: int | None = 0
) -> Folds:
    """Return shuffled, stratified (train, test) indices that keep each group on one side.

    Few clips or groups mean fewer folds. Every clip is tested once.
    """
    labels = np.unique(np.asarray(y), return_inverse=True)[1]
    units = np.arange(len(labels))
    if groups is not None:
        units = np.unique(np.asarray(groups), return_inverse=True)[1]
    most = max(len(set(units[labels == label])) for label in range(labels.max() + 1))
    if most < 2:
        raise InputError(
            "No class has two separate clips, so none is left to test on. Add more clips."
        )
    is_grouped = units.max() + 1 < len(labels)
    kind = StratifiedGroupKFold if is_grouped else StratifiedKFold
    splitter = kind(min(n_splits, most), shuffle=True, random_state=random_state)
    with warnings.catch_warnings():
        # A rare class is absent from some test folds, which pooled predictions don't mind.
        warnings.filterwarnings("ignore", "The least populated class")
        folds = splitter.split(labels, labels, units if is_grouped else None)
        return [(train, test) for train, test in folds if len(test)]


def choose_folds(
    labels: np.ndarray,
    groupings: list[np.ndarray | None],
    n_splits: int = 5,
    random_state: int | None = 0,
) -> tuple[Folds, int | None]:
    """Return folds by the first grouping that allows them, and its place in `groupings`.

    A grouping is of no use if holding a group out often takes a whole class from training, as
    when each class was filmed on one day. The last resort is folds of single clips, and None.
    """
    for place, groups in enumerate(groupings):
        if groups is None:
            continue
        spread = np.array([len(set(groups[labels == label])) for label in range(labels.max() + 1)])
        if np.mean(spread[labels] >= 2) > 0.75:
            n_groups = len(set(groups))
            if n_groups <= 2 * n_splits and spread.min() == n_groups:
                return list(LeaveOneGroupOut().split(labels, labels, groups)), place
            return make_folds(labels, groups, n_splits, random_state), place
    return make_folds(labels, None, n_splits, random_state), None
