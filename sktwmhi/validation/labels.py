"""Checks on the values that come with the clips."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from .._base.errors import InputError
from ..datasets.outcomes import is_measured, read_numbers


def per_clip(values: Any, n_clips: int, name: str) -> np.ndarray:
    """Return one value for each clip, or say what is wrong with them."""
    if values is None or np.shape(values)[:1] != (n_clips,):
        got = "none" if values is None else f"shape {np.shape(values)}"
        raise InputError(
            f"Expected {name} to hold one value for each of {n_clips} clips, got {got}."
        )
    column = column_or_1d(values, warn=True)
    # In a list of text, NumPy would turn a missing value into the class "nan".
    if (missing := pd.isna(np.asarray(values, object).ravel())).any():
        raise InputError(
            f"{name} has missing values, first at clip {missing.argmax()}. Fill them in, or leave "
            "those clips out."
        )
    return column


def encode(values: Any, n_clips: int, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct values, and the index among them of each clip's value."""
    column = per_clip(values, n_clips, name)
    try:
        return np.unique(column, return_inverse=True)
    except TypeError as error:
        raise InputError(f"{name} mixes text and numbers. Make it all one or the other.") from error


def encode_classes(y: Any, n_clips: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes, at least two, and the index among them of each clip's class."""
    classes, labels = encode(y, n_clips, "y")
    if is_measured(classes[labels]):
        raise InputError(
            f"Expected classes, but the labels look like a measured outcome: {len(classes)} "
            f"different numbers for {n_clips} clips. MotionRegressor, find_tell and analyze take "
            "one. If they are classes, give them names that start with a letter."
        )
    check_classification_targets(classes.repeat(3))  # repeated: one clip to a class is no mistake
    if len(classes) < 2:
        raise InputError(f"Expected at least two classes, but every clip is {str(classes[0])!r}.")
    return classes, labels


def encode_measurements(y: Any, n_clips: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct numbers, at least two, and the index among them of each clip's."""
    given = per_clip(y, n_clips, "y").tolist()
    if (bad := ~np.isfinite(numbers := read_numbers(given))).any():
        raise InputError(
            f"Expected y to be a number for each clip, got {given[bad.argmax()]!r} at clip "
            f"{bad.argmax()}. MotionClassifier takes classes."
        )
    if not np.ptp(numbers):
        raise InputError(f"Expected y to vary, but it is {numbers[0]:g} for every clip.")
    return np.unique(numbers, return_inverse=True)


def combine(*codes: np.ndarray | None) -> np.ndarray:
    """Return a code for each distinct combination of those codes that are known."""
    known = [code for code in codes if code is not None]
    return np.unique(known, axis=1, return_inverse=True)[1]


def has_one_class(codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Tell, for each clip, whether all the clips that share its code share its label."""
    pairs = combine(codes, labels)
    return np.bincount(pairs)[pairs] == np.bincount(codes)[codes]


def within(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return floats (n, ...) less the mean of the clips that share their code."""
    values = values.copy()
    for code in np.unique(codes):
        values[codes == code] -= values[codes == code].mean(axis=0)
    return values
