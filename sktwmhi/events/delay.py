"""How late the sound of an impact reaches the camera, judged from the picture."""

from collections.abc import Sequence

import numpy as np

from .ball import ball_turn
from .impacts import MAX_DELAY, SLACK, Impact
from .signals import Signals

BALL_TRIALS = 8
SUDDEN = 0.035  # seconds within which a stroke that is stopped dead loses its speed
STEADY = 0.012  # seconds; delays that agree this well are taken for one


def _ball_delays(recordings: Sequence[Signals], impacts: Sequence[Impact]) -> np.ndarray:
    """Return the time from the ball's turn to each sound, or NaN where no turn is seen."""
    turns = [ball_turn(recordings[i.recording].clip, i.heard) for i in impacts]
    return np.array([impact.heard for impact in impacts]) - np.array(turns, float)


def _speed_delay(recordings: Sequence[Signals], impacts: Sequence[Impact]) -> float:
    """Return the time from the peak of speed to the sound, with the strokes overlaid."""
    lags = np.arange(-SLACK, MAX_DELAY + SLACK, 0.001)
    mean = np.zeros(len(lags))
    for impact in impacts:
        signals = recordings[impact.recording]
        samples = (impact.heard - lags) * signals.rate
        speed = np.interp(samples, np.arange(len(signals.speed)), signals.speed)
        mean += speed / (speed.max() or 1)
    if not np.ptp(mean):
        return 0.0
    mean = (mean - mean.min()) / np.ptp(mean)
    # A limb that the impact stops dead, as in a punch, is fastest a little too early; the fall
    # marks the impact. Larger lags are earlier moments.
    width = round(1000 * max(SUDDEN, 1.5 / min(signals.rate for signals in recordings)))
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
    """Return each impact's delay in seconds, and what showed it: ``"ball"`` or ``"speed"``."""
    trials = np.unique(np.linspace(0, len(impacts) - 1, BALL_TRIALS).astype(int))
    delays = _ball_delays(recordings, [impacts[index] for index in trials])
    seen = delays[np.isfinite(delays)]
    if len(seen) < len(trials) / 2:
        return np.full(len(impacts), _speed_delay(recordings, impacts)).clip(0, MAX_DELAY), "speed"
    usual = np.median(seen)
    if np.mean(abs(seen - usual) < STEADY) > 0.8:
        return np.full(len(impacts), max(0, usual)), "ball"
    delays = _ball_delays(recordings, impacts)  # the athlete's distance from the camera varies
    return np.maximum(np.where(np.isfinite(delays), delays, np.nanmedian(delays)), 0), "ball"
