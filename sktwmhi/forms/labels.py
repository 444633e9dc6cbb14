"""Partial labels, as users give them, to group numbers and back."""

import itertools
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import InputError

UNLIKE = "unlike any group"
LOOSE = "any group"  # in `previous`, a clip whose group was dissolved


def _known(values: Any, name: str, n_clips: int) -> list[Any]:
    """Return the labels as Python's own values, with None for each missing one."""
    column = np.asarray([None] * n_clips if values is None else values, object)
    if column.shape != (n_clips,):
        raise InputError(
            f"Expected {name} to have one entry for each of {n_clips} clips, got shape "
            f"{column.shape}. Mark an unlabelled clip with None or -1."
        )
    labels = [label.item() if isinstance(label, np.generic) else label for label in column]
    # NumPy turns a -1 among text into "-1".
    return [None if pd.isna(v) or v in (-1, "-1", "", UNLIKE, LOOSE) else v for v in labels]


def encode_labels(y: Any, previous: Any, n_clips: int) -> tuple[list[Any], np.ndarray, np.ndarray]:
    """Return the sorted groups that `y` and `previous` name, and both as indices or -1."""
    columns = _known(y, "y", n_clips), _known(previous, "previous", n_clips)
    named = {label for column in columns for label in column if label is not None}
    if all(isinstance(label, Real) and float(label).is_integer() for label in named):
        named = set(map(int, named))
    elif not all(isinstance(label, str) for label in named):
        examples = ", ".join(sorted(map(repr, named))[:4])
        raise InputError(f"Labels must be all text or all whole numbers, got {examples}.")
    index = {label: number for number, label in enumerate(sorted(named))}
    labels, earlier = (np.array([index.get(label, -1) for label in column]) for column in columns)
    return list(index), labels, earlier


def are_new(previous: Any, earlier: np.ndarray) -> np.ndarray:
    """Tell for each clip whether the earlier map lacked it, given `previous` and its indices."""
    return (earlier < 0) & (np.asarray(previous, object).astype(str) != LOOSE)


def name_groups(named: list[Any], groups: np.ndarray) -> np.ndarray:
    """Return each clip's label. Groups past the `named` get unused ones, the largest first."""
    is_text = any(isinstance(label, str) for label in named)
    candidates = (f"group {i + 1}" if is_text else i for i in itertools.count())
    unused = (label for label in candidates if label not in named)
    names = dict(enumerate(named))
    for group in np.argsort(-np.bincount(groups), kind="stable").tolist():
        if group not in names:
            names[group] = next(unused)
    return np.array([names[group] for group in groups.tolist()])
