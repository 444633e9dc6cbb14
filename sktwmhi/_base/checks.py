"""Checks of parameters, with messages that say what was expected."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from .caller import caller
from .errors import InputError


def _refusal(name: str, expected: str, value: Any) -> InputError:
    word = caller().names.get(name, name)
    return InputError(f"{word} must be {expected}, got {value!r}.", parameter=name)


def check_number(
    value: Any,
    name: str,
    *,
    above: float | None = None,
    at_least: float | None = None,
    at_most: float | None = None,
    whole: bool = False,
) -> None:
    """Refuse `value` unless it is a finite number within the given bounds."""
    if (
        isinstance(value, Integral if whole else Real)
        and math.isfinite(number := float(value))
        and (above is None or number > above)
        and (at_least is None or number >= at_least)
        and (at_most is None or number <= at_most)
    ):
        return
    bounds = {"above": above, "of at least": at_least, "of at most": at_most}
    limits = " and".join(f" {word} {bound}" for word, bound in bounds.items() if bound is not None)
    raise _refusal(name, f"a {'whole ' * whole}number{limits}", value)


def check_choice(value: Any, name: str, choices: Collection[Any]) -> None:
    """Refuse `value` unless it is one of `choices`."""
    if value not in list(choices):
        raise _refusal(name, f"one of {', '.join(map(repr, choices))}", value)


def check_sample_weight(sample_weight: Any, n_samples: int) -> np.ndarray | None:
    """Return None, or a weight for each sample, scaled to a mean of 1."""
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight)
    is_numbers = weights.shape == (n_samples,) and weights.dtype.kind in "biuf"
    if not (is_numbers and np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError(
            f"Expected sample_weight to hold {n_samples} finite numbers, none negative and not all "
            f"zero, got {np.array2string(weights, threshold=6)}."
        )
    return weights / weights.mean()
