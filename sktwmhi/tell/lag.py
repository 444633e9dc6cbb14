"""How much later in their windows new clips make an earlier set's motion. No label is used.

Two days' events are seldom marked alike to a frame, and a tell lasts only a few.
"""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np

from ..classifier.inputs import ClipFeatures
from ..features.moments import STEPS
from ..motion.posture import resample

MOST = 6  # moments; a greater lag leaves too little of the two windows to compare
CLEARLY = 0.9  # a lag counts if it leaves at most this share of the misfit
FIRST = 3  # earlier moments are shaped by the window's start more than by the motion


def _best(misfit: Callable[[np.ndarray, np.ndarray], float]) -> float | None:
    """Return the lag in steps, given the misfit of earlier moments to new ones; None if too far."""
    moments, lags = np.arange(FIRST, len(STEPS)), np.arange(-MOST, MOST + 1)
    shared = [moments[np.isin(moments + lag, moments)] for lag in lags]
    misfits = np.array([misfit(own, own + lag) for own, lag in zip(shared, lags, strict=True)])
    best, enough = int(misfits.argmin()), CLEARLY * misfits[MOST]
    if abs(lags[best]) == MOST:
        return None if misfits[best] < enough else 0.0
    curve = np.polynomial.Polynomial.fit(lags[best - 1 : best + 2], misfits[best - 1 : best + 2], 2)
    (top,) = curve.deriv().roots()
    return float(top * STEPS[1]) if curve(top) < enough else 0.0


def likeness(then: np.ndarray, now: np.ndarray) -> float:
    """Return the correlation of two sets' mean motions (64, 64), wherever the athlete stands."""
    then, now = (cv2.GaussianBlur(picture, (0, 0), 1.5) for picture in (then, now))
    return float(cv2.matchTemplate(np.pad(now, len(now) // 2), then, cv2.TM_CCOEFF_NORMED).max())


def lag_of_pixels(then: np.ndarray, now: np.ndarray) -> float | None:
    """Return the lag in steps, given each set's mean motion at each moment, (21, 64, 64)."""
    return _best(lambda old, new: 1 - np.mean(list(map(likeness, then[old], now[new]))))


def lag_of_bodies(then: np.ndarray, now: np.ndarray) -> float | None:
    """Return the lag in steps, given each set's mean posture at each moment, (21, d)."""
    return _best(lambda old, new: np.var(then[old] - now[new], axis=0).mean())


def later(values: np.ndarray, steps: np.ndarray, lag: float) -> np.ndarray:
    """Return values (T, ...) at their `steps` (T,) as they are `lag` steps later."""
    return resample(steps, values.astype(np.float32), steps + lag).astype(values.dtype)


def in_step(features: Sequence[ClipFeatures], lag: float) -> list[ClipFeatures]:
    """Return the features with each moment taken `lag` steps later."""
    result = []
    for summary, pixels, body in features:
        if pixels:
            maps, activity = (later(values, STEPS, lag) for values in pixels.moments[:2])
            pixels = pixels._replace(moments=pixels.moments._replace(maps=maps, activity=activity))
        if body:
            body = body.shifted(partial(later, steps=STEPS, lag=lag))
        result.append(ClipFeatures(summary, pixels, body))
    return result
