"""Whether the values that come with the clips are classes or a measured outcome."""

import re
from collections import Counter
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from .cells import DECIMAL, fold

FEWEST_VALUES, MANY_VALUES = 5, 10
TAIL = 0.5  # of the commonest value's count; a measurement's extremes are no commoner

# A leading zero marks a code, such as 007.
_MEASUREMENT = re.compile(rf"([+-]?(?!0\d){DECIMAL}) ?([^\d\s.,:+-][^\d]*)?")


def read_numbers(values: Sequence[Any]) -> np.ndarray:
    """Return each value as a number, or NaN. Text may have a decimal comma and a common unit."""
    texts = {value for value in values if isinstance(value, str)}
    matches = {text: _MEASUREMENT.fullmatch(fold(text).replace("\u2212", "-")) for text in texts}
    units = Counter(match[2] for match in matches.values() if match and match[2])
    fitting = (None, *(unit for unit, _ in units.most_common(1)))
    read = {t: float(m[1].replace(",", ".")) for t, m in matches.items() if m and m[2] in fitting}
    return np.array([v if isinstance(v, Real) else read.get(v, np.nan) for v in values], float)


def mostly_numbers(texts: Sequence[str]) -> bool:
    """Tell whether cells are numbers, but for a few slips."""
    return 4 * int(np.isfinite(read_numbers(texts)).sum()) > 3 * len(texts)


def is_measured(values: Any, in_doubt: bool = False) -> bool:
    """Tell whether one value for each clip is a measured outcome, such as a speed, or a class.

    Floats with a fraction are measured. Whole numbers, and numbers written as text, are measured
    if most are distinct, or if there are many and the extremes are rare. Those that count up from
    0 or 1 are classes, however few clips each has.

    With `in_doubt`, five floats are enough, or five integers whose extremes are rare, so that the
    folds of a set of rounded speeds agree on what it is.
    """
    values = np.asarray(values, object).ravel().tolist()
    if not np.isfinite(numbers := read_numbers(values)).all():
        return False
    distinct, counts = np.unique(numbers, return_counts=True)
    is_whole = not np.any(distinct % 1)
    if not is_whole and not any(isinstance(value, str) for value in values):
        return True
    if len(distinct) < FEWEST_VALUES:
        return False
    if is_whole and distinct[0] in (0, 1) and distinct[-1] < 1.5 * len(distinct):
        return False
    if 2 * len(distinct) > len(numbers) or (in_doubt and isinstance(values[0], float)):
        return True
    is_enough = (in_doubt and not isinstance(values[0], str)) or len(distinct) >= MANY_VALUES
    return bool(is_enough and counts[[0, -1]].max() <= TAIL * counts.max())
