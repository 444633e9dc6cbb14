"""A table's columns of times and frame numbers, as rising seconds and frames."""

import numpy as np

from .._base.errors import InputError
from .._base.units import UNITS, unit_named

NANOSECONDS = "ns|nanos(?:econds?)?"


def _per_second(unit: str, step: float) -> float:
    """Return how many of a column's units make a second.

    Where the header names none, only one of s, ms, µs and ns gives 1 to 1,000 frames a second.
    """
    if unit:
        return UNITS[name][1] if (name := unit_named(unit)) else 1e9
    return 1000.0 ** max(np.ceil(np.log10(step) / 3), 0) if step > 0 else 1.0


def seconds_and_frames(
    time: np.ndarray, frame: np.ndarray, unit: str
) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
    """Return the rows to use, in order, and their seconds and frames where the table has them.

    A column that is absent is NaN.
    """
    has_time, has_frame = np.isfinite(time).any(), np.isfinite(frame).all()
    if has_time and not np.isfinite(time).all():
        row = np.isfinite(time).argmin() + 1
        raise InputError(f"row {row} of the numbers has no time. Fill it in, or delete the row.")
    rows = np.arange(len(time))
    if has_frame and (np.diff(frame) < 0).any() and len(np.unique(frame)) == len(frame):
        rows = frame.argsort()
    elif has_time and time[-1] < time[0]:
        rows = rows[::-1]
    steps = np.diff(time[rows])
    step = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
    if has_time and (unit_named(unit) == "frames" or (not unit and step == 1)):
        frame, has_time, has_frame = time, False, True  # a count is no time, whatever its header
    elif has_time and len(rows) > 1 and not steps.any():
        has_time = False  # the date of the whole trial
    if not (has_time or has_frame):
        return rows, None, None
    has_frame = has_frame and (not has_time or bool((np.diff(frame[rows]) > 0).all()))
    if has_time and has_frame and (steps >= 0).all() and not steps.all():
        # The times were rounded more coarsely than the frames follow each other.
        time = np.polynomial.Polynomial.fit(frame, time, 1)(frame)
    name, clock = ("time", time[rows]) if has_time else ("frame number", frame[rows])
    steps = np.diff(clock)
    if (steps < 0).any() or (steps == 0).sum() > max(len(steps) / 4, 1):
        at = int((steps < 0).argmax() if (steps < 0).any() else steps.argmin())
        raise InputError(
            f"the {name} must rise from row to row, and {clock[at]:g} is followed by "
            f"{clock[at + 1]:g}. Keep one person and one trial in a file, in order."
        )
    rows = rows[np.r_[True, steps > 0]]
    seconds = time[rows] / _per_second(unit, step) if has_time else None
    return rows, seconds, frame[rows] if has_frame else None
