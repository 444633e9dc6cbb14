"""How late the sound of an impact reaches the camera, judged from the picture."""

import functools
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from scipy import stats

from .._base.parallel import free_cores, map_clips
from .ball import ball_departure
from .flights import ball_contact
from .impacts import MAX_DELAY, Impact
from .signals import Signals

BALL_TRIALS = 8
SUDDEN = 0.035  # seconds within which a stroke that is stopped dead loses its speed
STEADY = 0.012  # seconds; delays that agree this well are taken for one
GUESS = 0.05  # seconds, which sound takes for 17 m

Seen = TypeVar("Seen")


def look_at(look: Callable[[int], Seen], indices: Sequence[int]) -> list[Seen]:
    """Return what `look` sees at each index, using the free cores."""
    return map_clips(look, indices, free_cores(), "Looking for the ball")


def tried(look: Callable[[int], Seen | None], count: int, share: float = 1 / 2) -> list[Seen]:
    """Return what `look` sees at a few evenly spread indices, if it sees a `share` of them."""
    trials = np.unique(np.linspace(0, count - 1, min(count, BALL_TRIALS)).astype(int))
    seen: list[Seen] = []
    # If all of the first lot fail, the rest can't make up the share.
    for lot in np.split(trials, [int((1 - share) * len(trials)) + 1]):
        seen += [value for value in look_at(look, lot.tolist()) if value is not None]
        if not seen:
            break
    return seen if len(seen) >= share * len(trials) else []


def _speed_delay(recordings: Sequence[Signals], impacts: Sequence[Impact]) -> float:
    """Return the time from the peak of speed to the sound, with the strokes overlaid."""
    slack, rate = recordings[0].motions.slack, min(one.motions.rate for one in recordings)
    lags = np.arange(-slack, MAX_DELAY + slack, 0.001)
    mean = np.zeros(len(lags))
    for impact in impacts:
        motions = recordings[impact.recording].motions
        samples = (impact.heard - lags) * motions.rate
        speed = np.interp(samples, np.arange(len(motions.speed)), motions.speed)
        mean += speed / (speed.max() or 1)
    if not np.ptp(mean):
        return 0.0
    mean = (mean - mean.min()) / np.ptp(mean)
    # A limb that the impact stops dead, as in a punch, is fastest a little too early; the fall
    # marks the impact. Larger lags are earlier moments.
    width = round(1000 * max(SUDDEN, 1.5 / rate))
    falls = mean[width:] - mean[:-width]
    steepest = int(falls.argmax()) if len(falls) else 0
    if len(falls) and falls[steepest] > 0.6 and falls[steepest] > -2 * falls.min():
        slope = np.maximum(np.diff(mean[steepest : steepest + width + 1]), 0)
        return float(lags[steepest : steepest + width] @ slope / slope.sum())
    top = np.maximum(mean - 0.9, 0)
    return float(lags @ top / top.sum())


def estimate_delays(
    recordings: Sequence[Signals], impacts: Sequence[Impact]
) -> tuple[np.ndarray, str]:
    """Return each impact's delay in seconds, and its cue: "ball", "speed" or "guess"."""

    @functools.cache
    def delay(index: int, at_rest: bool) -> float | None:
        signals, heard = recordings[impacts[index].recording], impacts[index].heard
        if at_rest:
            start = max(0, heard - MAX_DELAY - SUDDEN)
            seen = ball_departure(signals.clip, start, heard, signals.limbs)
        else:
            seen = ball_contact(signals, heard - MAX_DELAY / 2, MAX_DELAY / 2 + STEADY)
        return heard - seen.time if seen and (at_rest or seen.is_clear) else None

    # A ball at rest comes first: the athlete's limbs can pass for a flight, but not for that. It
    # is struck from one spot, and often behind a foot, so the sounds keep better time than it does.
    if seen := tried(functools.partial(delay, at_rest=True), len(impacts)):
        return np.full(len(impacts), np.median(seen) + stats.median_abs_deviation(seen)), "ball"
    if seen := tried(functools.partial(delay, at_rest=False), len(impacts)):
        delays = np.full(len(impacts), usual := np.median(seen))
        is_usual = abs(np.subtract(seen, usual)) < STEADY
        if is_usual.mean() <= 0.8:  # the distance from the camera varies
            in_flight = functools.partial(delay, at_rest=False)
            own = np.array(look_at(in_flight, range(len(impacts))), float)
            delays = np.where(np.isfinite(own), own, np.nanmedian(own))
        return delays.clip(0), "ball"
    if recordings[0].limbs and len(impacts) < 3:  # one stroke's tracked speed says too little
        return np.full(len(impacts), GUESS), "guess"
    return np.full(len(impacts), _speed_delay(recordings, impacts)).clip(0, MAX_DELAY), "speed"
