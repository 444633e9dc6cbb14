"""Cross-validation folds that suit a few dozen clips."""

import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import (
    LeaveOneGroupOut,
    StratifiedGroupKFold,
    StratifiedKFold,
    check_cv,
)

from .._base.errors import InputError

Folds = list[tuple[np.ndarray, np.ndarray]]

CLIPS = "clips"  # what is held out where no grouping can be
COVERED = 0.75  # share of the clips whose class must occur in a second group


def groups_per_class(labels: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Return in how many groups each class occurs. Without groups, each clip is one."""
    return np.bincount(labels if groups is None else np.unique([labels, groups], axis=1)[0])


def _splitter(spread: np.ndarray, groups: np.ndarray | None, n_splits: int, seed: int) -> Any:
    if groups is not None and spread[spread > 0].min() == len(set(groups)) <= 2 * n_splits:
        return LeaveOneGroupOut()
    is_grouped = groups is not None and len(set(groups)) < len(groups)
    kind = StratifiedGroupKFold if is_grouped else StratifiedKFold
    return kind(min(n_splits, spread.max()), shuffle=True, random_state=seed)


def make_folds(
    labels: np.ndarray,
    groupings: Mapping[str, np.ndarray | None],
    cv: Any = 5,
    seed: int = 0,
    among: np.ndarray | None = None,
) -> tuple[Folds, str]:
    """Return (train, test) indices, and the name of the grouping that they hold out, or "clips".

    A number `cv` gives that many shuffled, stratified folds, or fewer for few clips. They hold out
    the first of the `groupings` that leaves most classes in training, which one day for each class
    doesn't. Up to twice as many groups that each have every class are held out one at a time.
    Any other `cv` is used as it is, with the first grouping. Only the clips `among` take part.

    Floats as `labels` are a measured outcome, and the folds are balanced over its quantiles.
    """
    among = np.arange(len(labels)) if among is None else among
    is_measured = labels.dtype.kind == "f"
    options: list[tuple[str, Any]] = [item for item in groupings.items() if item[1] is not None]
    options.append((CLIPS, None))
    if not isinstance(cv, Integral):
        name, groups = options[0]
        splits = check_cv(cv, labels, classifier=not is_measured).split(labels, labels, groups)
        folds = [(np.intersect1d(a, among), np.intersect1d(b, among)) for a, b in splits]
        return [(train, test) for train, test in folds if len(test)], name
    labels = strata = labels[among]
    if is_measured:  # any group can be held out, as if all clips were of one class
        ranks = np.argsort(np.argsort(labels, kind="stable"))
        labels, strata = np.zeros_like(ranks), ranks * max(len(ranks) // int(cv), 1) // len(ranks)
    for name, groups in options:  # noqa: B007
        groups = None if groups is None else groups[among]
        spread = groups_per_class(labels, groups)
        if np.mean(spread[labels] >= 2) > COVERED:
            break
    if spread.max() < 2:
        raise InputError(
            "No class has two separate clips, so none is left to test on. Add more clips."
        )
    # A rare class is absent from some test folds, which pooled predictions don't mind.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splits = _splitter(spread, groups, int(cv), seed).split(strata, strata, groups)
        return [(among[train], among[test]) for train, test in splits if len(test)], name
